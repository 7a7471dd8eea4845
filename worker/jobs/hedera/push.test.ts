import { afterAll, afterEach, describe, expect, test, vi } from 'vitest';
import { tickCron } from '../../../cli/local/cron.ts';
import { plant } from '../../../tests/kits/host.ts';
import { checkpointBy, startAnchoringHost, startHedera } from './testing/kit.ts';

const hedera = await startHedera();
const host = await startAnchoringHost(hedera.settings);
afterEach(() => hedera.calm());
afterAll(() => Promise.all([host.stop(), hedera.stop()]));

const anchored = async (tree) =>
  (await host.client.checkpoints(tree)).map((anchor) => [anchor.seq, anchor.topicSequence]);
const topicsOf = (tree) => [...hedera.network.topics.values()].filter(({ memo }) => memo.endsWith(` ${tree}`));
const mirrorDown = () => new Response('', { status: 503 });

/** One tick in which the network takes the checkpoint and the host never hears so. */
async function commitInSilence() {
  hedera.failWith('error-after-commit', 'lost', 'lost');
  Object.assign(hedera.mischief, { receiptsDown: true, mirrorStoppedAt: hedera.network.tick() });
  await host.cron();
  hedera.calm();
}

describe('making a topic', () => {
  test('it has no keys, names the first entry, and is bound in the ledger', async () => {
    const tree = await host.newTree();
    const { chain } = await host.client.tree(tree);
    const { topic, ...answer } = await host.createTopic(tree);
    expect(answer).toEqual({ tree, network: 'local', created: true });
    expect(topicsOf(tree)).toMatchObject([
      { id: topic, memo: `petri/1 ${chain} ${tree}`, adminKey: undefined, submitKey: undefined },
    ]);
    expect(await host.client.tree(tree)).toMatchObject({ seq: 2, topic: { network: 'local', topic } });
  });

  test('requests that race or are repeated pay for one topic', async () => {
    const tree = await host.newTree('t'.repeat(64));
    const before = hedera.network.paid.size;
    const answers = await Promise.all([1, 2, 3].map(() => host.createTopic(tree)));
    const again = await host.createTopic(tree);
    expect(again.created).toBe(false);
    expect(answers.map(({ topic }) => topic)).toEqual([again.topic, again.topic, again.topic]);
    expect([hedera.network.paid.size - before, (await host.client.tree(tree)).seq]).toEqual([1, 2]);
  });

  test('a topic whose answer was lost is found on the mirror after its receipt has gone', async () => {
    const tree = await host.newTree();
    hedera.failWith('error-after-commit', 'lost', 'lost');
    hedera.mischief.receiptsDown = true;
    hedera.mischief.onMirror = () => {
      // The first request ends in an error, and the client sends it again.
      hedera.node.skipAhead();
      hedera.calm();
      return Response.json({ transactions: [{ consensus_timestamp: '1.000000000', result: 'SUCCESS' }] });
    };
    const { topic } = await host.createTopic(tree);
    expect(topicsOf(tree).map(({ id }) => id)).toEqual([topic]);
  });

  test('an erased topic gets advice, and is replaced once', async () => {
    const { tree, topic } = await host.boundTree();
    hedera.network.topics.delete(topic);
    await expect(host.push(tree)).rejects.toThrow(/INVALID_TOPIC_ID.*topic create/);
    expect(hedera.paidFor(topic)).toHaveLength(1);
    const next = await host.createTopic(tree, { replace: topic });
    expect(await host.createTopic(tree, { replace: topic })).toEqual({ ...next, created: false });
    expect((await host.push(tree)).anchor).toMatchObject({ topic: next.topic, seq: 3, topicSequence: 1 });
  });

  test('both routes need the admin token, and a push needs a topic', async () => {
    const tree = await host.newTree();
    for (const what of ['topic', 'checkpoints'])
      await expect(host.client.connection.text(`/v1/admin/trees/${tree}/${what}`, {})).rejects.toMatchObject({
        code: 'unauthorized',
      });
    await expect(host.push(tree)).rejects.toMatchObject({ exitCode: 2 });
  });
});

describe('the cron', () => {
  test('it sends a signed checkpoint for a head that has moved, and nothing for one that has not', async () => {
    const [moving, still] = [await host.boundTree(), await host.boundTree()];
    await host.cron();
    const head = await host.move(moving.tree);
    await host.cron();
    await host.cron();
    expect(hedera.envelopes(moving.topic)).toHaveLength(2);
    expect(hedera.envelopes(moving.topic)[1]).toEqual(await checkpointBy('host', moving.tree, head));
    expect(hedera.paidFor(still.topic)).toHaveLength(1);
    expect(await host.push(moving.tree)).toMatchObject({ sent: false, anchor: { seq: 3, topicSequence: 2 } });
  });

  test.each(['busy', 'hang', 'lost', 'error-after-commit'])(
    'one tick gets through %s, and pays once',
    async (fault) => {
      const { tree, topic } = await host.boundTree();
      const left = hedera.failWith(fault);
      await host.cron();
      expect([left, hedera.paidFor(topic).length, await anchored(tree)]).toEqual([[], 1, [[2, 1]]]);
    },
  );

  test.each(['the node', 'the mirror'])(
    'a commit that went unheard is learnt from %s at the next tick',
    async (source) => {
      const { tree, topic } = await host.boundTree();
      await commitInSilence();
      expect([hedera.paidFor(topic).length, await anchored(tree)]).toEqual([1, []]);
      if (source === 'the mirror') hedera.node.skipAhead();
      else hedera.mischief.onMirror = mirrorDown;
      await host.cron();
      expect([hedera.paidFor(topic).length, await anchored(tree)]).toEqual([1, [[2, 1]]]);
    },
  );

  test('an expired transaction is not replaced while the mirror is behind, nor does it hold up a later head', async () => {
    const { tree, topic } = await host.boundTree();
    const before = hedera.network.tick();
    await commitInSilence();
    hedera.node.skipAhead();
    hedera.mischief.mirrorStoppedAt = before;
    await host.cron();
    expect(hedera.paidFor(topic)).toHaveLength(1);
    await host.move(tree);
    await host.cron();
    expect(await anchored(tree)).toEqual([[3, 2]]);
    hedera.calm();
    await host.cron();
    expect([hedera.paidFor(topic).length, await anchored(tree)]).toEqual([
      2,
      [
        [2, 1],
        [3, 2],
      ],
    ]);
  });

  test('a tree that keeps failing holds up no other, and is sent afresh once its transaction has lapsed', async () => {
    const [failing, sound] = [await host.boundTree(), await host.boundTree()];
    hedera.mischief.fault = (topic) => (topic === failing.topic ? 'busy' : undefined);
    await host.cron();
    expect([await anchored(failing.tree), await anchored(sound.tree)]).toEqual([[], [[2, 1]]]);
    await vi.waitFor(
      () => expect(host.logs.join('\n')).toMatch(new RegExp(`anchor-failed.*${failing.tree}.*BUSY`)),
      60_000,
    );
    hedera.calm();
    hedera.node.skipAhead();
    await host.cron();
    expect([hedera.paidFor(failing.topic).length, await anchored(failing.tree)]).toEqual([1, [[2, 1]]]);
  });

  test('ticks and pushes at the same time pay once', async () => {
    const { tree, topic } = await host.boundTree();
    const [first, second] = await Promise.all([host.push(tree), host.push(tree), host.cron(), host.cron()]);
    expect(first.anchor).toEqual(second.anchor);
    expect(hedera.paidFor(topic).map(({ id }) => id)).toEqual([first.anchor.transaction]);
  });

  test('a local server is ticked', async () => {
    const { tree } = await host.boundTree();
    const stop = tickCron(host.url, 200);
    await vi.waitFor(async () => expect(await anchored(tree)).toEqual([[2, 1]]), 60_000).finally(stop);
  });
});

test('each version and report shows the first checkpoint that covers it, and views say how far that goes', async () => {
  const { tree, verify } = await plant(host);
  await host.createTopic(tree);
  expect((await host.client.version(tree, 'root')).trust.at(-1)).toMatch(/^Not anchored yet/);
  const first = await host.push(tree);
  await verify('root', ['first']);
  const second = await host.push(tree);
  const root = await verify('root', ['second']);
  expect([root.anchor, ...root.verifications.map(({ anchor }) => anchor)]).toEqual([
    first.anchor,
    second.anchor,
    undefined,
  ]);
  const reach = `The host says that it has anchored entries 1 to ${second.anchor.seq} of ${second.anchor.seq + 1}.`;
  expect([root.trust.at(-1), (await host.client.digest(tree)).anchoring]).toEqual([reach, reach]);
});

test('no log line holds the operator key', () => {
  expect(host.logs.join('\n')).toContain('anchor-failed');
  expect(host.logs.join('\n')).not.toContain(hedera.settings.HEDERA_OPERATOR_KEY.slice(-64));
});
