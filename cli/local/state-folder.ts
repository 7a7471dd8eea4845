// Two runtimes never write one state folder. Whoever holds its lock runs the worker, and everyone else calls that one.

import { existsSync, globSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { tryLock } from '../../model/lock.ts';
import { messageOf, PetriError } from '../../schema/errors.ts';
import { randomSeed } from '../../schema/keys.ts';
import type { TreeListing } from '../../schema/views.ts';
import { ignore } from '../files/gitignore.ts';
import { folderSetting } from '../files/home.ts';
import { readPrivate, writePrivate } from '../files/private.ts';
import { requireWritableFolder } from '../files/writable.ts';
import { compactDatabase } from './compact.ts';
import { type Runtime, type RuntimeOptions, startRuntime } from './runtime.ts';

export const stateFolder = (): string => folderSetting('PETRI_STATE', '.petri');
export const hasLedger = (folder: string): boolean => existsSync(join(folder, 'v3'));

const Arrival = z.object({ tree: z.string(), createdAt: z.string() });
const arrivalPath = (folder: string): string => join(folder, 'restored.json');

/** A restored tree keeps the date of its first entry, so the folder notes when it came. */
export const noteArrival = (folder: string, tree: string): void =>
  writePrivate(arrivalPath(folder), { tree, createdAt: new Date().toISOString() });

/** Of a folder's trees, the one that was made or restored last. */
export function lastArrival(folder: string, trees: readonly TreeListing[]): string | undefined {
  const restored = readPrivate(arrivalPath(folder), Arrival) ?? [];
  return [trees, restored]
    .flat()
    .toSorted((a, b) => a.createdAt.localeCompare(b.createdAt))
    .at(-1)?.tree;
}

const ServerFile = z.object({
  url: z.string(),
  token: z.string(),
  pid: z.int().positive().optional(),
  serving: z.boolean(),
});
type ServerFile = z.infer<typeof ServerFile>;

export interface LocalServer extends ServerFile, Pick<Runtime, 'recover'> {
  /** Present when this process runs it. */
  stop?(): Promise<void>;
}

export interface OpenOptions extends Pick<RuntimeOptions, 'port' | 'onLog'> {
  /** Runs the worker in this process for as long as it lives, and never borrows another's. */
  serving?: boolean;
}

const WAIT_MS = 120_000;

/**
 * The environment's settings for a server. A model key is not among them. The worker behind a command is for commands
 * alone, which send its admin token, so nobody is given its read token: not even this machine's other users.
 */
function serverSettings(token: string, serving: boolean): Record<string, string> {
  const given = Object.entries(process.env).flatMap(([name, value]) =>
    /^(PETRI|HEDERA)_/.test(name) && value ? [[name, value]] : [],
  );
  const isPublic = serving && z.stringbool().safeParse(process.env.PETRI_PUBLIC?.trim()).data;
  return {
    PETRI_OWNERS: isPublic ? '' : '*',
    ...Object.fromEntries(given),
    ...(serving ? {} : { PETRI_READ_TOKEN: randomSeed() }),
    PETRI_ADMIN_TOKEN: token,
  };
}

const serverPath = (folder: string): string => join(folder, 'server.json');

/** The file says only who is running, so one that is damaged counts as absent. */
function readServer(folder: string): ServerFile | undefined {
  try {
    return readPrivate(serverPath(folder), ServerFile);
  } catch (error) {
    if (error instanceof PetriError) return undefined;
    throw error;
  }
}

/** Only the server that wrote the file knows its token, so an answer proves that the port has not changed hands. */
async function answers({ url, token }: ServerFile): Promise<boolean> {
  const call = { headers: { authorization: `Bearer ${token}` }, signal: AbortSignal.timeout(30_000) };
  const response = await fetch(`${url}/v1/admin/ping`, call).catch(() => undefined);
  return response?.status === 200 && (await response.text().catch(() => '')) === '{"ok":true}';
}

function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}

/** A worker that outlived both its command and its tether has the folder open, with no lock on it. */
async function endOrphan(server: ServerFile | undefined): Promise<void> {
  if (!server?.pid || !signal(server.pid, 0) || !(await answers(server))) return;
  signal(server.pid, 'SIGTERM');
  for (let tries = 0; tries < 20 && signal(server.pid, 0); tries++) await sleep(50);
  signal(server.pid, 'SIGKILL');
}

async function runServer(folder: string, unlock: () => void, options: OpenOptions): Promise<LocalServer> {
  const { serving = false, port, onLog } = options;
  const path = serverPath(folder);
  let runtime: Runtime | undefined;
  const stop = async (): Promise<void> => {
    await runtime?.stop();
    rmSync(path, { force: true });
    unlock();
  };
  try {
    await endOrphan(readServer(folder));
    for (const name of globSync('v3/d1/*/*.sqlite', { cwd: folder })) compactDatabase(join(folder, name));
    const token = process.env.PETRI_ADMIN_TOKEN?.trim() || randomSeed();
    runtime = await startRuntime({ folder, port, onLog, settings: serverSettings(token, serving) });
    const server = { url: runtime.url, token, pid: runtime.pid, serving };
    // A check that the last command's exit cut short did not fail, so it must not count toward giving up.
    const retry = await fetch(`${server.url}/v1/admin/retry?wake=${serving}`, {
      method: 'POST',
      headers: { authorization: `Bearer ${token}` },
    });
    if (!retry.ok)
      throw new PetriError('environment', z.object({ detail: z.string() }).parse(await retry.json()).detail);
    writePrivate(path, server);
    return { ...server, stop, recover: runtime.recover };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function runOrBorrow(folder: string, options: OpenOptions): Promise<LocalServer> {
  if (mkdirSync(folder, { recursive: true, mode: 0o700 })) writeFileSync(join(folder, '.gitignore'), '*\n');
  // In a folder that was there before, git must still skip the ledger, with its host key, and the admin token.
  else for (const name of ['/v3/', '/server.json']) ignore(folder, name);
  for (const deadline = Date.now() + WAIT_MS; Date.now() < deadline; await sleep(50 + Math.random() * 50)) {
    const unlock = tryLock(join(folder, 'lock'));
    if (unlock) return runServer(folder, unlock, options);
    const server = readServer(folder);
    if (!server || !(await answers(server))) continue;
    if (!options.serving) return server;
    if (server.serving)
      throw new PetriError(
        'environment',
        `${folder} is already served at ${server.url}. Use that server, or stop it first.`,
      );
  }
  throw new PetriError(
    'environment',
    `Another petri command has ${folder} open. Let it finish or stop it, then run this again.`,
  );
}

export const requireWritableState = (folder: string): void => requireWritableFolder(folder, 'PETRI_STATE');

export function openStateFolder(folder: string, options: OpenOptions = {}): Promise<LocalServer> {
  return runOrBorrow(folder, options).catch((error: unknown) => {
    requireWritableState(folder);
    if (error instanceof PetriError) throw error;
    throw new PetriError('environment', `Could not open ${folder}: ${messageOf(error)}.`);
  });
}

/** A worker with no ledger, for its sandbox. */
export async function startScratchServer(): Promise<LocalServer> {
  const token = randomSeed();
  const { url, pid, stop, recover } = await startRuntime({ settings: { PETRI_ADMIN_TOKEN: token } });
  return { url, token, pid, serving: false, stop, recover };
}
