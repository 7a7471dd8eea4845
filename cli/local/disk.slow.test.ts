// A state folder on a small disk of its own, which only a private mount namespace sees.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchCli } from '../../tests/kits/cli.ts';
import { packagePath } from '../files/package.ts';

const canMount = spawnSync('unshare', ['-rm', 'true']).status === 0;
const cli = scratchCli();

test.skipIf(!canMount)('a read-only disk and a full one give the folder, the cause and exit 5', async () => {
  const state = join(cli.dir, 'disk/state');
  cli.write({
    'disks.sh': `petri() { '${process.execPath}' '${packagePath('bin/petri.js')}' "$@"; }
mkdir disk && mount -t tmpfs -o size=24m tmpfs disk
petri restore ${packagePath('cli/backup/testing/format-1/export.jsonl')} > /dev/null 2>&1
mount -o remount,ro disk
petri tree 2>&1; echo "exit $?"
mount -o remount,rw disk
cat /dev/zero > disk/filler
petri tree 2>&1; echo "exit $?"`,
  });
  const { stdout } = await cli.shell('unshare -rm bash disks.sh', { env: { PETRI_STATE: state } });
  expect(stdout.trim().split('\n')).toEqual([
    expect.stringContaining(`Cannot write to ${state}: its file system is read-only`),
    'exit 5',
    expect.stringContaining(`Cannot write to ${state}: its disk is full`),
    'exit 5',
  ]);
});
