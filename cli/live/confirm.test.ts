// What a look costs when it goes wrong, and what it leaves on disk.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { createTree, submitRoot } from '../../client/owner.ts';
import { postSealedReplies, sealTasks } from '../../client/sealing.ts';
import { failure } from '../../model/testing/messages-api.ts';
import { addTask, addTasks, BODIES, CONTRACT, indexFile, keyNamed, requestFor } from '../../tests/kits/host.ts';
import { liveDesk, MODEL, wanted } from '../../tests/kits/live.ts';
import { FIRST_SEALED, giveKeys, MARKER, numbers, proposeTo, reply } from '../../tests/kits/sealed.ts';
import { AuditedTree } from '../../verifier/audited-tree.ts';

const { api, cli, client, me } = await liveDesk();
await giveKeys(cli, ['first', 'second']);
const verifiers = await Promise.all(['first', 'second'].map(async (name) => (await keyNamed(name)).pub));

/** "Please" makes the model right, and "Kindly" right on the first two tasks alone. */
const answer = ({ prompt }) =>
  reply(wanted(prompt), prompt.startsWith('Please') || (prompt.startsWith('Kindly') && wanted(prompt) < 2));
const asking = (words) => `return done(await ask('${words} ' + task.prompt));`;
beforeEach(() => api.reset(answer));

/** Each tree has tasks of its own, since looks at the same ones would count in all. */
let trees = 0;

/** Six sealed tasks are the fewest that can confirm anything in three looks. */
async function sealedTree(tree, count = 6) {
  const tasks = numbers(count, FIRST_SEALED * ++trees).map(addTask);
  const sealed = await sealTasks({ tasks, runs: 1, looks: 3 }, { tree, owner: me.pub }, [me.pub, ...verifiers]);
  const plan = { tree, model: MODEL, runs: 1, tasks: addTasks(4), sealed, keys: { verifiers } };
  await submitRoot(client, me, await createTree(client, me, plan), [CONTRACT, indexFile(BODIES.root)]);
  const run = (...args) => cli.run([...args, '--tree', tree, '--concurrency', '1']);
  await run('record', 'root');
  return {
    run,
    tasks,
    looksLeft: async () => (await client.tree(tree)).looksLeft,
    async candidate(words) {
      const { number } = await proposeTo(client, tree, asking(words));
      expect((await run('record', number)).stdout).toContain('UNCONFIRMED');
      api.reset(answer);
      return number;
    },
    async verify(number) {
      for (const as of ['first', 'second']) await cli.ok(['verify', number, '--tree', tree], { as });
      return (await client.version(tree, number)).code;
    },
  };
}

const onDisk = () =>
  readdirSync(join(cli.dir, 'home-me/journals'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => name + readFileSync(join(parentPath, name), 'latin1'))
    .join();

const PASSING = failure(400, 'invalid_request_error', 'Provider returned error');

test("a provider's fault is tried again and leaves the look open, and a candidate far below the head gets none", async () => {
  const { run, candidate, verify, looksLeft } = await sealedTree('faults');
  const [good, poor] = [await candidate('Please'), await candidate('Kindly')];
  api.reset((request) => (request.prompt.startsWith('Please') ? PASSING : answer(request)));
  expect(await run('confirm', good)).toMatchObject({ code: 6, stderr: expect.stringContaining('The look stays open') });
  api.reset((request) => (api.requests.length === 1 ? PASSING : answer(request)));
  expect((await run('confirm', good)).code).toBe(0);
  expect([await verify(good), api.billed.length, await looksLeft()]).toEqual(['CONFIRMED', 11, 3]);

  api.reset(answer);
  expect(await run('confirm', poor)).toMatchObject({
    code: 4,
    stderr: expect.stringContaining('scores 50% on the public tasks, and is no candidate beside the 100% of the head'),
  });
  expect([api.requests, await looksLeft()]).toEqual([[], 3]);
});

test('a sealed set that is too small to confirm anything gets no look and no call, from confirm or evolve', async () => {
  const { run, candidate, looksLeft } = await sealedTree('small', 5);
  const number = await candidate('Please');
  const why = expect.stringContaining('has 5 sealed tasks, and even a perfect version needs 6');
  expect(await run('confirm', number)).toMatchObject({ code: 4, stderr: why });
  expect(await run('evolve')).toMatchObject({ stdout: why });
  expect([api.requests, await looksLeft()]).toEqual([[], 3]);
});

test("sealed replies are never in the clear on disk, and an abandoned look's are not bought again", async () => {
  const { run, tasks, candidate, verify } = await sealedTree('abandoned');
  const [first, second] = [await candidate('Please'), await candidate('Please, now:')];
  // 0.2 kept a look's replies like this.
  const { chain } = JSON.parse((await Array.fromAsync(client.log('abandoned')))[0]);
  const request = requestFor(MODEL, tasks[0].prompt);
  const said = { text: reply(FIRST_SEALED, false), stopReason: 'end_turn', inputTokens: 1, outputTokens: 1 };
  cli.write({
    [`home-me/journals/${chain}-look-1.jsonl`]: `\n${JSON.stringify({ request, run: 0, repeat: 0, ...said, model: MODEL })}`,
  });
  expect(onDisk()).toContain(MARKER);

  api.reset((sent) => (api.billed.length < 7 ? answer(sent) : failure(401, 'authentication_error', 'No.')));
  expect(await run('confirm', first)).toMatchObject({ code: 5, stderr: expect.stringContaining('keeps 8 replies') });
  expect((await run('confirm', first, '--abandon')).code).toBe(0);
  for (const secret of [MARKER, request]) expect(onDisk()).not.toContain(secret);

  api.reset(answer);
  expect((await run('confirm', second)).code).toBe(0);
  // The sides take turns, so the abandoned look had paid for the head on four of the six tasks.
  const bought = api.requests.map(({ prompt }) => prompt.startsWith('Please, now:'));
  expect([bought.length, bought.filter(Boolean).length]).toEqual([8, 6]);
  expect([await verify(second), onDisk().includes('.reply')]).toEqual(['CONFIRMED', false]);
});

test("a sealed tape that holds a server's fault gets no look, and a successor buys only that reply again", async () => {
  const { run, tasks, candidate, looksLeft } = await sealedTree('broken');
  const number = await candidate('Please');
  const taped = tasks.map(({ prompt }, i) => ({
    ...{ request: requestFor(MODEL, prompt), run: 0, repeat: 0, inputTokens: 1, outputTokens: 1 },
    ...{ text: 'No.', stopReason: i === 0 ? 'abort' : 'end_turn' },
  }));
  await postSealedReplies(client, me, (await AuditedTree.open(client, 'broken')).state, taped, 'provider');
  expect(await run('confirm', number)).toMatchObject({
    code: 4,
    stderr: expect.stringContaining("The sealed tape of broken holds a server's fault in place of 1 reply"),
  });
  expect([api.requests, await looksLeft()]).toEqual([[], 3]);

  expect((await cli.ok(['succeed', 'mended', '--tree', 'broken'])).stderr).toContain('Left 1 sealed reply behind');
  await proposeTo(client, 'mended', asking('Please'));
  await cli.ok(['confirm', 'n001', '--tree', 'mended']);
  expect(api.requests.map(({ prompt }) => prompt).filter((prompt) => !prompt.startsWith('Please'))).toEqual([
    tasks[0].prompt,
  ]);
});
