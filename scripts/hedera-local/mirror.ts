// The mirror node's routes that anchoring and checking use.
import { Hono } from 'hono';
import { nanosOf, timeOf } from '../../verifier/hedera/time.ts';
import type { LocalNetwork, StoredMessage } from './network.ts';
import { HASH_VERSION } from './running-hash.ts';

const FILLER_PAYER = '0.0.50';

const base64 = (bytes: Uint8Array): string => Buffer.from(bytes).toString('base64');
const keyJson = (key: string | undefined): object | null => (key ? { _type: 'ProtobufEncoded', key } : null);

function messageJson({ topic, payer, time, sequence, bytes, hash, chunk }: StoredMessage): object {
  const [account, start] = chunk?.transaction.split('@') ?? [];
  const first = { account_id: account, nonce: 0, scheduled: false, transaction_valid_start: start };
  return {
    chunk_info: chunk ? { initial_transaction_id: first, number: chunk.number, total: chunk.total } : null,
    consensus_timestamp: time,
    message: base64(bytes),
    payer_account_id: payer,
    running_hash: base64(hash),
    running_hash_version: HASH_VERSION,
    sequence_number: sequence,
    topic_id: topic,
  };
}

/** It shows what had reached consensus by `clock()`. */
export function mirrorApp(network: LocalNetwork, clock: () => bigint): Hono {
  const shown = <T extends { time: string }>(item: T | undefined): T | undefined =>
    item && nanosOf(item.time) <= clock() ? item : undefined;
  const app = new Hono().basePath('/api/v1');

  // A real network is never idle, so its latest transaction is always a recent one.
  const filler = () => {
    const time = timeOf(clock());
    const id = `${FILLER_PAYER}-${time.replace('.', '-')}`;
    return { transactions: [{ consensus_timestamp: time, transaction_id: id, entity_id: null, result: 'SUCCESS' }] };
  };
  app.get('/transactions', (c) => c.json(filler()));
  app.get('/transactions/:id', (c) => {
    if (c.req.param('id').startsWith(`${FILLER_PAYER}-`)) return c.json(filler());
    const paid = shown(network.paid.get(c.req.param('id').replace(/-(\d+)-/, '@$1.')));
    if (!paid) return c.notFound();
    return c.json({ transactions: [{ consensus_timestamp: paid.time, entity_id: paid.topic, result: paid.status }] });
  });
  app.get('/topics/messages/:time', (c) => {
    const all = [...network.topics.values()].flatMap((topic) => topic.messages);
    const message = shown(all.find(({ time }) => time === c.req.param('time')));
    return message ? c.json(messageJson(message)) : c.notFound();
  });
  app.get('/topics/:id', (c) => {
    const topic = shown(network.topics.get(c.req.param('id')));
    if (!topic) return c.notFound();
    const keys = { admin_key: keyJson(topic.adminKey), submit_key: keyJson(topic.submitKey) };
    return c.json({ ...keys, created_timestamp: topic.time, deleted: false, memo: topic.memo, topic_id: topic.id });
  });
  // A real mirror does not look the topic up here, so an unknown one is 200 with no messages.
  app.get('/topics/:id/messages', (c) => {
    const [, operator, bound = '0'] = /^(gte?):(\d+)$/.exec(c.req.query('sequencenumber') ?? '') ?? [];
    const from = Number(bound) + (operator === 'gt' ? 1 : 0);
    const limit = Math.min(Number(c.req.query('limit')) || 25, 100);
    const all = network.topics.get(c.req.param('id'))?.messages ?? [];
    const page = all
      .filter((message) => message.sequence >= from)
      .slice(0, limit)
      .filter(shown);
    const more = `${c.req.path}?limit=${limit}&sequencenumber=gt:${page.at(-1)?.sequence}`;
    return c.json({ messages: page.map(messageJson), links: { next: page.length === limit ? more : null } });
  });
  app.notFound((c) => c.json({ _status: { messages: [{ message: 'Not found' }] } }, 404));
  return app;
}
