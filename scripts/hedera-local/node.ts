// A consensus node's three calls that anchoring uses, over the real protobufs.
import { proto } from '@hiero-ledger/proto';
import Long from 'long';
import { byteLength, toHex } from '../../schema/bytes.ts';
import { SECOND, startOf, timeOf } from '../../verifier/hedera/time.ts';
import type { LocalNetwork, Paid } from './network.ts';
import type { LocalOperator } from './operator.ts';

export const NODE_ACCOUNT = '0.0.3';

type Status = keyof typeof proto.ResponseCodeEnum;

const entity = (...parts: unknown[]): string => parts.map((part) => String(part ?? 0)).join('.');
const accountOf = (id?: proto.IAccountID | null): string => entity(id?.shardNum, id?.realmNum, id?.accountNum);
const keyOf = (key?: proto.IKey | null): string | undefined =>
  key ? toHex(proto.Key.encode(key).finish()) : undefined;

function idOf(id?: proto.ITransactionID | null): string {
  const { seconds, nanos } = id?.transactionValidStart ?? {};
  return `${accountOf(id?.accountID)}@${timeOf(BigInt(String(seconds ?? 0)) * SECOND + BigInt(nanos ?? 0))}`;
}

export const precheckAnswer = (status: Status): Uint8Array =>
  proto.TransactionResponse.encode({ nodeTransactionPrecheckCode: proto.ResponseCodeEnum[status] }).finish();

function receiptOf({ kind, status, topic, message }: Paid): proto.ITransactionReceipt {
  return {
    status: proto.ResponseCodeEnum[status],
    topicID: kind === 'topic' ? { topicNum: Long.fromString(topic.replace('0.0.', '')) } : undefined,
    topicSequenceNumber: message && Long.fromNumber(message.sequence),
    topicRunningHash: message?.hash,
  };
}

export class LocalNode {
  readonly #network: LocalNetwork;
  readonly #operator: LocalOperator;
  /** When each transaction that was ever offered stops being valid. */
  readonly #expiries = new Map<string, bigint>();
  /** Transactions that expire by this time have expired, whatever the clock says. */
  #skippedTo = 0n;

  constructor(network: LocalNetwork, operator: LocalOperator) {
    this.#network = network;
    this.#operator = operator;
  }

  /** As if minutes had passed: every transaction seen so far has expired, and its receipt is forgotten. */
  skipAhead(): void {
    for (const expiry of this.#expiries.values()) if (expiry >= this.#skippedTo) this.#skippedTo = expiry + 1n;
  }

  now(): bigint {
    const time = this.#network.tick();
    if (time < this.#skippedTo) return this.#skippedTo;
    return time;
  }

  /** The precheck's answer, and the work that consensus would then do. */
  offer(request: Uint8Array, kind: Paid['kind']): { status: Status; topic?: string; commit?(): void } {
    const signed = proto.SignedTransaction.decode(proto.Transaction.decode(request).signedTransactionBytes);
    const body = proto.TransactionBody.decode(signed.bodyBytes);
    const id = idOf(body.transactionID);
    const payer = accountOf(body.transactionID?.accountID);
    const expiry = startOf(id) + BigInt(String(body.transactionValidDuration?.seconds ?? 0)) * SECOND;
    this.#expiries.set(id, expiry);
    const { consensusCreateTopic: create, consensusSubmitMessage: submit } = body;
    const topic = entity(submit?.topicID?.shardNum, submit?.topicID?.realmNum, submit?.topicID?.topicNum);
    const faults: [Status, boolean][] = [
      ['NOT_SUPPORTED', !(kind === 'topic' ? create : submit)],
      ['INVALID_NODE_ACCOUNT', accountOf(body.nodeAccountID) !== NODE_ACCOUNT],
      ['INVALID_TRANSACTION_START', startOf(id) > this.#network.tick()],
      ['TRANSACTION_EXPIRED', expiry < this.now()],
      ['DUPLICATE_TRANSACTION', this.#network.paid.has(id)],
      ['PAYER_ACCOUNT_NOT_FOUND', payer !== this.#operator.account],
      ['INVALID_SIGNATURE', !signed.sigMap?.sigPair?.some((pair) => this.#operator.signed(signed.bodyBytes, pair))],
      ['MEMO_TOO_LONG', byteLength(create?.memo ?? '') > 100],
      ['MESSAGE_SIZE_TOO_LARGE', (submit?.message?.length ?? 0) > 1024],
    ];
    const fault = faults.find(([, applies]) => applies);
    if (fault) return { status: fault[0], topic };
    return { status: 'OK', topic, commit: () => this.#network.paid.set(id, this.#carryOut(id, payer, topic, body)) };
  }

  #carryOut(id: string, payer: string, topic: string, body: proto.ITransactionBody): Paid {
    const { consensusCreateTopic: create, consensusSubmitMessage: submit } = body;
    if (create) {
      const keys = { adminKey: keyOf(create.adminKey), submitKey: keyOf(create.submitKey) };
      const made = this.#network.createTopic({ memo: create.memo ?? '', ...keys });
      return { id, kind: 'topic', status: 'SUCCESS', time: made.time, topic: made.id };
    }
    const { initialTransactionID: first, number, total } = submit?.chunkInfo ?? {};
    const chunk = first ? { transaction: idOf(first), number: number ?? 1, total: total ?? 1 } : undefined;
    const message = this.#network.post(topic, payer, submit?.message ?? new Uint8Array(), chunk);
    const time = message?.time ?? timeOf(this.#network.tick());
    return { id, kind: 'message', status: message ? 'SUCCESS' : 'INVALID_TOPIC_ID', time, topic, message };
  }

  receipt(request: Uint8Array): Uint8Array {
    const id = idOf(proto.Query.decode(request).transactionGetReceipt?.transactionID);
    const paid = (this.#expiries.get(id) ?? 0n) < this.now() ? undefined : this.#network.paid.get(id);
    const header = { nodeTransactionPrecheckCode: proto.ResponseCodeEnum[paid ? 'OK' : 'RECEIPT_NOT_FOUND'] };
    return proto.Response.encode({ transactionGetReceipt: { header, receipt: paid && receiptOf(paid) } }).finish();
  }
}
