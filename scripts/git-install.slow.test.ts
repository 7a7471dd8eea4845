import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';

test('the package installs from a git URL, and builds the sample trees', async () => {
  const { stdout } = await promisify(execFile)(process.execPath, [join(import.meta.dirname, 'try-package.ts'), 'git']);
  expect(stdout).toMatch(/^Installed from git: .*^So do the sample trees/ms);
}, 900_000);
