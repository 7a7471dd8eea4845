// What a tree's tasks can show, for an owner who has not paid for them yet and an author who has not proposed yet.
import { plural, points } from '../../schema/words.ts';
import { expectedRuns, fewestTasks, likelyGainBp } from '../../stats/estimates.ts';
import type { Rule } from '../../stats/rule.ts';
import { fewestGains } from '../../stats/statistics.ts';
import { inRounds, ruleOfCheck, ruleOfLook, type Terms, termsOf } from '../rules/terms.ts';

export type TreeTerms = Omit<Terms, 'metric'>;
export type SealedTerms = TreeTerms & Required<Pick<Terms, 'sealed'>>;

export interface Power {
  /** Roughly the smallest gain that is confirmed four times in five, on tasks that vary as real agents' do. */
  smallestGainBp?: number;
  /** The fewest tasks with which any version can win on score. */
  fewestTasks: number;
  /** The most for one side, if a harness makes one call a task. */
  callsPerLook: number;
}

/** A look of format 2 is the same test in one round. */
function lookOf(terms: SealedTerms): Rule {
  const rule = ruleOfLook(termsOf(terms), terms.sealed);
  return inRounds(terms) ? rule : { ...rule, rounds: ruleOfCheck(termsOf(terms), terms.sealed.runs).rounds };
}

export function powerOf(terms: SealedTerms): Power {
  const { tasks, runs } = terms.sealed;
  const rule = lookOf(terms);
  return { smallestGainBp: likelyGainBp(rule, tasks), fewestTasks: fewestTasks(rule), callsPerLook: tasks * runs };
}

function canShow(rule: Rule, tasks: number): string {
  const gainBp = likelyGainBp(rule, tasks);
  if (tasks < fewestTasks(rule)) return `there are too few tasks for any win, which needs ${fewestTasks(rule)}.`;
  if (gainBp === undefined)
    return `a version must gain on ${fewestTasks(rule)} of them or more, so nearly every change is undecided.`;
  return `a gain of about ${points(gainBp)} is shown four times in five, and a smaller one is often undecided.`;
}

export function powerText(terms: SealedTerms, calls?: number): string {
  const { tasks, looks } = terms.sealed;
  const rule = lookOf(terms);
  const { typical, most } = expectedRuns(rule);
  return [
    `With ${plural(tasks, 'sealed task')} and ${plural(looks, 'look')}, ${canShow(rule, tasks)}`,
    `A look runs each side about ${Math.round(typical * tasks)} times, and at most ${most * tasks}.${calls ? ` A run makes at most ${plural(calls, 'call')}.` : ''}`,
  ].join('\n');
}

/** The same for a tree with no sealed tasks. */
export const publicPowerText = (terms: TreeTerms, tasks: number, runs: number): string =>
  `With ${plural(tasks, 'task')}, ${canShow(ruleOfCheck(termsOf(terms), runs), tasks)}`;

/** The fewest public tasks that a version must gain to win, with no sealed tasks. */
export const fewestPublicGains = (terms: TreeTerms): number =>
  inRounds(terms) ? fewestTasks(ruleOfCheck(termsOf(terms), 1)) : fewestGains(terms.policy.maxPBp);

/** Why no child of a parent with this score can win on score, if none can. `improvable` counts the tasks that it fails. */
export function whyNoWin(terms: TreeTerms, improvable: number | undefined, scoreBp = 0): string | undefined {
  const { marginBp } = terms.policy;
  if (terms.sealed && improvable === 0) return 'it passes every public task, so no version can gain one';
  // One task gained has a p of a half.
  if (terms.sealed && improvable === 1 && inRounds(terms))
    return 'a candidate needs two public tasks gained, and only one can improve';
  if (terms.sealed) return undefined;
  if (!inRounds(terms) && 10_000 - scoreBp < marginBp)
    return `${points(10_000 - scoreBp)} are left to gain, and the margin is ${points(marginBp)}`;
  const gains = fewestPublicGains(terms);
  if (improvable === undefined || improvable >= gains) return undefined;
  return `the ${inRounds(terms) ? '' : 'sign '}test needs ${gains} tasks gained, and only ${improvable} can improve`;
}
