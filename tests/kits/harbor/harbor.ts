// The real Harbor, for `npm run test:harbor` and perf/. It runs with no network, no telemetry and a home of its own.
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { packagePath } from '../../../cli/files/package.ts';

export const HARBOR = 'harbor==0.26.0';

const exec = promisify(execFile);

export class NoPython extends Error {}

/** Gives the folder of programs. The install is kept in `HARBOR_VENV`, or else in node_modules. */
async function install(): Promise<string> {
  const venv = resolve(process.env.HARBOR_VENV || packagePath(`node_modules/.cache/${HARBOR}`));
  const done = join(venv, HARBOR);
  if (existsSync(done)) return join(venv, 'bin');
  const python = process.env.HARBOR_PYTHON || 'python3';
  await exec(python, ['-c', 'import sys; sys.exit(sys.version_info < (3, 12))']).catch(() => {
    throw new NoPython(`Harbor needs Python 3.12 or later, and ${python} is not that. Name one in HARBOR_PYTHON.`);
  });
  await exec(python, ['-m', 'venv', venv]);
  await exec(join(venv, 'bin/pip'), ['install', '--quiet', '--no-compile', HARBOR]);
  writeFileSync(done, '');
  return join(venv, 'bin');
}

export interface Harbor {
  /** Runs a job over bubblewrap, and gives its folder. */
  job(name: string, args: string[]): Promise<string>;
  /** Runs Harbor's Python, and gives what it printed. */
  python(args: string[]): Promise<string>;
}

/** Commands run in `dir`, and jobs go to its jobs/. */
export async function openHarbor(dir: string): Promise<Harbor> {
  const bin = await install();
  const home = join(dir, 'harbor-home');
  mkdirSync(home, { recursive: true });
  const env = {
    PATH: [dirname(process.execPath), process.env.PATH].join(delimiter),
    HOME: home,
    TMPDIR: home,
    HARBOR_TELEMETRY: '0',
    LITELLM_LOCAL_MODEL_COST_MAP: 'True',
    PYTHONPATH: import.meta.dirname,
    PYTHONPYCACHEPREFIX: join(bin, '../bytecode'),
  };
  const offline = async (program: string, args: string[]): Promise<string> =>
    (await exec('unshare', ['--map-current-user', '--net', join(bin, program), ...args], { cwd: dir, env })).stdout;
  return {
    python: (args) => offline('python', args),
    async job(name, args) {
      const environment = ['-e', 'bubblewrap_environment:Bubblewrap'];
      await offline('harbor', [
        'run',
        ...environment,
        '--jobs-dir',
        'jobs',
        '--job-name',
        name,
        '--quiet',
        '--yes',
        ...args,
      ]);
      return join(dir, 'jobs', name);
    },
  };
}
