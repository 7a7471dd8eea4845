import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { ERROR_CODES, PetriError } from '../../../schema/errors.ts';
import { Submission } from '../../../schema/version.ts';
import { StatusCode } from '../../../schema/views.ts';
import { docText } from '../../../tests/kits/docs.ts';
import { BODIES, plant, startHost } from '../../../tests/kits/host.ts';
import { readConfig } from '../../platform/config.ts';
import { ROUTES } from '../routes/index.ts';
import { llmsText } from './llms.ts';

const CLI_ONLY = ['interrupted', 'cap-reached', 'provider-refused'];
const TOKEN = 'a read token';
const AWKWARD = `// "Quotes", a \\ backslash, a\ttab, 100%s, $HOME, \`ticks\`, é and 🧫.\n  ${BODIES.root}`;

const scratch = mkdtempSync(join(tmpdir(), 'petri-test-'));
let host;
const get = (path) => fetch(host.url + path, { headers: { authorization: `Bearer ${TOKEN}` } });
const servedScript = async () => /```sh\n([\s\S]*?)```/.exec(await (await get('/llms.txt')).text())[1];

beforeAll(async () => {
  host = await startHost({ PETRI_READ_TOKEN: TOKEN });
  await plant(host, { tree: 'a-first', root: AWKWARD });
  await plant(host, { tree: 'b-second' });
  mkdirSync(join(scratch, 'bin'));
  for (const tool of 'curl openssl cat cp grep od sed tail tr'.split(' ')) {
    const places = process.env.PATH.split(delimiter).map((folder) => join(folder, tool));
    symlinkSync(places.find(existsSync), join(scratch, 'bin', tool));
  }
});
afterAll(async () => {
  await host.stop();
  rmSync(scratch, { recursive: true });
});

/** Runs a script with nothing on its PATH but curl, openssl and a few POSIX tools. */
function runScript(script, settings) {
  const env = { PATH: join(scratch, 'bin'), PETRI_READ_TOKEN: TOKEN, ...settings };
  return promisify(execFile)('/bin/sh', ['-c', script], { cwd: mkdtempSync(join(scratch, 'agent-')), env });
}

describe('the shell example', () => {
  test('from /llms.txt, takes an agent from the base URL to a trace, with its file intact', async () => {
    const { stdout } = await runScript(await servedScript(), { PETRI_TREE: 'a-first' });
    const [version, trace] = stdout.trim().split('\n').slice(-2).map(JSON.parse);
    expect(stdout).toContain((await host.client.digest('a-first', { at: version.seq - 1 })).text);
    expect(version).toMatchObject({ tree: 'a-first', number: 'n001', code: 'INSUFFICIENT_VERIFICATIONS', deltaBp: 0 });
    expect(version.failures).toHaveLength(5);
    expect(trace.task).toBe('add-1');
    expect(trace.failures[0].events[0].request).toContain('x + 1');

    const index = async (ref) => (await host.client.files('a-first', ref)).at(-1).contents;
    expect(await index(version.id)).toBe(`${await index('root')}// A comment changes no result.\n`);
  });

  test('posts to the tree that is named', async () => {
    await runScript(await servedScript(), { PETRI_TREE: 'b-second' });
    expect(await host.client.version('b-second', 'n001')).toMatchObject({ motif: 'first-contact', scoreBp: 1667 });
  });

  test('lists the trees when there are several and none is named', async () => {
    const refusal = { code: 1, stdout: '', stderr: expect.stringMatching(/PETRI_TREE.* a-first b-second/) };
    await expect(runScript(await servedScript())).rejects.toMatchObject(refusal);
  });

  test("stops at a refusal, and shows the server's reason", async () => {
    const run = runScript(await servedScript(), { PETRI_READ_TOKEN: '' });
    await expect(run).rejects.toMatchObject({ code: 1, stderr: expect.stringContaining('This server is private') });
  });
});

describe('/llms.txt', () => {
  test('names only its own origin, and only routes that exist', async () => {
    const text = await (await get('/llms.txt')).text();
    const urls = text.match(/https?:\/\/[^\s)'?]+/g).map((url) => new URL(url));
    expect(new Set(urls.map((url) => url.origin))).toEqual(new Set([host.url]));
    const shape = (path) => path.replace(/:\w+|[A-Z]{2,}|\bhead\b/g, '*');
    const known = ['/', '/mcp', ...ROUTES.map(({ path }) => shape(path))];
    for (const url of urls) expect(known).toContain(shape(url.pathname));
  });

  test("says what this server's settings are", () => {
    const open = llmsText('https://a.example', readConfig({}));
    const settings = { PETRI_READ_TOKEN: 'hush-hush', PETRI_READ_ONLY: '1', PETRI_VERSIONS_PER_DAY: '7' };
    const closed = llmsText('https://a.example', readConfig(settings));
    expect(open).toContain('Reads need no account');
    expect(closed).toMatch(/is private[\s\S]*read-only[\s\S]*takes 7 versions a day/);
    expect(closed).not.toContain('hush-hush');
  });

  test('names every field of a proposal, and every verdict', () => {
    const text = llmsText('https://a.example', readConfig({}));
    for (const field of Object.keys(Submission.shape)) expect(text).toContain(field);
    for (const code of StatusCode.options.filter((name) => /^[A-Z]/.test(name)))
      expect(text.toUpperCase()).toContain(code);
  });
});

test('a file that a version lacks is refused with the names of those it has', async () => {
  const response = await get('/v1/trees/a-first/versions/root/files/harness/loop.ts');
  expect(response.status).toBe(404);
  expect((await response.json()).detail).toContain('harness/contract.ts, harness/index.ts');
});

test('docs/api.md lists every error code under its status', () => {
  const rows = docText('docs/api.md').replace(/ +/g, ' ').split('\n');
  for (const code of ERROR_CODES.filter((name) => !CLI_ONLY.includes(name))) {
    const { status } = new PetriError(code, '');
    expect(rows.find((row) => row.startsWith(`| ${status} |`))).toContain(`\`${code}\``);
  }
});
