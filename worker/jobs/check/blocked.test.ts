import { beforeAll, expect, test } from 'vitest';
import { addReplies, addTasks, BODIES, CONTRACT, indexFile, plant } from '../../../tests/kits/host.ts';
import { sharedHost } from '../../../tests/kits/shared-host.ts';
import { auditLog } from '../../../tree/audit/audit.ts';

let host;
let tree;
beforeAll(async () => {
  host = await sharedHost();
  tree = await plant(host, { tree: 'blocked', policy: { fuel: 1e8 } });
});

const KNOWS_TASK_3 =
  "if (task.taskId === 'add-3') return done('function add(x) { return x + 3; }');\n  return done(await ask());";

test.each([
  [
    'patch-out-of-bounds',
    { files: [{ ...CONTRACT, contents: `${CONTRACT.contents}// wider\n` }] },
    /contract\.ts is frozen/,
  ],
  [
    'patch-out-of-bounds',
    { files: [{ path: '../outside.ts', contents: '' }] },
    /is not a \.ts, .* file under harness\//,
  ],
  ['patch-too-large', { files: [indexFile(`${'// padding\n'.repeat(121)}${BODIES.root}`)] }, /more than 120 lines/],
  ['sandbox-violation', { files: [indexFile('return done(String(process.env));')] }, /process/],
  ['contract-violation', { files: [{ path: 'harness/index.ts', contents: 'export const other = 1;\n' }] }, /solve/],
  [
    'typecheck-failed',
    { files: [indexFile('return done(task.prompt.match(/a/)[0]);')] },
    /^harness\/index\.ts\(6,15\): error TS2531: /,
  ],
  ['answer-leak', { files: [indexFile(KNOWS_TASK_3)] }, /passes task "add-3", and its parent does not/],
  ['too-costly', { files: [indexFile('for (;;) {}')] }, /more than the 100000000 fuel/],
])('%s keeps the version, with its evidence, and nobody can verify it', async (code, patch, evidence) => {
  const version = await tree.propose('', patch);
  expect(version).toMatchObject({
    status: 'blocked',
    code,
    reason: expect.stringMatching(evidence),
    blockedBy: expect.stringMatching(evidence),
  });
  await expect(tree.verify(version.id)).rejects.toThrow('only a scored version can be verified');
});

test('the word process in a prompt, a comment or a property is no violation', async () => {
  const version = await tree.propose(
    "// process\n  ctx.log.event('process', { process: 1 }.process);\n  return done(await ask());",
  );
  expect(version.code).toBe('INSUFFICIENT_VERIFICATIONS');
});

test('a task that the parent also passes with empty replies is no leak', async () => {
  const knowing = await plant(host, { root: KNOWS_TASK_3 });
  expect(knowing.root.scoreBp).toBe(3333);
  expect(await knowing.propose(`// The same.\n  ${KNOWS_TASK_3}`)).toMatchObject({
    code: 'INSUFFICIENT_VERIFICATIONS',
    deltaBp: 0,
  });
});

test('a harness cannot catch a missing reply, and a miss is never a zero', async () => {
  const version = await tree.propose("try { await ask('new'); } catch {}\n  return done(await ask());");
  expect(version).toMatchObject({ code: 'NOT_SCORED', missingReplies: 3 });
  expect(version.scoreBp).toBeUndefined();
});

test('a solution that loops for ever is a timeout for that task, with its trace, and the run finishes', async () => {
  const text = (n) => (n === 1 ? 'function add() { for (;;) {} }' : `function add(x) { return x + ${n}; }`);
  const { root } = await plant(host, { tasks: addTasks(3), replies: addReplies({ tasks: 3, text }) });
  expect(root.tasks.map(({ outcomes }) => outcomes[0])).toEqual(['pass', 'timeout', 'pass']);
  expect((await host.client.trace(root.failures[0].trace)).failures).toMatchObject([
    { runs: [0, 1, 2], outcome: 'timeout', files: [{ contents: text(1) }] },
  ]);
});

test('randomness is seeded from the tree, the task and the run, and never from the version', async () => {
  const gamble = 'const reply = await ask();\n  return done(ctx.rng() + Math.random() < 1 ? reply : await ask());';
  const [first, second] = [await tree.propose(gamble), await tree.propose(`// Another id.\n  ${gamble}`)];
  expect(second.results).toBe(first.results);
  expect(first.tasks.some(({ outcomes }) => new Set(outcomes).size > 1)).toBe(true);
});

test('a trace is cut to 16 KB', async () => {
  const version = await (await plant(host)).propose(
    "for (let i = 0; i < 60; i++) ctx.log.event('note', '\\u0001'.repeat(2000));\n  return done('//' + await ask() + 'x'.repeat(90000));",
  );
  const [{ runs: _, ...trace }] = (await host.client.trace(version.failures[0].trace)).failures;
  expect(Buffer.byteLength(JSON.stringify(trace))).toBeLessThanOrEqual(16 * 1024);
  expect(trace.files[0].contents).toMatch(/^\/\/function add.*\[cut\]$/s);
});

test('the whole ledger passes an audit afterwards', async () => {
  const lines = await Array.fromAsync(host.client.log(tree.tree));
  expect(await auditLog(lines, host.client.objects)).toMatchObject({ problems: [], totals: { blocked: 8 } });
});
