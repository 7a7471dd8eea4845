// Estimates of what a bench can show: how many tasks the rule needs, and how many runs it takes. No verdict rests on
// them, but reports sign `tasksToDecide` and `tasksToShow`, so those are frozen with the rule.
import { chanceOfSweep, reachOf, spreadOf, total } from './chance.ts';
import { costsOf, type Paired, type Result, runsOf, type Scores, scoresOf, WHOLE, withBothSides } from './changes.ts';
import { allowing, intervalZ, lastRound, lossRule, RUNS_TO_SETTLE, type Rule, zOf } from './level.ts';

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
export function tasksToDecide(rule: Rule, tasks: readonly Paired[], scores: Scores): number {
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
