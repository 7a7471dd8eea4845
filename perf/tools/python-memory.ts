import { readFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { packagePath } from '../../cli/files/package.ts';
import { startRuntime } from '../../cli/local/runtime.ts';
import { Connection } from '../../client/connection.ts';
import { workerSandbox } from '../../client/sandbox.ts';
import type { TestJob } from '../../sandbox/api.ts';
import { directSandbox } from '../../sandbox/direct.ts';
import { NEWEST_ENGINE } from '../../sandbox/engines.ts';
import { type Figure, round } from './figures.ts';
import { exec } from './run.ts';

const MB = 2 ** 20;
const FILL = "kept = []\nwhile True: kept.append('x' * 100_000)";

const jobOf = (contents: string, test: string): TestJob => ({
  engine: NEWEST_ENGINE,
  task: { format: 'python', entry: 'solution.py', exports: [], starter: [], test, fuel: 1e8 },
  solutions: [{ files: [{ path: 'solution.py', contents }], seed: '' }],
});

const SMALL = [jobOf('one = 1', 'from solution import one\nassert one')];
const FULL = [jobOf(FILL, 'import solution'), jobOf('', FILL)];

/** What a hosted isolate's limit covers: the JavaScript heap, buffers and wasm memories. workerd does not show these. */
async function isolateMemory(): Promise<Figure> {
  setFlagsFromString('--expose-gc');
  const collect: (options: { execution: 'async' }) => Promise<void> = runInNewContext('gc');
  async function liveMb(): Promise<number> {
    // Buffers are freed by the collection after the one that finds them.
    for (let i = 0; i < 2; i++) await collect({ execution: 'async' });
    const { heapUsed, external } = process.memoryUsage();
    return (heapUsed + external) / MB;
  }
  const before = await liveMb();
  const sandbox = directSandbox((path) => readFileSync(packagePath(`dist/${path}`)));
  await sandbox.test(FULL);
  const value = (await liveMb()) - before;
  // This keeps the isolate alive until it has been measured.
  await sandbox.test(SMALL);
  const from = 'under Node, with both interpreters full; compiled code is not counted';
  return {
    name: "The Python isolate's heap, buffers and wasm memories",
    value,
    unit: 'MB',
    target: { most: 128 },
    from,
  };
}

async function processGrowth(): Promise<Figure> {
  const token = crypto.randomUUID();
  const server = await startRuntime({ settings: { PETRI_ADMIN_TOKEN: token } });
  const sandbox = workerSandbox(new Connection({ url: server.url, token }));
  async function residentMbAfter(jobs: TestJob[]): Promise<number> {
    await sandbox.test(jobs);
    return Number((await exec('ps', ['-o', 'rss=', '-p', `${server.pid}`])).stdout) / 1024;
  }
  try {
    const before = await residentMbAfter([]);
    const loaded = await residentMbAfter(SMALL);
    return {
      name: "workerd's growth, with both interpreters full",
      value: (await residentMbAfter(FULL)) - before,
      unit: 'MB',
      from: `${round(loaded - before)} MB after one small program; it includes code and the copies made in loading`,
    };
  } finally {
    await server.stop();
  }
}

export const pythonMemory = async (): Promise<Figure[]> => [await isolateMemory(), await processGrowth()];
