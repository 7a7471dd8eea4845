// Lays two runs of one task side by side: which turns they share, and which lines set the others apart.
import { diffArrays } from 'diff';
import type { Passage, Turn } from './conversation.ts';

/** Names that differ from run to run, and that a model repeats once it has been told them. */
const NAMES = [
  /(?:\/tmp|\/var\/folders)\/[\w./-]+|\btmp[.\w-]{6,}/,
  /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/,
  /\b(?:call|toolu|msg|resp|chatcmpl|req|ses)[_-](?=[a-z]{0,40}[A-Z\d])[A-Za-z\d]{6,}\b/,
];

/** The same for what only the machine says. In a model's own words, a date or a number may be the answer. */
const READINGS = [
  /\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z| ?[+-]\d\d:?\d\d)?/,
  // Any other date with no time is more likely a task's data, such as what a test expected.
  /(?:[Tt]oday|[Cc]urrent.date)[^\n\d]{1,30}(?:\d{4}-\d\d-\d\d|\d{1,2},? \d{4})/,
  /\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? )?(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) {1,2}\d{1,2} \d\d:\d\d(?::\d\d)?/,
  /\b\d\d:\d\d:\d\d(?:[.,]\d+)?/,
  /\b(?:\d{1,4}m)?\d{1,9}(?:\.\d+)? ?(?:[mµn]?s|secs?|seconds?)\b/,
  /\bduration\w{0,12}"?:? ?[\d.]+|\b(?:pid|PID|Chunk ID|session ID)[:= ]{1,2}\w+/,
  /\b0x[\da-f]{6,}\b|\b(?=\d{0,63}[a-f])(?=[a-f]{0,63}\d)[\da-f]{7,64}\b/,
];

const anyOf = (patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'), 'g');
const IN_WORDS = anyOf(NAMES);
const IN_OUTPUT = anyOf([...NAMES, ...READINGS]);

/** Who wrote a text: a model or its harness, or the machine that they ran on. */
export type Voice = 'model' | 'machine';

export const voiceOf = ({ kind }: Passage): Voice => (kind === 'reply' || kind === 'tool' ? 'model' : 'machine');

const steady = (text: string, voice: Voice): string => text.replace(voice === 'model' ? IN_WORDS : IN_OUTPUT, '\0');

const CUT = '\n[cut]';

/** A cut may fall inside a time or a name, so the last characters before it are not compared. */
const BEFORE_CUT = 48;

/** A trace cuts its texts to fit, and so two traces cut one text in different places. */
function isSameText(one: string, other: string): boolean {
  const kept = [one, other].filter((text) => text.endsWith(CUT)).map(({ length }) => length - CUT.length);
  if (kept.length === 0) return one === other;
  const shortest = Math.min(...kept);
  const end = Math.max(shortest - BEFORE_CUT, Math.ceil(shortest / 2));
  return one.slice(0, end) === other.slice(0, end);
}

/** A reply's and a request's note hold the turn's number and its tokens, which are no difference. */
const saidIn = (passage: Passage): string[] => [
  ['tool', 'check', 'log'].includes(passage.kind) ? `${passage.title} ${passage.note}` : passage.title,
  steady(passage.text ?? '', voiceOf(passage)),
];

const textsOf = (passages: readonly Passage[]): string[] =>
  passages.flatMap((passage) => [...saidIn(passage), ...(passage.result ? saidIn(passage.result) : [])]);

const areSameTexts = (one: string[], other: string[]): boolean =>
  one.length === other.length && one.every((text, i) => isSameText(text, other[i] ?? ''));

/** Whether two passages say the same, but for times, ids and temporary names. */
export const areAlike = (one: Passage, other: Passage): boolean => areSameTexts(textsOf([one]), textsOf([other]));

/** Turns that both runs have, or a turn of each that differ. A run that has no turn there leaves its side out. */
export type Row = { shared: Turn[] } | { a: Turn | undefined; b: Turn | undefined };

/** Finding the least edit is quadratic, so runs that differ by more turns or lines than this are only laid in order. */
const LONGEST_EDIT = 400;

export function rowsOf(a: readonly Turn[], b: readonly Turn[]): Row[] {
  const keyed = (turns: readonly Turn[]) => turns.map((turn) => ({ turn, texts: textsOf(turn) }));
  const [ofA, ofB] = [keyed(a), keyed(b)];
  type Keyed = (typeof ofA)[number];
  // Nothing is known of the turns that a trace left out.
  const comparator = (one: Keyed, other: Keyed | undefined): boolean =>
    other !== undefined && one.turn[0]?.kind !== 'gap' && areSameTexts(one.texts, other.texts);
  const parting = ofA.findIndex((one, i) => !comparator(one, ofB[i]));
  const opening = parting < 0 ? a.length : parting;
  const [restOfA, restOfB] = [ofA.slice(opening), ofB.slice(opening)];
  const parts = diffArrays(restOfA, restOfB, { comparator, maxEditLength: LONGEST_EDIT }) ?? [
    { value: restOfA, removed: true, added: false },
    { value: restOfB, removed: false, added: true },
  ];

  const rows: Row[] = opening > 0 ? [{ shared: a.slice(0, opening) }] : [];
  const left = { a: a.slice(opening), b: b.slice(opening) };
  const apart = { a: 0, b: 0 };
  const settle = (): void => {
    const [ours, theirs] = [left.a.splice(0, apart.a), left.b.splice(0, apart.b)];
    for (let i = 0; i < Math.max(apart.a, apart.b); i++) rows.push({ a: ours[i], b: theirs[i] });
    apart.a = apart.b = 0;
  };
  for (const { value, added, removed } of parts) {
    if (added || removed) {
      apart[added ? 'b' : 'a'] += value.length;
      continue;
    }
    // Where only one run takes more turns, the first of them stands beside what the other did instead.
    const lent = apart.a * apart.b === 0 ? 1 : 0;
    apart.a += lent;
    apart.b += lent;
    settle();
    left.a.splice(0, value.length - lent);
    if (value.length > lent) rows.push({ shared: left.b.splice(0, value.length - lent) });
  }
  settle();
  return rows;
}

/** How many calls to the model these turns make. */
export const callsIn = (turns: readonly Turn[]): number =>
  turns.filter((turn) => turn.some(({ kind }) => kind === 'reply')).length;

const actsOf = (turn: Turn = []): string[] => turn.filter((passage) => voiceOf(passage) === 'model').flatMap(saidIn);

/** A place among the rows, and the number of its turn, unless turns before it were left out. */
export interface Place {
  row: number;
  turn: number | undefined;
}

/** Where the runs first differ, and where the model first answers differently. A changed prompt puts the two apart. */
export function partingOf(rows: readonly Row[]): { differs?: Place; acts?: Place } {
  const turnsOf = (row: Row): Turn[] => ('shared' in row ? row.shared : [row.b ?? []]);
  const placeOf = (row: number): Place | undefined => {
    if (row < 0) return undefined;
    const hasGap = (one: Row): boolean =>
      !('shared' in one) && [one.a, one.b].some((turn) => turn?.[0]?.kind === 'gap');
    const isKnown = !rows.slice(0, row + 1).some(hasGap);
    return { row, turn: isKnown ? callsIn(rows.slice(0, row).flatMap(turnsOf)) + 1 : undefined };
  };
  return {
    differs: placeOf(rows.findIndex((row) => !('shared' in row))),
    acts: placeOf(rows.findIndex((row) => !('shared' in row) && !areSameTexts(actsOf(row.a), actsOf(row.b)))),
  };
}

/** The passage that stands where this one does in the other run's turn. */
export function counterpart(passage: Passage, turn: Turn, other: Turn = []): Passage | undefined {
  const ofKind = (passages: Turn): Passage[] => passages.filter(({ kind }) => kind === passage.kind);
  return ofKind(other)[ofKind(turn).indexOf(passage)];
}

export interface Stretch {
  lines: string[];
  differs: boolean;
}

/** A text's lines, in stretches that the other text has or lacks. Nothing when the two share all, or too little to help. */
export function stretchesOf(text: string, other: string, voice: Voice): Stretch[] | undefined {
  if (isSameText(steady(text, voice), steady(other, voice))) return undefined;
  const linesOf = (whole: string): string[] => whole.trimEnd().split('\n');
  const [lines, theirs] = [linesOf(text), linesOf(other)];
  const keys = (some: string[]): string[] => some.map((line) => steady(line, voice));
  const parts = diffArrays(keys(theirs), keys(lines), { maxEditLength: LONGEST_EDIT }) ?? [];
  const shared = parts.flatMap(({ value, added, removed }) => (added || removed ? [] : value)).join('').length;
  if (4 * shared < Math.min(text.length, other.length) || shared === 0) return undefined;
  // A stretch with no lines marks where only the other text has some.
  return parts.map(({ count, added, removed }, i) => ({
    lines: removed ? [] : lines.splice(0, count),
    differs: (added || removed) && !(other.endsWith(CUT) && i >= parts.length - 2),
  }));
}
