// The one rule that says whether B is better than A: its rounds, when it stops, and its answer. docs/rule.md explains it.
import { chanceOfClearing, chanceOfGain, chanceOfSweep, normalReach, reachOf, spreadOf, total } from './chance.ts';
import { type Costs, costsOf, type Paired, type Result, type Scores, scoresOf, WHOLE } from './changes.ts';
import { sum } from './statistics.ts';

export type { Paired, Result } from './changes.ts';

export type Aim = 'score' | 'saving';

export interface Round {
  /** How many runs a task has when the round ends. */
  runs: number;
  /** The part of the level that the round spends. */
  shareBp: number;
  /** The rule gives up after this round when p is above this. */
  giveUpPBp: number;
}

export interface Terms {
  /** The most often that chance alone may give a verdict. 10000 turns the test off. */
  maxPBp: number;
  /** `same` means that the interval lies within this of zero. */
  marginBp: number;
  /** The least fall in cost that is a saving. */
  savingBp: number;
  /** The most score that a saving may lose. Below zero, it must gain. */
  allowedLossBp: number;
}

export interface Rule extends Terms {
  rounds: readonly Round[];
  /** A p at or below this gives a verdict. */
  level: number;
  /** 2 asks whether B differs from A, and 1 only whether B wins. */
  sides: 1 | 2;
  aim: Aim;
}

export interface CostAnswer {
  verdict: 'cheaper' | 'dearer' | 'same' | 'undecided';
  /** Money when every trial has a cost. */
  basis: 'money' | 'tokens';
  /** As a part of A's cost. */
  changeBp: number;
  pBp: number;
}

export interface Answer {
  verdict: 'better' | 'worse' | 'same' | 'undecided';
  aBp: number;
  bBp: number;
  /** Exactly `bBp - aBp`. */
  changeBp: number;
  /** Excludes zero exactly when the verdict is `better` or `worse`. */
  intervalBp: [number, number];
  /** Allows for the rounds, so it is at most the rule's level exactly when the verdict is `better` or `worse`. */
  p: number;
  /** Rounded up. */
  pBp: number;
  /** The one-sided p of a gain, with no allowance for rounds, rounded up. */
  gainPBp: number;
  /** How many tasks scored higher, and how many lower. */
  gained: number;
  lost: number;
  cost: CostAnswer;
  /** Cheaper by at least `savingBp`, beyond chance, and shown to lose no more than `allowedLossBp`. */
  saves: boolean;
  /** Cheaper by at least `savingBp` on these trials, with no clear loss. It may be chance. */
  maySave: boolean;
  /** When undecided: about how many tasks like these would decide it. */
  tasksNeeded?: number;
}

export const DEFAULT_TERMS: Terms = { maxPBp: 500, marginBp: 500, savingBp: 1000, allowedLossBp: 500 };

/** The share and the p for giving up of each round before the last, which spends what they leave. */
type Schedule = readonly (readonly [shareBp: number, giveUpPBp: number])[];

// biome-ignore format: a table
const SCHEDULES: Record<'compare' | Aim, Schedule> = {
  compare: [[500, WHOLE], [1000, 3500], [1500, 1200], [1000, 1200]],
  score: [[500, 8500], [500, 6500], [1000, 3500], [2000, 1000]],
  saving: [[500, 9500], [500, 9000], [1000, 7000], [2000, 4000]],
};

/** Rounds that double the runs up to `mostRuns`. Those that outrun the schedule divide its last share among them. */
function roundsOf(mostRuns: number, schedule: Schedule): Round[] {
  if (!Number.isSafeInteger(mostRuns) || mostRuns < 1) {
    throw new RangeError(`The runs of a task must be a whole number from 1 up, not ${mostRuns}.`);
  }
  const early: number[] = [];
  for (let runs = 1; runs < mostRuns && schedule.length > 0; runs *= 2) early.push(runs);
  const last = schedule.length - 1;
  const rounds = early.map((runs, i): Round => {
    const [shareBp, giveUpPBp] = schedule[Math.min(i, last)] ?? [0, WHOLE];
    return { runs, shareBp: i < last ? shareBp : Math.floor(shareBp / (early.length - last)), giveUpPBp };
  });
  return [...rounds, { runs: mostRuns, shareBp: WHOLE - sum(rounds.map(({ shareBp }) => shareBp)), giveUpPBp: WHOLE }];
}

function termsOf(given: Partial<Terms>): Terms {
  const { maxPBp = DEFAULT_TERMS.maxPBp, marginBp = DEFAULT_TERMS.marginBp } = given;
  const { savingBp = DEFAULT_TERMS.savingBp, allowedLossBp = DEFAULT_TERMS.allowedLossBp } = given;
  return { maxPBp, marginBp, savingBp, allowedLossBp };
}

/** The rule of `petri compare`: two-sided at 5%, in rounds of 1, 2, 4 and so on up to `mostRuns`. */
export const compareRule = (mostRuns: number): Rule => ({
  ...fixedRule(mostRuns),
  rounds: roundsOf(mostRuns, SCHEDULES.compare),
});

/** The same two-sided test in a single round, for trials whose number was fixed beforehand. */
export function fixedRule(runs: number, given: Partial<Terms> = {}): Rule {
  const terms = termsOf(given);
  return { ...terms, rounds: roundsOf(runs, []), level: terms.maxPBp / WHOLE, sides: 2, aim: 'score' };
}

/** The rule of a look at sealed tasks: one-sided, with an equal part of `maxPBp` for each look that may fail. */
export function lookRule(runs = 16, given: Partial<Terms & { looks: number; aim: Aim }> = {}): Rule {
  const { looks = 10, aim = 'score' } = given;
  const terms = termsOf(given);
  const level = terms.maxPBp < WHOLE ? terms.maxPBp / (WHOLE * looks) : 1;
  return { ...terms, rounds: roundsOf(runs, SCHEDULES[aim]), level, sides: 1, aim };
}

// The rounds

/** From this many runs on, a task that has never told the sides apart gets no more. */
const RUNS_TO_SETTLE = 4;

const runsOf = ({ a, b }: Paired): number => Math.min(a.length, b.length);
const lastRound = ({ rounds }: Rule): Round => rounds.at(-1) ?? { runs: 0, shareBp: 0, giveUpPBp: 0 };

function isSettled({ rounds }: Rule, task: Paired): boolean {
  const enough = rounds.find(({ runs }) => runs >= RUNS_TO_SETTLE)?.runs ?? Infinity;
  const isAsFirst = ({ scoreBp }: Result): boolean => scoreBp === task.a[0]?.scoreBp;
  return runsOf(task) >= enough && task.a.every(isAsFirst) && task.b.every(isAsFirst);
}

/** The round that the trials have reached. Once every task is settled, the last round would see the same trials. */
function roundOf(rule: Rule, tasks: readonly Paired[]): Round {
  if (tasks.every((task) => isSettled(rule, task))) return lastRound(rule);
  const most = tasks.reduce((runs, { a, b }) => Math.max(runs, a.length, b.length), 0);
  return rule.rounds.find(({ runs }) => runs >= most) ?? lastRound(rule);
}

/**
 * How many runs each task must have on each side after the next round, or nothing when the rule can answer. Given a
 * round that is not finished, it asks for the rest of that round.
 */
export function nextRuns(rule: Rule, tasks: readonly Paired[]): number[] | undefined {
  const upTo = ({ runs }: Round): number[] => tasks.map((task) => (isSettled(rule, task) ? runsOf(task) : runs));
  const round = roundOf(rule, tasks);
  if (tasks.some((task) => runsOf(task) < round.runs && !isSettled(rule, task))) return upTo(round);
  const next = rule.rounds[rule.rounds.indexOf(round) + 1];
  return next && !canStop(rule, round, tasks) ? upTo(next) : undefined;
}

function canStop(rule: Rule, round: Round, tasks: readonly Paired[]): boolean {
  const isHopeless = (p: number): boolean => p > round.giveUpPBp / WHOLE;
  const scores = scoresOf(tasks);
  if (rule.aim === 'saving') {
    const costs = costsOf(tasks);
    // How far each task's cost lies below what a saving needs.
    const spare = costs.a.map((a, i) => Math.round((a * (WHOLE - rule.savingBp)) / WHOLE) - (costs.b[i] ?? 0));
    if (isHopeless(chanceOfGain(spare)) || isHopeless(lossP(rule, scores))) return true;
    return saves(rule, round, scores, judgeCost(rule, round, costs));
  }
  const { verdict, tail } = judgeScore(rule, round, scores);
  if (rule.sides === 2) return verdict !== 'undecided' || isHopeless(Math.min(1, 2 * tail));
  return verdict === 'better' || isHopeless(gainP(scores, tail));
}

/** Whether these are exactly the trials that the rule asks for, with none missing and none beyond its stop. */
export function followsRounds(rule: Rule, tasks: readonly Paired[]): boolean {
  let seen: Paired[] = tasks.map(() => ({ a: [], b: [] }));
  for (let wanted = nextRuns(rule, seen); wanted; wanted = nextRuns(rule, seen)) {
    const runs = wanted;
    seen = tasks.map(({ a, b }, i) => ({ a: a.slice(0, runs[i]), b: b.slice(0, runs[i]) }));
    if (seen.some((task, i) => runsOf(task) !== runs[i])) return false;
  }
  return tasks.every(({ a, b }, i) => a.length === seen[i]?.a.length && b.length === seen[i]?.b.length);
}

// The answer

const roundedUpBp = (p: number): number => {
  const bp = Math.round(p * WHOLE);
  return Math.max(1, bp / WHOLE < p ? bp + 1 : bp);
};

/** The one-sided p in the direction of the change. */
const tailOf = ({ changes, direction }: Scores | Costs): number =>
  chanceOfGain(changes.map((change) => change * direction));

/** The p to show and to hold against the level, given the round's share of it. */
const allowing = ({ sides }: Rule, { shareBp }: Round, tail: number): number =>
  Math.min(1, sides * tail * (WHOLE / shareBp));

/** The normal deviate that a verdict needs in this round. */
const zOf = ({ level, sides }: Rule, { shareBp }: Round): number => normalReach((level * shareBp) / (WHOLE * sides));

/** The deviate for an interval, which stays at 95% or more when the rule asks less of a verdict. */
const intervalZ = (rule: Rule, round: Round): number =>
  zOf({ ...rule, level: Math.min(rule.level, 0.025 * rule.sides) }, round);

const gainP = (scores: Scores, tail: number): number =>
  scores.direction > 0 ? tail : Math.max(0.5, chanceOfGain(scores.changes));

function judgeScore(
  rule: Rule,
  round: Round,
  scores: Scores,
): Pick<Answer, 'verdict' | 'intervalBp' | 'p'> & { tail: number } {
  const { aBp, bBp, parts, direction } = scores;
  const tail = tailOf(scores);
  const p = allowing(rule, round, tail);
  const isShown = direction !== 0 && p <= rule.level;
  const { mean, variance } = spreadOf(parts);
  // A comparison that gives up will not reach the last round, so its interval takes that round's share.
  const givesUp = rule.sides === 2 && 2 * tail > round.giveUpPBp / WHOLE;
  const z = intervalZ(rule, givesUp ? lastRound(rule) : round);
  // A tenth of a point, so that an end which excludes zero is not printed as zero.
  const clearBp = Math.min(10, Math.abs(bBp - aBp));
  // The interval's end on one side of the change, as a distance from zero. The test decides which side of zero it is on.
  const end = (side: number): number => {
    const reachBp = Math.ceil(WHOLE * reachOf(variance, parts.length, z, 1 - side * mean));
    const far = Math.min(WHOLE, side * (bBp - aBp) + reachBp);
    return side * (isShown && side !== direction ? Math.min(far, -clearBp) : Math.max(far, 0)) || 0;
  };
  const intervalBp: [number, number] = parts.length === 0 ? [-WHOLE, WHOLE] : [end(-1), end(1)];
  if (isShown) return { verdict: direction > 0 ? 'better' : 'worse', intervalBp, p, tail };
  const isSame = intervalBp.every((bp) => Math.abs(bp) <= rule.marginBp);
  return { verdict: isSame ? 'same' : 'undecided', intervalBp, p, tail };
}

function judgeCost(rule: Rule, round: Round, costs: Costs): CostAnswer {
  const { basis, changeBp, parts, direction } = costs;
  const p = allowing(rule, round, tailOf(costs));
  const numbers = { basis, changeBp, pBp: roundedUpBp(p) };
  if (direction !== 0 && p <= rule.level) return { verdict: direction > 0 ? 'dearer' : 'cheaper', ...numbers };
  const reachBp = WHOLE * reachOf(spreadOf(parts).variance, parts.length, intervalZ(rule, round), 1);
  const isSame = direction === Math.sign(changeBp) && Math.abs(changeBp) + reachBp <= rule.marginBp;
  return { verdict: isSame ? 'same' : 'undecided', ...numbers };
}

const lossP = ({ allowedLossBp }: Rule, { changes, unit }: Scores): number =>
  chanceOfClearing(changes, -allowedLossBp * unit);

/** The rule for a saving's loss: one-sided at `maxPBp`, which is not divided among looks. */
const lossRule = (rule: Rule): Rule => ({ ...rule, level: rule.maxPBp / WHOLE, sides: 1 });

function saves(rule: Rule, round: Round, scores: Scores, cost: CostAnswer): boolean {
  if (cost.verdict !== 'cheaper' || cost.changeBp > -rule.savingBp) return false;
  if (scores.bBp - scores.aBp < -rule.allowedLossBp) return false;
  const loss = lossRule(rule);
  return allowing(loss, round, lossP(rule, scores)) <= loss.level;
}

const withBothSides = (tasks: readonly Paired[]): Paired[] => tasks.filter((task) => runsOf(task) > 0);

/**
 * What the trials say about B. A task that lacks trials on either side is left out.
 * @example
 * const rule = compareRule(8);
 * for (let runs = nextRuns(rule, tasks); runs; runs = nextRuns(rule, tasks)) await runUpTo(tasks, runs);
 * const { verdict, changeBp, intervalBp } = answerOf(rule, tasks);
 */
export function answerOf(rule: Rule, all: readonly Paired[]): Answer {
  const tasks = withBothSides(all);
  const round = roundOf(rule, tasks);
  const scores = scoresOf(tasks);
  const costs = costsOf(tasks);
  const { aBp, bBp, changes } = scores;
  const { verdict, intervalBp, p, tail } = judgeScore(rule, round, scores);
  const cost = judgeCost(rule, round, costs);
  const isClearLoss = bBp - aBp < -Math.max(rule.marginBp, rule.allowedLossBp) || intervalBp[1] < -rule.allowedLossBp;
  const tasksNeeded = verdict === 'undecided' ? tasksToDecide(rule, tasks, scores) : Infinity;
  return {
    verdict,
    aBp,
    bBp,
    changeBp: bBp - aBp,
    intervalBp,
    p,
    pBp: roundedUpBp(p),
    gainPBp: roundedUpBp(gainP(scores, tail)),
    gained: changes.filter((change) => change > 0).length,
    lost: changes.filter((change) => change < 0).length,
    cost,
    saves: saves(rule, round, scores, cost),
    maySave: costs.direction < 0 && cost.changeBp <= -rule.savingBp && !isClearLoss,
    ...(tasksNeeded < Infinity && { tasksNeeded }),
  };
}

const CANDIDATE_P_BP = 4000;

/** Whether a version's answer on the public tasks makes it worth a look at the sealed ones. */
export const isCandidate = (answer: Pick<Answer, 'gainPBp' | 'maySave'>, aim: Aim): boolean =>
  aim === 'score' ? answer.gainPBp <= CANDIDATE_P_BP : answer.maySave;

// What a bench can show

/** No bench is this large, so an estimate beyond it is given as Infinity. */
const MOST_TASKS = 1 << 24;

/** The least whole number from 1 to `most` that is enough, where any larger one is too. Infinity if there is none. */
function least(most: number, isEnough: (count: number) => boolean): number {
  if (!isEnough(most)) return Infinity;
  let [low, high] = [0, most];
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (isEnough(middle)) high = middle;
    else low = middle;
  }
  return high;
}

/** With fewer tasks than this the rule never gives a win, whether a gain or a saving. */
export const fewestTasks = (rule: Rule): number =>
  least(MOST_TASKS, (count) => allowing(rule, lastRound(rule), chanceOfSweep(count)) <= rule.level);

/** A normal deviate is below this four times in five. */
const FOUR_IN_FIVE = 0.8416;

/** How many tasks the permutation test needs to show, four times in five, changes with this mean and variance. */
function tasksForChange(rule: Rule, mean: number, variance: number): number {
  if (mean <= 0) return Infinity;
  const root =
    (zOf(rule, lastRound(rule)) * Math.sqrt(variance + mean * mean) + FOUR_IN_FIVE * Math.sqrt(variance)) / mean;
  return Math.max(fewestTasks(rule), Math.ceil(root * root));
}

/** The variance that the tasks' changes in score would have after all the rule's runs, and not the runs that they had. */
function varianceAfter(rule: Rule, tasks: readonly Paired[], { parts }: Scores): number {
  const { runs } = lastRound(rule);
  const noiseShed = (results: readonly Result[]): number =>
    spreadOf(results.map(({ scoreBp }) => scoreBp / WHOLE)).variance * (1 / results.length - 1 / runs);
  const shed = total(tasks.map(({ a, b }) => noiseShed(a) + noiseShed(b))) / Math.max(1, tasks.length);
  const { variance } = spreadOf(parts);
  const fewest = tasks.reduce((count, task) => Math.min(count, runsOf(task)), runs);
  return Math.max(variance - shed, (variance * fewest) / runs);
}

/**
 * About how many tasks like these the rule would need to show their change, or for a saving their saving, four times
 * in five. Infinity when they have none to show.
 */
export function tasksToShow(rule: Rule, all: readonly Paired[]): number {
  const tasks = withBothSides(all);
  const scores = scoresOf(tasks);
  const { mean } = spreadOf(scores.parts);
  const variance = varianceAfter(rule, tasks, scores);
  if (rule.aim === 'score') return tasksForChange(rule, rule.sides === 2 ? Math.abs(mean) : mean, variance);
  const costs = costsOf(tasks);
  if (costs.direction >= 0 || costs.changeBp > -rule.savingBp) return Infinity;
  const cost = spreadOf(costs.parts);
  const floor = -rule.allowedLossBp / WHOLE;
  const isClear = scores.parts.every((part) => part >= floor);
  const forLoss = isClear ? 0 : tasksForChange(lossRule(rule), mean - floor, variance);
  return Math.max(tasksForChange(rule, -cost.mean, cost.variance), forLoss);
}

/** The fewer of the tasks that would show the change and the tasks that would show it to be within the margin. */
function tasksToDecide(rule: Rule, tasks: readonly Paired[], scores: Scores): number {
  const { mean, variance } = spreadOf(scores.parts);
  const z = intervalZ(rule, lastRound(rule));
  const isSame = (count: number): boolean => Math.abs(mean) + reachOf(variance, count, z, 1) <= rule.marginBp / WHOLE;
  const toShow = tasksForChange(rule, Math.abs(mean), varianceAfter(rule, tasks, scores));
  return Math.max(tasks.length + 1, Math.min(toShow, least(MOST_TASKS, isSame)));
}

/**
 * The smallest gain, in whole points, that the rule confirms four times in five on tasks that vary as real agents' do.
 * Nothing when the tasks are too few for any.
 */
export function likelyGainBp(rule: Rule, tasks: number): number | undefined {
  const { runs } = lastRound(rule);
  const mayStopAsSame = rule.sides === 2 && rule.rounds.length > 1;
  const points = least(100, (count) => {
    if (mayStopAsSame && count * 100 < rule.marginBp) return false;
    const gain = count / 100;
    // Fitted to pairs of agents on Terminal-Bench: they differ task by task, more so the further apart, and run by run.
    const variance = Math.min(0.11 + 0.25 * gain + 0.15 / runs, 1 - gain * gain);
    return tasksForChange(rule, gain, variance) <= tasks;
  });
  return points === Infinity ? undefined : points * 100;
}

/** With no effect, about this part of real agents' tasks is not settled. */
const UNSETTLED = 0.4;

/** For an estimate of cost: about how many runs a task takes on each side when the sides are alike, and the most. */
export function expectedRuns(rule: Rule): { typical: number; most: number } {
  let [typical, had, going] = [0, 0, 1];
  for (const { runs, giveUpPBp } of rule.rounds) {
    typical += going * (runs - had) * (had >= RUNS_TO_SETTLE ? UNSETTLED : 1);
    // With no effect p is about uniform, so the p for giving up is about the chance of going on.
    going = Math.min(going, giveUpPBp / WHOLE);
    had = runs;
  }
  return { typical: Math.round(10 * typical) / 10, most: had };
}
