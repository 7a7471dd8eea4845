// Vitest's global set-up. It gives the run a folder, for what several test files share and for their scratch files.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export default function setUp(project) {
  const folder = mkdtempSync(join(tmpdir(), 'petri-run-'));
  project.provide('runFolder', folder);
  return () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
}
