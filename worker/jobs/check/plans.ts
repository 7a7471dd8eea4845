// All that differs between a version's check and a replication's.

import type { SidePlan } from '../../../bench/evaluate/evaluate.ts';
import type { Evaluator } from '../../../bench/evaluate/evaluator.ts';
import type { Evaluation, TaskSummary } from '../../../bench/evaluate/scoring.ts';
import { seal } from '../../../schema/envelope.ts';
import { formatOf, inFormat } from '../../../schema/formats.ts';
import { type ObjectSource, type Packed, pack, readVersionFiles } from '../../../schema/objects.ts';
import { readCandidate } from '../../../verifier/candidate.ts';
import { checkEntry, replicationEntry, reportedSide } from '../../../verifier/check-entry.ts';
import { hostSigner } from '../../db/host-key.ts';
import { noteMissingTasks } from '../../db/missing-tasks.ts';
import { replicationKey, storedReplies } from '../../db/replies.ts';
import { savedTraceBytes } from '../../db/work.ts';
import type { Claim } from '../../ledger/dispatcher.ts';
import type { Append } from '../../ledger/intake.ts';
import { ask } from '../../ledger/remote.ts';
import type { ReplicationOrder, VersionOrder } from '../../ledger/schedule/orders.ts';
import { log } from '../../platform/log.ts';
import type { CheckKey } from '../../platform/messages.ts';
import type { Platform } from '../../platform/platform.ts';

export interface Ending {
  /** One for each side, as far as the first that is blocked. */
  evaluations: Evaluation[];
  /** Those of the last side that ran. */
  summaries: readonly TaskSummary[];
  /** Those that are not saved. */
  traces: Packed[];
}

export interface CheckPlan {
  evaluator: Evaluator;
  source: ObjectSource;
  /** Each is scored on the whole bench, with the fuel limit to itself. */
  sides: SidePlan[];
  keepsTraces: boolean;
  append(ending: Ending): Promise<void>;
}

async function appendAsHost(
  platform: Platform,
  body: Append['envelope']['body'],
  rest: Pick<Append, 'objects' | 'savedBytes'>,
): Promise<void> {
  await ask(platform, body.tree, 'append', { envelope: await seal(await hostSigner(platform), body), ...rest });
}

async function versionPlan(platform: Platform, key: CheckKey, order: VersionOrder): Promise<CheckPlan> {
  const { db, objects: stored, sandbox } = platform;
  const { settings, genesis } = order;
  const source = inFormat(formatOf(settings), stored.get);
  const evaluator = { sandbox, settings, replies: storedReplies(db, stored.get, settings, key.tapes) };
  const candidate = await readCandidate(source, order);
  return {
    evaluator,
    source,
    sides: [{ candidate, screens: true }],
    keepsTraces: true,
    async append({ evaluations: [evaluation], summaries, traces }) {
      if (!evaluation) throw new Error('The check ended with no evaluation.');
      if (evaluation.end === 'not-scored') await noteMissingTasks(db, key.node, summaries);
      const baseline = await reportedSide(stored.get, order.baselineReport);
      const { body, objects } = checkEntry({ ...key, genesis }, evaluation, baseline, order.terms);
      const isScored = evaluation.end === 'scored';
      await appendAsHost(platform, body, {
        objects: [...objects.map(pack), ...(isScored ? traces : [])],
        // They are in the bucket whatever the outcome.
        savedBytes: await savedTraceBytes(db, key),
      });
      log('version-checked', { tree: key.tree, version: key.node, outcome: body.outcome });
    },
  };
}

/** A version and its baseline, on the replies that one key posted for them. Both have passed the guards already. */
async function replicationPlan(platform: Platform, key: CheckKey, order: ReplicationOrder): Promise<CheckPlan> {
  const { db, objects: stored, sandbox } = platform;
  const { tree, node: replication } = key;
  const { settings, genesis, sides } = order;
  const [version] = sides;
  const source = stored.get;
  const replies = storedReplies(
    db,
    stored.get,
    { ...settings, tree: replicationKey(tree, replication) },
    order.recordings.length,
  );
  return {
    evaluator: { sandbox, settings, replies },
    source,
    sides: await Promise.all(sides.map(async (id) => ({ candidate: { harness: await readVersionFiles(source, id) } }))),
    keepsTraces: false,
    async append({ evaluations }) {
      const { body, objects } = replicationEntry({ tree, genesis, replication }, version, evaluations, order.terms);
      await appendAsHost(platform, body, { objects: objects.map(pack) });
      log('replication-checked', { tree, version, replication, outcome: body.outcome });
    },
  };
}

export function planFor(platform: Platform, { key, order }: Claim): Promise<CheckPlan> {
  return 'sides' in order ? replicationPlan(platform, key, order) : versionPlan(platform, key, order);
}
