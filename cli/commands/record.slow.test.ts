// Recordings in processes of their own.
import { appendFileSync, existsSync, globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { failure } from '../../model/testing/messages-api.ts';
import { BODIES } from '../../tests/kits/host.ts';
import { API_KEY, CHAT_KEY, liveDesk, ROLE_KEY, solves, until } from '../../tests/kits/live.ts';

const { api, cli, server, client, bareTree, holdAfter } = await liveDesk({ apart: true });
beforeEach(() => api.reset(solves));

const journals = () => globSync(join(cli.dir, 'home-me/journals/*/*.reply'));

test('a recording that is interrupted at 47 of 100 replies, and again as it resumes, pays for none twice', async () => {
  const root = 'await Promise.all([ask(), ask(), ask()]);\n  return done(await ask());';
  const { args, entries } = await bareTree({ tasks: 5, runs: 5, root });
  for (const [count, signal, code] of [
    [47, 'SIGINT', 130],
    [10, 'SIGTERM', 143],
  ]) {
    const before = api.requests.length;
    const release = holdAfter(count);
    const command = cli.start(['record', 'root', ...args]);
    await until(() => api.requests.length > before + count);
    command.child.kill(signal);
    await command.sees(/Waiting to save \d+ repl/);
    release();
    expect(await command.done).toMatchObject({ code, stderr: expect.stringContaining('Spent ') });
    // As a kill in the middle of a write would leave it.
    appendFileSync(journals()[0], '\n={"at":1,"mo');
  }
  expect(api.requests.length).toBeLessThan(100);

  // A tree with the same requests gets nothing from that journal.
  const paid = api.requests.length;
  await cli.ok(['record', 'root', ...(await bareTree({ tasks: 1 })).args]);
  expect(api.requests).toHaveLength(paid + 1);

  expect((await cli.json(['record', 'root', ...args])).scoreBp).toBe(10_000);
  expect(api.requests).toHaveLength(100 + 1);
  expect(await entries('TapeRecorded')).toMatchObject([{ count: 100 }]);
  expect(journals()).toEqual([]);
});

test('a second Ctrl-C does not wait, and what had arrived is kept', async () => {
  const { args } = await bareTree();
  holdAfter(1);
  const command = cli.start(['record', 'root', ...args, '--concurrency', '1']);
  await until(() => api.requests.length === 2);
  const presses = setInterval(() => command.child.kill('SIGINT'), 100);
  expect((await command.done.finally(() => clearInterval(presses))).code).toBe(130);
  api.reset(solves);
  expect((await cli.json(['record', 'root', ...args])).spent.replies).toBe(1);
});

test('two commands of one user pay once between them', async () => {
  const { args } = await bareTree();
  await Promise.all([cli.ok(['record', 'root', ...args]), cli.ok(['record', 'root', ...args])]);
  expect(api.requests).toHaveLength(2);
});

test("--watch --anyone records strangers' versions, passes over a greedy one, and posts a refusal once without the key", async () => {
  const { tree, args, show, propose } = await bareTree({ tasks: 1 });
  const refusal = failure(400, 'invalid_request_error', `temperature is not supported for ${API_KEY}.`);
  api.reset((request) => (request.prompt.startsWith('Bad') ? refusal : solves(request)));
  const watch = () => cli.start(['record', '--watch', '--anyone', '--url', server.url, ...args]);
  const first = watch();
  await first.sees(/n000 \w+ {2}pending INSUFFICIENT/);
  await propose(
    "return done((await ctx.model.complete({ messages: [{ role: 'user', content: 'Bad' }], temperature: 0 })).text);",
  );
  await propose(
    "return done((await ctx.model.complete({ messages: [{ role: 'user', content: 'Hi' }], maxTokens: 1e9 })).text);",
  );
  await first.sees(/n001 is not scored[\s\S]*n002 is not scored/);
  const { stderr } = await first.stop();

  const second = watch();
  await propose(BODIES.notScored);
  await second.sees(/n003 \w+ {2}pending INSUFFICIENT/);
  await second.stop();
  expect(api.requests.map(({ prompt }) => prompt.slice(0, 3))).toEqual(['Wri', 'Bad', 'Ple']);
  expect(await show('n001')).toMatchObject({
    code: 'NOT_SCORED',
    providerRefusal: 'temperature is not supported for [key].',
  });
  expect((await client.digest(tree)).text).toContain('temperature is not supported for [key].');
  const again = await cli.run(['record', 'n001', ...args]);
  expect(again).toMatchObject({ code: 4, stderr: expect.stringContaining('temperature is not supported for [key].') });
  expect(stderr + again.stderr + server.output.stderr).not.toContain(API_KEY);
});

test.runIf(existsSync('/proc/self/environ'))("no key is in the worker's environment", () => {
  const { pid } = JSON.parse(readFileSync(join(cli.dir, 'state/server.json'), 'utf8'));
  const environment = readFileSync(`/proc/${pid}/environ`, 'utf8');
  expect([cli.dir, API_KEY, CHAT_KEY, ROLE_KEY].filter((text) => environment.includes(text))).toEqual([cli.dir]);
});
