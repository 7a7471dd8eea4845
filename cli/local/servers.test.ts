// Who can reach the servers that the CLI starts, and which tree a request means on them.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createTree } from '../../client/owner.ts';
import { sendAs } from '../../tests/api/socket.ts';
import { expectStrangersRefused, FOREIGN_PAGES } from '../../tests/api/strangers.ts';
import { EXPORT, tree as restored } from '../../tests/golden/format-1/files.ts';
import { scratchCli } from '../../tests/kits/cli.ts';
import { addTasks, hostAt, keyNamed } from '../../tests/kits/host.ts';
import { openStateFolder, startScratchServer } from './state-folder.ts';

const petri = scratchCli();
const served = await petri.open();
const owner = await keyNamed('owner');
const create = (url, tree) => createTree(hostAt(url).client, owner, { tree, tasks: addTasks(1) });
for (const tree of ['one', 'another']) await create(served.url, tree);

async function stoppedAfterwards(starting) {
  const server = await starting;
  onTestFinished(() => server.stop());
  return server;
}

test('`petri serve` answers no other site, and runs its cron for none', async () => {
  await expectStrangersRefused(served);
  await expectStrangersRefused(
    served,
    [['GET', '/cdn-cgi/local/scheduled']],
    [...FOREIGN_PAGES, { host: 'page.example' }],
  );
});

test('nor does a scratch server', async () => expectStrangersRefused(await stoppedAfterwards(startScratchServer())));

test('the worker behind a command answers only commands, whatever the environment says', async () => {
  vi.stubEnv('PETRI_PUBLIC', '1');
  onTestFinished(() => vi.unstubAllEnvs());
  const server = await stoppedAfterwards(openStateFolder(join(petri.dir, 'behind')));
  await expectStrangersRefused(server, undefined, FOREIGN_PAGES);
  for (const headers of [{}, { host: 'page.example' }]) expect((await sendAs(server, headers)).status).toBe(401);
  expect((await sendAs(server, { authorization: `Bearer ${server.token}` })).status).toBe(200);
});

test('git stages neither the ledger nor its token, even from a folder that Petri did not make', async () => {
  petri.write({ 'by-hand/notes.txt': '' });
  const cwd = join(petri.dir, 'by-hand');
  await stoppedAfterwards(openStateFolder(cwd));
  execFileSync('git', ['init', '-q'], { cwd });
  const staged = execFileSync('git', ['add', '-An'], { cwd, encoding: 'utf8' });
  expect(staged).toContain('notes.txt');
  expect(staged).not.toMatch(/v3|server\.json/);
});

test('made public, `petri serve` answers a proxy, and no longer lets any key create a tree', async () => {
  const env = { PETRI_PUBLIC: '1', PETRI_STATE: join(petri.dir, 'public') };
  const server = await stoppedAfterwards(petri.open({ env }));
  expect((await sendAs(server, { host: 'petri.example', 'x-forwarded-for': '192.0.2.1' })).status).toBe(200);
  await expect(create(server.url, 'uninvited')).rejects.toThrow('PETRI_OWNERS');
});

test('an MCP tool that names no tree, among several, gets an error that lists them', async () => {
  const calls = { digest: {}, show: { id: 'root' }, files: {}, diff: { id: 'root' } };
  const command = petri.start(['mcp']);
  for (const [name, input] of Object.entries(calls)) {
    const request = { jsonrpc: '2.0', id: name, method: 'tools/call', params: { name, arguments: input } };
    command.child.stdin.write(`${JSON.stringify(request)}\n`);
  }
  command.child.stdin.end();
  const results = (await command.done).stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).result);
  const refusal = { isError: true, content: [{ text: expect.stringMatching(/^ambiguous: .*another, one/) }] };
  expect(results).toMatchObject(Array(4).fill(refusal));
});

test('a command lists the trees of a server on which this user made none', async () => {
  const { code, stderr } = await petri.run(['digest', '--url', served.url]);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/another, one.*--tree/)]);
});

test('in a state folder a command means the tree made or restored last, and says which', async () => {
  const meant = async () => /Using (\S+),/.exec((await petri.ok(['log'])).stderr)?.[1];
  expect(await meant()).toBe('another');
  await petri.ok(['restore', EXPORT]);
  expect([await meant(), (await petri.json(['digest'])).tree]).toEqual([restored, restored]);
  await create(served.url, 'latest');
  expect(await meant()).toBe('latest');
});
