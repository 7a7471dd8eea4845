import { PetriError } from '../../schema/errors.ts';
import { parseJson } from '../../schema/parse.ts';

export interface FileRecord {
  /** Where the record starts, from 1. */
  line: number;
  value: unknown;
}

/** A string, a line end, a bracket or a comma, or a run of anything else. A string cannot hold a line end. */
const TOKEN = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|[\n[\]{},]|[^\s"[\]{},]+/g;

/** Python writes these for numbers that JSON lacks, and pandas writes `NaN` for a value that is missing. */
const NOT_FINITE = /^(NaN|-?Infinity)$/;

function withNulls(json: string): string {
  if (!/NaN|Infinity/.test(json)) return json;
  return json.replace(TOKEN, (token) =>
    NOT_FINITE.test(token.replace(/^:/, '')) ? token.replace(/[^:]+/, 'null') : token,
  );
}

/** The parser counts lines from the record's start, and a reader counts them from the file's. */
function parseRecord(json: string, name: string, line: number): FileRecord {
  try {
    return { line, value: parseJson(withNulls(json), `${name} line ${line}`) };
  } catch (error) {
    if (!(error instanceof PetriError)) throw error;
    const inFile = (_: string, inner: string): string => `(line ${line + Number(inner) - 1})`;
    throw new PetriError(error.code, error.message.replace(/at position \d+ \(line (\d+) column \d+\)/, inFile));
  }
}

/** Finds where each value of an array, or of a run of pretty-printed objects, begins and ends. */
function scanValues(text: string, name: string, inArray: boolean, most: number): FileRecord[] {
  const records: FileRecord[] = [];
  const broken = (line: number, cause: string): PetriError =>
    new PetriError('bad-input', `${name} line ${line} is not valid JSON: ${cause}.`);
  let line = 1;
  let depth = 0;
  let start = { line, at: 0 };
  let expects: 'open' | 'value' | 'comma' | 'end' = inArray ? 'open' : 'value';

  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token === '\n') line++;
    else if (expects === 'open') expects = 'value';
    else if (expects === 'end') throw broken(line, 'there is more text after the array');
    else if (depth === 0 && inArray && token === ']') expects = 'end';
    else if (expects === 'comma') {
      if (token !== ',') throw broken(line, 'a comma is missing before this record');
      expects = 'value';
    } else {
      if (depth === 0) start = { line, at: index };
      if (token === '{' || token === '[') depth++;
      if (token === '}' || token === ']') depth--;
      if (depth > 0) continue;
      const json = text.slice(start.at, index + token.length);
      records.push(parseRecord(json, name, start.line));
      if (records.length === most) return records;
      if (inArray) expects = 'comma';
    }
  }
  if (depth > 0) throw broken(start.line, 'the record that starts here is never closed');
  if (inArray && expects !== 'end') throw broken(line, 'the file ends before the array is closed');
  return records;
}

export const isLfsPointer = (text: string): boolean => /^version \S+git-lfs\S+\s+oid /.test(text);

/** The values of a JSON Lines file or of a JSON array, each with its line. It stops at `most` of them. */
export function readRecords(text: string, name: string, most = Number.POSITIVE_INFINITY): FileRecord[] {
  if (isLfsPointer(text)) {
    throw new PetriError(
      'bad-input',
      `${name} is a Git LFS pointer, and not the data. Run \`git lfs pull\` in its clone.`,
    );
  }
  // JSON escapes a carriage return inside a string, so a bare one can only end a line.
  const lines = text.replace(/\r\n?/g, '\n');
  if (/^\s*\[/.test(lines)) return scanValues(lines, name, true, most);
  if (/^\s*\{[ \t]*\n/.test(lines)) return scanValues(lines, name, false, most);
  const records: FileRecord[] = [];
  for (const [i, json] of lines.split('\n').entries()) {
    if (json.trim() && records.push(parseRecord(json.trim(), name, i + 1)) === most) break;
  }
  return records;
}
