import { expect, test } from 'vitest';
import { packagePath } from '../cli/files/package.ts';
import { scratchCli } from '../tests/kits/cli.ts';

const petri = scratchCli();

test('the package installs and works, from a tarball', async () => {
  const { stdout } = await petri.ok(['tarball'], {
    program: [process.execPath, packagePath('scripts/try-package.ts')],
  });
  expect(stdout).toMatch(/^Installed from tarball: .*^So do the sample trees/ms);
}, 900_000);
