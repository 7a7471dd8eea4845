// The one rule that says whether B is better than A: its rounds, when it stops, and its answer. docs/rule.md explains it.

import { chanceOfClearing, chanceOfGain, reachOf, spreadOf } from './chance.ts';
import {
  type Costs,
  costsOf,
  type Paired,
  type Result,
  runsOf,
  type Scores,
  scoresOf,
  WHOLE,
  withBothSides,
} from './changes.ts';
import { tasksToDecide } from './estimates.ts';
import {
  type Aim,
  allowing,
  intervalZ,
  lastRound,
  lossRule,
  type Round,
  RUNS_TO_SETTLE,
  type Rule,
  type Terms,
} from './level.ts';
import { sum } from './statistics.ts';

export type { Paired, Result } from './changes.ts';
export type { Aim, Rule, Terms } from './level.ts';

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

const DEFAULT_TERMS: Terms = { maxPBp: 500, marginBp: 500, savingBp: 1000, allowedLossBp: 500 };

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

// The answer

const roundedUpBp = (p: number): number => {
  const bp = Math.round(p * WHOLE);
  return Math.max(1, bp / WHOLE < p ? bp + 1 : bp);
};

/** The one-sided p in the direction of the change. */
const tailOf = ({ changes, direction }: Scores | Costs): number =>
  chanceOfGain(changes.map((change) => change * direction));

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

function saves(rule: Rule, round: Round, scores: Scores, cost: CostAnswer): boolean {
  if (cost.verdict !== 'cheaper' || cost.changeBp > -rule.savingBp) return false;
  if (scores.bBp - scores.aBp < -rule.allowedLossBp) return false;
  const loss = lossRule(rule);
  return allowing(loss, round, lossP(rule, scores)) <= loss.level;
}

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
