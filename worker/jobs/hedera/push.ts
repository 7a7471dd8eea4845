import { utf8 } from '../../../schema/bytes.ts';
import { canonical } from '../../../schema/canonical.ts';
import { seal } from '../../../schema/envelope.ts';
import { PetriError } from '../../../schema/errors.ts';
import type { PushAnswer } from '../../../schema/hedera.ts';
import type { Checkpoint } from '../../../schema/messages.ts';
import { checkpointRecord, confirmCheckpoint, doubtfulCheckpoints, movedTrees } from '../../db/anchoring.ts';
import { latestAnchor } from '../../db/anchors.ts';
import { hostSigner } from '../../db/host-key.ts';
import { writeNote } from '../../db/notes.ts';
import { ask } from '../../ledger/remote.ts';
import type { Config } from '../../platform/config.ts';
import { log, logError } from '../../platform/log.ts';
import type { Platform } from '../../platform/platform.ts';
import { type Anchorer, anchorerOf } from './anchorer.ts';
import { type Operator, readOperator } from './settings.ts';
import { adoptEarlier, announceHost, type Bound } from './takeover.ts';
import { askMirror, payOnce } from './transaction.ts';

/** Any more wait for the next push. */
const DOUBTS_A_PUSH = 5;

/** Learns what became of earlier heads that were sent with no answer. None is sent again: the new head covers them. */
async function settleDoubts({ db, operator, view }: Anchorer, bound: Bound): Promise<boolean> {
  const rows = await doubtfulCheckpoints(db, bound, view.seq, DOUBTS_A_PUSH);
  let settled = rows.length < DOUBTS_A_PUSH;
  for (const row of rows) {
    const outcome = await askMirror(operator, row.transaction, 'message');
    if (outcome === 'lapsed') await checkpointRecord(db, row).release(row.transaction);
    else if (outcome) await confirmCheckpoint(db, row, outcome.topicSequence);
    else settled = false;
  }
  return settled;
}

async function sendHead(anchorer: Anchorer, bound: Bound): Promise<void> {
  const { db, operator, host, view } = anchorer;
  const { tree, seq, chain } = view;
  await announceHost(anchorer, bound);
  const body: Checkpoint = { type: 'Checkpoint', tree, seq, chain };
  const order = { topic: bound.topic, message: utf8(canonical(await seal(host, body))) };
  const head = { ...bound, seq, chain };
  const { topicSequence } = await payOnce(operator, checkpointRecord(db, head), order);
  // After a crash here the row still has its transaction id, so the next push finds the message and sends nothing.
  await confirmCheckpoint(db, head, topicSequence);
  log('head-anchored', { tree, seq, topic: bound.topic, topicSequence });
}

/** Anchors the head unless the topic has it. `complete` is false while the mirror still owes an answer. */
async function push(anchorer: Anchorer, bound: Bound): Promise<{ answer: PushAnswer; complete: boolean }> {
  const { db, operator, view } = anchorer;
  const { tree, topic, network } = bound;
  if (network !== operator.network) {
    throw new PetriError(
      'environment',
      `The topic of ${tree} is on ${network}, but the operator is on ${operator.network}. Change HEDERA_NETWORK, or run \`petri topic create --replace ${topic}\`.`,
    );
  }
  await adoptEarlier(anchorer, bound);
  // This only fills in the record of earlier heads, so a mirror that is down must not stop the new one.
  const complete = await settleDoubts(anchorer, bound).catch(
    (error: unknown) => void logError('mirror-failed', error, { tree }),
  );
  const sent = ((await latestAnchor(db, tree, topic))?.seq ?? 0) < view.seq;
  if (sent) await sendHead(anchorer, bound);
  const anchor = await latestAnchor(db, tree, topic);
  if (!anchor) throw new Error('A confirmed checkpoint has no row.');
  return { answer: { tree, sent, anchor }, complete: complete === true };
}

export async function pushNow(platform: Platform, tree: string): Promise<PushAnswer> {
  const view = await ask(platform, tree, 'tree');
  if (!view.topic) throw new PetriError('not-found', `Tree ${tree} has no Hedera topic. Run \`petri topic create\`.`);
  return (await push(await anchorerOf(platform, view), { tree, ...view.topic })).answer;
}

/** The operator that the cron anchors with, if it anchors. */
export const activeOperator = ({ readOnly, env }: Config): Operator | undefined =>
  readOnly ? undefined : readOperator(env);

/** A note holds the head at which each tree last needed nothing, so that a still tree's ledger is not woken. */
async function notePrefixOf(platform: Platform): Promise<string | undefined> {
  const operator = activeOperator(platform.config);
  return operator && `hedera/head/${operator.network}/${(await hostSigner(platform)).pub}/`;
}

export async function treesToAnchor(platform: Platform, after: string, limit: number): Promise<string[]> {
  const notePrefix = await notePrefixOf(platform);
  return notePrefix ? movedTrees(platform.db, notePrefix, after, limit) : [];
}

/** The queue's job for a tree whose head has moved. */
export async function anchorTree(platform: Platform, tree: string): Promise<void> {
  const notePrefix = await notePrefixOf(platform);
  if (!notePrefix) return;
  const view = await ask(platform, tree, 'tree');
  const topic = view.keys.host === (await hostSigner(platform)).pub ? view.topic : undefined;
  if (topic && !(await push(await anchorerOf(platform, view), { tree, ...topic })).complete) return;
  await writeNote(platform.db, notePrefix + tree, String(view.seq));
}
