// The queue's consumer: it claims a part of a check, runs it, and then saves the work or appends the host's result.

import { readObject } from '../../../schema/objects.ts';
import { Bench } from '../../../schema/task.ts';
import { evaluateRecorded } from '../../../verifier/recorded-check.ts';
import { commit } from '../../db/database.ts';
import { dropWork, savedWork, saveWork } from '../../db/work.ts';
import type { Claim, Release } from '../../ledger/dispatcher.ts';
import { ask } from '../../ledger/remote.ts';
import type { Progress } from '../../ledger/schedule/job.ts';
import { logError } from '../../platform/log.ts';
import type { CheckMessage } from '../../platform/messages.ts';
import type { Platform } from '../../platform/platform.ts';
import { processId } from '../../platform/process-id.ts';
import { PartRun } from './part-run.ts';
import { planFor } from './plans.ts';
import { PART_QUERIES } from './work-meter.ts';

/** Gives nothing when it has ended the check. */
async function runPart(platform: Platform, claim: Claim, spent: { queries: number }): Promise<Progress | undefined> {
  const { key, order, part } = claim;
  const plan = await planFor(platform, claim);
  const { settings, recordings } = order;
  if (settings.commands) {
    const check = { sandbox: platform.sandbox, settings, source: plan.source, recordings };
    const evaluations = await Promise.all(plan.sides.map((side) => evaluateRecorded(check, side)));
    await plan.append({ evaluations, summaries: [], traces: [] });
    return undefined;
  }
  const run = new PartRun(plan, await readObject(plan.source, settings.bench, Bench));
  const result =
    part.allowance === undefined
      ? await run.inOrder(part, await savedWork(platform.db, key))
      : await run.ahead(part, part.allowance);
  spent.queries = run.queries;
  if ('evaluations' in result) {
    await plan.append(result);
    return undefined;
  }
  await platform.objects.put(
    run.finished.flatMap(({ trace }) => trace ?? []),
    { tight: true },
  );
  await saveWork(platform.db, key, run.finished);
  return result;
}

/** Work may have been saved after another part ended the check, or after its version was withdrawn. */
async function release(platform: Platform, tree: string, ended: Release): Promise<void> {
  const isOver = await ask(platform, tree, 'release', ended);
  if (isOver && ended.key) await commit(platform.db, [dropWork(platform.db, ended.key)]);
}

/**
 * Never throws. A failure of the host is no verdict: the ledger hands the part out again. It gives at most how many
 * queries it made.
 */
export async function runCheck(platform: Platform, message: CheckMessage): Promise<number> {
  const { tree } = message;
  const holder = crypto.randomUUID();
  let claim: Claim | undefined;
  let progress: Progress | undefined;
  const spent = { queries: PART_QUERIES };
  try {
    claim = await ask(platform, tree, 'claim', message, { id: holder, process: processId() });
    progress = claim && (await runPart(platform, claim, spent));
    if (progress) await release(platform, tree, { holder, key: claim?.key, progress });
  } catch (error) {
    const about = { tree, version: claim?.key.node };
    logError('check-failed', error, { ...about, attempt: claim?.attempt });
    await release(platform, tree, { holder, key: claim?.key, progress }).catch((lost: unknown) =>
      logError('check-lost', lost, about),
    );
  }
  return claim ? spent.queries : 1;
}
