import { afterAll, beforeAll, expect, test } from 'vitest';
import { postReplies } from '../../../client/owner.ts';
import { addReplies, addTasks, BODIES, plant, startHost } from '../../../tests/kits/host.ts';
import { submit } from '../../ledger/testing/story.ts';

let host;
beforeAll(async () => {
  host = await startHost();
});
afterAll(() => host.stop());

/** How many requests, one after another, the server answers before this work is done. */
async function answersDuring(work) {
  let answers = 0;
  while (await Promise.race([work.then(() => false), host.client.host()])) answers++;
  return answers;
}

test('the server answers between the runs of an evaluation whose solutions never end', async () => {
  // One task, so that all the runaway runs are in one call to the sandbox. No two of them are the same.
  const text = (_n, run, repeat) => `function add(x) { ${repeat > 0 ? `for (;;) x += ${run};` : 'return x;'} }`;
  const runs = 25;
  const { tree } = await plant(host, { tasks: addTasks(1), runs, replies: addReplies({ tasks: 1, runs, text }) });
  const id = await submit(host.client, tree, BODIES.win);
  const checked = host.client.checked(tree, id);
  expect(await answersDuring(checked)).toBeGreaterThan(5);
  expect(await checked).toMatchObject({ scoreBp: 0, lost: 1 });

  // An evaluation also waits on its database. This is that one call alone, during which a frozen server answers nothing.
  const solutions = Array.from({ length: runs }, (_, run) => ({
    files: [{ path: 'solution.js', contents: text(0, run, 1) }],
    seed: '',
  }));
  expect(await answersDuring(host.sandbox.test([{ task: addTasks(1)[0], solutions }]))).toBeGreaterThan(5);
});

test('a harness that loops on every task ends as too-costly, once', async () => {
  const { tree, owner, settings, propose } = await plant(host, { policy: { fuel: 5e7 } });
  const { id, ...version } = await propose('for (;;);');
  expect(version).toMatchObject({ status: 'blocked', code: 'too-costly' });

  await postReplies(host.client, owner, settings, addReplies({ prefix: 'Later: ' }), 'sample');
  await host.admin.connection.text('/v1/admin/retry', {});
  await propose(BODIES.tie);
  const bodies = (await Array.fromAsync(host.client.log(tree))).map((line) => JSON.parse(line).envelope.body);
  expect(bodies.filter((body) => body.type === 'NodeChecked' && body.node === id)).toHaveLength(1);
  expect(host.logs.filter((line) => line.includes(id))).toEqual([expect.stringContaining('version-checked')]);
});
