import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { packagePath } from '../../../../cli/files/package.ts';

/** Runs a line in a real shell, as a new user who has `petri` on their PATH and nothing else: no key and no ledger. */
export function runAsStranger(scratch, line, env = {}) {
  const home = mkdtempSync(join(scratch, 'stranger-'));
  const bin = join(home, 'bin');
  mkdirSync(bin);
  symlinkSync(packagePath('bin/petri.js'), join(bin, 'petri'));
  const PATH = [bin, dirname(process.execPath), process.env.PATH].join(delimiter);
  return new Promise((resolve) => {
    execFile('sh', ['-c', line], { cwd: home, env: { HOME: home, PATH, ...env } }, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
  });
}
