import type { Metric } from '../../schema/fields.ts';
import type { Finding, Measurement, TreeCreated } from '../../schema/messages.ts';
import type { Policy } from '../../schema/settings.ts';
import type { Status, StatusCode } from '../../schema/views.ts';
import { replayOf, replayShows } from './commands.ts';
import { differences } from './measure.ts';
import { hasPassed } from './sealed.ts';
import { isCandidate, judgeBySigns } from './sign-rule.ts';
import type { TreeState } from './state.ts';
import { headOf } from './survey.ts';
import { scoreBpOf } from './tally.ts';
import type { Terms } from './terms.ts';
import type { Look, Standing, Version, Vote } from './version.ts';
import { scoreOf } from './version.ts';

export interface Verdict {
  status: Status;
  code: StatusCode;
}

/** Why a key may not vote on a version at all, if it may not. */
export function barred(state: TreeState, version: Version, key: string): 'author' | 'host' | 'unlisted' | undefined {
  if (key === version.author) return 'author';
  if (state.hosts.has(key)) return 'host';
  const { verifiers } = state.keys;
  return (verifiers.length > 0 || state.settings.commands) && !verifiers.includes(key) ? 'unlisted' : undefined;
}

const namesParent = (version: Version, claim: Vote['claim']): boolean =>
  claim.parent === (version.parent?.id ?? 'root');

export function matchesHost(version: Version, claim: Vote['claim']): boolean {
  const check = scoreOf(version);
  return check !== undefined && namesParent(version, claim) && differences(check, claim).length === 0;
}

/** Weighs a report from a key that may vote. Reports must be weighed in the log's order. */
export function weigh(version: Version, { key, listed, claim }: Omit<Vote, 'standing'>): Standing {
  const replay = replayOf(claim);
  const shows = replay && replayShows(replay, version.baseline !== undefined);
  // Only a listed key can contest, but one that has left the list can still take its objection back.
  if (shows ? shows !== 'differs' : claim.results === scoreOf(version)?.results)
    version.contesting = version.contesting.filter((other) => other !== key);
  else if (listed && !version.contesting.includes(key)) version.contesting.push(key);
  if (shows ? shows === 'differs' || !namesParent(version, claim) : !matchesHost(version, claim)) return 'mismatch';
  if (shows === 'scored') return 'unreplayed';
  if (version.counted.has(key)) return 'repeat';
  version.counted.add(key);
  return 'counted';
}

function codeOf({ verdict, cost, saves }: Finding, metric: Metric): StatusCode {
  if (verdict === 'better') return 'WIN';
  if (metric === 'tokens' && saves) return 'CHEAPER';
  if (verdict === 'worse') return 'REGRESSION';
  const isOpen = metric === 'tokens' ? cost === 'cheaper' || cost === 'undecided' : verdict === 'undecided';
  return isOpen ? 'UNDECIDED' : 'WITHIN_NOISE';
}

/** What a child's numbers earn, with no sealed tasks, once enough keys agree on them. */
export function judge(numbers: Measurement, metric: Metric, policy: Policy): Verdict {
  const code = numbers.finding ? codeOf(numbers.finding, metric) : judgeBySigns(numbers, metric, policy);
  return { status: code === 'WIN' || code === 'CHEAPER' ? 'accepted' : 'rejected', code };
}

/** The same on any tree. On a sealed one, the most that the public tasks can earn is a look. */
export function judgePublic(
  numbers: Measurement & { netPasses?: number },
  metric: Metric,
  { policy, sealed }: Pick<Terms, 'policy' | 'sealed'>,
): Verdict {
  const { finding } = numbers;
  if (sealed && (finding ? finding.lookTasks !== undefined : isCandidate(numbers, metric, policy)))
    return { status: 'pending', code: 'UNCONFIRMED' };
  const verdict = judge(numbers, metric, policy);
  return sealed && verdict.status === 'accepted' ? { status: 'rejected', code: 'WITHIN_NOISE' } : verdict;
}

/** A score and a baseline never change, so a long line of wins is walked only once. */
const peaks = new WeakMap<Version, number>();

/** The best score of a scored version and of the baselines before it. */
function peakOf(version: Version): number {
  let peak = -1;
  for (let earlier: Version | undefined = version; earlier; earlier = earlier.baseline) {
    peak = Math.max(peak, peaks.get(earlier) ?? scoreBpOf(earlier));
    if (peaks.has(earlier)) break;
  }
  peaks.set(version, peak);
  return peak;
}

/** A loss counts from the best score that any head has had, so that the losses of cheaper versions cannot add up. */
export function allowedLossUnder(state: TreeState, baseline: Version): number | undefined {
  if (state.format.rule !== 'rounds' || state.sealed) return undefined;
  // A baseline can be a win that its verifiers have not yet made the head.
  const best = Math.max(scoreBpOf(headOf(state) ?? baseline), peakOf(baseline));
  return state.settings.policy.marginBp - (best - scoreBpOf(baseline));
}

/** `from` or its nearest ancestor that has passed its look, or on a tree with no sealed tasks whose numbers win. */
function nearestWin({ settings }: TreeState, from: Version): Version {
  const wins = (version: Version): boolean => {
    if (settings.sealed) return hasPassed(version);
    const score = version.code === 'NOT_REPRODUCED' ? undefined : scoreOf(version);
    return score !== undefined && judge(score, version.metric, settings.policy).status === 'accepted';
  };
  let version = from;
  // An ancestor may have passed its look since a baseline was fixed, so on a sealed tree no step is skipped.
  while (version.parent && !wins(version)) version = (!settings.sealed && version.baseline) || version.parent;
  return version;
}

/**
 * What a child of `parent` is measured against. From format 2 on, that is its nearest ancestor that wins, so undoing a
 * rejected parent gains nothing. A merge must beat the better of its two sides' wins, or it could win by copying one.
 * It is fixed when the child is submitted.
 */
export function baselineUnder(state: TreeState, parent: Version, merges?: Version): Version {
  if (state.format.comparesWith === 'parent') return parent;
  const ours = nearestWin(state, parent);
  if (!merges) return ours;
  const theirs = nearestWin(state, merges);
  const rank = (version: Version): number => (state.sealed ? (version.look?.number ?? 0) : scoreBpOf(version));
  return (rank(theirs) - rank(ours) || theirs.index - ours.index) > 0 ? theirs : ours;
}

/** Format 1 measures a version against its parent, so it can win and be no better than the last ancestor that won. */
export function onlyUndoes(state: TreeState, version: Version): boolean {
  const { policy } = state.settings;
  const score = scoreOf(version);
  if (state.format.comparesWith !== 'parent' || !score || !version.parent) return false;
  const { status, code } = judge(score, version.metric, policy);
  const ancestor = status === 'accepted' ? nearestWin(state, version.parent) : version.parent;
  if (ancestor === version.parent) return false;
  const gain = score.candMedianBp - (scoreOf(ancestor)?.candMedianBp ?? 0);
  if (gain >= policy.marginBp) return false;
  const tokens = ({ found }: Version): number => found?.tokensPerTask ?? 0;
  const saves = 10_000 * tokens(version) <= (10_000 - policy.tokenMarginBp) * tokens(ancestor);
  return code === 'WIN' || gain < 0 || !saves;
}

function decideLook({ end, contested }: Look): Verdict {
  if (contested) return { status: 'contested', code: 'CONTESTED' };
  if (!end) return { status: 'pending', code: 'UNCONFIRMED' };
  if (end !== 'abandoned' && end.passed) return { status: 'accepted', code: 'CONFIRMED' };
  return { status: 'rejected', code: end !== 'abandoned' && end.undecided ? 'UNDECIDED' : 'NOT_CONFIRMED' };
}

/** On a command tree each counted report has numbers of its own, and a win must be one on them all. */
const holdsOnEveryReport = ({ votes, metric }: Version, policy: Policy): boolean =>
  votes.every(({ standing, claim }) => standing !== 'counted' || judge(claim, metric, policy).status === 'accepted');

export function decide(version: Version, settings: TreeCreated): Verdict {
  const { check } = version;
  if (version.withdrawn) return { status: 'withdrawn', code: 'WITHDRAWN' };
  if (!check) return { status: 'pending', code: 'UNCHECKED' };
  if (check.outcome === 'not-scored') return { status: 'pending', code: 'NOT_SCORED' };
  if (check.outcome !== 'ok') return { status: 'blocked', code: check.outcome };
  if (version.contesting.length > 0) return { status: 'contested', code: 'CONTESTED' };
  // Whoever reports on a look has agreed on the public tasks too.
  if (version.look) return decideLook(version.look);
  const earned = version.parent && judgePublic(check, version.metric, settings);
  if (earned?.code === 'UNCONFIRMED') return earned;
  if (version.counted.size < settings.policy.verifications)
    return { status: 'pending', code: 'INSUFFICIENT_VERIFICATIONS' };
  if (earned?.status === 'accepted' && settings.commands && !holdsOnEveryReport(version, settings.policy))
    return { status: 'rejected', code: 'NOT_REPRODUCED' };
  return earned ?? { status: 'accepted', code: 'ROOT_BASELINE' };
}
