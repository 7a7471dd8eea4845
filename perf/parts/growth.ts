import { globSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import type { Runtime } from '../../cli/local/runtime.ts';
import type { Backup } from '../../client/backups.ts';
import { PetriClient } from '../../client/client.ts';
import { median, sum } from '../../stats/statistics.ts';
import { DIGEST_TOKENS } from '../../tree/views/digest/digest.ts';
import { storedState } from '../../worker/db/entries.ts';
import { sqliteDatabase } from '../../worker/db/sqlite.ts';
import { duration, type Figure, round } from '../tools/figures.ts';
import { caller, rawRequest } from '../tools/load.ts';
import { MadeTree, TREE } from '../tools/made-tree.ts';
import { petri, type Run, timed } from '../tools/run.ts';
import { appendRequest, DIGEST_REQUEST, newFolder, restoreTo, TREE_PATH, withServer } from '../tools/server.ts';

type Times = Record<'restore' | 'fsck' | 'restart' | 'wake' | 'append' | 'digest', number>;
type Costs = Times & { entries: number; tokens: number; stateMb: number };

/** workerd does not tell the size of an isolate's heap, so the same fold of the same rows is weighed in this process. */
async function weighState(folder: string): Promise<number> {
  setFlagsFromString('--expose-gc');
  const heap = (): number => {
    runInNewContext('gc()');
    return process.memoryUsage().heapUsed;
  };
  const [file = ''] = globSync('v3/d1/**/*.sqlite', { cwd: folder }).filter((path) => !path.includes('metadata'));
  const sqlite = new DatabaseSync(join(folder, file));
  const before = heap();
  const state = await storedState(sqliteDatabase(sqlite), TREE);
  const bytes = heap() - before;
  sqlite.close();
  if (!state) throw new Error('The database holds no tree.');
  return bytes / 2 ** 20;
}

/** One client appends, then reads the digest, over and over. Each timed append gives a version its verdict. */
async function timeTurns(run: Run, server: Runtime, made: MadeTree): Promise<Pick<Times, 'append' | 'digest'>> {
  const turns = run.quick ? 9 : 99;
  const requests = [...(await made.reports(turns)), ...(await made.reports(turns, true))].map(appendRequest);
  const [appends, digests]: [number[], number[]] = [[], []];
  const { send, close } = await caller(server.url);
  for (const request of requests) {
    appends.push(await timed(run, () => send(request), server.pid));
    digests.push(await timed(run, () => send(DIGEST_REQUEST), server.pid));
  }
  close();
  return { append: median(appends.slice(turns)), digest: median(digests.slice(turns)) };
}

/** Each wake follows one more entry, so it meets the snapshot at every distance from the log's end. */
async function timeWakes(run: Run, server: Runtime, made: MadeTree): Promise<number> {
  const wakes: number[] = [];
  const { send, close } = await caller(server.url);
  for (const report of await made.reports(run.quick ? 9 : 97)) {
    await send(appendRequest(report));
    await server.evict?.(TREE);
    wakes.push(await timed(run, () => send(rawRequest(TREE_PATH)), server.pid));
  }
  close();
  return median(wakes);
}

const timeRestore = (run: Run, backup: Backup, folder = newFolder(run)): Promise<number> =>
  withServer(folder, (server) => timed(run, () => restoreTo(server, backup), server.pid));

const timeRestart = (run: Run, folder: string): Promise<number> =>
  withServer(folder, async ({ url, pid }) => {
    const client = new PetriClient({ url });
    await client.trees();
    return timed(run, () => client.tree(TREE), pid);
  });

async function samples(count: number, time: () => Promise<number>): Promise<number[]> {
  const times: number[] = [];
  while (times.length < count) times.push(await time());
  return times;
}

async function costsOf(run: Run, made: MadeTree, backup: Backup): Promise<Costs> {
  const folder = newFolder(run);
  const restore = await timeRestore(run, backup, folder);
  const stateMb = await weighState(folder);
  const restart = median(await samples(run.quick ? 1 : 9, () => timeRestart(run, folder)));
  return withServer(folder, async (server) => {
    const client = new PetriClient({ url: server.url });
    const turns = await timeTurns(run, server, made);
    const wake = await timeWakes(run, server, made);
    const auditor = `auditor-${backup.lines.length}`;
    const fsck = await timed(run, () => petri(run, ['fsck', '--url', server.url], auditor), server.pid);
    const { tokens } = await client.digest(TREE);
    return { entries: backup.lines.length, restore, stateMb, restart, wake, ...turns, fsck, tokens };
  });
}

export async function growth(run: Run): Promise<Figure[]> {
  const few = run.quick ? 100 : 1000;
  const made = new MadeTree();
  const smallTree = await made.grow(few);
  const small = await costsOf(run, made, smallTree);
  // A short run can fall wholly in a machine's fast or slow spell. So both sizes restore as many versions in all.
  const restoreSmall = (): Promise<number> => timeRestore(run, smallTree);
  const before = await samples(run.quick ? 0 : 4, restoreSmall);
  const large = await costsOf(run, made, await made.grow(few * 10));
  const restores = [small.restore, ...before, ...(await samples(run.quick ? 0 : 5, restoreSmall))];
  small.restore = sum(restores) / restores.length;
  const many = `${round(few * 10)} versions`;
  const grown = (name: string, cost: keyof Times, most?: number): Figure => ({
    name: `${name}, from ${round(few)} to ${many}`,
    value: large[cost] / small[cost],
    target: most === undefined ? undefined : { most },
    from: `${duration(small[cost])} to ${duration(large[cost])}`,
  });
  return [
    grown('An append', 'append', 2),
    grown('The first digest after it', 'digest', 2),
    grown('fsck', 'fsck', 11),
    grown('restore', 'restore', 11),
    grown("A ledger's wake", 'wake', 2),
    grown('The first read after a restart', 'restart', 2),
    {
      name: `The digest's size at ${many}`,
      value: large.tokens,
      unit: 'tokens',
      target: { most: DIGEST_TOKENS },
      from: `${round(small.tokens)} tokens at ${round(few)}`,
    },
    {
      name: `The ledger's state at ${many}`,
      value: large.stateMb,
      unit: 'MB',
      target: { most: 64 },
      from: `${round(large.entries)} entries; ${round(small.stateMb)} MB at ${round(few)}; an isolate has 128 MB`,
    },
  ];
}
