// Makes a text task of each row of a table.
import { PetriError } from '../../schema/errors.ts';
import { TaskId } from '../../schema/fields.ts';
import { parseShape } from '../../schema/parse.ts';
import { oneLine } from '../../schema/text.ts';
import { shellWord } from '../../schema/words.ts';
import { expectedAmount } from './expected.ts';
import { folded, isRecord, refuse } from './fields.ts';
import type { DecimalMark } from './numbers.ts';
import { readRecords } from './records.ts';
import { holdsJson, readTable, type Table } from './table.ts';
import {
  defaultScorer,
  distinct,
  type TextOptions,
  type TextTasks,
  textOf,
  toTask,
  type Written,
} from './text-tasks.ts';

function promptOf(cell: unknown, where: string): string {
  const turns = Array.isArray(cell) ? cell.filter((turn) => isRecord(turn) && 'role' in turn && 'content' in turn) : [];
  if (turns.length === 0) return textOf(cell, where);
  const [{ role, content }] = turns;
  if (turns.length === 1 && role === 'user' && typeof content === 'string') return textOf(content, where);
  throw refuse(`${where} has a chat as its input, and a task is one turn of the user's. Give that turn's text.`);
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
