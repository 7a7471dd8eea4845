// Faults that only show between a real host and its clients.

import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { versionText } from '../../cli/print/version.ts';
import { PetriClient } from '../../client/client.ts';
import { createTree, postReplies, treeSettings } from '../../client/owner.ts';
import { SolveJob, TestJob } from '../../sandbox/jobs.ts';
import { harnessOf, solveJob, testJob } from '../../sandbox/testing/jobs.ts';
import { seal } from '../../schema/envelope.ts';
import { draftVersion } from '../../tree/rules/submission.ts';
import { AuditedTree } from '../../verifier/audited-tree.ts';
import { addReplies, addTasks, BODIES, CONTRACT, indexFile, keyNamed, plant, startHost } from '../kits/host.ts';

let host;
beforeAll(async () => {
  host = await startHost();
});
afterAll(() => host.stop());

const lastBody = async (tree) => JSON.parse((await Array.fromAsync(host.client.log(tree))).at(-1)).envelope.body;

describe.each([1, 2, 3])('in a format %i tree', (format) => {
  let planted;
  beforeAll(async () => {
    planted = await plant(host, { format, replies: addReplies({ repeats: 3 }) });
  });

  test('a copy of the parent with CRLF and a BOM is refused at /entries', async () => {
    const { tree, settings, root } = planted;
    const author = await keyNamed('author');
    const index = indexFile(BODIES.root);
    const files = [CONTRACT, { ...index, contents: `\ufeff${index.contents.replaceAll('\n', '\r\n')}` }];
    const origin = { tree, bench: settings.bench, parent: root.id, author: author.pub };
    const { body, objects } = draftVersion(
      origin,
      { area: 'loop', motif: 'copy', hypothesis: 'Nothing really changes.' },
      files,
    );
    await expect(host.client.append(author, body, objects)).rejects.toMatchObject({ code: 'empty-patch' });
  });

  test('a harness that logs a lone surrogate is scored and verified, and messages carry genesis from format 2 on', async () => {
    const version = await planted.propose(`ctx.log.event('k', Object(JSON).rawJSON('"\\ud800"'));\n  ${BODIES.root}`);
    const { genesis, engine } = await host.client.tree(planted.tree);
    expect([engine, typeof genesis]).toEqual([format, format === 1 ? 'undefined' : 'string']);
    expect(await lastBody(planted.tree)).toMatchObject({
      type: 'NodeChecked',
      outcome: 'ok',
      ...(genesis && { genesis }),
    });
    expect((await planted.verify(version.id)).code).toBe(format < 3 ? 'WITHIN_NOISE' : 'UNDECIDED');
    expect((await lastBody(planted.tree)).genesis).toBe(genesis);
  });

  test('the head is found from the log and its reports, whatever the host calls the head', async () => {
    const { tree, propose, verify } = planted;
    const wasteful = await verify(
      (await propose('await ask(); const code = await ask(); await ask(); return done(code);')).id,
    );
    const best = await verify((await propose(BODIES.win)).id);
    expect([wasteful, best].map(({ code, scoreBp }) => [code, scoreBp])).toEqual(Array(2).fill(['WIN', 10_000]));
    const send = (path, call) => fetch(host.url + path.replace('/versions/head', '/versions/n001'), call);
    const audited = await AuditedTree.open(new PetriClient({ url: host.url, send }), tree);
    expect((await audited.resolve('head')).id).toBe(best.id);
  });
});

test('a new tree must have the engine of its format, and a format that the host knows', async () => {
  const owner = await keyNamed('owner');
  const settings = treeSettings({ tree: 'odd', tasks: addTasks(1) }, (await host.client.host()).key);
  const post = async (change) => host.client.post(await seal(owner, { ...settings, ...change }));
  await expect(post({ engine: 1 })).rejects.toThrow('A format 3 tree takes engine 3');
  await expect(post({ format: 99 })).rejects.toMatchObject({ code: 'unknown-format' });
  const tasks = [{ ...addTasks(1)[0], feedback: 1 }];
  await expect(createTree(host.client, owner, { tree: 'odd', format: 1, tasks })).rejects.toThrow('feedback');
});

test("every field of a job reaches the engine on the CLI's path", async () => {
  const job = solveJob(
    harnessOf("await ctx.model.chat({ model: 'fast' }).send(task.language + task.feedback + task.solutionFiles);"),
  );
  const task = { ...job.task, language: 'python', feedback: 3, solutionFiles: ['a'] };
  const whole = { ...job, task, models: [{ role: 'fast', model: 'small' }] };
  expect(SolveJob.parse(whole)).toEqual(whole);
  const [{ missing }] = await host.sandbox.solve(whole);
  expect(missing).toMatchObject([{ role: 'fast', call: { messages: [{ content: 'python3a' }] } }]);
  const tested = testJob('script', '', '', { runSkipped: true, support: [], moreTests: [], testFile: 'a.js' });
  expect(TestJob.parse(tested)).toEqual(tested);
});

test.each([1, 2])('a verifier re-runs 25 runs of 8 repeats of 64 KB, in format %i', async (format) => {
  const replies = addReplies({
    tasks: 1,
    runs: 25,
    repeats: 8,
    text: () => `const add = (x) => x; // ${'x'.repeat(65_536)}`,
  });
  const { verify } = await plant(host, { format, tasks: addTasks(1), runs: 25, replies });
  expect((await verify('root')).code).toBe('ROOT_BASELINE');
});

test('moving work to a cheaper model wins as CHEAPER, though the tokens are the same', async () => {
  const prices = [
    { model: 'sample', input: 3000, output: 15_000 },
    { model: 'small', input: 300, output: 1500 },
  ];
  const { tree, owner, settings, propose, verify } = await plant(host, {
    models: [{ role: 'fast', model: 'small' }],
    prices,
  });
  const replies = addReplies({ model: 'small' }).map((reply) => ({ ...reply, served: 'small-2026' }));
  await postReplies(host.client, owner, { ...settings, model: 'small' }, replies, 'provider');
  const { id } = await propose("return done((await ctx.model.chat({ model: 'fast' }).send(task.prompt)).text);", {
    metric: 'tokens',
  });
  expect(await verify(id)).toMatchObject({
    code: 'CHEAPER',
    tokensPerTask: 20,
    costPerTask: 18_000,
    tokenDeltaBp: -9000,
    reason: expect.stringContaining('costs 90% less'),
  });
  expect((await (await AuditedTree.open(host.client, tree)).resolve('head')).id).toBe(id);
  expect((await host.client.digest(tree)).text).toContain('small as "small-2026"');
});

test('calls that the provider refused as too long are counted in every view', async () => {
  const replies = addReplies().map((reply) => (reply.run > 0 ? reply : { ...reply, text: '', tooLong: 'Too long.' }));
  const { tree, root } = await plant(host, { replies });
  expect(root).toMatchObject({ passed: [0, 1, 1], refusedCalls: 6 });
  const page = await (await fetch(`${host.url}/t/${tree}/v/n000`)).text();
  for (const view of [page, (await host.client.digest(tree)).text, versionText(root)]) {
    expect(view).toContain('6 calls were refused as too long');
  }
});
