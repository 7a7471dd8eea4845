// What views say of sealed tasks, looks and replications. All of it comes from the log.

import type { Metric } from '../../schema/fields.ts';
import { shortId } from '../../schema/ids.ts';
import type { LookTotals } from '../../schema/sealed.ts';
import type { Policy } from '../../schema/settings.ts';
import type { Confirmation, VersionView } from '../../schema/views.ts';
import { formatP, percent, percentChange, plural, points, signedPoints } from '../../schema/words.ts';
import { barred } from '../rules/acceptance.ts';
import { isSameResult, looksLeft, openLook, standingReports } from '../rules/sealed.ts';
import { isCandidate, type PublicNumbers } from '../rules/sign-rule.ts';
import type { SealedState, TreeState } from '../rules/state.ts';
import { type Look, numberOf, scoreOf, type Version } from '../rules/version.ts';
import { averageOf } from './change.ts';

/** How many looks a tree has left, or why it has none though they were not all spent here. */
export function looksText(state: TreeState, sealed: SealedState): string {
  if (sealed.closed) return `no more looks, since ${state.succeeded ? 'it has a successor' : 'their key is revealed'}`;
  const earlier = sealed.set.spent ? ` (earlier trees spent ${sealed.set.spent})` : '';
  return `${looksLeft(sealed)} of ${plural(sealed.set.looks, 'look')} left${earlier}`;
}

/** The tasks that the tree's verdicts rest on. */
export function decidingTasks(state: TreeState): string {
  const { sealed } = state;
  if (!sealed) return 'No tasks are sealed: verdicts rest only on tasks that their authors could read.';
  const tasks = `Verdicts rest on ${plural(sealed.set.tasks, 'sealed task')}, with ${looksText(state, sealed)}.`;
  return `${tasks} ${sealed.identity ? 'Anyone can run the looks again.' : 'Scores are on the public tasks, which authors can read.'}`;
}

function stateOf({ end, contested, tapes }: Look): Confirmation['state'] {
  if (end) return end === 'abandoned' ? end : end.passed ? 'passed' : 'failed';
  return contested ? 'contested' : tapes === undefined ? 'recording' : 'verifying';
}

export function confirmationOf(look: Look): Confirmation {
  const { number, against, openedBy, authorHeldKey, end } = look;
  const ended = typeof end === 'object' ? end : undefined;
  const latest = new Map(look.reports.map((report) => [report.key, report]));
  return {
    look: number,
    state: stateOf(look),
    passed: end && (ended?.passed ?? false),
    head: against.id,
    headNumber: numberOf(against),
    openedBy,
    authorHeldKey,
    results: ended?.results,
    ...ended?.totals,
    reports: [...latest.values()].map(({ key, seq, result }) => ({
      key,
      seq,
      passed: result.passed,
      results: result.results,
      dissents: ended !== undefined && !isSameResult(ended, result),
    })),
  };
}

/** Why these numbers on the public tasks earn a look in format 2, or do not. */
export function explainCandidacy(numbers: PublicNumbers, metric: Metric, policy: Policy): string {
  const { netPasses = 0, runs, tokenDeltaBp, deltaMedianBp } = numbers;
  const verdict = isCandidate(numbers, metric, policy) ? 'A candidate' : 'No candidate';
  if (metric === 'tokens') {
    return `${verdict}: on the public tasks its cost moved ${percentChange(tokenDeltaBp)} and its score ${signedPoints(deltaMedianBp)}, where a look needs a saving of ${percent(policy.tokenMarginBp)} and a loss of at most ${points(policy.marginBp)}.`;
  }
  const worth = Math.floor((10 * netPasses) / runs) / 10;
  return `${verdict}: on the public tasks it ${worth < 0 ? 'loses' : 'gains'} ${plural(Math.abs(worth), 'task')} in a mean run, where a look needs a gain of 1.`;
}

/**
 * What a look's p is of, in words. A saving in format 2 tests its score against the margin. From format 3 on the p is of
 * a gain, which a saving does not claim, so it has none.
 */
export function lookTest(
  pBp: number,
  { metric, average }: Pick<VersionView, 'metric' | 'average'>,
): string | undefined {
  if (metric === 'score') return formatP(pBp);
  return average === 'mean' ? undefined : `${formatP(pBp)} against a loss as large as the margin`;
}

function totalsText(totals: LookTotals, aim: Pick<VersionView, 'metric' | 'average'>): string {
  const { scoreBp, headScoreBp, gained, lost, pBp, tokenDeltaBp } = totals;
  const saving =
    aim.metric === 'tokens' ? `it spends ${percent(-tokenDeltaBp)} less and is within the margin, at ` : '';
  const test = lookTest(pBp, aim);
  return `${saving}${percent(scoreBp)} where the head had ${percent(headScoreBp)}, with ${plural(gained, 'task')} gained and ${lost} lost${test ? ` (${test})` : ''}`;
}

/** A look that fails publishes no numbers, so this goes by the version's public results, if they say anything. */
export function tasksForLook({ settings }: TreeState, version: Version): number | undefined {
  const needed = scoreOf(version)?.finding?.lookTasks ?? 0;
  return version.code === 'UNDECIDED' && needed > (settings.sealed?.tasks ?? 0) && needed < Number.MAX_SAFE_INTEGER
    ? needed
    : undefined;
}

export function explainLook(state: TreeState, look: Look): string {
  const { version, end } = look;
  const named = `look ${look.number}, against ${numberOf(look.against)} on the sealed tasks`;
  if (end === 'abandoned')
    return `It was given ${named}, which was abandoned. That spends the look, and counts as a failure.`;
  if (!end) {
    if (look.tapes === undefined) return `It has ${named}, whose replies are being recorded.`;
    const standing = standingReports(look, state.keys.verifiers).length;
    return look.contested
      ? `Its verifiers report different results for ${named}.`
      : `It has ${named}. That needs ${plural(state.settings.policy.verifications, 'verifier')}, and has ${standing || 'none'}.`;
  }
  const needed = tasksForLook(state, version);
  const dissent = confirmationOf(look).reports.flatMap(({ key, dissents }) => (dissents ? [shortId(key)] : []));
  return [
    end.totals
      ? `It passed ${named}: ${totalsText(end.totals, { metric: version.metric, average: averageOf(state.settings) })}.`
      : version.code === 'UNDECIDED'
        ? `Undecided: it did well in ${named}, but they are too few to rule out chance. ${needed ? `Results like its public ones need about ${needed}. ` : ''}A look that fails publishes no numbers.`
        : `It failed ${named}. A look that fails publishes no numbers.`,
    ...(end.passed && look.authorHeldKey ? ['Its author holds the sealed key, and so could have read them.'] : []),
    ...(dissent.length > 0 ? [`Verifier ${dissent.join(', ')} reported other results.`] : []),
  ].join(' ');
}

/** No command that a view offers has `--solo`, which would have a stranger make two keys and vote twice. */
export const soloHint = ({ settings }: TreeState): string =>
  settings.solo ? ' On this solo tree the owner may add --solo, to sign with its two spare keys.' : '';

/** Who must act on a candidate that has no verdict. */
export function nextForCandidate(
  state: TreeState,
  sealed: SealedState,
  version: Version,
): Pick<VersionView, 'actor' | 'next'> {
  const { look } = version;
  const { policy } = state.settings;
  const number = numberOf(version);
  const confirm = `\`petri confirm ${number}\``;
  const verify = `\`petri verify ${number}\``;
  const solo = soloHint(state);
  if (look?.contested) {
    const next = `Listed verifiers run ${verify} until ${policy.verifications} agree, or the owner abandons the look.${solo}`;
    return { actor: 'verifier', next };
  }
  if (look?.tapes !== undefined)
    return { actor: 'verifier', next: `Listed verifiers, not the author, run ${verify}.${solo}` };
  if (look) return { actor: 'recorder', next: `A recorder finishes recording the look: ${confirm}.${solo}` };
  if (looksLeft(sealed) === 0)
    return {
      actor: 'nobody',
      next: 'Nobody. No looks are left, so only a new tree with new sealed tasks can confirm it.',
    };
  const open = openLook(sealed);
  const able = state.keys.verifiers.filter((key) => !barred(state, version, key)).length;
  const first = [
    ...(open ? [`the look at ${numberOf(open.version)} has ended`] : []),
    ...(able < policy.verifications
      ? [`the owner has listed ${policy.verifications} verifiers other than its author`]
      : []),
  ];
  const once = first.length > 0 ? `, once ${first.join(' and ')}` : '';
  return { actor: 'recorder', next: `The owner or a recorder may spend a look on it${once}: ${confirm}.${solo}` };
}
