// Reads the rows of a table, as spreadsheets, scripts and people save one: CSV in any dialect, or JSON records.
// The CSV parser needs Node's Buffer, so only a command may import this. Its browser build is far slower to refuse.
import { CsvError, type Options, parse } from 'csv-parse/sync';
import { PetriError } from '../../schema/errors.ts';
import { LIMITS } from '../../schema/limits.ts';
import { oneLine } from '../../schema/text.ts';
import { folded, isRecord, refuse } from './fields.ts';
import { isLfsPointer, readRecords } from './records.ts';

const MOST_ROWS = 100_000;
const MOST_MB = 64;

/** How far down a header is looked for. */
const HEAD = { rows: 50, characters: 2 ** 16 };

const FORMULA_ERROR = /^#(N\/A|REF!|VALUE!|NAME\?|DIV\/0!|NUM!|ERROR!)$/;

interface Row {
  /** Such as "row 3" or "line 3", for messages. */
  place: string;
  /** The cells of the columns that were asked for, in their order. A column that the row lacks gives undefined. */
  cells: unknown[];
}

export interface Table {
  /** Every column's name, as it is written. */
  columns: string[];
  rows: Row[];
  /** Absent for JSON. */
  delimiter?: string;
}

function checkRowCount(count: number, name: string): void {
  if (count > MOST_ROWS)
    throw new PetriError('too-large', `${name} holds more than the limit of 100,000 rows. Use a sample of them.`);
}

/** Which of the columns has a name, in any letter case and spacing, or -1. One that is spelled exactly wins. */
function columnNamed(columns: readonly string[], wanted: string, where: string): number {
  const exact = columns.filter((column) => column === wanted);
  const [first, second] = exact.length > 0 ? exact : columns.filter((column) => folded(column) === folded(wanted));
  if (second !== undefined)
    throw new PetriError('ambiguous', `${where} has two columns named "${oneLine(wanted, 60)}". Rename one.`);
  return first === undefined ? -1 : columns.indexOf(first);
}

/** Each record as far as the text can be read, and what stopped that. */
function split(text: string, delimiter: string, most: number): { records: string[][]; fault?: string } {
  const records: string[][] = [];
  const options: Options = {
    ...{ delimiter, record_delimiter: '\n', to: most, max_record_size: LIMITS.objectBytes },
    ...{ ltrim: true, relax_quotes: true, relax_column_count: true },
    on_record: (cells) => void records.push(cells),
  };
  try {
    parse(text, options);
    return { records };
  } catch (error) {
    if (error instanceof CsvError) return { records, fault: error.code };
    throw error;
  }
}

const isFilled = (cell: string): boolean => cell.trim() !== '';

/** The parser leaves a cell's quotes on when space follows them. */
const unpadded = (cell: string): string => cell.replace(/^"(.*)"\s+$/s, '$1');

/** The header is the first row with the most of the wanted names, or else with the most cells, in any dialect. */
function findHeader(text: string, delimiters: string[], wanted: readonly string[]): { delimiter: string; at: number } {
  const names = wanted.map(folded);
  let best = { delimiter: ',', at: 0, rank: 0 };
  for (const delimiter of delimiters) {
    for (const [at, cells] of split(text.slice(0, HEAD.characters), delimiter, HEAD.rows).records.entries()) {
      const found = names.filter((name) => cells.some((cell) => folded(unpadded(cell)) === name)).length;
      const rank = 4 * found + Math.min(cells.filter(isFilled).length, 2) + (found > 0 && cells.length > 1 ? 1 : 0);
      if (rank > best.rank) best = { delimiter, at, rank };
    }
  }
  return best;
}

/**
 * A cell's text, given its row as it is written. A cell may begin with a quoted word. One that is quoted as a whole, but
 * wrongly, may have swallowed other cells, and gives undefined.
 */
function textIn(cell: string, raw: string): string | undefined {
  if (!cell.startsWith('"')) return cell;
  const quoted = [cell, unpadded(cell)].find((text) => raw.includes(`"${text.replaceAll('"', '""')}"`));
  return quoted ?? (/\n|\\"|"\s*$/.test(cell) ? undefined : cell);
}

function readDelimited(whole: string, name: string, wanted: readonly string[]): Table {
  const text = whole.replaceAll('\r', '\n');
  const stated = /^"?sep=(.)/i.exec(text)?.[1];
  // No text holds a NUL, so with that delimiter a table of one column keeps its commas.
  const { delimiter, at } = findHeader(text, ['\0', ...(stated ?? ',;\t|')], wanted);
  // A spreadsheet may save a million empty rows after the last one.
  let end = text.length;
  while (end > 0 && (text[end - 1] === '\n' || text[end - 1] === delimiter)) end--;
  const lastBreak = text.indexOf('\n', end);
  const { records, fault } = split(lastBreak < 0 ? text : text.slice(0, lastBreak), delimiter, at + MOST_ROWS + 2);
  checkRowCount(records.length - at - 1, name);

  let line = 1;
  const place = (i: number): string => (line === i + 1 ? `row ${line}` : `row ${i + 1} (line ${line})`);
  const misquoted = (i: number): PetriError =>
    refuse(
      `${name} ${place(i)} has a quote that is not closed where its cell ends. Put the whole cell in quotes, and write each quote inside it twice.`,
    );
  const columns = records[at]?.map((cell) => unpadded(cell).trim()) ?? [];
  const picked = wanted.map((column) => columnNamed(columns, column, name));
  const named = columns.findLastIndex(isFilled) + 1;
  const body = records.slice(at + 1).filter((cells) => cells.some(isFilled));
  // A stray delimiter moves a row's last cell past the header. That shows unless the cell is one that may be empty.
  const mayTrail = picked.includes(named - 1) || body.every((cells) => cells.length === body[0]?.length);

  const written = text.split('\n');
  const rows: Row[] = [];
  for (const [i, cells] of records.entries()) {
    const height = cells.join('').split('\n').length;
    const isHeader = cells.slice(0, named).every((cell, k) => cell.trim() === columns[k]) && cells.length >= named;
    if (i > at && !isHeader && cells.some(isFilled) && picked[0] !== -1) {
      const raw = written.slice(line - 1, line - 1 + height).join('\n');
      const texts = cells.map((cell) => textIn(cell, raw));
      if (texts.includes(undefined)) throw misquoted(i);
      if (cells.length > columns.length && (!mayTrail || cells.slice(named).some(isFilled))) {
        throw refuse(
          `${name} ${place(i)} has ${cells.length} cells, and the header has ${columns.length}. Put quotes around a cell that holds ${JSON.stringify(delimiter)}.`,
        );
      }
      const taken = picked.map((k) => texts[k]);
      const failed = taken.find((cell) => FORMULA_ERROR.test(cell ?? ''));
      if (failed)
        throw refuse(
          `${name} ${place(i)} has ${failed}, from a formula that failed. Correct it. To mean that text, use JSON Lines.`,
        );
      rows.push({ place: place(i), cells: taken });
    }
    line += height;
  }
  if (fault === 'CSV_MAX_RECORD_SIZE')
    throw new PetriError(
      'too-large',
      `${name} ${place(records.length)} is over the limit of 1 MB, or has a quote that is never closed. Shorten or correct it.`,
    );
  if (fault) throw misquoted(records.length);
  return { columns: columns.filter(isFilled), rows, delimiter };
}

/** The records of a JSON file, which may be the one list of an object such as `{"data": [...]}`. */
function recordsOf(text: string, name: string, first: string): { place: string; value: unknown }[] {
  const records = readRecords(text, name, MOST_ROWS + 1);
  const only = records.length === 1 && records[0]?.value;
  if (isRecord(only)) {
    const values = Object.values(only);
    const [list, other] = values.filter((value) => Array.isArray(value) && value.some(isRecord));
    if (Array.isArray(list) && !other && columnNamed(Object.keys(only), first, name) < 0)
      return list.map((value, i) => ({ place: `record ${i + 1}`, value }));
    if (values.length > 1 && values.every((value) => typeof value === 'object' && value !== null && 0 in value)) {
      throw refuse(
        `${name} holds its table column by column. Save a record for each row, as pandas does with orient="records".`,
      );
    }
  }
  const isOneLine = records.length > 1 && records[0]?.line === records.at(-1)?.line;
  return records.map(({ line, value }, i) => ({ place: isOneLine ? `record ${i + 1}` : `line ${line}`, value }));
}

function readJson(text: string, name: string, wanted: readonly string[]): Table {
  const records = recordsOf(text, name, wanted[0] ?? '');
  checkRowCount(records.length, name);
  const columns = new Set<string>();
  const rows = records.map(({ place, value }) => {
    if (!isRecord(value)) throw refuse(`${name} ${place} is not a JSON object. Write each row as {"column": value}.`);
    const keys = Object.keys(value);
    for (const key of keys) columns.add(key);
    const values = Object.values(value);
    return { place, cells: wanted.map((column) => values[columnNamed(keys, column, `${name} ${place}`)]) };
  });
  return { columns: [...columns], rows };
}

export function holdsJson(text: string, name: string): boolean {
  if (isLfsPointer(text) || /\.(json|jsonl|ndjson)(\.gz)?$/i.test(name)) return true;
  return /^\s*(\[\s*)?\{\s*"/.test(text);
}

/** The `wanted` columns of a file's text. A row of a CSV file is read only if the first of them is there. */
export function readTable(text: string, name: string, wanted: readonly string[]): Table {
  if (text.length > MOST_MB * 2 ** 20)
    throw new PetriError('too-large', `${name} holds more than the limit of ${MOST_MB} MB. Use a sample of its rows.`);
  return (holdsJson(text, name) ? readJson : readDelimited)(text, name, wanted);
}
