import { expect, test } from 'vitest';
import { seal } from '../../schema/envelope.ts';
import { contentId } from '../../schema/ids.ts';
import { auditLog } from '../../tree/audit/audit.ts';
import { buildReport } from '../../tree/rules/measure.ts';
import { BY_SIGNS, memoryTree, sideOf, signer } from '../../tree/testing/memory-tree.ts';
import { readConfig } from '../platform/config.ts';
import { requireQuota } from './quota.ts';
import { chargeFor, noUsage } from './usage.ts';

async function replicable(options) {
  const tree = await memoryTree(options);
  const version = await tree.settle(15);
  const { genesis = '0'.repeat(64) } = tree.state;
  const tapeOf = (model) => ({ protocol: 'petri/tape/1', model, replies: [] });
  const message = (model, last = true) => ({
    ...{ type: 'ReplicationRecorded', tree: 'test', genesis, node: version.id },
    ...{ model, tape: contentId(tapeOf(model)), last },
  });
  const post = (by, model = 'a-model', last = true) => tree.append(by, message(model, last), [tapeOf(model)]);
  function score(passes, { by = 'host', ...forged } = {}) {
    const { measurement, report, objects } = buildReport(BY_SIGNS, version.id, sideOf(passes), sideOf(5));
    const about = { type: 'ReplicationChecked', genesis, replication: version.replications.at(-1).id, outcome: 'ok' };
    const numbers = { report, netPasses: 5 * (passes - 5), ...measurement, ...forged };
    return tree.append(by, { ...about, score: numbers }, objects);
  }
  return { tree, version, message, post, score };
}

test('a replication in which the gain is gone leaves the verdict, the head and the tape as they were', async () => {
  const { tree, version, post, score } = await replicable();
  await post('stranger');
  await score(2);
  expect(tree.view(version)).toMatchObject({ code: 'WIN', replications: [{ deltaBp: -1500, lost: 3, held: false }] });
  expect([tree.digest().head.id, tree.state.tapes]).toEqual([version.id, []]);
  expect((await auditLog(tree.lines, tree.source)).problems).toEqual([]);
});

test('only the host scores a replication, once it is whole, once, and with the numbers of its report', async () => {
  const { post, score } = await replicable();
  await post('stranger', 'a-model', false);
  await expect(score(15)).rejects.toThrow('not waiting');
  await post('stranger');
  await expect(score(15, { by: 'stranger' })).rejects.toMatchObject({ code: 'forbidden' });
  await expect(score(15, { gained: 19 })).rejects.toThrow('gained is 10');
  await score(15);
  await expect(score(2)).rejects.toThrow('not waiting');
});

test('a format 1 tree refuses one', async () => {
  await expect((await replicable({ format: 1 })).post('stranger')).rejects.toThrow('format 1');
});

test("a day's replications are limited for each key and in all, but not for the owner or one that has begun", async () => {
  const { tree, message, post } = await replicable();
  const { quotas } = readConfig({ PETRI_REPLICATIONS_PER_DAY: '4' });
  async function admitted(by, model) {
    const envelope = await seal(await signer(by), message(model));
    requireQuota(
      tree.state,
      noUsage(),
      { envelope, charge: chargeFor(tree.state, envelope, 0), neighbours: [] },
      quotas,
    );
  }
  await post('a', 'one', false);
  await expect(admitted('a', 'two')).rejects.toThrow('its share of this tree: 1 replications a day');
  for (const by of ['b', 'c', 'd']) await admitted(by, 'one').then(() => post(by, 'one'));
  await expect(admitted('e', 'one')).rejects.toThrow('4 replications a day');
  await admitted('a', 'one');
  await admitted('owner', 'one');
});
