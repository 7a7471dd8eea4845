import { expect, test } from 'vitest';
import { packagePath } from '../cli/files/package.ts';
import { scratchCli } from '../tests/kits/cli.ts';

const petri = scratchCli();

test('the package installs and works, from a git URL', async () => {
  const { stdout } = await petri.ok(['git'], { program: [process.execPath, packagePath('scripts/try-package.ts')] });
  expect(stdout).toMatch(/^Installed from git: /m);
}, 900_000);
