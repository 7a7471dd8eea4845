// Writes a mined task's prompt from the commit's tests and from how they fail. The commit's message, docs and changelog
// are never read for it, because they often say how it was done. The fix is read only to list the names that the tests
// need, and to keep its own words out.
import { stripVTControlCharacters } from 'node:util';
import type { Finished } from '../../sandbox/command/api.ts';
import { oneLine, printable } from '../../schema/text.ts';
import { plural } from '../../schema/words.ts';
import { addedLines, type Candidate, type Edit, TEST_CASE } from './candidate.ts';

const MOST_TEST_LINES = 150;
const MOST_OUTPUT_LINES = 50;
const MOST_NAMES = 30;
const LINE_LENGTH = 240;

const STRING = /"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`\n]*`/g;
const COMMENT = /(?:^|\s)(?:#(?!\[)|\/\/|\/\*|(?<=^\s*)\*(?=\s)).*/gm;
/** Where code gives a name to something, or reads an option by its name. */
const DEFINITION =
  /(?<=\b(?:def|class|function|const|let|var|fn|func|type|interface|enum|struct|as) |\.)[\w$]+|(?<![\w$])[\w$]+(?= ?=[^=]|: |\([^()\n]*\) \{)/g;

const wordsOf = (text: string): Set<string> => new Set(text.match(/[A-Za-z_$][\w$]*/g));
const codeOf = (text: string): string => text.replace(STRING, '""').replace(COMMENT, '');
const depthOf = (line: string): number => line.search(/\S/);

function fenced(lines: readonly string[], language: string): string {
  const cut = lines.map((line) => (line.length > LINE_LENGTH ? `${line.slice(0, LINE_LENGTH)}…` : line));
  const text = printable(cut.join('\n')).toWellFormed();
  const fence = '`'.repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}

/** The lines whose blocks hold this one, from the inside out. */
function headersOf(lines: readonly string[], at: number): number[] {
  const headers: number[] = [];
  let depth = depthOf(lines[at] ?? '');
  for (let above = at - 1; above >= 0 && depth > 0; above--) {
    const line = lines[above] ?? '';
    if (/^\s*($|[)\]}#]|\/\/)/.test(line) || depthOf(line) >= depth) continue;
    depth = depthOf(line);
    headers.push(above);
  }
  return headers;
}

/** One test, from its decorators to its closing bracket. */
function caseAt(lines: readonly string[], first: number): number[] {
  const depth = depthOf(lines[first] ?? '');
  const isInside = (line: string): boolean => !line.trim() || depthOf(line) > depth || /^\s*[)\]}]/.test(line);
  let [start, end] = [first, first + 1];
  while (/^\s*@/.test(lines[start - 1] ?? '')) start--;
  while (end < lines.length && isInside(lines[end] ?? '') && !(lines[end]?.trim() && depthOf(lines[end] ?? '') < depth))
    end++;
  return Array.from({ length: end - start }, (_, i) => start + i);
}

/** Each test that an edit touched, whole, and its other new lines, under the lines that say where they stand. */
function excerptOf({ lines, added, cuts }: Edit): string[] {
  const shown = new Set<number>();
  const isNew = new Set(added);
  for (const at of [...added, ...cuts].slice(0, 10 * MOST_TEST_LINES)) {
    if (shown.has(at) || !lines[at]?.trim()) continue;
    const around = [at, ...headersOf(lines, at)];
    // A new row of a table of cases means little without the test that the table decorates.
    const decorator = around.find((line) => /^\s*@/.test(lines[line] ?? ''));
    const first =
      around.findLast((line) => TEST_CASE.test(lines[line] ?? '')) ??
      (decorator === undefined ? -1 : lines.findIndex((line, i) => i > decorator && TEST_CASE.test(line)));
    if (first < 0 && !isNew.has(at)) continue;
    for (const line of [...around, ...(first < 0 ? [] : caseAt(lines, first))]) shown.add(line);
  }
  const kept = [...shown].filter((at) => lines[at]?.trim()).sort((a, b) => a - b);
  return kept.flatMap((at, i) => {
    const line = lines[at] ?? '';
    const skipped = lines.slice((kept[i - 1] ?? at) + 1, at);
    if (skipped.length === 0) return [line];
    return [skipped.some((one) => one.trim()) ? `${line.slice(0, depthOf(line))}...` : '', line];
  });
}

/** What is new in the repository, and is in both the tests and the fix. No harness could guess it. */
function neededBy({ testEdits, sourceEdits }: Candidate, known: readonly string[]): string[] {
  const [tests = '', fix = ''] = [testEdits, sourceEdits].map((edits) => addedLines(edits).join('\n'));
  const code = codeOf(tests);
  const defined = wordsOf((codeOf(fix).match(DEFINITION) ?? []).join(' '));
  const locals = wordsOf((code.match(/^\s*\w+ = |\b(const|let|var|function|def|for|as) \w+/gm) ?? []).join(' '));
  const names = [...wordsOf(code)].filter((name) => defined.has(name) && !locals.has(name));
  const texts = (tests.replace(COMMENT, '').match(STRING) ?? [])
    .map((literal) => literal.slice(1, -1).replace(/^\^|\$$/g, ''))
    .filter((text) => /^[^\n]*[a-z]{3}[^\n]*$/i.test(text) && fix.replace(COMMENT, '').includes(text));
  // A name that only a comment speaks of is still new.
  const isNew = (name: string): boolean =>
    !known.some((text) => text.includes(name) && wordsOf(codeOf(text)).has(name));
  const newTexts = texts.filter((text) => !known.some((source) => source.includes(text)));
  return [...new Set([...names.filter(isNew), ...newTexts])].slice(0, MOST_NAMES);
}

/** Tests that pass, the runner's own frames, and times. */
const NOISE = [
  /^\s*(ok \d|[✔✓√▶] |PASS\b|--- PASS|=== RUN|# Subtest|TAP version|1\.\.\d+$|---$|\.\.\.$|[-=]{20,}$|[~^]+$)/,
  /^\s*(duration_ms|[#ℹ] (duration_ms|suites|cancelled|skipped|todo)|(Time:|Start at|Duration) |(type|failureType): ')/,
  /(\.\.\. ok| PASSED( +\[.*\])?)$|node:(internal|async_hooks)|\/node_modules\/|^Node\.js v|^[.EFsx]+( +\[.*\])?$/,
];

function failureOf({ stdout, stderr }: Finished): string[] {
  const lines = stripVTControlCharacters(`${stdout}\n${stderr}`)
    .split(/\r?\n/)
    .map((line) => line.slice(0, 2 * LINE_LENGTH).trimEnd())
    .filter((line) => line && !NOISE.some((noise) => noise.test(line)))
    .map((line) => line.replace(/ in [\d.]+ ?m?s\b| \([\d.]+ ?m?s\)| at 0x[0-9a-f]{6,}/g, ''));
  if (lines.length <= MOST_OUTPUT_LINES) return lines;
  // A long report says the same for each case of a loop, so each line is given once.
  const distinct = [...Map.groupBy(lines, (line) => line.replace(/\(\w+=.*/, '')).values()].flatMap(
    ([line]) => line ?? [],
  );
  const first = distinct.findIndex((line) => /\b(FAIL(URES)?|ERRORS?|not ok|failing)\b|[✖●]/.test(line));
  const rest = distinct.slice(Math.max(0, Math.min(first, distinct.length - MOST_OUTPUT_LINES)));
  const cut = rest.length - MOST_OUTPUT_LINES;
  if (cut > 0) rest.splice(MOST_OUTPUT_LINES - 10, cut, `[${plural(cut, 'line')} cut]`);
  return ['[shortened, and with no line repeated]', ...rest];
}

/** Takes out each comment that quotes code which only the fix has. */
function withoutHints(lines: readonly string[], { testEdits, sourceEdits }: Candidate): string[] {
  const inTests = wordsOf(testEdits.map((edit) => edit.lines.join('\n').replace(COMMENT, '')).join('\n'));
  const inFix = wordsOf(codeOf(addedLines(sourceEdits).join('\n')));
  const isHint = (comment: string): boolean =>
    [...wordsOf((comment.match(/`[^`]+`|[\w.]+\(|\w+[_.]\w+|[a-z]+[A-Z]\w*/g) ?? []).join(' '))].some(
      (word) => inFix.has(word) && !inTests.has(word),
    );
  return lines.flatMap((line) => {
    const rest = line.replace(COMMENT, (comment) => (isHint(comment) ? '' : comment));
    return rest === line || rest.trim() ? [rest] : [];
  });
}

export interface PromptParts {
  candidate: Candidate;
  /** The texts of the starter's files, without its docs. */
  known: readonly string[];
  command: string;
  /** The hidden tests' run on the starter. */
  failed: Finished;
}

export function promptFor({ candidate, known, command, failed }: PromptParts): string {
  const excerpts = candidate.testEdits
    .map((edit) => ({ path: edit.path, lines: withoutHints(excerptOf(edit), candidate) }))
    .filter(({ lines }) => lines.length > 0)
    .sort((a, b) => a.lines.length - b.lines.length);
  // The short ones come first, and leave what they do not use to the long ones.
  let room = MOST_TEST_LINES;
  const wanted = excerpts.flatMap(({ path, lines }, i) => {
    const shown = lines.slice(0, Math.ceil(room / (excerpts.length - i)));
    room -= shown.length;
    const more = shown.length < lines.length ? `, without its last ${plural(lines.length - shown.length, 'line')}` : '';
    return [`From ${oneLine(path)}${more}:`, fenced(shown, /\.(\w+)$/.exec(path)?.[1] ?? '')];
  });
  const needed = neededBy(candidate, known);
  const paragraphs = [
    'This repository lacks a behaviour, or gets it wrong. Change its source so that it has that behaviour in general, and not only for the values below. Keep all else working.',
    ...(wanted.length > 0
      ? ['## What is wanted', 'These new or changed tests show it. They are not in the repository yet.', ...wanted]
      : []),
    ...(needed.length > 0
      ? [
          '## Names',
          'The tests need these names and texts, which the repository does not have yet:',
          fenced(needed, 'text'),
        ]
      : []),
    '## How the tests fail today',
    fenced(failureOf(failed), 'text'),
    '## Scoring',
    'The new tests are laid over your work, in place of any tests that you changed. Then this command must pass:',
    fenced(command.split('\n'), 'sh'),
  ];
  return `${paragraphs.join('\n\n')}\n`;
}

/** Whether a prompt holds most of the fix, as it does when a test carries a copy of the code that it tests. */
export function givesAway(prompt: string, { sourceEdits }: Candidate): boolean {
  const squeezed = (text: string): string => text.replace(/\s+/g, '');
  const was = new Set(sourceEdits.flatMap((edit) => edit.was?.split('\n').map(squeezed) ?? []));
  const lines = addedLines(sourceEdits)
    .filter((line) => !/^\s*(import|from) |\brequire\(/.test(line))
    .map((line) => squeezed(line.replace(COMMENT, '')))
    .filter((line) => line.length >= 16 && !was.has(line));
  const text = squeezed(prompt);
  return lines.length > 0 && lines.filter((line) => text.includes(line)).length >= lines.length / 2;
}
