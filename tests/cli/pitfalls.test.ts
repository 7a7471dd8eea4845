// Inputs that evaluation tools are known to get wrong.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readHarness } from '../../cli/files/folders.ts';
import { harnessId } from '../../schema/ids.ts';
import { AuditedTree } from '../../verifier/audited-tree.ts';
import { rerun, signReport } from '../../verifier/verify.ts';
import { scratchCli } from '../kits/cli.ts';
import { addReplies, addTask, addTasks, BODIES, CONTRACT, indexFile, keyNamed, plant } from '../kits/host.ts';
import { sharedHost } from '../kits/shared-host.ts';

const host = await sharedHost();
const { dir, write } = scratchCli();
const { root, propose, verify } = await plant(host);

test('two benches that each have a task with id 0 get separate results', async () => {
  const task = { ...addTask(0), id: '0' };
  const scores = [];
  for (const test of [task.test, addTask(5).test])
    scores.push((await plant(host, { tasks: [{ ...task, test }] })).root.scoreBp);
  expect(scores).toEqual([10_000, 0]);
});

test('a request with another label is on tape, and one with another maxTokens is not', async () => {
  const asking = (field) =>
    `return done((await ctx.model.complete({ messages: [{ role: 'user', content: task.prompt }], ${field} })).text);`;
  expect((await propose(asking("label: 'other'"))).scoreBp).toBe(root.scoreBp);
  expect((await propose(asking('maxTokens: 15999'))).code).toBe('NOT_SCORED');
});

test('a harness that throws on 10 of 20 tasks scores 50%, and a report of 21 of 20 is refused', async () => {
  const half = await plant(host, {
    tasks: addTasks(20),
    runs: 1,
    replies: addReplies({ tasks: 20, runs: 1, text: (n) => `function add(x) { return x + ${n}; }` }),
    root: "if (Number(task.taskId.slice(4)) % 2) throw new Error('Odd.');\n  return done(await ask());",
  });
  expect(half.root).toMatchObject({ scoreBp: 5000, passed: [10] });

  const tree = await AuditedTree.open(host.client, half.tree);
  const run = await rerun(tree, host.sandbox, await tree.resolve('root'));
  for (const candMedianBp of [10_500, 10_000]) {
    const inflated = { ...run, measurement: { ...run.measurement, candMedianBp } };
    await expect(signReport(tree, await keyNamed('first'), inflated)).rejects.toThrow(/candMedianBp/);
  }
  expect((await host.client.version(half.tree, 'root')).verifications).toEqual([]);
});

test('a harness saved with CRLF and a BOM has the same id, from disk and over HTTP', async () => {
  const saved = ({ path, contents }) => ({ path, contents: `\ufeff${contents.replaceAll('\n', '\r\n')}` });
  const files = [CONTRACT, indexFile(BODIES.root)].map(saved);
  write(Object.fromEntries(files.map(({ path, contents }) => [path, contents])));
  expect(harnessId(await readHarness(join(dir, 'harness')))).toBe(root.harness);
  await expect(propose('', { files })).rejects.toMatchObject({ code: 'empty-patch' });
});

test('a child identical to its parent is refused, and one that edits only a comment wins nothing', async () => {
  await expect(propose(BODIES.root)).rejects.toMatchObject({ code: 'empty-patch' });
  expect((await verify((await propose(BODIES.tie)).id)).code).toBe('UNDECIDED');
});
