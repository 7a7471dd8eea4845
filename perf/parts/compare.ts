// `petri compare` beside promptfoo, on two prompts and an instant model, and how it grows with the tasks.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { median } from '../../stats/statistics.ts';
import type { Race } from '../tools/compare-race.ts';
import { duration, type Figure, round } from '../tools/figures.ts';
import { exec, type Run } from '../tools/run.ts';

const PROMPTFOO = 'promptfoo@0.126.0';

/** `PETRI_PROMPTFOO` names a folder in which the install outlasts the run. */
async function installPromptfoo(run: Run): Promise<string> {
  const folder = join(resolve(process.env.INIT_CWD ?? '', process.env.PETRI_PROMPTFOO || run.dir), PROMPTFOO);
  const entry = join(folder, 'node_modules/promptfoo/dist/src/entrypoint.js');
  if (!existsSync(entry))
    await exec('npm', ['install', '--prefix', folder, '--ignore-scripts', '--loglevel=error', PROMPTFOO]);
  return entry;
}

const LOOPBACK_ONLY = ['unshare', '--map-root-user', '--net', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];

const execLine = ([program = '', ...args]: string[]) => exec(program, args);

export async function compare(run: Run): Promise<Figure[]> {
  const promptfoo = await installPromptfoo(run);
  const isolation = await execLine([...LOOPBACK_ONLY, 'true']).then(
    () => LOOPBACK_ONLY,
    () => [],
  );
  if (isolation.length === 0) console.log('  This machine gives no network namespace, so both run on its own network.');
  const flags = [...(run.quick ? ['--quick'] : []), ...(run.cpu ? ['--cpu'] : [])];
  const program = join(import.meta.dirname, '../tools/compare-race.ts');
  const { stdout } = await execLine([...isolation, process.execPath, program, run.dir, promptfoo, ...flags]);
  const { tasks, promptfooMs, small, large }: Race = JSON.parse(stdout);

  const middle = (taken: Race['small']) => ({
    ms: median(taken.map(({ ms }) => ms)),
    megabytes: median(taken.map(({ megabytes }) => megabytes)),
  });
  const [few, many, theirs] = [middle(small), middle(large), median(promptfooMs)];
  const growth = `from ${round(tasks)} to ${round(10 * tasks)} tasks`;
  return [
    {
      name: `compare on ${tasks} tasks, against promptfoo`,
      value: theirs / few.ms,
      target: { least: 3 },
      from: `${duration(few.ms)} against ${duration(theirs)} for ${PROMPTFOO}; the aim is 5×`,
    },
    {
      name: `Time, ${growth}`,
      value: many.ms / few.ms,
      target: { most: 11 },
      from: `${duration(few.ms)} to ${duration(many.ms)}`,
    },
    {
      name: `Peak memory, ${growth}`,
      value: many.megabytes / few.megabytes,
      target: { most: 2 },
      from: `${round(few.megabytes)} MB to ${round(many.megabytes)} MB`,
    },
  ];
}
