import { copyFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test, vi } from 'vitest';
import { scratchCli } from '../../tests/kits/cli.ts';
import { keyNamed } from '../../tests/kits/host.ts';
import { END, EXPORT, HOME } from '../backup/testing/format-1.ts';
import { LocalConnection } from './connection.ts';
import { openStateFolder } from './state-folder.ts';
import { childOf, isRunning, PATIENTLY } from './testing/processes.ts';

const petri = scratchCli();
const tree = 'format-1';
const connect = () => new LocalConnection(() => openStateFolder(join(petri.dir, 'state')));

beforeAll(() => {
  mkdirSync(join(petri.dir, 'home-me'));
  copyFileSync(join(HOME, 'key.json'), join(petri.dir, 'home-me', 'key.json'));
});

test('several commands at once on a new folder all finish, whichever of them runs the worker', async () => {
  const restores = await Promise.all([1, 2, 3].map(() => petri.json(['restore', EXPORT])));
  expect(restores.map(({ head }) => head)).toEqual([END.head, END.head, END.head]);
  const [moved] = await Promise.all(
    [['keys', 'host'], ['digest'], ['export', 'copy.jsonl']].map((args) => petri.json(args)),
  );
  expect(moved.revision).toBe(2);
});

test('a command carries on when the one whose worker it uses is killed, and that worker ends too', async () => {
  const server = await petri.serve();
  const workerd = childOf(server, /workerd/);
  const borrower = connect();
  const waiting = borrower.client.version(tree, 'n004', { wait: 1, until: 'verdict' });
  const { keys } = await borrower.client.tree(tree);
  await server.stop('SIGKILL');
  expect(await waiting).toMatchObject({ code: 'NOT_SCORED' });
  expect((await borrower.client.host()).key).toBe(keys.host);
  expect(isRunning(workerd)).toBe(false);

  const verifier = (await keyNamed('first')).pub;
  expect((await petri.json(['keys', 'add', '--verifier', verifier])).revision).toBe(3);
  await borrower.close();
});

test('a killed command takes its worker with it, with no other command to clear up', async () => {
  const server = await petri.serve();
  const workerd = childOf(server, /workerd/);
  expect(isRunning(workerd)).toBe(true);
  await server.stop('SIGKILL');
  await vi.waitUntil(() => !isRunning(workerd), PATIENTLY);
});

test('a worker that outlives its tether is ended by the next command, which outlasts the death of its own', async () => {
  const server = await petri.serve();
  const orphan = childOf(server, /workerd/);
  process.kill(childOf(server, /(^|\/)sh$/), 'SIGKILL');
  await server.stop('SIGKILL');
  expect(isRunning(orphan)).toBe(true);

  const next = await openStateFolder(join(petri.dir, 'state'));
  const connection = new LocalConnection(async () => next);
  expect(isRunning(orphan)).toBe(false);
  process.kill(next.pid, 'SIGKILL');
  expect((await connection.client.tree(tree)).seq).toBe(END.entries + 2);
  await connection.close();
});

test('a damaged server.json stops nothing, and the ledger has come through all this whole', async () => {
  petri.write({ 'state/server.json': '{"url":' });
  expect(await petri.json(['fsck'])).toMatchObject({ ok: true, entries: END.entries + 2 });
});
