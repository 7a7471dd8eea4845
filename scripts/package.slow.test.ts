import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../cli/files/package.ts';
import { scratchCli } from '../tests/kits/cli.ts';
import { copySampleTree } from '../tests/kits/sample.ts';

const petri = scratchCli();

// git-install.slow.test.ts has an installed package build the sample trees from nothing.
test('the package installs and works, from a tarball', async () => {
  await copySampleTree(petri);
  const { stdout } = await petri.ok(['tarball', join(petri.dir, 'state')], {
    program: [process.execPath, packagePath('scripts/try-package.ts')],
  });
  expect(stdout).toMatch(/^Installed from tarball: .*^So do the sample trees/ms);
}, 900_000);
