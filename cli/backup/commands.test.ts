import { copyFileSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { scratchCli } from '../../tests/kits/cli.ts';
import { ADMIN_TOKEN, BODIES, hostAt, startHost } from '../../tests/kits/host.ts';
import { submit } from '../../worker/ledger/testing/story.ts';
import { END, EXPORT, HOME, LINES, LOG, TEXT, TOTALS } from './testing/format-1.ts';

const petri = scratchCli({ PETRI_ADMIN_TOKEN: ADMIN_TOKEN });
const tree = 'format-1';
const read = (name) => readFileSync(join(petri.dir, name), 'utf8');
let local;
let remote;

beforeAll(async () => {
  mkdirSync(join(petri.dir, 'home-me'));
  copyFileSync(join(HOME, 'key.json'), join(petri.dir, 'home-me', 'key.json'));
  [local, remote] = await Promise.all([petri.open().then(({ url }) => hostAt(url)), startHost()]);
});
afterAll(() => remote.stop());

test('an export of format 1 passes fsck --rerun with no server', async () => {
  expect(await petri.json(['fsck', EXPORT, '--rerun'])).toEqual({
    ok: true,
    entries: END.entries,
    head: END.head,
    totals: TOTALS,
    problems: [],
    objectsChecked: true,
    checksRerun: 6,
    replicationsRerun: 0,
    looksRerun: 0,
    links: [],
  });
});

test('fsck of a bare log says that objects were not checked, and restore refuses one', async () => {
  petri.write({ 'log.jsonl': LOG.join('\n') });
  expect((await petri.ok(['fsck', 'log.jsonl'])).stdout).toContain('Objects were not checked');
  const { code, stderr } = await petri.run(['restore', 'log.jsonl']);
  expect([code, stderr]).toEqual([1, expect.stringContaining('is not an export')]);
});

test('a cut export restores nothing', async () => {
  petri.write({ 'cut.jsonl': LINES.slice(0, -3).join('\n') });
  const { code, stderr } = await petri.run(['restore', 'cut.jsonl']);
  expect([code, stderr]).toEqual([3, expect.stringMatching(/cut short.*Nothing was restored/)]);
  expect(await local.client.trees()).toEqual([]);
});

test('an export of format 1 restores, and is exported again byte for byte', async () => {
  expect(await petri.json(['restore', EXPORT])).toEqual({ tree, ...END, restored: true, hosted: false });
  expect(await petri.json(['export', 'backups/first.jsonl'])).toEqual({ tree, file: 'backups/first.jsonl', ...END });
  expect(read('backups/first.jsonl')).toBe(TEXT);
  expect(await petri.json(['restore', EXPORT])).toMatchObject({ restored: false });
});

test('a copy takes versions once its owner, with a key file of format 1, names the new host', async () => {
  await expect(submit(local.client, tree, `${BODIES.win}\n`)).rejects.toThrow(/petri keys host/);
  await petri.ok(['keys', 'host']);
  const version = await local.client.checked(tree, await submit(local.client, tree, `${BODIES.win}\n`));
  expect(version).toMatchObject({ code: 'INSUFFICIENT_VERIFICATIONS', scoreBp: 10_000 });
});

test('a tree moves to another server with the same head, digest and versions', async () => {
  await petri.ok(['export', 'second.jsonl']);
  const wrong = await petri.run(['restore', 'second.jsonl', '--url', remote.url], { env: { PETRI_ADMIN_TOKEN: 'no' } });
  expect(wrong.code).toBe(4);
  expect((await petri.ok(['restore', 'second.jsonl', '--url', remote.url])).stderr).toContain('petri keys host --url');
  expect(await remote.client.digest(tree)).toEqual(await local.client.digest(tree));
  expect(await remote.client.versions(tree)).toEqual(await local.client.versions(tree));
  expect(await petri.json(['fsck', '--url', remote.url])).toMatchObject({ ok: true, entries: END.entries + 3 });
});

test('an export replaces only an earlier export of the same history', async () => {
  await petri.ok(['export', 'backups/first.jsonl']);
  expect(read('backups/first.jsonl')).toBe(read('second.jsonl'));
  expect(readdirSync(join(petri.dir, 'backups'))).toEqual(['first.jsonl']);
  expect((await petri.run(['export', 'home-me/key.json'])).code).toBe(1);
  expect(read('home-me/key.json')).toContain('petri/key/1');
});

test('a server that was put back to an older backup fails fsck, and cannot replace a newer backup', async () => {
  await remote.stop();
  remote = await startHost({}, { port: Number(new URL(remote.url).port) });
  await petri.ok(['restore', EXPORT, '--url', remote.url]);
  const fsck = await petri.run(['fsck', '--url', remote.url]);
  expect([fsck.code, fsck.stdout]).toEqual([3, expect.stringContaining('not the one seen before')]);

  const before = read('backups/first.jsonl');
  const { code, stderr } = await petri.run(['export', 'backups/first.jsonl', '--url', remote.url], { as: 'other' });
  expect([code, stderr]).toEqual([3, expect.stringContaining('The file was kept')]);
  expect(read('backups/first.jsonl')).toBe(before);
  expect(readdirSync(join(petri.dir, 'backups'))).toEqual(['first.jsonl']);
});
