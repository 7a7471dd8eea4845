// A real shell, whose `petri` commands run in the test's process. The other end of this is bin/petri.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { packagePath } from '../../cli/files/package.ts';
import { runCommand, testEnv } from './command.ts';

async function answer(call) {
  const fieldsOf = (name) => readFileSync(join(call, name), 'utf8').split('\0').slice(0, -1);
  const [cwd, ...args] = fieldsOf('args');
  const env = Object.fromEntries(fieldsOf('env').map((pair) => pair.split(/=(.*)/s, 2)));
  const { code, ...output } = await runCommand(args, { cwd, env });
  for (const [name, printed] of Object.entries(output)) writeFileSync(join(call, name), printed);
  await writeFile(join(call, 'code'), `${code}\n`);
}

/** `argv` is the shell with its arguments. */
export async function runShell([shell, ...args], { cwd, env }) {
  const calls = mkdtempSync(join(tmpdir(), 'petri-calls-'));
  const PATH = [join(import.meta.dirname, 'bin'), dirname(process.execPath), testEnv().PATH].join(delimiter);
  const { PETRI_WORKER } = testEnv();
  const child = spawn(shell, args, {
    cwd,
    env: {
      PETRI_WORKER,
      ...env,
      PATH,
      NODE: process.execPath,
      PETRI_BIN: packagePath('bin/petri.js'),
      PETRI_CALLS: calls,
    },
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  });
  createInterface({ input: child.stdio[3] }).on('line', answer);
  const [[code], stdout, stderr] = await Promise.all([once(child, 'close'), text(child.stdout), text(child.stderr)]);
  rmSync(calls, { recursive: true });
  return { code, stdout, stderr };
}
