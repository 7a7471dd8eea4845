// Whether a trial may pass a team's CI. A tree rejects a version only on proof, and a gate cannot wait for proof: with
// four tasks, losing all of them is not significant.
import type { Outcome } from '../../schema/fields.ts';
import type { Policy } from '../../schema/settings.ts';
import { plural, signedBp } from '../../schema/words.ts';
import { signTestBp, sum } from '../../stats/statistics.ts';
import type { Trial } from './trial.ts';

export interface GateRules {
  /** Whether a regression fails. */
  gate?: boolean;
  /** The fall in the score that is allowed, in place of the usual meaning of a regression. */
  maxDrop?: number;
  minScore?: number;
}

export interface Gate {
  passed: boolean;
  code: 'PASSED' | 'BLOCKED' | 'NOT_SCORED' | 'NOT_COMPARED' | 'REGRESSED' | 'UNDER_MIN_SCORE';
  /** A sentence that holds no author's text. */
  reason: string;
}

export const passesIn = (outcomes: readonly Outcome[]): number => outcomes.filter((one) => one === 'pass').length;

function regression(trial: Trial, { marginBp, maxPBp }: Policy, maxDrop: number | undefined): string | undefined {
  const { tasks, deltaBp = 0, gained = 0, lost = 0 } = trial;
  const fell = `Run by run, its score falls by ${-deltaBp}bp`;
  if (maxDrop !== undefined) return -deltaBp > maxDrop ? `${fell}, and --max-drop allows ${maxDrop}bp.` : undefined;
  if (deltaBp < 0 && -deltaBp >= marginBp) return `${fell}, and the tree's margin is ${marginBp}bp.`;

  const net = sum(tasks.map(({ outcomes, parentOutcomes }) => passesIn(outcomes) - passesIn(parentOutcomes)));
  if (net >= 0) return undefined;
  const fewer = `It passes ${plural(-net, 'run')} fewer`;
  const broken = tasks.filter(
    (row) => passesIn(row.outcomes) === 0 && passesIn(row.parentOutcomes) === row.outcomes.length,
  );
  if (broken.length > 0) return `${fewer}, and always fails ${plural(broken.length, 'task')} that always passed.`;
  if (signTestBp(lost, gained) > maxPBp) return undefined;
  return `${fewer}, and to lose ${plural(lost, 'task')} while gaining ${gained} is unlikely to be chance.`;
}

export function judgeGate(trial: Trial, policy: Policy, { gate, maxDrop, minScore }: GateRules): Gate {
  const failed = (code: Gate['code'], reason: string): Gate => ({ passed: false, code, reason });
  const { scoreBp, deltaBp } = trial;
  if (trial.outcome === 'blocked') return failed('BLOCKED', `It has no score, because it is blocked (${trial.code}).`);
  if (scoreBp === undefined)
    return failed('NOT_SCORED', 'It has no score, because the tape lacks replies that it needs.');
  if (gate && deltaBp === undefined) return failed('NOT_COMPARED', `${trial.reason} Choose another with --against.`);
  const regressed = gate && regression(trial, policy, maxDrop);
  if (regressed) return failed('REGRESSED', regressed);
  if (minScore !== undefined && scoreBp < minScore)
    return failed('UNDER_MIN_SCORE', `It scores ${scoreBp}bp, under the ${minScore}bp that --min-score asks for.`);
  const change = gate ? `, a change of ${signedBp(deltaBp ?? 0)}, which is no regression` : '';
  return { passed: true, code: 'PASSED', reason: `It scores ${scoreBp}bp${change}.` };
}
