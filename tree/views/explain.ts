// The words for a status: why a version has it, and who must act next.

import { shortId } from '../../schema/ids.ts';
import type { Measurement } from '../../schema/messages.ts';
import { SAMPLE_MODEL } from '../../schema/settings.ts';
import type { StatusCode, VersionView } from '../../schema/views.ts';
import { formatP, percent, percentChange, plural, points, signedPoints } from '../../schema/words.ts';
import { signTestBp } from '../../stats/statistics.ts';
import { judge, judgePublic } from '../rules/acceptance.ts';
import { hasFailed } from '../rules/groups.ts';
import { recordersOf, type TreeState } from '../rules/state.ts';
import { type Terms, termsOf } from '../rules/terms.ts';
import type { Version } from '../rules/version.ts';
import { numberOf, scoreOf } from '../rules/version.ts';
import { measuredChange } from './change.ts';
import { explainFinding } from './finding.ts';
import { doubters } from './reports.ts';
import { explainCandidacy, explainLook, nextForCandidate, soloHint } from './sealed.ts';

export const CODE_WORDS: Record<StatusCode, string> = {
  ROOT_BASELINE: 'the baseline',
  WIN: 'scores higher',
  CHEAPER: 'costs less',
  CONFIRMED: 'won on the sealed tasks',
  REGRESSION: 'scores lower',
  WITHIN_NOISE: 'no clear gain',
  UNDECIDED: 'undecided',
  NOT_CONFIRMED: 'no win on the sealed tasks',
  NOT_REPRODUCED: 'no win for a verifier',
  UNCHECKED: 'waiting for the host',
  NOT_SCORED: 'waiting for replies',
  INSUFFICIENT_VERIFICATIONS: 'waiting for keys',
  UNCONFIRMED: 'waiting for the sealed tasks',
  CONTESTED: 'results differ',
  WITHDRAWN: 'by its author',
  'patch-out-of-bounds': 'changes a file that it may not',
  'patch-too-large': 'changes too much',
  'sandbox-violation': 'reaches outside the sandbox',
  'contract-violation': 'breaks the contract',
  'typecheck-failed': 'typecheck failed',
  'answer-leak': 'holds an answer',
  'too-costly': 'needs too much fuel',
};

/** A status's code in a few plain words. */
export function codeWords({
  code,
  metric,
  actor,
  kind,
}: Pick<VersionView, 'code' | 'metric' | 'actor' | 'kind'>): string {
  if (code === 'NOT_SCORED' && kind === 'command') return 'waiting for its trials';
  if (code === 'CONFIRMED' && metric === 'tokens') return 'costs less on the sealed tasks';
  return code === 'UNCONFIRMED' && actor === 'nobody' ? 'no look is left for it' : CODE_WORDS[code];
}

/** A status, but for a rejected version whose idea has not failed. */
export const outcomeOf = (version: Pick<Version, 'status' | 'code'>): string =>
  version.status === 'rejected' && !hasFailed(version) ? 'undecided' : version.status;

function shortfalls(numbers: Measurement, { policy, prices, metric }: Terms): string[] {
  const { deltaMedianBp: delta, gained, lost, tokenDeltaBp } = numbers;
  const [more, fewer] = delta < 0 ? [lost, gained] : [gained, lost];
  const p = signTestBp(more, fewer);
  const failed: string[] = [];
  if (Math.abs(delta) < policy.marginBp)
    failed.push(`the change of ${signedPoints(delta)} is inside the margin of ${points(policy.marginBp)}`);
  if (p > policy.maxPBp) {
    failed.push(
      `${gained} gained and ${lost} lost does not pass the sign test (${formatP(p)}, over ${policy.maxPBp / 10_000})`,
    );
  }
  if (metric !== 'tokens') return failed;
  if (tokenDeltaBp > -policy.tokenMarginBp) {
    return [
      ...failed,
      `its ${prices ? 'cost' : 'tokens'} moved ${percentChange(tokenDeltaBp)}, where it needs to save ${percent(policy.tokenMarginBp)}`,
    ];
  }
  return [
    ...failed,
    `the ${prices ? 'cost' : 'token'} saving came with ${delta < 0 ? 'a lower score' : 'more tasks lost than gained'}`,
  ];
}

/** Why a child's numbers earn the verdict that they do. */
export function explainNumbers(numbers: Measurement & { netPasses?: number }, terms: Terms): string {
  if (numbers.finding) return explainFinding(numbers, numbers.finding, terms);
  const { policy, prices, metric } = terms;
  const { deltaMedianBp: delta, gained, lost, tokenDeltaBp } = numbers;
  const tasks = `${plural(gained, 'task')} gained and ${lost} lost`;
  const { code } = judge(numbers, metric, policy);
  if (terms.sealed && judgePublic(numbers, metric, terms).code !== 'REGRESSION')
    return explainCandidacy(numbers, metric, policy);
  switch (code) {
    case 'WIN':
      return `Better: its change of ${signedPoints(delta)} meets the margin of ${points(policy.marginBp)}, with ${tasks} (${formatP(signTestBp(gained, lost))}).`;
    case 'CHEAPER':
      return `It ${prices ? `costs ${percent(-tokenDeltaBp)} less` : `uses ${percent(-tokenDeltaBp)} fewer tokens`} and scores no lower (${signedPoints(delta)}, ${tasks}).`;
    case 'REGRESSION':
      return `Worse: its loss of ${points(-delta)} ${-delta === policy.marginBp ? 'equals' : 'is more than'} the margin of ${points(policy.marginBp)}, with ${tasks} (${formatP(signTestBp(lost, gained))}).`;
    default:
      return `No clear difference: ${shortfalls(numbers, terms).join(', and ')}.`;
  }
}

export function recorderNames(state: TreeState): string {
  const names = recordersOf(state).map((key) => (key === state.owner ? `${shortId(key)} (the owner)` : shortId(key)));
  return names.length > 4 ? `${names.slice(0, 4).join(', ')} and ${names.length - 4} more` : names.join(', ');
}

/** Why a version is measured against another than its parent, if it is. */
function against({ parent, merges, baseline, onlyUndoes }: Version): string {
  if (parent && onlyUndoes)
    return ` It only undoes its parent ${numberOf(parent)}, which is no win, so it wins nothing for its area.`;
  if (!parent || !baseline || baseline === parent) return '';
  const measured = ` It is measured against ${numberOf(baseline)}`;
  if (merges && !baseline.parent) return `${measured}, since neither side that it merges had won.`;
  if (merges) return `${measured}, the best win on the two sides that it merges.`;
  return `${measured}, since its parent ${numberOf(parent)} ${parent.status === 'rejected' ? 'is no win' : 'had not won when it was submitted'}.`;
}

const OUTLOOKS: Partial<Record<StatusCode, string>> = {
  ROOT_BASELINE: 'accepted as the baseline',
  WIN: 'accepted, for a higher score',
  CHEAPER: 'accepted, for a lower cost',
  REGRESSION: 'rejected, for a lower score',
  WITHIN_NOISE: 'rejected, for no clear gain',
  UNDECIDED: 'rejected, as undecided on these tasks',
};

export function reasonOf(state: TreeState, version: Version): string {
  const { policy, commands } = state.settings;
  const score = scoreOf(version);
  const terms = termsOf(state.settings, version);
  const agreed = `${plural(version.counted.size, 'key')} ${commands ? 'replayed its trials' : 're-ran it'} and agreed.`;
  if (version.withdrawn) {
    const { reason } = version.withdrawn;
    return `Its author withdrew it before it was scored${reason ? `: ${JSON.stringify(reason)}` : '.'}`;
  }
  if (version.status === 'blocked') return version.found?.summary ?? 'The host blocked it.';
  if (version.code === 'NOT_SCORED') {
    const count = version.found?.missing ?? 1;
    const lack = commands
      ? `${plural(count, 'trial is', 'trials are')} not recorded`
      : `at least ${plural(count, 'reply is', 'replies are')} missing from the tape`;
    const refusal = version.providerRefusal
      ? ` The provider refused a request: ${JSON.stringify(version.providerRefusal)}`
      : '';
    return `Not scored: ${lack}. Its recorders can record them: ${recorderNames(state)}.${refusal}`;
  }
  if (!score) return 'The host has not checked it yet.';
  if (version.contesting.length > 0) {
    return `Listed verifier ${version.contesting.map(shortId).join(', ')} reported other results than the ${commands ? 'recorded ones' : "host's"}.`;
  }
  const [doubter] = version.code === 'NOT_REPRODUCED' ? doubters(state, version) : [];
  if (doubter) {
    const own = explainNumbers(doubter.claim, terms);
    return `It wins as recorded (${measuredChange(score)}), but not on the numbers of verifier ${doubter.name}, who replayed it. ${own}${against(version)}`;
  }
  if (version.look) return explainLook(state, version.look);
  if (version.code === 'UNCONFIRMED') return `${explainNumbers(score, terms)}${against(version)}`;
  if (version.status === 'pending') {
    const outlook = version.parent ? judgePublic(score, version.metric, state.settings).code : 'ROOT_BASELINE';
    const fate =
      doubters(state, version).length > 0
        ? "It will be rejected, since its win did not hold on a verifier's numbers"
        : `On the ${commands ? 'recorded' : "host's"} numbers it will be ${OUTLOOKS[outlook]}`;
    return `It needs ${plural(policy.verifications, 'key')} to re-run it and agree, and has ${version.counted.size || 'none'}. ${fate}.${against(version)}`;
  }
  return `${version.parent ? explainNumbers(score, terms) : 'It is the baseline.'}${against(version)} ${agreed}`;
}

export function nextOf(state: TreeState, version: Version): Pick<VersionView, 'actor' | 'next'> {
  const number = numberOf(version);
  const { model, policy, commands } = state.settings;
  if (state.sealed && version.contesting.length === 0 && ['UNCONFIRMED', 'CONTESTED'].includes(version.code))
    return nextForCandidate(state, state.sealed, version);
  switch (version.code) {
    case 'UNCHECKED':
      return {
        actor: 'host',
        next: commands
          ? 'The host checks its patch, and adds up its recorded trials.'
          : 'The host checks and scores it.',
      };
    case 'NOT_SCORED':
      if (commands) return { actor: 'recorder', next: `A recorder runs its trials: \`petri record ${number}\`.` };
      if (version.providerRefusal)
        return { actor: 'author', next: 'The author changes the request and submits a new version.' };
      if (model === SAMPLE_MODEL) {
        return {
          actor: 'recorder',
          next: 'A recorder imports the missing replies from a file. The sample model has no provider to ask.',
        };
      }
      return {
        actor: 'recorder',
        next: `A recorder adds the missing replies: \`petri record ${number}\`, or \`petri tape import\`.`,
      };
    case 'CONTESTED':
      return {
        actor: 'verifier',
        next: `The verifier who disagreed runs it again. \`petri verify ${number} --no-sign\` shows anyone who is wrong.`,
      };
    case 'INSUFFICIENT_VERIFICATIONS': {
      if (commands && state.keys.verifiers.length === 0)
        return {
          actor: 'verifier',
          next: 'The owner must list verifiers first, since no other key counts for a command.',
        };
      const who = state.keys.verifiers.length > 0 ? 'more listed verifier' : 'more verifier';
      const count = plural(policy.verifications - version.counted.size, who);
      return {
        actor: 'verifier',
        next: `${count}, not the author, must run \`petri verify ${number}\`.${soloHint(state)}`,
      };
    }
    default:
      if (version.status === 'blocked')
        return { actor: 'author', next: 'The author fixes the fault and submits a new version.' };
      return { actor: 'nobody', next: 'Nobody. It stays in the tree, with its reason.' };
  }
}
