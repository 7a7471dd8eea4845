import type { Metric } from '../../schema/fields.ts';
import type { Measurement } from '../../schema/messages.ts';
import type { Policy } from '../../schema/settings.ts';
import type { Status, StatusCode } from '../../schema/views.ts';
import { differences } from './measure.ts';
import type { TreeState } from './state.ts';
import { signTestBp } from './statistics.ts';
import type { Standing, Version, Vote } from './version.ts';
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
  return verifiers.length > 0 && !verifiers.includes(key) ? 'unlisted' : undefined;
}

export function matchesHost(version: Version, claim: Vote['claim']): boolean {
  const check = scoreOf(version);
  return (
    check !== undefined && claim.parent === (version.parent?.id ?? 'root') && differences(check, claim).length === 0
  );
}

/** Weighs a report from a key that may vote. Reports must be weighed in the log's order. */
export function weigh(version: Version, { key, listed, claim }: Omit<Vote, 'standing'>): Standing {
  // Only a listed key can contest, but one that has left the list can still take its objection back.
  if (claim.results === scoreOf(version)?.results)
    version.contesting = version.contesting.filter((other) => other !== key);
  else if (listed && !version.contesting.includes(key)) version.contesting.push(key);
  if (!matchesHost(version, claim)) return 'mismatch';
  if (version.counted.has(key)) return 'repeat';
  version.counted.add(key);
  return 'counted';
}

/** What a child's numbers earn once enough keys agree on them. */
export function judge(numbers: Measurement, metric: Metric, policy: Policy): Verdict {
  const { deltaMedianBp: delta, gained, lost, tokenDeltaBp } = numbers;
  if (delta >= policy.marginBp && signTestBp(gained, lost) <= policy.maxPBp) return { status: 'accepted', code: 'WIN' };
  if (metric === 'tokens' && delta >= 0 && lost <= gained && tokenDeltaBp <= -policy.tokenMarginBp) {
    return { status: 'accepted', code: 'CHEAPER' };
  }
  if (delta <= -policy.marginBp && signTestBp(lost, gained) <= policy.maxPBp) {
    return { status: 'rejected', code: 'REGRESSION' };
  }
  return { status: 'rejected', code: 'WITHIN_NOISE' };
}

/**
 * What a child of `parent` is measured against. From format 2 on, that is its nearest ancestor whose numbers win, so
 * undoing a rejected parent gains nothing. It follows from the host's checks alone, and so never changes.
 */
export function baselineUnder({ format, settings }: TreeState, parent: Version): Version {
  const score = scoreOf(parent);
  const wins = score !== undefined && judge(score, parent.metric, settings.policy).status === 'accepted';
  return format.comparesWith === 'parent' || wins ? parent : (parent.baseline ?? parent);
}

export function decide(version: Version, policy: Policy): Verdict {
  const { check } = version;
  if (version.withdrawn) return { status: 'withdrawn', code: 'WITHDRAWN' };
  if (!check) return { status: 'pending', code: 'UNCHECKED' };
  if (check.outcome === 'not-scored') return { status: 'pending', code: 'NOT_SCORED' };
  if (check.outcome !== 'ok') return { status: 'blocked', code: check.outcome };
  if (version.contesting.length > 0) return { status: 'contested', code: 'CONTESTED' };
  if (version.counted.size < policy.verifications) return { status: 'pending', code: 'INSUFFICIENT_VERIFICATIONS' };
  if (!version.parent) return { status: 'accepted', code: 'ROOT_BASELINE' };
  return judge(check, version.metric, policy);
}
