// What a tree's state says of a check: that it is due, that it is over, and what a consumer needs to run it.

import type { TreeCreated } from '../../../schema/messages.ts';
import { recordingsOf } from '../../../tree/rules/commands.ts';
import { replicationSettings } from '../../../tree/rules/replication.ts';
import { type TreeState, tiedTo } from '../../../tree/rules/state.ts';
import { type Terms, termsOf } from '../../../tree/rules/terms.ts';
import { type Replication, scoreOf, type Version } from '../../../tree/rules/version.ts';
import { type CandidateIds, candidateIds } from '../../../verifier/candidate.ts';
import { type Job, newJob } from './job.ts';

export interface VersionOrder extends CandidateIds {
  settings: TreeCreated;
  genesis: string | undefined;
  terms: Terms;
  baselineReport: string | undefined;
  /** In a command tree: its harness's recordings. */
  recordings: string[];
}

export interface ReplicationOrder {
  settings: TreeCreated;
  genesis: string;
  terms: Terms;
  /** The version and its baseline. */
  sides: [string, string];
  /** Its tapes, or in a command tree its recordings. */
  recordings: string[];
}

export function versionJob({ tip, tapes, tasks, settings }: TreeState, { id, author }: Version): Job {
  return newJob({ id, key: author, seq: tip.seq, tapes: tapes.length, tasks, fuelLimit: settings.policy.fuel });
}

/** A replication uses none of the tree's tapes. */
export function replicationJob({ tip, tasks, settings }: TreeState, { id, key }: Replication): Job {
  return newJob({ id, key, seq: tip.seq, tapes: 0, tasks: 2 * tasks, fuelLimit: 2 * settings.policy.fuel });
}

export function isOver(state: TreeState, { id, tapes }: Job): boolean {
  // The database has been taken back to before the job began.
  if (tapes > state.tapes.length) return true;
  const version = state.byId.get(id);
  if (version) return !state.unscored.has(version) || (version.check?.tapes ?? -1) >= tapes;
  const replication = state.replications.get(id);
  return !replication || !state.uncheckedReplications.has(replication);
}

export function orderFor(state: TreeState, { id, tapes }: Job): VersionOrder | ReplicationOrder {
  const { settings, genesis } = state;
  const version = state.byId.get(id);
  if (version)
    return {
      settings,
      genesis,
      terms: termsOf(settings, version),
      ...candidateIds(version),
      baselineReport: scoreOf(version.baseline)?.report,
      recordings: settings.commands ? recordingsOf(state, version.about?.harness, tapes) : [],
    };
  const replication = state.replications.get(id);
  if (!replication?.version.baseline) throw new Error(`The job ${id} is neither a version nor a replication.`);
  return {
    settings: replicationSettings(settings, replication.model),
    genesis: tiedTo(state).genesis,
    terms: termsOf(settings, replication.version),
    sides: [replication.version.id, replication.version.baseline.id],
    recordings: replication.tapes,
  };
}
