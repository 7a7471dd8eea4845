// Servers with different keys and settings. Each is the real app in this process, which starts far sooner than workerd.

import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { PetriClient } from '../../../client/client.ts';
import { ADMIN_TOKEN, keyNamed, OPEN_SETTINGS, seedNamed } from '../../../tests/kits/host.ts';
import { AuditedTree } from '../../../verifier/audited-tree.ts';
import { checkAnchor } from '../../../verifier/hedera/check.ts';
import { hashscanUrl } from '../../db/anchors.ts';
import { localSql } from '../../db/sqlite.ts';
import { memoryBucket, memoryDatabase } from '../../db/testing/memory.ts';
import { app } from '../../http/app.ts';
import { readConfig } from '../../platform/config.ts';
import { bucketStore } from '../../platform/object-store.ts';
import { startPlatform } from '../../runtime/deno/platform.ts';
import { consume } from '../consumer.ts';
import { runScheduled } from '../scheduled.ts';
import { pushNow } from './push.ts';
import { anchoring, checkpointBy, startHedera } from './testing/kit.ts';

const hedera = await startHedera('ECDSA');
const RAW_KEY = hedera.settings.HEDERA_OPERATOR_KEY.slice(-64);
const logs = [];
beforeAll(() => {
  for (const level of ['log', 'error']) vi.spyOn(console, level).mockImplementation((line) => logs.push(line));
});
afterEach(() => hedera.calm());
afterAll(() => hedera.stop());

/** `copyOf` gives it another server's record: what an export holds. `sharing` gives it the same database. */
async function server(settings = {}, { key = 'host', copyOf, sharing, around } = {}) {
  const { db, sqlite } = sharing ?? (await memoryDatabase(around));
  for (const table of copyOf ? ['trees', 'entries'] : []) {
    for (const row of copyOf.sqlite.prepare(`select * from ${table}`).all().map(Object.values))
      sqlite.prepare(`insert into ${table} values (${row.map(() => '?')})`).run(...row);
  }
  const config = readConfig({ ...OPEN_SETTINGS, PETRI_HOST_KEY: seedNamed(key), ...hedera.settings, ...settings });
  const files = sharing?.files ?? new Map(copyOf?.files);
  const platform = await startPlatform({ db, objects: bucketStore(memoryBucket(files)), config }, localSql(sqlite));
  const send = async (path, call) => app.request(path, call, { platform, address: '' });
  const client = new PetriClient({ url: 'the server', token: ADMIN_TOKEN, send });
  const inline = { ...platform, enqueue: (message) => consume(inline, message) };
  return {
    ...anchoring({ client, admin: client }),
    db,
    sqlite,
    files,
    platform: inline,
    cron: () => runScheduled(inline),
  };
}

const NO_OPERATOR = { HEDERA_OPERATOR_ID: '', HEDERA_OPERATOR_KEY: '' };
const checked = async ({ client }, tree) =>
  checkAnchor(await AuditedTree.open(client, tree), { env: hedera.settings, expected: [] });

test('the cron calls no ledger whose head has not moved, with a topic or without', async () => {
  const host = await server();
  const [{ tree }] = [await host.boundTree(), await host.newTree()];
  await host.cron();
  const calls = vi.spyOn(host.platform, 'callLedger');
  await host.cron();
  expect(calls).not.toHaveBeenCalled();
  await host.move(tree);
  calls.mockClear();
  await host.cron();
  expect(calls.mock.calls.map(([name]) => name)).toEqual([tree]);
});

test.each(['lost', 'stored'])(
  'whichever trip to the database fails and is %s, one topic and one checkpoint are paid for',
  async (how) => {
    let left = Number.NaN;
    const around = async (_queries, run) => {
      if (left-- !== 0) return run();
      if (how === 'stored') run();
      throw new Error('The database failed.');
    };
    const host = await server({}, { around });
    for (let trip = 0; !(left >= 0); trip++) {
      left = Number.NaN;
      const [tree, before] = [await host.newTree(), hedera.network.paid.size];
      left = trip;
      await host.createTopic(tree);
      await host.cron();
      const unused = left;
      left = Number.NaN;
      await host.cron();
      expect([hedera.network.paid.size - before, (await host.client.tree(tree)).anchor?.seq]).toEqual([2, 2]);
      left = unused;
    }
  },
);

describe('a server that may not anchor', () => {
  test.each([
    ['has no operator', NO_OPERATOR, 'host', 'environment', /no Hedera local operator/],
    ['is on another network', { HEDERA_NETWORK: 'testnet' }, 'host', 'environment', /no Hedera local operator/],
    ['is read-only', { PETRI_READ_ONLY: '1' }, 'host', 'read-only', /read-only, so it sends no/],
    ['is a copy', {}, 'other', 'forbidden', /^Not anchored yet/],
  ])('one that %s sends nothing, and says so', async (_, settings, key, code, words) => {
    const first = await server();
    const [{ tree }, bare] = [await first.boundTree(), await first.newTree()];
    const before = hedera.network.paid.size;
    const host = await server(settings, { key, copyOf: first });
    await host.cron();
    await expect(host.push(tree)).rejects.toMatchObject({ code });
    if (!settings.HEDERA_NETWORK) await expect(host.createTopic(bare)).rejects.toMatchObject({ code });
    expect(hedera.network.paid.size).toBe(before);
    expect((await host.client.tree(tree)).trust.at(-1)).toMatch(words);
    expect((await host.client.tree(bare)).trust.at(-1)).toMatch(/^Not anchored: /);
  });
});

describe('the operator', () => {
  test('a raw key is asked about, refused as the wrong type, and taken as the right one', async () => {
    const asked = await server({ HEDERA_OPERATOR_KEY: RAW_KEY });
    const tree = await asked.newTree();
    const typed = (type) =>
      server({ HEDERA_OPERATOR_KEY: RAW_KEY, HEDERA_OPERATOR_KEY_TYPE: type }, { sharing: asked });
    await asked.cron();
    await expect(asked.createTopic(tree)).rejects.toThrow(/is it ED25519 or ECDSA/);
    await expect((await typed('ED25519')).createTopic(tree)).rejects.toThrow(/INVALID_SIGNATURE.*KEY_TYPE/);
    expect(await (await typed('ECDSA')).createTopic(tree)).toMatchObject({ created: true });
    expect(logs.join('\n')).toContain('cron-failed');
    expect(logs.join('\n')).not.toContain(RAW_KEY);
  });

  test("a new one waits until the last one's transaction has expired", async () => {
    const mistaken = await server({ HEDERA_OPERATOR_ID: '0.0.9' });
    const tree = await mistaken.newTree();
    await expect(mistaken.createTopic(tree)).rejects.toThrow(/PAYER_ACCOUNT_NOT_FOUND/);
    const corrected = await server({}, { sharing: mistaken });
    await expect(corrected.createTopic(tree)).rejects.toThrow(/may still go through/);
    hedera.node.skipAhead();
    expect(await corrected.createTopic(tree)).toMatchObject({ created: true });
  });

  test("a mirror's 404 does not have a checkpoint paid for twice", async () => {
    const host = await server();
    const { tree, topic } = await host.boundTree();
    hedera.failWith('error-after-commit', 'lost', 'lost');
    Object.assign(hedera.mischief, { receiptsDown: true, mirrorStoppedAt: hedera.network.tick() });
    await host.cron();
    hedera.calm();
    hedera.node.skipAhead();
    hedera.loseRoute(/transactions\//);
    await host.cron();
    hedera.calm();
    await host.cron();
    expect([hedera.paidFor(topic).length, (await host.client.tree(tree)).anchor?.seq]).toEqual([1, 2]);
  });

  test('an earlier checkpoint that never arrived is forgotten, and the next head covers it', async () => {
    const host = await server();
    const { tree, topic } = await host.boundTree();
    hedera.failWith('lost', 'lost', 'lost');
    await host.cron();
    hedera.node.skipAhead();
    await host.move(tree);
    await host.cron();
    expect(hedera.envelopes(topic).map(({ body }) => body.seq)).toEqual([3]);
    expect(host.sqlite.prepare('select seq from checkpoints').all()).toEqual([{ seq: 3 }]);
  });
});

describe('a restored tree', () => {
  async function anchoredOnce() {
    const first = await server();
    const { tree, topic } = await first.boundTree();
    return { first, tree, topic, anchor: (await first.push(tree)).anchor };
  }

  test('under the same host key, it gets its checkpoints back and pays for none again', async () => {
    const { first, tree, topic, anchor } = await anchoredOnce();
    const host = await server({}, { copyOf: first });
    await host.cron();
    expect([await host.client.checkpoints(tree), hedera.paidFor(topic).length]).toEqual([[anchor], 1]);
  });

  test('a stale export anchors nothing on the topic that is ahead of it', async () => {
    const { first, tree, topic } = await anchoredOnce();
    const host = await server({}, { copyOf: first });
    await first.move(tree);
    await first.push(tree);
    await expect(host.push(tree)).rejects.toThrow(/anchors an entry 3 .* Restore a newer export/);
    await host.move(tree, { authors: [(await keyNamed('author')).pub] });
    await host.cron();
    expect(hedera.paidFor(topic)).toHaveLength(2);
    await host.createTopic(tree, { replace: topic });
    expect(await host.push(tree)).toMatchObject({ sent: true });
  });

  test.each([
    ['answers 404 for its messages', () => hedera.loseRoute(/\/messages/)],
    ['does not have the topic yet', () => Object.assign(hedera.mischief, { mirrorStoppedAt: 1n })],
  ])('a stale export is still refused after a mirror that %s', async (_, breakMirror) => {
    const { first, tree, topic } = await anchoredOnce();
    const host = await server({}, { copyOf: first });
    await first.move(tree);
    await first.push(tree);
    breakMirror();
    await expect(pushNow(host.platform, tree)).rejects.toMatchObject({ code: 'network' });
    hedera.calm();
    await expect(host.push(tree)).rejects.toThrow(/Restore a newer export/);
    expect(hedera.paidFor(topic)).toHaveLength(2);
  });

  test('a long topic is read back over several ticks, and nothing is sent before its end', async () => {
    const { first, tree, topic, anchor } = await anchoredOnce();
    for (let i = 0; i < 10_000; i++) hedera.post(topic, 'noise');
    await first.move(tree);
    const later = (await first.push(tree)).anchor;
    const host = await server({}, { copyOf: first });
    const asked = [];
    hedera.mischief.onMirror = (path) => void asked.push(path);
    await host.cron();
    expect(await host.client.checkpoints(tree)).toEqual([anchor]);
    await host.cron();
    expect([await host.client.checkpoints(tree), hedera.paidFor(topic).length]).toEqual([[anchor, later], 2]);
    expect(asked.filter((path) => path.includes('/messages'))).toHaveLength(101);
  });

  test("a new host keeps the topic, and shows on it that the owner named it, so the old host's log fails", async () => {
    const { first, tree, topic, anchor } = await anchoredOnce();
    const host = await server({}, { key: 'other', copyOf: first });
    const authors = await Promise.all([...Array(12).keys()].map(async (name) => (await keyNamed(name)).pub));
    const moved = await host.move(tree, { host: (await keyNamed('other')).pub, authors });
    hedera.post(topic, await checkpointBy('stranger', tree, moved));
    await Promise.all([host.cron(), host.push(tree)]);
    await host.move(tree);
    await host.cron();
    const later = [
      { seq: 3, topicSequence: 5 },
      { seq: 4, topicSequence: 6 },
    ];
    expect(await host.client.checkpoints(tree)).toMatchObject([anchor, ...later]);
    expect(await checked(host, tree)).toMatchObject({ ok: true, messages: 6, checkpoints: 3, strangers: 1 });
    expect(await checked(first, tree)).toMatchObject({ status: 'tampered' });
  });
});

test('a public network has a HashScan link, and the stand-in has none', () => {
  const path = 'transaction/0.0.5@1700000000.000000001';
  expect([hashscanUrl('testnet', path), hashscanUrl('local', path)]).toEqual([
    `https://hashscan.io/testnet/${path}`,
    undefined,
  ]);
});
