// An error can follow a commit. So a transaction's id is stored before it is sent, every retry sends that same id,
// and the id is given up only on proof that it did not succeed and never can.

import { pause } from '../../../schema/concurrent.ts';
import { messageOf, PetriError } from '../../../schema/errors.ts';
import { oneLine } from '../../../schema/text.ts';
import type { TransactionReceipt } from '../../../verifier/hedera/mirror.ts';
import { Mirror } from '../../../verifier/hedera/mirror.ts';
import { SECOND, startOf, timeOf } from '../../../verifier/hedera/time.ts';
import type { TransactionRecord } from '../../db/anchoring.ts';
import type { Order } from './sdk.ts';
import type { Operator } from './settings.ts';

const VALID_SECONDS = 120;
/** A node refuses an id from its own future, so an id starts this long ago. */
const BACKDATE_MS = 10_000;
const PAUSES_MS = [0, 250, 1000];
const RECEIPT_TRIES = 15;

const ADVICE: Record<string, string> = {
  INVALID_SIGNATURE:
    'HEDERA_OPERATOR_KEY is not the key of HEDERA_OPERATOR_ID, or HEDERA_OPERATOR_KEY_TYPE is the wrong one.',
  PAYER_ACCOUNT_NOT_FOUND: 'Check HEDERA_OPERATOR_ID and HEDERA_NETWORK.',
  INSUFFICIENT_PAYER_BALANCE: "Add hbar to the operator's account.",
  INVALID_TOPIC_ID: 'The topic is gone, as after a reset of the network. See `petri topic create --help`.',
  INVALID_TRANSACTION_START: "The server's clock is ahead. Correct it.",
};

function refusal(status: string): PetriError {
  if (status !== 'TRANSACTION_EXPIRED')
    return new PetriError('environment', `Hedera answered ${status}. ${ADVICE[status] ?? 'Try again later.'}`);
  return new PetriError(
    'network',
    "The transaction expired, and the mirror cannot yet say whether it went through. Try again shortly. If this goes on, check the server's clock and HEDERA_MIRROR_URL.",
  );
}

function newId({ account }: Operator): string {
  const [random = 0] = crypto.getRandomValues(new Uint32Array(1));
  return `${account}@${timeOf(BigInt(Date.now() - BACKDATE_MS) * 1_000_000n + BigInt(random % 1_000_000))}`;
}

async function askNodes(
  operator: Operator,
  id: string,
  order: Order,
  sentBefore: boolean,
): Promise<TransactionReceipt> {
  if (!id.startsWith(`${operator.account}@`)) {
    const wait = `Try again in ${VALID_SECONDS} seconds, when it has expired.`;
    throw new PetriError('network', `The last operator's transaction ${id} may still go through. ${wait}`);
  }
  const sdk = await import('./sdk.ts');
  const nodes = sdk.nodesOf(operator);
  let cause = '';
  for (const [round, ms] of PAUSES_MS.entries()) {
    // The id picks the node. One node drops a second copy for nothing, but two nodes would each charge for theirs.
    const node = nodes[(Number(startOf(id) % 1_000_000n) + round) % nodes.length];
    if (!node) break;
    await pause(ms);
    try {
      const earlier = sentBefore || round > 0 ? await sdk.receipt(node, id, 1).catch(() => undefined) : undefined;
      if (earlier) return earlier;
      const status = await sdk.submit(operator, node, { id, validSeconds: VALID_SECONDS }, order);
      if (status !== 'OK' && status !== 'DUPLICATE_TRANSACTION') throw refusal(status);
      return await sdk.receipt(node, id, RECEIPT_TRIES);
    } catch (error) {
      if (error instanceof PetriError) throw error;
      cause = oneLine(
        messageOf(error).toLowerCase().includes(operator.key.secret) ? 'a bad key' : messageOf(error),
        200,
      );
    }
  }
  throw new PetriError('network', `No Hedera node confirmed transaction ${id} (${cause}). It is safe to try again.`);
}

/** A node forgets a receipt after three minutes, and then only the mirror knows. Nothing means that it cannot say yet. */
export async function askMirror(
  operator: Operator,
  id: string,
  kind: 'topic' | 'message',
): Promise<TransactionReceipt | 'lapsed' | undefined> {
  const mirror = new Mirror(operator.mirror);
  const isOver = (await mirror.clock()) > startOf(id) + BigInt(VALID_SECONDS) * SECOND;
  return (await mirror.success(id, kind)) ?? (isOver ? 'lapsed' : undefined);
}

/** Has the network carry out an order once, however many callers share its record and however often they try. */
export async function payOnce(
  operator: Operator,
  record: TransactionRecord,
  order: Order,
): Promise<TransactionReceipt> {
  for (;;) {
    const fresh = newId(operator);
    const id = await record.claim(fresh);
    const outcome = await askNodes(operator, id, order, id !== fresh).catch(async (error: unknown) => {
      const known = await askMirror(operator, id, 'memo' in order ? 'topic' : 'message').catch(() => undefined);
      if (!known || (known === 'lapsed' && id === fresh)) throw error;
      return known;
    });
    if (outcome !== 'lapsed' && outcome.status === 'SUCCESS') return outcome;
    await record.release(id);
    if (outcome !== 'lapsed' && id === fresh) throw refusal(outcome.status);
  }
}
