import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { type Runtime, startRuntime } from '../../cli/local/runtime.ts';
import { type Backup, restoreTree } from '../../client/backups.ts';
import { Connection } from '../../client/connection.ts';
import type { Envelope } from '../../schema/envelope.ts';
import { rawRequest } from './load.ts';
import { HOST_SEED, TREE } from './made-tree.ts';
import type { Run } from './run.ts';

export const ADMIN_TOKEN: string = crypto.randomUUID();

const SETTINGS = {
  PETRI_HOST_KEY: HOST_SEED,
  PETRI_ADMIN_TOKEN: ADMIN_TOKEN,
  PETRI_REQUESTS_PER_ADDRESS: '1000000',
  PETRI_WRITES_PER_KEY: '1000000',
  PETRI_WRITES_PER_ADDRESS: '1000000',
  PETRI_MB_PER_DAY: '10000',
};

export const newFolder = (run: Run): string => mkdtempSync(join(run.dir, 'server-'));

/** A file of this folder, as a script for `withServer`. */
export async function bundledWorker(file: string): Promise<string | undefined> {
  const entryPoints = [join(import.meta.dirname, file)];
  return (await build({ entryPoints, bundle: true, format: 'esm', minify: true, write: false })).outputFiles[0]?.text;
}

/** The worker as `petri serve` runs it, on disk, with its rate limits raised. */
export async function withServer<T>(folder: string, use: (server: Runtime) => Promise<T>, script?: string): Promise<T> {
  const server = await startRuntime({ folder, settings: SETTINGS, script });
  try {
    return await use(server);
  } finally {
    await server.stop();
  }
}

export const restoreTo = ({ url }: Runtime, backup: Backup): Promise<boolean> =>
  restoreTree(new Connection({ url, token: ADMIN_TOKEN }), backup);

export const TREE_PATH = `/v1/trees/${TREE}`;
export const DIGEST_REQUEST = rawRequest(`${TREE_PATH}/digest`);
export const appendRequest = (envelope: Envelope): Buffer => rawRequest(`${TREE_PATH}/entries`, { envelope });
