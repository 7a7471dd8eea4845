// The only importer of the Hedera SDK, which is large. It is loaded on first use and bundled apart from the worker,
// so it takes nothing but types from the rest of Petri. Each call is one try at one node: transaction.ts retries.

import {
  Hbar,
  PrecheckStatusError,
  PrivateKey,
  TopicCreateTransaction,
  TopicMessageSubmitTransaction,
  TransactionId,
  TransactionReceiptQuery,
  WebClient,
} from '@hashgraph/sdk';
import type { TransactionReceipt } from '../../../verifier/hedera/mirror.ts';
import type { HederaNode, Operator } from './settings.ts';

export type Order = { memo: string } | { topic: string; message: Uint8Array };

const CALL_MS = 5000;
const RECEIPT_MS = 20_000;
const MAX_FEE_HBAR = 2;

export function nodesOf({ network, nodes }: Operator): HederaNode[] {
  if (nodes || network === 'local') return nodes ?? [];
  const client = new WebClient({ network, scheduleNetworkUpdate: false });
  const known = Object.entries(client.network).map(([address, account]) => ({ address, account: String(account) }));
  client.close();
  return known.sort((a, b) => (a.address < b.address ? -1 : 1));
}

async function atNode<T>(node: HederaNode, tries: number, use: (client: WebClient) => Promise<T>): Promise<T> {
  // With no mirror network and no address book updates, the SDK reaches this node and nothing else.
  const network = { [node.address]: node.account };
  const client = new WebClient({ network, scheduleNetworkUpdate: false, grpcDeadline: CALL_MS });
  client.setMaxAttempts(tries);
  client.setMinBackoff(tries > 1 ? 250 : 1).setMaxBackoff(1000);
  try {
    return await use(client);
  } finally {
    client.close();
  }
}

/** Gives the node's answer, such as OK or DUPLICATE_TRANSACTION. It throws when the node is busy or gives none. */
export function submit(
  { account, key }: Operator,
  node: HederaNode,
  { id, validSeconds }: { id: string; validSeconds: number },
  order: Order,
): Promise<string> {
  return atNode(node, 1, async (client) => {
    const signer =
      key.type === 'ECDSA' ? PrivateKey.fromStringECDSA(key.secret) : PrivateKey.fromStringED25519(key.secret);
    client.setOperator(account, signer);
    const transaction =
      'memo' in order
        ? new TopicCreateTransaction().setTopicMemo(order.memo)
        : new TopicMessageSubmitTransaction().setTopicId(order.topic).setMessage(order.message);
    transaction.setTransactionId(TransactionId.fromString(id));
    transaction.setRegenerateTransactionId(false);
    transaction.setTransactionValidDuration(validSeconds);
    transaction.setMaxTransactionFee(new Hbar(MAX_FEE_HBAR));
    try {
      await transaction.execute(client);
      return 'OK';
    } catch (error) {
      if (error instanceof PrecheckStatusError) return error.status.toString();
      throw error;
    }
  });
}

/** It costs nothing, and throws when the node still has no receipt after that many tries. */
export function receipt(node: HederaNode, id: string, tries: number): Promise<TransactionReceipt> {
  return atNode(node, tries, async (client) => {
    const query = new TransactionReceiptQuery().setTransactionId(id).setValidateStatus(false);
    const { status, topicId, topicSequenceNumber } = await query.execute(client, RECEIPT_MS);
    return { status: status.toString(), topic: topicId?.toString(), topicSequence: Number(topicSequenceNumber ?? 0) };
  });
}
