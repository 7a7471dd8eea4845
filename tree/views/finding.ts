// The words for what the rule found, from format 3 on.

import type { Finding, Measurement } from '../../schema/messages.ts';
import { formatP, intervalText, percent, percentChange, plural, points } from '../../schema/words.ts';
import { judgePublic } from '../rules/acceptance.ts';
import type { Terms } from '../rules/terms.ts';
import { measuredChange } from './change.ts';

/** Why a version that aims at cost has not shown a saving. */
function savingLacks({ tokenDeltaBp, deltaMedianBp }: Measurement, { cost }: Finding, terms: Terms): string {
  const { policy, prices, allowedLossBp = policy.marginBp } = terms;
  const moved = `its ${prices ? 'cost' : 'tokens'} moved ${percentChange(tokenDeltaBp)}`;
  if (tokenDeltaBp > -policy.tokenMarginBp) return `${moved}, where it needs to save ${percent(policy.tokenMarginBp)}`;
  if (cost !== 'cheaper' && !terms.sealed)
    return `${moved}, which may be chance${prices ? '' : ', or may have traded input for output'}`;
  const earlier = allowedLossBp < policy.marginBp ? ' against the best head so far' : '';
  const loses = deltaMedianBp < -allowedLossBp ? 'it loses' : 'these tasks cannot rule out that it loses';
  return `${moved}, but ${loses} more than ${points(policy.marginBp)}${earlier}`;
}

/** Why a child's numbers earn the verdict that they do. */
export function explainFinding(numbers: Measurement, finding: Finding, terms: Terms): string {
  const { gained, lost, tokenDeltaBp } = numbers;
  const { intervalBp, pBp, tasksNeeded } = finding;
  const { metric, prices, policy } = terms;
  const change = `${measuredChange(numbers)} (${intervalText(intervalBp)}), with ${plural(gained, 'task')} gained and ${lost} lost`;
  const saving = prices ? `costs ${percent(-tokenDeltaBp)} less` : `uses ${percent(-tokenDeltaBp)} fewer tokens`;
  const { code } = judgePublic(numbers, metric, terms);
  if (code === 'WIN') return `Better: its change is ${change} (${formatP(pBp)}).`;
  if (code === 'REGRESSION') return `Worse: its change is ${change} (${formatP(pBp)}).`;
  if (code === 'CHEAPER') return `It ${saving}, and its score moved ${change}.`;
  if (code === 'UNCONFIRMED')
    return `A candidate: on the public tasks ${metric === 'tokens' ? `it ${saving}, and ` : ''}its score moved ${change}.`;
  const opening = code === 'UNDECIDED' ? 'Undecided' : 'No clear difference';
  if (metric === 'tokens') return `${opening}: ${savingLacks(numbers, finding, terms)}. Its score moved ${change}.`;
  if (code !== 'UNDECIDED')
    return `${opening}: its change is ${change}, which is within the margin of ${points(policy.marginBp)}.`;
  const needed = tasksNeeded ? ` About ${tasksNeeded} tasks would decide it.` : '';
  return `${opening}: its change is ${change}, which may be chance${terms.sealed ? ' and earns no look' : ''}.${needed}`;
}
