// The move to the bucket on the real runtimes, whose processes are killed while it is under way.

import { globSync, mkdirSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { afterAll, expect, test, vi } from 'vitest';
import { packagePath } from '../../cli/files/package.ts';
import { openStateFolder } from '../../cli/local/state-folder.ts';
import { bulkObjects } from '../../client/backups.ts';
import { auditLog } from '../../tree/audit/audit.ts';
import { runDeno, startDeno } from '../../worker/runtime/deno/testing/server.ts';
import { seedNamed, startHost } from '../kits/host.ts';
import { unpackState } from './tables.ts';

const scratch = mkdtempSync(join(tmpdir(), 'petri-test-'));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

/** Under another host's key nothing is checked, so the move is all that writes. */
const SETTINGS = { PETRI_HOST_KEY: seedNamed('another host') };

function count(path, sql) {
  const sqlite = new DatabaseSync(path);
  const [value] = Object.values(sqlite.prepare(sql).get());
  sqlite.close();
  return value;
}

const RUNTIMES = {
  workerd(dir, database) {
    const folder = join(dir, 'state');
    async function start() {
      const host = await startHost(SETTINGS, { folder });
      await host.client.host();
      const kill = () => process.kill(host.pid, 'SIGKILL') && host.stop();
      return { ...host, kill };
    }
    const reopen = async () => (await openStateFolder(folder)).stop();
    return { database, start, reopen, files: () => globSync(join(folder, 'v3/r2/*/blobs/*')).length };
  },
  // A release's Deno server kept the same tables, in one file.
  Deno(dir, released) {
    const folder = join(dir, 'deno');
    const database = join(folder, 'petri.sqlite');
    mkdirSync(folder);
    const sqlite = new DatabaseSync(released);
    sqlite.prepare('vacuum into ?').run(database);
    sqlite.close();
    async function start() {
      const host = await startDeno(SETTINGS, { folder });
      return { ...host, kill: () => host.stop('SIGKILL') };
    }
    async function reopen() {
      const task = runDeno(
        ['task', '--config', packagePath('deno.json'), 'serve', '--port=0', `--state=${folder}`],
        SETTINGS,
      );
      await task.url;
      await task.stop();
    }
    return { database, start, reopen, files: () => globSync(join(folder, 'objects/*/*.br')).length };
  },
};

test.each([
  ['format-1', 'workerd'],
  ['format-2', 'Deno'],
])("%s's data moves by itself on %s, through a kill, and passes its audit", async (name, runtime) => {
  const dir = mkdtempSync(join(scratch, 'release-'));
  const { database, start, files, reopen } = RUNTIMES[runtime](dir, unpackState(name, dir));
  const [objects, bytes] = [count(database, 'select count(*) from objects'), statSync(database).size];

  const killed = await start();
  await vi.waitFor(() => expect(files()).toBeGreaterThan(0), { timeout: 60_000, interval: 2 });
  await killed.kill();

  const host = await start();
  try {
    const audit = async ({ tree }) =>
      auditLog(await Array.fromAsync(host.client.log(tree)), bulkObjects(host.client.connection));
    const expectSound = async () => {
      for (const listed of await host.client.trees()) expect((await audit(listed)).problems).toEqual([]);
    };
    await expectSound();
    await vi.waitFor(() => expect(files()).toBeGreaterThanOrEqual(objects), { timeout: 60_000 });
    await vi.waitFor(() => expect([...killed.logs, ...host.logs].join()).toContain('objects-moved'), {
      timeout: 60_000,
    });
    await expectSound();
  } finally {
    await host.stop();
  }
  expect(count(database, 'select (select count(*) from objects) + (select count(*) from replies)')).toBe(0);
  await reopen();
  expect(statSync(database).size).toBeLessThan(0.7 * bytes);
});
