// Scores a replication: a version and its baseline, on the replies that one key posted for them.

import { scoringOf } from '../../../bench/evaluate/evaluate.ts';
import { replicationEntry } from '../../../bench/evaluate/replication.ts';
import type { Evaluation } from '../../../bench/evaluate/scoring.ts';
import { pack, readListedTask, readObject, readVersionFiles } from '../../../schema/objects.ts';
import { Bench } from '../../../schema/task.ts';
import { storedObjects } from '../../db/objects.ts';
import { replicationKey, storedReplies } from '../../db/replies.ts';
import { savedWork, saveWork } from '../../db/work.ts';
import type { ReplicationOrder } from '../../ledger/dispatcher.ts';
import type { CheckMessage } from '../../platform/check-key.ts';
import { log } from '../../platform/log.ts';
import type { Platform } from '../../platform/platform.ts';
import { appendAsHost } from './append.ts';
import { meterWork } from './work-meter.ts';

/** The saved work holds the version's tasks, then the baseline's. Gives nothing when it has saved a chunk. */
async function scoreSides(
  { db, sandbox }: Platform,
  message: CheckMessage,
  { settings, sides }: ReplicationOrder,
): Promise<Evaluation[] | undefined> {
  const { evaluateTask, faultSoFar, conclude } = scoringOf(settings);
  const source = storedObjects(db);
  const replies = storedReplies(db, { ...settings, tree: replicationKey(message.tree, message.node) }, 0);
  const { evaluator, isFull } = meterWork({ sandbox, settings, replies });
  const { tasks } = await readObject(source, settings.bench, Bench);
  const { summaries } = await savedWork(db, message);
  const saved = summaries.length;
  const evaluations: Evaluation[] = [];
  for (const [side, version] of sides.entries()) {
    const harness = await readVersionFiles(source, version);
    const soFar = (): typeof summaries => summaries.slice(side * tasks.length, (side + 1) * tasks.length);
    for (const listed of tasks.slice(soFar().length)) {
      if (faultSoFar(evaluator, soFar())) break;
      if (isFull(summaries.length - saved)) {
        const chunk = summaries.slice(saved).map((summary) => ({ summary, trace: undefined }));
        await saveWork(db, message, saved, chunk);
        return undefined;
      }
      summaries.push(
        (await evaluateTask(evaluator, { harness }, await readListedTask(source, listed), soFar())).summary,
      );
    }
    evaluations.push(conclude(evaluator, soFar()));
    if (evaluations.at(-1)?.end === 'blocked') break;
  }
  return evaluations;
}

/** Says whether the replication is now scored. */
export async function checkReplication(
  platform: Platform,
  message: CheckMessage,
  order: ReplicationOrder,
): Promise<boolean> {
  const evaluations = await scoreSides(platform, message, order);
  if (!evaluations) return false;
  const { tree, node: replication } = message;
  const [version] = order.sides;
  const { body, objects } = replicationEntry({ tree, genesis: order.genesis, replication }, version, evaluations);
  await appendAsHost(platform, body, objects.map(pack));
  log('replication-checked', { tree, version, replication, outcome: body.outcome });
  return true;
}
