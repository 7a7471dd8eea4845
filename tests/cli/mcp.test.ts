import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as OlderClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as OlderTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { packagePath } from '../../cli/files/package.ts';
import { scratchCli } from '../kits/cli.ts';
import { BODIES, indexFile, plant } from '../kits/host.ts';
import { sharedHost } from '../kits/shared-host.ts';

const IDEA = { parent: 'head', area: 'loop', motif: 'ask-twice', hypothesis: 'The second reply is more often right.' };
const EXCUSES = { whyNotUntested: 'It is a test.', contradicts: 'It is a test.' };

const petri = scratchCli();
const mcp = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
const faults = [];
let host;
let tree;

const call = (name, input = {}) => mcp.callTool({ name, arguments: input });
const data = async (name, input) => (await call(name, input)).structuredContent;
const change = (body) => ({ ...IDEA, files: [indexFile(body)] });

const launch = () => ({
  command: process.execPath,
  args: [packagePath('bin/petri.js'), 'mcp', '--url', host.url, '--tree', tree],
  env: { PETRI_HOME: join(petri.dir, 'home-me') },
  cwd: petri.dir,
  stderr: 'ignore',
});

beforeAll(async () => {
  host = await sharedHost();
  ({ tree } = await plant(host));
  mcp.onerror = (error) => faults.push(error);
  await mcp.connect(new StdioClientTransport(launch()));
});
afterAll(() => mcp.close());

test('it offers check, and a submit that takes no key and no signature', async () => {
  const { tools } = await mcp.listTools();
  expect(tools.map(({ name }) => name).join(' ')).toBe(
    'compare trees digest show files diff merge trace check submit record verify confirm checkout evolve',
  );
  expect(tools.find(({ name }) => name === 'submit').inputSchema.required.sort()).toEqual([
    'area',
    'files',
    'hypothesis',
    'motif',
    'parent',
  ]);
  expect((await call('digest')).content[0].text).toBe((await host.client.digest(tree)).text);
});

test('a client of MCP 2025 is served too', async () => {
  const older = new OlderClient({ name: 'test', version: '1' });
  await older.connect(new OlderTransport(launch()));
  const answer = await older.callTool({ name: 'digest', arguments: {} }).finally(() => older.close());
  expect(answer.content).toEqual((await call('digest')).content);
});

test('check tells what the host would do, and records nothing', async () => {
  const before = (await host.client.tree(tree)).seq;
  expect(await data('check', change(BODIES.win))).toMatchObject({ code: 'WIN', scoreBp: 10_000, signed: false });
  expect(await data('check', change(BODIES.notScored))).toMatchObject({ code: 'NOT_SCORED' });
  expect(await data('check', change(BODIES.typeError))).toMatchObject({
    code: 'typecheck-failed',
    reason: expect.stringContaining('harness/index.ts('),
  });
  expect((await call('check', change(BODIES.root))).content[0].text).toMatch(/^empty-patch: /);
  expect((await host.client.tree(tree)).seq).toBe(before);
});

test('submit makes a local key and signs with it, and stdout holds only protocol', async () => {
  const { id, author } = await data('submit', change(BODIES.win));
  expect(author).toBe((await petri.json(['id', 'show'])).key);
  expect(await host.client.checked(tree, id)).toMatchObject({ author, scoreBp: 10_000 });
  expect(faults).toEqual([]);
});

test('merge joins two changes for submit, and marks where two others clash', async () => {
  const submit = async (motif, files) =>
    (await data('submit', { ...IDEA, ...EXCUSES, parent: 'root', motif, files })).id;
  const notes = { path: 'harness/notes.ts', contents: 'export const NOTE = 1;\n' };
  const twice = indexFile('await ask();\n  return done(await ask()); // Twice.');
  const [parent, merges] = [await submit('twice', [twice]), await submit('notes', [notes])];
  const before = (await host.client.tree(tree)).seq;
  const { files, remove, conflicts } = await data('merge', { parent, merges });
  expect([files, conflicts, (await host.client.tree(tree)).seq]).toEqual([[notes], [], before]);

  const merged = await data('submit', { ...IDEA, ...EXCUSES, motif: 'both', parent, merges, files, remove });
  expect(merged).toMatchObject({ parent, merges, scoreBp: 10_000 });
  expect((await data('files', { id: merged.id })).files).toEqual(expect.arrayContaining([twice, notes]));

  const clash = await data('merge', {
    parent,
    merges: await submit('once', [indexFile('return done(await ask()); // Once.')]),
  });
  expect(clash.conflicts).toEqual([twice.path]);
  expect(clash.files[0].contents).toMatch(/<{7}.*Twice.*={7}.*Once.*>{7}/s);
  expect(await call('merge', { parent, merges: parent })).toMatchObject({ isError: true });
});

test('with --tree, a call for another tree is refused and not sent to this one', async () => {
  const refusal = await call('submit', { ...change(BODIES.tie), tree: 'other' });
  expect(refusal.content[0].text).toContain(`started for tree ${tree} alone`);
});

test.each([
  ['a server', () => ['--url', host.url], () => host.client.trees()],
  ['no ledger', () => [], () => []],
])('on %s, it skips bad lines, answers what came before stdin ended, and exits', async (_, options, trees) => {
  const command = petri.start(['mcp', '--json', ...options()]);
  const request = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'trees', arguments: {} } };
  command.child.stdin.end(`not JSON\n{}\n${JSON.stringify(request)}\r\n`);
  const { code, stdout, stderr } = await command.done;
  expect(code).toBe(0);
  expect(JSON.parse(stdout).result.structuredContent.trees).toEqual(await trees());
  expect(stderr).toContain('An MCP message was dropped');
  expect(existsSync(join(petri.dir, 'state'))).toBe(false);
});
