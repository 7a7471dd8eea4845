import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inject, vi } from 'vitest';
import { tryLock } from '../../model/lock.ts';

const PATIENTLY = { timeout: 600_000, interval: 200 };

/** The first run is stopped by Ctrl-C once its root is accepted, so that this one build also shows that a demo resumes. */
async function build(petri, folder) {
  rmSync(folder, { recursive: true, force: true });
  const options = { env: { PETRI_STATE: folder } };
  const server = await petri.open(options);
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
 * asks builds it for the whole run.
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
  cpSync(folder, join(petri.dir, 'state'), { recursive: true });
  return JSON.parse(readFileSync(printed, 'utf8'));
}
