import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { postReplies } from '../../../client/owner.ts';
import { post } from '../../../tests/api/calls.ts';
import { ADMIN_TOKEN, addReplies, addTasks, BODIES, plant, startHost } from '../../../tests/kits/host.ts';
import { submit } from '../../ledger/testing/story.ts';

const AS_ADMIN = { authorization: `Bearer ${ADMIN_TOKEN}` };

let host;
beforeAll(async () => {
  host = await startHost();
});
afterAll(() => host.stop());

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

/** The first reply ends, and the second never does. No two runs have the same one. */
const text = (_n, run, repeat) => `function add(x) { ${repeat > 0 ? `for (;;) x += ${run};` : 'return x;'} }`;
const plantRunaways = (tasks, runs) =>
  plant(host, { tasks: addTasks(tasks), runs, replies: addReplies({ tasks, runs, text }) });

test('a version whose solutions never end is scored as failing', async () => {
  const { propose } = await plantRunaways(1, 3);
  expect(await propose(BODIES.win)).toMatchObject({ scoreBp: 0, lost: 1 });
});

// It comes last, because it leaves the server with minutes of work. So there is no race: a server that did not pause
// between runs would answer only once that work was done.
test('the server answers between the runs of solutions that never end', async () => {
  const { tree } = await plantRunaways(20, 25);
  const solutions = Array.from({ length: 5000 }, (_, run) => ({
    files: [{ path: 'solution.js', contents: text(0, run, 1) }],
    seed: '',
  }));
  const id = await submit(host.client, tree, BODIES.win);
  // An evaluation also waits on its database, so here is one long call to the sandbox too.
  const ended = vi.fn();
  post(host, '/v1/admin/sandbox/test', [{ engine: 2, task: addTasks(1)[0], solutions }], AS_ADMIN).then(ended, ended);

  for (let answers = 0; answers < 10; answers++) await host.client.host();
  expect(await host.client.version(tree, id)).toMatchObject({ code: 'UNCHECKED' });
  expect(ended).not.toHaveBeenCalled();
});
