// Makes text tasks from what people wrote, and reads and writes their folders.
import { z } from 'zod';
import { byteLength } from '../../schema/bytes.ts';
import { PetriError } from '../../schema/errors.ts';
import { LIMITS } from '../../schema/limits.ts';
import { parseShape } from '../../schema/parse.ts';
import { oneLine } from '../../schema/text.ts';
import { ScorerName, type TextTask } from '../../schema/text-task.ts';
import { plural } from '../../schema/words.ts';
import { expectedAmount, expectedJson, expectedPattern } from './expected.ts';
import { fieldsInAnyCase, isRecord, optional, refuse, requireOwnFields, WrittenId, word } from './fields.ts';
import type { AnyDraft, Folder } from './folder.ts';
import { amountText, type DecimalMark } from './numbers.ts';
import { parseWrittenJson } from './written-json.ts';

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
export interface Written {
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

/** Without the space around it, but for the indent of a first line that has others after it. */
function tidy(text: string): string {
  const lines = text.toWellFormed().replace(/\r\n?/g, '\n').trimEnd();
  const start = lines.length - lines.trimStart().length;
  if (!lines.includes('\n', start)) return lines.slice(start);
  return lines.slice(lines.lastIndexOf('\n', start) + 1).replace(/^\ufeff+/, '');
}

/** A cell's text. A number, a list or an object is written as JSON. */
export function textOf(cell: unknown, where: string): string {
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

function isJsonObject(text: string): boolean {
  try {
    return text.startsWith('{') && isRecord(JSON.parse(text));
  } catch {
    return false;
  }
}

/** One slip in a column of objects, or Python's quotes in all of them, would otherwise turn every task's partial credit off, and say nothing. */
export function defaultScorer(written: readonly Written[]): ScorerName {
  const others = written.filter(({ expected }) => !isJsonObject(expected));
  if (others.length === 0) return 'json';
  const looksLikeObject = ({ expected }: Written): boolean => /^\{[^:]*:/.test(expected);
  const slip = written.filter(looksLikeObject).length >= written.length / 2 && others.find(looksLikeObject);
  if (!slip) return 'exact';
  throw refuse(
    `${slip.where} expects "${oneLine(slip.expected, 60)}", which is not valid JSON. Correct it, or pass --scorer exact.`,
  );
}

export function toTask(written: Written, scorer: ScorerName, rubric: string | undefined, mark?: DecimalMark): Placed {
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

const Manifest = fieldsInAnyCase(
  z.object({
    id: WrittenId,
    scorer: optional(word(ScorerName)),
    expected: z.unknown().optional(),
    rubric: optional(z.string()),
  }),
);

const TextFormat = fieldsInAnyCase(z.object({ format: word(z.literal('text')) }));

export const isTextTask = (folder: Folder): boolean =>
  TextFormat.safeParse(parseWrittenJson(folder.readFilled('task.json'), `${folder.name}task.json`)).success;

/** The task of a folder whose format is `text`. A scorer or a rubric in `options` replaces the folder's own. */
export function loadTextTask(folder: Folder, options: TextOptions = {}): Placed {
  const where = `${folder.name}task.json`;
  const fields = parseWrittenJson(folder.readFilled('task.json'), where);
  requireOwnFields(fields, 'text', where);
  const manifest = parseShape(Manifest, fields, where);
  const written = {
    ...{ where, id: manifest.id, prompt: textOf(folder.readFilled('PROMPT.md'), where) },
    ...{ expected: textOf(manifest.expected, where), isList: Array.isArray(manifest.expected) },
  };
  const hasFile = folder.paths.some((path) => /^rubric\.md$/i.test(path));
  const inField = manifest.rubric?.trim();
  if (hasFile && inField) throw refuse(`${where} has a "rubric", and its folder a RUBRIC.md. Keep one.`);
  const hasRubric = (hasFile || Boolean(inField)) && (options.scorer ?? 'judge') === 'judge';
  const rubric = options.rubric ?? (hasRubric ? inField || folder.readFilled('RUBRIC.md') : undefined);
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
