// Simulated tasks and harnesses, made from public results, on which the rule's error rates and costs are measured.
// A harness on a task is a `Chances`. A population is a list of `{ a, b }`, the two sides' chances on each task.
import { corpusLines } from '../../tests/kits/corpus.ts';
import { answerOf, nextRuns, type Result, type Rule } from '../rule.ts';
import { sum } from '../statistics.ts';

export type Random = () => number;

export interface Chances {
  /** The chance of passing, or with partial scores the mean score. */
  rate: number;
  /** The tokens of a typical trial. */
  tokens: number;
  /** Real replies' lengths, as parts of `tokens`. Without them a trial's length is log-normal. */
  lengths?: number[];
}

export type Population = { a: Chances; b: Chances }[];

export const mean = (values: number[]) => sum(values) / values.length;
export const times = <T>(count: number, make: (i: number) => T) => Array.from({ length: count }, (_, i) => make(i));
export const pick = <T>(items: T[], random: Random) => items[Math.floor(random() * items.length)];

/** Numbers from 0 to 1 that follow from the seed (Mulberry32). */
export function seeded(seed: number): Random {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** A factor of about 1, whose logarithm has the standard deviation `spread`. */
const factor = (spread: number, random: Random) => Math.exp(spread * 2 * (random() + random() + random() - 1.5));

export const shuffled = <T>(items: T[], random: Random) =>
  items
    .map((item) => ({ item, key: random() }))
    .sort((one, other) => one.key - other.key)
    .map(({ item }) => item);

/** A bench of new tasks like the population's. */
export const drawn = <T>(population: T[], count: number, random: Random) =>
  times(count, () => pick(population, random));

/**
 * Terminal-Bench's 11 submissions by name, each with its share of five trials passed on the same 80 tasks. The data has
 * no costs, so each task is given a size, and the sizes span two orders of magnitude.
 */
export function agents(): Map<string, Chances[]> {
  const lines = corpusLines('terminal-bench-trials/trials.jsonl').sort((a, b) => (a.task < b.task ? -1 : 1));
  const random = seeded(1);
  const sizes = new Map(lines.map(({ task }) => [task, 50_000 * factor(1, random)]));
  const chancesOf = ({ task, trials }) => ({ rate: mean([...trials].map(Number)), tokens: sizes.get(task) });
  return new Map([...Map.groupBy(lines, (line) => line.submission)].map(([name, own]) => [name, own.map(chancesOf)]));
}

/** MultiPL-E's 161 tasks, with the share of 20 real completions that pass, and their lengths. */
export function multiplE(language: 'js' | 'py'): Chances[] {
  const byTask = (file: string) => Map.groupBy(corpusLines(`multipl-e-${language}/${file}`), (line) => line.task_id);
  const samples = byTask('samples.jsonl');
  return [...byTask('verdicts.jsonl')].map(([task, verdicts]) => {
    const lengths = samples.get(task).map(({ completion }) => completion.length + 1);
    const tokens = mean(lengths);
    return { rate: mean(verdicts.map(({ passed }) => +passed)), tokens, lengths: lengths.map((one) => one / tokens) };
  });
}

export const paired = (a: Chances[], b: Chances[]): Population => a.map((own, task) => ({ a: own, b: b[task] }));

/** No effect: a harness against itself. */
export const alike = (harness: Chances[]) => paired(harness, harness);

/** No effect on the whole, though the sides differ task by task as two real agents do. Draw benches from it. */
export const balanced = (population: Population) => [...population, ...population.map(({ a, b }) => ({ a: b, b: a }))];

export const cheaper = (harness: Chances[], part: number) =>
  harness.map((task) => ({ ...task, tokens: task.tokens * (1 - part) }));

/** The true change, from -1 to 1. */
export const changeOf = (population: Population) => mean(population.map(({ a, b }) => b.rate - a.rate));

/** Every two agents, with the better one as B. */
export function realPairs(): Population[] {
  const all = [...agents().values()];
  return all.flatMap((a) => all.map((b) => paired(a, b))).filter((population) => changeOf(population) > 1e-9);
}

/** Two real harnesses on one model, Claude Sonnet 4. B is 14.5 points better. */
export function realGain(): Population {
  const all = agents();
  return paired(all.get('20250902_orchestrator_claude-4-sonnet'), all.get('20250923_droid_claude-4-sonnet'));
}

export type Scoring = (rate: number, random: Random) => number;

/** Ways to score a trial from 0 to 1, each with the mean `rate`. */
export const SCORINGS = {
  passOrFail: (rate, random) => +(random() < rate),
  /** The share of three fields that are right. */
  fields: (rate, random) => (+(random() < rate) + +(random() < rate) + +(random() < rate)) / 3,
  /** Any number, as a reward or a judge may give. */
  graded: (rate, random) => (random() < rate ? rate + (1 - rate) * random() : rate * random()),
} satisfies Record<string, Scoring>;

/** One trial. One that scores less runs longer, so that cost and score are not independent. */
export function trialOf({ rate, tokens, lengths }: Chances, random: Random, scoring = SCORINGS.passOrFail): Result {
  const score = scoring(rate, random);
  const used = tokens * (lengths ? pick(lengths, random) : factor(0.5, random) * (1.5 - score / 2));
  const [inputTokens, outputTokens] = [Math.round(used * 0.9), Math.round(used * 0.1)];
  const cost = 3000 * inputTokens + 15_000 * outputTokens;
  return { scoreBp: Math.round(10_000 * score), inputTokens, outputTokens, cost };
}

/** Runs the trials that the rule asks for. `runs` counts one side's. */
export function simulate(rule: Rule, bench: Population, random: Random, scoring = SCORINGS.passOrFail) {
  const tasks = bench.map(() => ({ a: [], b: [] }));
  for (let wanted = nextRuns(rule, tasks); wanted; wanted = nextRuns(rule, tasks)) {
    for (const [i, { a, b }] of tasks.entries()) {
      while (a.length < wanted[i]) {
        a.push(trialOf(bench[i].a, random, scoring));
        b.push(trialOf(bench[i].b, random, scoring));
      }
    }
  }
  return { tasks, runs: sum(tasks.map(({ a }) => a.length)), answer: answerOf(rule, tasks) };
}
