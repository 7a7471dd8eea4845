import type { ReplicationView, VersionView } from '../../schema/views.ts';
import { percentChange } from '../../schema/words.ts';
import { judgePublic } from '../rules/acceptance.ts';
import type { TreeState } from '../rules/state.ts';
import type { Replication, Version } from '../rules/version.ts';
import { changeText } from './change.ts';

const SHOWN = 50;

export const isListed = ({ owner, keys }: TreeState, key: string): boolean =>
  key === owner || keys.verifiers.includes(key) || keys.recorders.includes(key);

export function replicationView(
  state: TreeState,
  { id, key, model, version, complete, check }: Replication,
): ReplicationView {
  const about = { id, key, model, state: check?.outcome ?? (complete ? 'unchecked' : 'recording') } as const;
  const score = check?.score;
  if (!score) return about;
  const { report, candMedianBp: scoreBp, deltaMedianBp: deltaBp, gained, lost, tokenDeltaBp } = score;
  const { status, code } = judgePublic(score, version.metric, state.settings);
  const held = status !== 'rejected';
  const undecided =
    (code === 'UNDECIDED' && (version.metric === 'tokens' ? tokenDeltaBp < 0 : deltaBp > 0)) || undefined;
  return { ...about, report, scoreBp, deltaBp, gained, lost, tokenDeltaBp, held, undecided };
}

/** The latest, but strangers cannot push out those of the keys that the tree lists. */
export function replicationViews(state: TreeState, { replications }: Version): ReplicationView[] {
  const listed = ({ key }: Replication): number => Number(isListed(state, key));
  const kept = new Set(replications.toSorted((a, b) => listed(a) - listed(b)).slice(-SHOWN));
  return replications.filter((one) => kept.has(one)).map((one) => replicationView(state, one));
}

const UNSCORED: Record<Exclude<ReplicationView['state'], 'ok'>, string> = {
  recording: 'it is not all posted',
  unchecked: 'the host has not scored it yet',
  'not-scored': 'not scored, since its recording is incomplete',
  'too-costly': 'not scored, since it needs too much fuel',
};

export function replicationOutcome(replication: ReplicationView, average: VersionView['average']): string {
  const { state, held, undecided, gained, lost, tokenDeltaBp = 0 } = replication;
  if (state !== 'ok') return UNSCORED[state];
  return `the gain ${undecided ? 'is undecided' : held ? 'held' : 'did not hold'}: ${changeText({ ...replication, average })}, ${gained} gained, ${lost} lost, cost ${percentChange(tokenDeltaBp)}`;
}

export const REPLICATION_CAVEAT =
  "Each ran the public tasks on replies that its key says are fresh. None changes the version's verdict.";
