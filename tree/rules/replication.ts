// A replication is one key's own replies for a version and its baseline. No status depends on one.
import type { Entry } from '../../schema/envelope.ts';
import { contentId } from '../../schema/ids.ts';
import type { ReplicationChecked, ReplicationRecorded, TreeCreated } from '../../schema/messages.ts';
import { named, refuse } from './refuse.ts';
import type { TreeState } from './state.ts';
import { numberOf, type Replication, scoreOf, type Version } from './version.ts';

const REPLICATION_TAPES = 256;

/** A key replicates a version once with each model, so it cannot draw again. */
export const replicationId = (node: string, key: string, model: string): string =>
  contentId({ protocol: 'petri/replication/1', node, key, model });

/** Another model takes the place of the default one. It has no price, so cost is then counted in tokens. */
export const replicationSettings = (settings: TreeCreated, model: string): TreeCreated =>
  model === settings.model ? settings : { ...settings, model, prices: undefined };

/** Throws unless `key` may add a tape to its replication. Gives the baseline. */
export function admitReplication(state: TreeState, key: string, version: Version, model: string): Version {
  const number = numberOf(version);
  if (!state.format.extended) refuse('refused', 'A format 1 tree has no place for replications.');
  if (!version.baseline) refuse('refused', `${number} is the root, so it has no gain to replicate.`);
  if (!scoreOf(version))
    refuse('refused', `${number} is ${version.status} (${version.code}), and only a scored version can be replicated.`);
  const earlier = state.replications.get(replicationId(version.id, key, model));
  if (earlier?.complete)
    refuse('conflict', `This key has already replicated ${number} with ${model}, and its first replication stands.`);
  if (earlier && earlier.tapes.length >= REPLICATION_TAPES)
    refuse('too-large', `A replication holds at most ${REPLICATION_TAPES} tapes.`);
  return version.baseline;
}

export function admitReplicationMessage(
  state: TreeState,
  key: string,
  body: ReplicationRecorded | ReplicationChecked,
): void {
  if (body.type === 'ReplicationRecorded') admitReplication(state, key, named(state, body.node), body.model);
  else {
    const replication = state.replications.get(body.replication);
    if (!replication || !state.uncheckedReplications.has(replication))
      refuse('conflict', `Replication ${body.replication} is not waiting for a check.`);
    if (body.score && body.score.runs !== state.settings.runs)
      refuse('refused', `This tree takes ${state.settings.runs} runs, not ${body.score.runs}.`);
    if ((body.outcome === 'ok') !== (body.score !== undefined))
      refuse('refused', 'A replication has a score when its outcome is ok, and only then.');
  }
}

function startReplication(state: TreeState, version: Version, model: string, entry: Entry): Replication {
  const key = entry.envelope.pub;
  const replication: Replication = {
    id: replicationId(version.id, key, model),
    version,
    key,
    model,
    consensusNanos: entry.consensusNanos,
    tapes: [],
    complete: false,
    check: undefined,
  };
  state.replications.set(replication.id, replication);
  version.replications.push(replication);
  state.changed.add(version);
  return replication;
}

export function reduceReplication(
  state: TreeState,
  body: ReplicationRecorded | ReplicationChecked,
  entry: Entry,
): void {
  if (body.type === 'ReplicationChecked') {
    const replication = state.replications.get(body.replication);
    if (!replication) return;
    replication.check = body;
    state.uncheckedReplications.delete(replication);
    return;
  }
  const version = state.byId.get(body.node);
  if (!version) return;
  const replication =
    state.replications.get(replicationId(version.id, entry.envelope.pub, body.model)) ??
    startReplication(state, version, body.model, entry);
  replication.tapes.push(body.tape);
  replication.complete = body.last;
  if (body.last) state.uncheckedReplications.add(replication);
}
