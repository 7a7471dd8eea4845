import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inject, vi } from 'vitest';
import { tryLock } from '../../model/lock.ts';
import { workerSharing } from './remembering.ts';

const PATIENTLY = { timeout: 600_000, interval: 200 };

/** The settings of a worker that runs no job which another such worker has run, as the sample tree's host has. */
export const sharingRuns = () => ({ PETRI_WORKER: workerSharing(inject('runFolder'), 'everything') });

/** The first run is stopped by Ctrl-C once its root is accepted, so that this one build also shows that a demo resumes. */
async function build(petri, folder) {
  rmSync(folder, { recursive: true, force: true });
  const options = { env: { PETRI_STATE: folder } };
  // The demo's verifiers share no runs, so each of their reports is a second run of what the host did.
  const server = await petri.open({ env: { ...options.env, ...sharingRuns() } });
  const versions = async () => (await (await fetch(`${server.url}/v1/trees/petri-main/versions`)).json()).versions;
  const first = petri.start(['demo'], options);
  await vi.waitUntil(
    async () => first.child.exitCode !== null || (await versions())?.[0]?.status === 'accepted',
    PATIENTLY,
  );
  const interrupted = await first.stop('SIGINT');
  const demo = await petri.json(['demo'], options);
  await server.stop();
  return { interrupted, demo };
}

/**
 * Gives a scratch CLI the state folder of `petri demo`, and returns what its two runs printed. The first test file that
 * asks builds it for the whole run. From then on the file's workers share their runs with the sample tree's host.
 */
export async function copySampleTree(petri) {
  const folder = join(inject('runFolder'), 'sample');
  const printed = `${folder}.json`;
  const unlock = await vi.waitUntil(() => tryLock(`${folder}.lock`), PATIENTLY);
  try {
    if (!existsSync(printed)) writeFileSync(printed, JSON.stringify(await build(petri, folder)));
  } finally {
    unlock();
  }
  Object.assign(process.env, sharingRuns());
  cpSync(folder, join(petri.dir, 'state'), { recursive: true });
  return JSON.parse(readFileSync(printed, 'utf8'));
}
