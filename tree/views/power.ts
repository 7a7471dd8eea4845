// What a sealed set can show, for an owner who has not paid for it yet.

import { plural } from '../../schema/words.ts';
import { fewestSealedGains, type LookTerms } from '../rules/look-test.ts';

/** The variance of one run of a task, on average. It is about that of a model that passes 40% of HumanEval. */
const RUN_VARIANCE = 0.14;

/** A gain is uneven over tasks, which adds variance in proportion to it. */
const GAIN_VARIANCE = 0.1;

/** The normal quantile for an upper tail of `p`, to within 0.003 (Abramowitz and Stegun, 26.2.22). */
function upperQuantile(p: number): number {
  const t = Math.sqrt(-2 * Math.log(Math.min(p, 0.5)));
  return t - (2.30753 + 0.27061 * t) / (1 + 0.99229 * t + 0.04481 * t * t);
}

export interface Power {
  /** Roughly the smallest gain that four looks in five confirm. Absent when no gain can be. */
  smallestGainBp?: number;
  /** The fewest sealed tasks with which any version can pass. */
  fewestTasks: number;
  /** For one side, if a harness makes one call a task. */
  callsPerLook: number;
}

export function powerOf(terms: LookTerms): Power {
  const { tasks, runs, looks } = terms.sealed;
  const fewestTasks = fewestSealedGains(terms);
  const callsPerLook = tasks * runs;
  if (tasks < fewestTasks) return { fewestTasks, callsPerLook };
  // The gain g solves g² = z² × (2 × RUN_VARIANCE / runs + GAIN_VARIANCE × g) / tasks.
  const scale = (upperQuantile(terms.policy.maxPBp / 10_000 / looks) + upperQuantile(0.2)) ** 2 / tasks;
  const half = (scale * GAIN_VARIANCE) / 2;
  const gain = Math.max(half + Math.sqrt(half ** 2 + (scale * 2 * RUN_VARIANCE) / runs), fewestTasks / tasks / runs);
  return { smallestGainBp: Math.min(10_000, Math.ceil(gain * 200) * 50), fewestTasks, callsPerLook };
}

export function powerText(terms: LookTerms, calls: number): string {
  const { tasks, runs, looks } = terms.sealed;
  const { smallestGainBp, fewestTasks, callsPerLook } = powerOf(terms);
  const set = `${plural(tasks, 'sealed task')}, ${plural(runs, 'run')} and ${plural(looks, 'look')}`;
  return [
    smallestGainBp === undefined
      ? `With ${set}, there are too few tasks for any win: a look needs at least ${fewestTasks} to improve. Add tasks, or lower --looks.`
      : `With ${set}, the smallest gain that is likely to be confirmed is roughly ${smallestGainBp}bp, over at least ${plural(fewestTasks, 'task')}.`,
    `A look costs ${plural(callsPerLook, 'call')} for each call that a harness makes on a task, so at most ${callsPerLook * calls}. The first pays for the root too.`,
  ].join('\n');
}
