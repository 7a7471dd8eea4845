// The host here is a list of lines, so that it can serve any consistent, signed history.
import * as fc from 'fast-check';
import { afterAll, afterEach, describe, expect, test } from 'vitest';
import { PetriClient } from '../../client/client.ts';
import { treeSettings } from '../../client/owner.ts';
import { canonical } from '../../schema/canonical.ts';
import { seal } from '../../schema/envelope.ts';
import { corpusText, describeCorpus } from '../../tests/kits/corpus.ts';
import { addTasks, keyNamed } from '../../tests/kits/host.ts';
import { emptyTip, nextEntry } from '../../tree/rules/chain.ts';
import { checkpointBy, STRANGER, startHedera } from '../../worker/jobs/hedera/testing/kit.ts';
import { AuditedTree } from '../audited-tree.ts';
import { checkAnchor } from './check.ts';
import { Mirror } from './mirror.ts';
import { timeOf } from './time.ts';
import { memoFor, messagesOf } from './topic-format.ts';
import { failureOf } from './verdict.ts';

const hedera = await startHedera();
afterEach(() => hedera.calm());
afterAll(() => hedera.stop());

const tree = 'oak';
const OPERATOR = hedera.settings.HEDERA_OPERATOR_ID;
const pubOf = async (name) => (await keyNamed(name)).pub;

async function append(log, name, body) {
  const envelope = await seal(await keyNamed(name), { ...body, tree });
  log.push(nextEntry(log.at(-1) ?? emptyTip(tree), envelope, Date.now() - 1000));
  return log;
}

const begin = async (host) => append([], 'owner', treeSettings({ tree, tasks: addTasks(1) }, await pubOf(host)));
const bind = (log, topic, { host = 'host', network = 'local' } = {}) =>
  append(log, host, { type: 'TopicBound', network, topic });
const grow = async (log, { host = 'host', authors = [] } = {}) =>
  append(log, 'owner', {
    type: 'KeysChanged',
    revision: log.length,
    keys: { host: await pubOf(host), verifiers: [], recorders: [], authors },
  });

/** Four entries, with the second and the fourth anchored. */
async function honest({ network, ...keys } = {}) {
  const log = await begin('host');
  const topic = hedera.network.createTopic({ memo: memoFor(tree, log[0].chain), ...keys }).id;
  const anchor = async (entry, host = 'host') => hedera.post(topic, await checkpointBy(host, tree, entry), OPERATOR);
  await grow(await grow(await bind(log, topic, { network })));
  await anchor(log[1]);
  await anchor(log[3]);
  return { log, topic, anchor };
}

async function check(log, { claims = [], given, env = hedera.settings } = {}) {
  const send = async (path) => {
    if (path.includes('/checkpoints')) return Response.json({ checkpoints: claims });
    const after = Number(/after=(\d+)/.exec(path)[1]);
    return new Response(
      log
        .slice(after)
        .map((entry) => `${canonical(entry)}\n`)
        .join(''),
    );
  };
  const audited = await AuditedTree.open(new PetriClient({ url: 'the host', send }), tree);
  const report = await checkAnchor(audited, { env, expected: given ? [{ ...given, source: 'that you gave' }] : [] });
  return { ...report, exit: failureOf(report)?.exitCode ?? 0 };
}

const claimOf = ({ seq, chain }, topic, topicSequence, start = hedera.network.tick()) => ({
  ...{ seq, chain, network: 'local', topic, topicSequence },
  transaction: `${OPERATOR}@${timeOf(start)}`,
});
const tampering = (pattern) => ({ ok: false, status: 'tampered', exit: 3, reason: expect.stringMatching(pattern) });

describe('an honest host', () => {
  test('it passes, and the report says how much is covered', async () => {
    const { log, topic } = await honest();
    const report = await check(await grow(log), { given: { topic }, claims: [claimOf(log[3], topic, 2)] });
    expect(report).toMatchObject({ ok: true, exit: 0, entries: 5, anchored: 4, checkpoints: 2, warnings: [] });
    expect([report.first.seq, report.latest.topicSequence]).toEqual([2, 2]);
  });

  test("strangers' messages are skipped and counted, over several pages", async () => {
    const { log, topic, anchor } = await honest();
    const [real, bogus] = [await checkpointBy('host', tree, log[1]), { seq: 3, chain: 'f'.repeat(64) }];
    const selfNamed = await seal(
      await keyNamed('stranger'),
      (await grow([...log], { host: 'stranger' }))[4].envelope.body,
    );
    const junk = [
      ...[
        'null',
        '['.repeat(1024),
        Buffer.from([0xff, 0xfe]),
        `\ufeff${canonical(real)}`,
        JSON.stringify(real, null, 1),
      ],
      ...[selfNamed, { ...selfNamed, pub: await pubOf('owner') }, await checkpointBy('stranger', tree, bogus)],
      ...[await checkpointBy('host', 'elm', bogus), { ...real, body: { ...real.body, ...bogus } }, log[1].envelope],
      ...Array(200).fill('hello'),
    ];
    for (const message of [...junk, real]) hedera.post(topic, message);
    hedera.post(topic, canonical(real).slice(0, 99), STRANGER, { transaction: 'junk@-1.5', number: 1, total: 2 });
    await anchor((await grow(log))[4]);
    const report = await check(log);
    expect(report).toMatchObject({ ok: true, anchored: 5, checkpoints: 3, copies: 1, strangers: junk.length + 1 });
    expect(report.warnings).toEqual([expect.stringContaining((await pubOf('stranger')).slice(0, 8))]);
  });

  test("no stranger's bytes change the outcome", async () => {
    const { log, topic } = await honest();
    const changed = fc.tuple(fc.nat(), fc.integer({ min: 1, max: 255 })).map(([at, flip]) => {
      const bytes = Buffer.from(hedera.network.topics.get(topic).messages[1].bytes);
      bytes[at % bytes.length] ^= flip;
      return bytes;
    });
    for (const bytes of await fc.sample(fc.oneof(changed, fc.uint8Array()), { numRuns: 300 }))
      hedera.post(topic, bytes);
    expect(await check(log)).toMatchObject({ ok: true, checkpoints: 2, copies: 0, strangers: 300 });
  });

  test('a checkpoint that lands during the check is not tampering', async () => {
    const { log, anchor } = await honest();
    hedera.mischief.onMirror = async (path) =>
      void (path.includes('/messages') && (await anchor((await grow(log)).at(-1))));
    expect(await check(log)).toMatchObject({ ok: true, entries: 5, anchored: 5 });
  });

  test('an admin key and a submit key each get a warning', async () => {
    const { log } = await honest({ adminKey: '1220aa', submitKey: '1220bb' });
    expect(await check(log)).toMatchObject({
      ok: true,
      warnings: [expect.stringMatching(/admin key/), expect.stringMatching(/submit key/)],
    });
  });
});

describe('a changed history', () => {
  test('a cut log and a rewritten one are caught', async () => {
    const { log } = await honest();
    expect(await check(log.slice(0, 3))).toMatchObject(tampering(/message 2 .* entry 4, but the log ends at entry 3/));
    const rewritten = await grow(log.slice(0, 3), { authors: [await pubOf('author')] });
    expect(await check(rewritten)).toMatchObject(tampering(/entry 4 .* rewritten/));
  });

  test('anchoring the new history too, under a new host key, hides nothing', async () => {
    const { log, anchor } = await honest();
    const rewritten = await grow(log.slice(0, 3), { host: 'other' });
    await anchor(rewritten[3], 'other');
    expect(await check(rewritten)).toMatchObject(tampering(/rewritten/));
  });

  test("a log that never names the real host is caught by the topic's memo", async () => {
    const { topic, anchor } = await honest();
    const rewritten = await bind(await begin('other'), topic, { host: 'other' });
    await anchor(rewritten[1], 'other');
    expect(await check(rewritten)).toMatchObject(tampering(/another first entry/));
  });

  test.each([0, 30])(
    'a log cut just before a change of host is caught, with %i more keys in that entry',
    async (count) => {
      const { log, topic, anchor } = await honest();
      await grow(log, { host: 'other', authors: await Promise.all([...Array(count).keys()].map(pubOf)) });
      for (const part of messagesOf(log[4].envelope)) {
        hedera.post(topic, part, OPERATOR);
        hedera.post(topic, 'between the parts');
      }
      await anchor(log[4], 'other');
      expect(await check(log)).toMatchObject({ ok: true, anchored: 5, strangers: count ? 3 : 1 });
      expect(await check(log.slice(0, 4))).toMatchObject(tampering(/entry 5, but the log ends/));
    },
  );

  test('another topic, another network or no topic is caught by one that is known', async () => {
    const [{ log, topic }, other] = [await honest(), await honest()];
    expect(await check(other.log, { given: { topic } })).toMatchObject(
      tampering(`names local topic ${other.topic}, not`),
    );
    expect(await check(log, { given: { topic, network: 'mainnet' } })).toMatchObject(
      tampering(/not the mainnet topic/),
    );
    expect(await check(log.slice(0, 1), { given: { topic } })).toMatchObject(tampering(/names no topic/));
  });

  test('a log that binds a new topic still answers to the old one', async () => {
    const { log, topic } = await honest();
    async function rebound(entries) {
      const next = hedera.network.createTopic({ memo: memoFor(tree, log[0].chain) }).id;
      hedera.post(next, await checkpointBy('host', tree, (await bind(entries, next)).at(-1)));
      return entries;
    }
    expect(await check(await rebound([...log]))).toMatchObject({ ok: true, anchored: 5, warnings: [] });
    expect(await check(await rebound(log.slice(0, 3)))).toMatchObject(tampering(`of topic ${topic} .* rewritten`));
    const fromTestnet = await rebound(await bind(log.slice(0, 1), '0.0.5', { network: 'testnet' }));
    expect((await check(fromTestnet)).warnings).toEqual(["The tree's earlier testnet topic 0.0.5 was not read."]);
  });

  test('a claim of a checkpoint that the topic does not have is caught', async () => {
    const { log, topic } = await honest();
    for (const claim of [claimOf(log[2], topic, 2), claimOf(log[2], topic, 3, 1n)])
      expect(await check(log, { claims: [claim] })).toMatchObject(tampering(/no such checkpoint/));
  });
});

describe('what is not tampering, and no pass either', () => {
  test('no topic, and a topic with no checkpoint', async () => {
    const { log, topic } = await honest();
    expect(await check(log.slice(0, 1))).toMatchObject({ status: 'no-topic', exit: 2 });
    hedera.network.topics.get(topic).messages.length = 0;
    expect(await check(log)).toMatchObject({ status: 'empty', exit: 2 });
  });

  test('a mirror that lacks the latest checkpoint, or the topic itself, is lagging', async () => {
    const { log, topic, anchor } = await honest();
    hedera.mischief.mirrorStoppedAt = hedera.network.tick();
    await anchor((await grow(log))[4]);
    expect(await check(log, { claims: [claimOf(log[4], topic, 3)] })).toMatchObject({
      status: 'lagging',
      exit: 6,
      anchored: 4,
    });
    expect(await check(log.slice(0, 3))).toMatchObject(tampering(/cut/));
    hedera.mischief.mirrorStoppedAt = BigInt(log[0].consensusNanos) - 1n;
    expect(await check(log)).toMatchObject({ status: 'lagging', exit: 6 });
  });

  test("a topic that is gone, or is now somebody else's, was erased, except on mainnet", async () => {
    const [{ log, topic }, main] = [await honest(), await honest({ network: 'mainnet' })];
    for (const id of [topic, main.topic]) Object.assign(hedera.network.topics.get(id), { memo: 'news', messages: [] });
    expect(await check(log, { claims: [claimOf(log[1], topic, 1, 1n)] })).toMatchObject({ status: 'erased', exit: 2 });
    hedera.network.topics.delete(topic);
    expect(await check(log)).toMatchObject({ status: 'erased', exit: 2 });
    const env = { ...hedera.settings, HEDERA_NETWORK: 'mainnet' };
    expect(await check(main.log, { env })).toMatchObject(tampering(/never reset/));
  });

  test("a mainnet mirror that knows nothing of the topic does not show the host's guilt", async () => {
    const { log, topic } = await honest({ network: 'mainnet' });
    hedera.network.topics.delete(topic);
    const options = { env: { ...hedera.settings, HEDERA_NETWORK: 'mainnet' }, claims: [claimOf(log[3], topic, 2, 1n)] };
    const reason = expect.stringContaining('HEDERA_MIRROR_URL');
    expect(await check(log, options)).toMatchObject({ ok: false, status: 'lagging', exit: 6, reason });
  });

  test('network `local` is refused by a checker that does not run it', async () => {
    await expect(check((await honest()).log, { env: {} })).rejects.toMatchObject({ exitCode: 5 });
  });

  test('a mirror that is busy once is asked again, and one that stays down is a network error', async () => {
    const { log } = await honest();
    const statuses = [429];
    hedera.mischief.onMirror = () => (statuses.length > 0 ? new Response('', { status: statuses.pop() }) : undefined);
    expect(await check(log)).toMatchObject({ ok: true });
    statuses.push(503, 503, 503);
    await expect(check(log)).rejects.toMatchObject({ exitCode: 6, message: expect.stringMatching(/answered 503/) });
  });

  test.each([/\/messages/, /topics\/[\d.]+$/, /transactions/])(
    "a 404 from %s is the mirror's fault, even on mainnet",
    async (route) => {
      const { log, topic } = await honest({ network: 'mainnet' });
      hedera.loseRoute(route);
      const options = {
        env: { ...hedera.settings, HEDERA_NETWORK: 'mainnet' },
        claims: [claimOf(log[3], topic, 2, 1n)],
      };
      await expect(check(log, options)).rejects.toMatchObject({
        code: 'network',
        message: expect.stringMatching(/answered 404/),
      });
    },
  );

  test('an unknown topic has no messages', async () => {
    expect(await Array.fromAsync(new Mirror(hedera.settings.HEDERA_MIRROR_URL).pages('0.0.9'))).toEqual([[]]);
  });

  test.each([
    ['changes', (messages) => messages[0].bytes.fill(0)],
    ['drops', (messages) => messages.shift()],
  ])('a mirror that %s a message is the one blamed', async (_, spoil) => {
    const { log, topic } = await honest();
    spoil(hedera.network.topics.get(topic).messages);
    await expect(check(log)).rejects.toMatchObject({
      exitCode: 3,
      message: expect.stringMatching(/mirror .* message 1 /),
    });
  });
});

describeCorpus('a real testnet topic', () => {
  test('its running hashes are reproduced, to the nanosecond', async () => {
    const read = (text) => {
      hedera.mischief.onMirror = () => new Response(text);
      return Array.fromAsync(new Mirror(hedera.settings.HEDERA_MIRROR_URL).pages('0.0.4603900'));
    };
    const text = corpusText('hedera/testnet-topic-messages.json');
    expect((await read(text)).flat().map(({ sequence }) => sequence)).toEqual([1, 2, 3]);
    await expect(read(text.replace('.092158003', '.092158004'))).rejects.toThrow(/message 2 /);
  });
});
