// Whether a harness may pass a team's CI. It fails when the rule calls it worse. A gate cannot always wait for that
// proof, since on four tasks even losing them all may be chance, so it also has two plain limits.

import type { Outcome } from '../../schema/fields.ts';
import type { Policy } from '../../schema/settings.ts';
import { percent, plural, points } from '../../schema/words.ts';
import { answerOf, fixedRule, type Result } from '../../stats/rule.ts';
import { sum } from '../../stats/statistics.ts';
import { changeText } from '../../tree/views/change.ts';
import { scoresIn } from '../../tree/views/flips.ts';
import type { Preview } from './preview.ts';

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

const resultsOf = (scores: readonly number[]): Result[] =>
  scores.map((scoreBp) => ({ scoreBp, inputTokens: 0, outputTokens: 0 }));

function regression(preview: Preview, { marginBp, maxPBp }: Policy, maxDrop: number | undefined): string | undefined {
  const { tasks, code, average, deltaBp = 0, gained = 0, lost = 0 } = preview;
  const fell = `Its score falls by ${changeText(preview).replace('-', '')}`;
  if (maxDrop !== undefined)
    return -deltaBp > maxDrop ? `${fell}, and --max-drop allows ${points(maxDrop)}.` : undefined;
  // What the tree's rule accepts is no regression, though a saving may have lost a little.
  if (code === 'CHEAPER' && average === 'mean') return undefined;
  const limit = average === 'mean' ? Math.max(marginBp, Math.floor(20_000 / tasks.length)) : marginBp;
  if (deltaBp < 0 && -deltaBp >= limit) return `${fell}, and the gate's limit is ${points(limit)}.`;

  if (sum(tasks.map((row) => sum(scoresIn(row, 'ours')) - sum(scoresIn(row, 'theirs')))) >= 0) return undefined;
  const net = sum(tasks.map(({ outcomes, parentOutcomes }) => passesIn(outcomes) - passesIn(parentOutcomes)));
  const fewer = net < 0 ? `It passes ${plural(-net, 'run')} fewer` : fell;
  const broken = tasks.filter(
    (row) => passesIn(row.outcomes) === 0 && passesIn(row.parentOutcomes) === row.outcomes.length,
  );
  if (broken.length > 0) return `${fewer}, and always fails ${plural(broken.length, 'task')} that always passed.`;
  const pairs = tasks.map((row) => ({ a: resultsOf(scoresIn(row, 'theirs')), b: resultsOf(scoresIn(row, 'ours')) }));
  if (answerOf(fixedRule(pairs[0]?.b.length ?? 1, { maxPBp }), pairs).verdict !== 'worse') return undefined;
  return `${fewer}, and to lose ${plural(lost, 'task')} while gaining ${gained} is unlikely to be chance.`;
}

export function judgeGate(preview: Preview, policy: Policy, { gate, maxDrop, minScore }: GateRules): Gate {
  const failed = (code: Gate['code'], reason: string): Gate => ({ passed: false, code, reason });
  const { scoreBp, deltaBp } = preview;
  if (preview.outcome === 'blocked')
    return failed('BLOCKED', `It has no score, because it is blocked (${preview.code}).`);
  if (scoreBp === undefined)
    return failed('NOT_SCORED', 'It has no score, because the tape lacks replies that it needs.');
  if (gate && deltaBp === undefined) return failed('NOT_COMPARED', `${preview.reason} Choose another with --against.`);
  const regressed = gate && regression(preview, policy, maxDrop);
  if (regressed) return failed('REGRESSED', regressed);
  if (minScore !== undefined && scoreBp < minScore)
    return failed(
      'UNDER_MIN_SCORE',
      `It scores ${percent(scoreBp)}, ${percent(scoreBp) === percent(minScore) ? 'just ' : ''}under the ${percent(minScore)} that --min-score asks for.`,
    );
  const change = gate ? `, a change of ${changeText(preview)}, which is no regression` : '';
  return { passed: true, code: 'PASSED', reason: `It scores ${percent(scoreBp)}${change}.` };
}
