// Makes text tasks from a table's rows and from task folders, and writes them as folders.
import { z } from 'zod';
import { byteLength } from '../../schema/bytes.ts';
import { PetriError } from '../../schema/errors.ts';
import { TaskId } from '../../schema/fields.ts';
import { LIMITS } from '../../schema/limits.ts';
import { parseJson, parseShape } from '../../schema/parse.ts';
import { oneLine } from '../../schema/text.ts';
import { ScorerName, type TextTask } from '../../schema/text-task.ts';
import { plural, shellWord } from '../../schema/words.ts';
import { expectedAmount, expectedJson, expectedPattern } from './expected.ts';
import { fieldsInAnyCase, folded, isRecord, optional, WrittenId, word } from './fields.ts';
import type { AnyDraft, Folder } from './folder.ts';
import { amountText, type DecimalMark } from './numbers.ts';
import { readRecords } from './records.ts';
import { holdsJson, readTable, type Table } from './table.ts';

export interface TextOptions {
  input?: string;
  expected?: string;
  scorer?: ScorerName;
  /** The text of the judge's instructions. */
  rubric?: string;
}

export interface TextTasks {
  tasks: TextTask[];
  warnings: string[];
}

/** A task as it is written, before its scorer has read the expected value. */
interface Written {
  /** Such as "data.csv row 3", for messages. */
  where: string;
  id: string;
  prompt: string;
  expected: string;
  isList: boolean;
}

/** A task, and where it came from. */
export interface Placed {
  where: string;
  task: TextTask;
}

const refuse = (message: string): PetriError => new PetriError('bad-input', message);

/** Without the space around it, but for the indent of a first line that has others after it. */
function tidy(text: string): string {
  const lines = text.toWellFormed().replace(/\r\n?/g, '\n').trimEnd();
  const start = lines.length - lines.trimStart().length;
  if (!lines.includes('\n', start)) return lines.slice(start);
  return lines.slice(lines.lastIndexOf('\n', start) + 1).replace(/^\ufeff+/, '');
}

/** A cell's text. A number, a list or an object is written as JSON. */
function textOf(cell: unknown, where: string): string {
  if (typeof cell === 'string') {
    if (cell.includes('\0')) throw refuse(`${where} holds a NUL character, which is not text. Remove it.`);
    return tidy(cell);
  }
  if (cell === undefined || cell === null) return '';
  return JSON.stringify(cell, (_, value: unknown) => {
    if (
      typeof value === 'number' &&
      Math.abs(value) > Number.MAX_SAFE_INTEGER &&
      Number(value.toPrecision(15)) !== value
    )
      throw refuse(`${where} has a number with too many digits to read exactly. Put it in quotes.`);
    return value;
  });
}

function promptOf(cell: unknown, where: string): string {
  const turns = Array.isArray(cell) ? cell.filter((turn) => isRecord(turn) && 'role' in turn && 'content' in turn) : [];
  if (turns.length === 0) return textOf(cell, where);
  const [{ role, content }] = turns;
  if (turns.length === 1 && role === 'user' && typeof content === 'string') return textOf(content, where);
  throw refuse(`${where} has a chat as its input, and a task is one turn of the user's. Give that turn's text.`);
}

function isJsonObject(text: string): boolean {
  try {
    return text.startsWith('{') && isRecord(JSON.parse(text));
  } catch {
    return false;
  }
}

/** One slip in a column of objects would otherwise turn every task's partial credit off, and say nothing. */
function defaultScorer(written: readonly Written[]): ScorerName {
  const others = written.filter(({ expected }) => !isJsonObject(expected));
  if (others.length === 0) return 'json';
  const slip = others.length <= written.length / 2 && others.find(({ expected }) => expected.startsWith('{'));
  if (!slip) return 'exact';
  throw refuse(
    `${slip.where} expects "${oneLine(slip.expected, 60)}", which is not valid JSON as other rows' values are. Correct it, or pass --scorer exact.`,
  );
}

/** The decimal mark of a column of numbers. A spreadsheet that parts cells with semicolons may mean either by `1,234`. */
function decimalMark(written: readonly Written[], delimiter: string | undefined): DecimalMark {
  const marks = written.map(({ expected, where }) => expectedAmount(expected, where).mark);
  const [hasPoint, hasComma] = [marks.includes('.'), marks.includes(',')];
  if (hasPoint !== hasComma) return hasComma ? ',' : '.';
  const open = written[marks.indexOf('either')];
  if (!open || (!hasComma && delimiter !== ';')) return '.';
  throw new PetriError(
    'ambiguous',
    `${open.where} expects "${oneLine(open.expected, 60)}", whose mark may part thousands or decimals. Write thousands with no mark, or add a 0 to the decimals.`,
  );
}

function toTask(written: Written, scorer: ScorerName, rubric: string | undefined, mark?: DecimalMark): Placed {
  const { where, id, prompt, isList } = written;
  let { expected } = written;
  if (prompt === '') throw refuse(`${where} has no input. Fill it in, or remove the row.`);
  if (rubric !== undefined && scorer !== 'judge')
    throw refuse(`A rubric is for the judge, and ${where} is scored by ${scorer}. Leave out the rubric or the scorer.`);
  if (expected === '' && rubric === undefined)
    throw refuse(`${where} has no expected value. Fill it in, remove it, or give a judge a --rubric.`);
  if (isList && scorer !== 'json' && scorer !== 'judge') {
    throw refuse(
      `${where} expects a list. Pass --scorer json to compare its items, or write the answers that will do as one pattern for --scorer regex.`,
    );
  }
  const whole = prompt + expected + (rubric ?? '');
  if (whole.length * 3 > LIMITS.objectBytes && byteLength(whole) > LIMITS.objectBytes)
    throw new PetriError('too-large', `${where} is over the limit of 1 MB for a task. Shorten it.`);
  if (scorer === 'regex') expectedPattern(expected, where);
  if (scorer === 'json') expectedJson(expected, where);
  if (scorer === 'number') expected = amountText(expectedAmount(expected, where, mark));
  const scoring = {
    scorer,
    ...(expected !== '' && { expected }),
    ...(rubric !== undefined && { rubric: tidy(rubric) }),
  };
  return { where, task: { protocol: 'petri/text-task/1', format: 'text', id, prompt, ...scoring } };
}

/** Tasks with one input get the same replies. Counted twice, one lucky reply would pass for two pieces of evidence. */
export function distinct(placed: readonly Placed[]): TextTasks {
  const byPrompt = new Map<string, Placed>();
  const byId = new Map<string, string>();
  const repeats: string[] = [];
  for (const one of placed) {
    const { where, task } = one;
    const first = byPrompt.get(task.prompt);
    if (first) {
      if ((['expected', 'scorer', 'rubric'] as const).some((field) => first.task[field] !== task[field]))
        throw refuse(`${where} has the input of ${first.where}, but expects something else. Keep one of them.`);
      repeats.push(`${where} repeats ${first.where}`);
      continue;
    }
    if (byId.has(task.id)) throw refuse(`${where} has the id "${task.id}", as ${byId.get(task.id)} does. Change one.`);
    byPrompt.set(task.prompt, one);
    byId.set(task.id, where);
  }
  const more =
    repeats.length > 1
      ? `, and there ${repeats.length > 2 ? 'are' : 'is'} ${plural(repeats.length - 1, 'more repeat')}`
      : '';
  return {
    tasks: [...byPrompt.values()].map(({ task }) => task),
    warnings: repeats.slice(0, 1).map((repeat) => `${repeat}${more}. A repeated task counts once.`),
  };
}

const has = ({ columns }: Pick<Table, 'columns'>, wanted: string): boolean =>
  columns.some((name) => folded(name) === folded(wanted));

/** Whether the columns are those of HumanEval, MBPP or MultiPL-E. */
const holdsCode = (table: Pick<Table, 'columns'>): boolean =>
  has(table, 'test_list') || (has(table, 'prompt') && (has(table, 'test') || has(table, 'tests')));

/** Whether a file is a table of text tasks with the usual columns, and not a public benchmark's records. */
export function holdsTextTasks(text: string, name: string): boolean {
  if (!holdsJson(text, name)) return true;
  const first = readRecords(text, name, 1)[0]?.value;
  const table = { columns: Object.keys(isRecord(first) ? first : {}) };
  return !holdsCode(table) && (has(table, 'input') || !(has(table, 'task_id') || has(table, 'name')));
}

function requireColumn(table: Table, name: string, column: string, option: string): void {
  if (has(table, column)) return;
  if (holdsCode(table) && column === 'input') {
    throw refuse(
      `${name} holds code tasks, which are tried as they are imported. Run \`petri bench import ${shellWord(name)} --out tasks\`, and use that folder.`,
    );
  }
  const columns = oneLine(table.columns.map((known) => `"${oneLine(known, 40)}"`).join(', '), 300);
  throw refuse(
    `${name} has no column "${oneLine(column, 60)}". Its columns are ${columns}. Name one with ${option} COLUMN, or add a header row.`,
  );
}

/** A task for each row of a table. With no `id` column, the tasks are numbered from 1. */
export function tableTasks(text: string, name: string, options: TextOptions = {}): TextTasks {
  const { input = 'input', expected = 'expected', rubric } = options;
  if (folded(input) === folded(expected))
    throw refuse(
      `The column "${oneLine(input, 60)}" cannot be both the input and the expected value. Name two columns.`,
    );
  const table = readTable(text, name, [input, expected, 'id']);
  const empty = refuse(`${name} holds no tasks. It needs a header, and a row for each task.`);
  if (table.columns.length === 0) throw empty;
  requireColumn(table, name, input, '--input');
  if (rubric === undefined || options.expected !== undefined) requireColumn(table, name, expected, '--expected');

  const hasIds = table.rows.some(({ cells: [, , id] }) => textOf(id, name) !== '');
  const written: Written[] = [];
  for (const { place, cells } of table.rows) {
    const where = `${name} ${place}`;
    const row = { prompt: promptOf(cells[0], where), expected: textOf(cells[1], where) };
    if (row.prompt === '' && row.expected === '') continue;
    const id = hasIds ? textOf(cells[2], where) : String(written.length + 1);
    if (id === '') throw refuse(`${where} has no id, and other rows have one. Fill it in.`);
    written.push({ where, id: parseShape(TaskId, id, `The id of ${where}`), ...row, isList: Array.isArray(cells[1]) });
  }
  if (written.length === 0) throw empty;

  const scorer = options.scorer ?? (rubric === undefined ? defaultScorer(written) : 'judge');
  const filled = written.filter((row) => row.expected !== '');
  const mark = scorer === 'number' ? decimalMark(filled, table.delimiter) : undefined;
  return distinct(written.map((row) => toTask(row, scorer, rubric, mark)));
}

const Manifest = fieldsInAnyCase(
  z.object({ id: WrittenId, scorer: optional(word(ScorerName)), expected: z.unknown().optional() }),
);

const TextFormat = fieldsInAnyCase(z.object({ format: word(z.literal('text')) }));

export const isTextTask = (folder: Folder): boolean =>
  TextFormat.safeParse(parseJson(folder.readFilled('task.json'), `${folder.name}task.json`)).success;

/** The task of a folder whose format is `text`. A scorer or a rubric in `options` replaces the folder's own. */
export function loadTextTask(folder: Folder, options: TextOptions = {}): Placed {
  const where = `${folder.name}task.json`;
  const manifest = parseShape(Manifest, parseJson(folder.readFilled('task.json'), where), where);
  const written = {
    ...{ where, id: manifest.id, prompt: textOf(folder.readFilled('PROMPT.md'), where) },
    ...{ expected: textOf(manifest.expected, where), isList: Array.isArray(manifest.expected) },
  };
  const hasRubric = folder.paths.some((path) => /^rubric\.md$/i.test(path)) && (options.scorer ?? 'judge') === 'judge';
  const rubric = options.rubric ?? (hasRubric ? folder.readFilled('RUBRIC.md') : undefined);
  const own = manifest.scorer ?? (hasRubric ? 'judge' : defaultScorer([written]));
  return toTask(written, options.scorer ?? (options.rubric === undefined ? own : 'judge'), rubric);
}

/** A task's folder, which `loadTextTask` reads back the same. */
export function textDraft({ id, format, scorer, expected, prompt, rubric }: TextTask): AnyDraft {
  const texts = Object.entries({ 'PROMPT.md': prompt, ...(rubric !== undefined && { 'RUBRIC.md': rubric }) });
  const manifest = { id, format, scorer, expected };
  return {
    manifest,
    files: texts.map(([path, text]) => ({ path, contents: `${text}\n` })),
  };
}
