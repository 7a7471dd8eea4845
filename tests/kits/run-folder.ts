// Vitest's global set-up. It gives the run a folder, for what several test files share and for their scratch files.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startMemory } from './remembering.ts';

export default async function setUp(project) {
  const folder = mkdtempSync(join(tmpdir(), 'petri-run-'));
  project.provide('runFolder', folder);
  const endMemory = await startMemory(folder);
  return () => {
    endMemory();
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  };
}
