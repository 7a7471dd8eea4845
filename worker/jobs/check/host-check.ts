// The queue's consumer: it evaluates a version in saved chunks, then appends the host's check.

import { readCandidate } from '../../../bench/evaluate/candidate.ts';
import { checkEntry, reportedSide } from '../../../bench/evaluate/check-entry.ts';
import { scoringOf } from '../../../bench/evaluate/evaluate.ts';
import type { Evaluation } from '../../../bench/evaluate/scoring.ts';
import { formatOf, inFormat } from '../../../schema/formats.ts';
import { type Packed, pack, readListedTask, readObject } from '../../../schema/objects.ts';
import { Bench } from '../../../schema/task.ts';
import { sum } from '../../../tree/rules/statistics.ts';
import { commit } from '../../db/database.ts';
import { storedObjects } from '../../db/objects.ts';
import { storedReplies } from '../../db/replies.ts';
import { countAttempt, type FinishedTask, finishWork, savedWork, saveWork } from '../../db/work.ts';
import type { CheckOrder } from '../../ledger/dispatcher.ts';
import { ask } from '../../ledger/remote.ts';
import type { CheckMessage } from '../../platform/check-key.ts';
import { log, logError } from '../../platform/log.ts';
import type { Platform } from '../../platform/platform.ts';
import { appendAsHost } from './append.ts';
import { checkReplication } from './replication-check.ts';
import { meterWork } from './work-meter.ts';

/** Starts that save nothing, after which a version is left for the operator. */
export const MAX_ATTEMPTS = 8;

const CHUNK_TRACE_CHARS = 1_000_000;

interface Finished {
  evaluation: Evaluation;
  traces: Packed[];
  savedBytes: number;
}

/** Gives nothing when it has saved a chunk and tasks remain. */
async function runChunk(
  { db, sandbox }: Platform,
  message: CheckMessage,
  { settings, ...ids }: CheckOrder,
): Promise<Finished | undefined> {
  const { screen, evaluateTask, faultSoFar, conclude } = scoringOf(settings);
  const source = inFormat(formatOf(settings), storedObjects(db));
  const { evaluator, isFull } = meterWork({ sandbox, settings, replies: storedReplies(db, settings, message.tapes) });
  const candidate = await readCandidate(source, ids);
  const { summaries, traceBytes } = await savedWork(db, message);
  const fault = summaries.length === 0 ? await screen(evaluator, candidate) : undefined;
  if (fault) return { evaluation: { end: 'blocked', ...fault }, traces: [], savedBytes: 0 };

  const first = summaries.length;
  const chunk: FinishedTask[] = [];
  for (const listed of (await readObject(source, settings.bench, Bench)).tasks.slice(first)) {
    if (faultSoFar(evaluator, summaries)) break;
    if (isFull(chunk.length) || sum(chunk.map(({ trace }) => trace?.body.length ?? 0)) >= CHUNK_TRACE_CHARS) {
      await saveWork(db, message, first, chunk);
      return undefined;
    }
    const task = await readListedTask(source, listed);
    const { summary, trace } = await evaluateTask(evaluator, candidate, task, summaries);
    summaries.push(summary);
    chunk.push({ summary, trace: trace && pack(trace) });
  }
  const evaluation = conclude(evaluator, summaries);
  if (evaluation.end !== 'scored') return { evaluation, traces: [], savedBytes: 0 };
  return { evaluation, traces: chunk.flatMap(({ trace }) => trace ?? []), savedBytes: traceBytes };
}

/** Says whether the version is now checked. */
async function checkVersion(platform: Platform, message: CheckMessage, order: CheckOrder): Promise<boolean> {
  const finished = await runChunk(platform, message, order);
  if (!finished) return false;
  const { evaluation, traces, savedBytes } = finished;
  const baseline = await reportedSide(storedObjects(platform.db), order.baselineReport);
  const { body, objects } = checkEntry(
    { ...message, genesis: order.genesis },
    evaluation,
    baseline,
    order.settings.sealed !== undefined,
  );
  await appendAsHost(platform, body, [...objects.map(pack), ...traces], savedBytes);
  log('version-checked', { tree: message.tree, version: message.node, outcome: body.outcome });
  return true;
}

/** Never throws. A failure of the host is no verdict: the ledger sends the version again. */
export async function runCheck(platform: Platform, sent: CheckMessage): Promise<void> {
  const { tree, node } = sent;
  const about = { tree, version: node };
  const holder = crypto.randomUUID();
  let message = sent;
  let attempt = 0;
  try {
    const order = await ask(platform, tree, 'claim', sent, holder);
    // A chunk may have been saved after its version was withdrawn.
    if (order === 'settled') await commit(platform.db, finishWork(platform.db, sent, false));
    if (typeof order === 'string') return;
    message = { tree, node, tapes: order.tapes };
    attempt = await countAttempt(platform.db, message);
    if (attempt > MAX_ATTEMPTS) throw new Error(`Gave up after ${MAX_ATTEMPTS} attempts.`);
    const checking =
      'sides' in order ? checkReplication(platform, message, order) : checkVersion(platform, message, order);
    if (await checking) return;
    attempt = 0;
    await ask(platform, tree, 'release', message, holder, 'saved');
    await platform.enqueue(message);
  } catch (error) {
    logError('check-failed', error, { ...about, attempt });
    await ask(platform, tree, 'release', message, holder, attempt >= MAX_ATTEMPTS ? 'stuck' : 'failed').catch(
      (lost: unknown) => logError('check-lost', lost, about),
    );
  }
}
