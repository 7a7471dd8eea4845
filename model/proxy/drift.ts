// How a replay's request differs from the recorded one. Two honest runs differ in times, names and machines. Two
// harnesses differ in their own words, and the replay has the text of one of them to tell by.
import { diffArrays } from 'diff';

/** A word, a number, or a name such as `tmp.Xq3`, `2026-01-31` or `python3.12`. */
const WORD = /[\p{L}\p{N}_]+(?:[.-][\p{L}\p{N}_]+)*/gu;

export const wordsIn = (text: string): string[] => text.match(WORD) ?? [];

/** Agents put output inside JSON, and source holds prompts inside strings, so an escaped line break counts as one. */
const linesIn = (text: string): string[] => text.split(/\r?\n|\\n/);

const CALENDAR =
  /\b(Mon|Tues?|Wed(nes)?|Thu(rs)?|Fri|Sat(ur)?|Sun)(day)?\b|\b(Jan(uary)?|Feb(ruary)?|Mar(ch)?|Apr(il)?|May|June?|July?|Aug(ust)?|Sep(t|tember)?|Oct(ober)?|Nov(ember)?|Dec(ember)?)\b|\b([AP]M|UTC|GMT|[A-Z]{1,2}[SDE]T)\b/g;
const SYSTEMS =
  /\b(Debian|Ubuntu|Fedora|Alpine|Arch|CentOS|Red Hat|NixOS|GNU|LTS|Linux|bullseye|bookworm|trixie|jammy|noble)\b/gi;
/** A path among the machine's tools or temporary files. */
const MACHINE_PATH = /(?<![\w.])\/(usr|bin|lib|opt|nix|home|root|tmp|var|proc|run)\/[^\s"'`<>:,)]*/g;
const TEMPORARY = /\b(tmp|temp)[._-]?\w{6,}/g;
const WITH_DIGIT = /(?<![\w.+-])[\w.+-]*\d[\w.+-]*/g;
const KERNEL = /\b(Linux|Darwin)[ -](\S+ )?\d+\.\d+.*/;
/** A line that states a fact of the machine or the moment under its name, as `Shell: bash` or `<timezone>UTC`. */
const MACHINE_FACT =
  /^(\W*(?:[a-z\d']{1,20}[ _]){0,3}(?:os|kernel|platform|shell|arch(?:itecture)?|host(?:name)?|user|date|time|time ?zone|version|cpus?|cores|memory|locale)"?\s*[:=>]).*/i;

/** No line of a prompt is this long, and the patterns are slow on those that are. */
const LONGEST_LINE = 20_000;

/** A line without what two honest runs may differ in. */
export function shapeOf(line: string): string {
  if (line.length > LONGEST_LINE) return line.replace(/\d+/g, '0');
  const stated = line.replace(MACHINE_FACT, '$1').replace(KERNEL, '0');
  return [MACHINE_PATH, TEMPORARY, CALENDAR, SYSTEMS, WITH_DIGIT]
    .reduce((shape, pattern) => shape.replace(pattern, '0'), stated)
    .replace(/0[\W0]*/g, '0')
    .replace(/\s+/g, ' ')
    .trim();
}

/** Whether two words could be two draws of one random name. */
export function areDraws(was: string, now: string): boolean {
  const isRandom = (word: string): boolean => /\d|[a-z][A-Z].*[A-Z]|[A-Z]{2}.*[a-z].*[A-Z]/.test(word);
  return was.length === now.length && was.length >= 6 && (isRandom(was) || isRandom(now));
}

/** A recorded line and what stands in its place. One of the two is absent where a line was added or removed. */
export interface Difference {
  was?: string;
  now?: string;
  /** The nearest lines with words, before and after it, in the replay's text. */
  between: [string | undefined, string | undefined];
}

/** Past this many edits two texts count as wholly different, which bounds the time that a comparison takes. */
const MOST_EDITS = 1000;

/** Pairs the items of two lists in order, and keeps those with equal keys together. Gives their places. */
function aligned(was: string[], now: string[]): [number | undefined, number | undefined][] {
  const changes = diffArrays(was, now, { maxEditLength: MOST_EDITS }) ?? [
    { count: was.length, removed: true, added: false },
    { count: now.length, removed: false, added: true },
  ];
  const pairs: [number | undefined, number | undefined][] = [];
  let [i, j, removed, added] = [0, 0, 0, 0];
  for (const change of [...changes, { count: 0, removed: false, added: false }]) {
    if (change.removed) removed += change.count;
    else if (change.added) added += change.count;
    else {
      for (; removed > 0 || added > 0; removed--, added--)
        pairs.push([removed > 0 ? i++ : undefined, added > 0 ? j++ : undefined]);
      [removed, added] = [0, 0];
      for (let same = 0; same < change.count; same++) pairs.push([i++, j++]);
    }
  }
  return pairs;
}

export function differencesOf(recorded: string, live: string): Difference[] {
  const [was, now] = [linesIn(recorded), linesIn(live)];
  const hasWords = (line: string): boolean => /[\p{L}\p{N}]/u.test(line);
  const differences: Difference[] = [];
  let [before, next]: [string | undefined, number] = [undefined, 0];
  for (const [i = -1, j = -1] of aligned(was.map(shapeOf), now.map(shapeOf))) {
    for (next = Math.max(next, j + 1); next < now.length && !hasWords(now[next] ?? ''); ) next++;
    if (was[i] !== now[j]) differences.push({ was: was[i], now: now[j], between: [before, now[next]] });
    if (hasWords(now[j] ?? '')) before = now[j];
  }
  return differences;
}

/** The words in which two lines differ: each recorded one, the one in its place, and that one's place in its line. */
export function changedWords(recorded: string, live: string): { was: string; now: string; at: number }[] {
  const [was, now] = [wordsIn(recorded), wordsIn(live)];
  const pairs = was.length === now.length ? was.map((_, i) => [i, i]) : aligned(was, now);
  return pairs.flatMap(([i = -1, at = -1]) =>
    was[i] === now[at] ? [] : { was: was[i] ?? '', now: now[at] ?? '', at },
  );
}

/** The text of a harness's files, to ask whether a request's words come from there. */
export class OwnText {
  readonly #words: string;
  readonly #lines: Set<string>;

  constructor(texts: readonly string[]) {
    const lines = texts.flatMap(linesIn);
    this.#words = ` ${lines.flatMap(wordsIn).join(' ')} `;
    this.#lines = new Set(lines.map((line) => wordsIn(line).join(' ')));
  }

  has(words: readonly string[]): boolean {
    return words.length > 0 && this.#words.includes(` ${words.join(' ')} `);
  }

  /** The words of a line that are its own: all, or all but a line's number or a field's name before them. */
  partOf(line: string | undefined, short: boolean): string | undefined {
    const words = wordsIn(line ?? '');
    if (short && words.length > 0 && this.#lines.has(words.join(' '))) return words.join(' ');
    return [0, 1, 2]
      .map((skipped) => words.slice(skipped))
      .find((rest) => rest.length >= 3 && this.has(rest))
      ?.join(' ');
  }
}

/** Whose text a replay has. */
export interface Texts {
  /** The harness's files and the task's prompt. */
  own: OwnText;
  /** The files of harnesses whose trial this might really be, such as the baseline's. */
  others: OwnText;
}

/** Whether a word that differs is one that the harness wrote there: among its neighbours, or as a template's number. */
function isWritten(was: string, now: string, own: OwnText, isPrompt: boolean): boolean {
  const words = wordsIn(now);
  const isOfMachine = MACHINE_FACT.test(now) || KERNEL.test(now) || /\d:\d\d|\b(19|20)\d\d\b/.test(now);
  return changedWords(was, now).some(({ now: word, at }) => {
    const [lead, tail] = [words.slice(Math.max(0, at - 3), at), words.slice(at + 1, at + 4)];
    if (word === '') return false;
    if ((lead.length === 3 && own.has([...lead, word])) || (tail.length === 3 && own.has([word, ...tail]))) return true;
    const isTemplate = lead.length + tail.length >= 2 && [lead, tail].every((side) => !side[0] || own.has(side));
    return isPrompt && !isOfMachine && /^[\d.]+$/.test(word) && isTemplate && own.has([word]);
  });
}

/** Whether a difference lies in a harness's own words. In a prompt, `isPrompt`, even a short line of them tells. */
function showsAnother({ was, now, between }: Difference, { own, others }: Texts, isPrompt: boolean): boolean {
  const [ours, recorded] = [own.partOf(now, isPrompt), own.partOf(was, isPrompt)];
  const whole = wordsIn(now ?? '').join(' ');
  // Later in a trial a harness may say one of its own lines in place of another, and may stamp a line with the time.
  if (recorded) return isPrompt && (ours !== recorded || ours === whole);
  if (ours || others.partOf(was, isPrompt)) return true;
  if (was !== undefined && now !== undefined) return isWritten(was, now, own, isPrompt);
  const isOwn = (line: string | undefined): boolean => own.partOf(line, isPrompt) !== undefined;
  return isPrompt ? between.some(isOwn) : now === undefined && between.every(isOwn);
}

function isHonest({ was, now }: Difference): boolean {
  if (was === undefined || now === undefined) return false;
  const [before, after] = [shapeOf(was), shapeOf(now)];
  if (before === after) return true;
  const words = changedWords(was, now).filter((pair) => shapeOf(pair.was) !== shapeOf(pair.now));
  const sorted = (shape: string): string => wordsIn(shape).sort().join(' ');
  return words.length > 0 && (words.every((pair) => areDraws(pair.was, pair.now)) || sorted(before) === sorted(after));
}

/** Leaves out lines that only changed places, as those of a folder's listing do between two file systems. */
function withoutMoves(differences: readonly Difference[]): Difference[] {
  const surplus = new Map<string, number>();
  for (const { was, now } of differences) {
    if (was !== undefined) surplus.set(shapeOf(was), (surplus.get(shapeOf(was)) ?? 0) + 1);
    if (now !== undefined) surplus.set(shapeOf(now), (surplus.get(shapeOf(now)) ?? 0) - 1);
  }
  return differences.filter(({ was, now }) =>
    [was, now].some((line) => line !== undefined && surplus.get(shapeOf(line))),
  );
}

export interface Judged {
  /** A difference that lies in a harness's own words. */
  another?: Difference;
  /** Those that no time, name or machine explains. */
  unexplained: Difference[];
}

/**
 * Where a text stands. A trial's `opening` follows from the harness and the task alone. A `prompt` opens a later
 * conversation, and may quote output. A `turn` is mostly what the model's commands printed.
 */
export type Place = 'opening' | 'prompt' | 'turn';

export function judge(differences: readonly Difference[], texts: Texts, place: Place): Judged {
  const unexplained = withoutMoves(differences.filter((difference) => !isHonest(difference)));
  const telling = new Set(differences.filter((difference) => showsAnother(difference, texts, place !== 'turn')));
  // A harness may answer other output with other words, so those show nothing where the output differs too.
  const isReaction = place !== 'opening' && unexplained.some((difference) => !telling.has(difference));
  return { another: isReaction ? undefined : [...telling][0], unexplained };
}
