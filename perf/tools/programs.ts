// The public programs, and the cost of running them as one process each.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { parseSamples, programOf, type Sample } from '../../bench/files/samples.ts';
import { readBench } from '../../cli/files/folders.ts';
import { sum } from '../../stats/statistics.ts';
import { exec, petri, type Run, shared, timed } from './run.ts';

export const programs = shared(async (run): Promise<Sample[]> => {
  const folder = join(run.corpus ?? '', 'multipl-e-js');
  await petri(run, ['bench', 'import', join(folder, 'tasks.jsonl'), '--out', 'tasks']);
  const tasks = (await readBench(join(run.dir, 'tasks'))).map(({ task }) => task);
  const all = parseSamples(readFileSync(join(folder, 'samples.jsonl'), 'utf8'), 'samples.jsonl', tasks);
  return run.quick ? all.slice(0, all.length / 10) : all;
});

/** Gives the arguments that score these programs. */
export function scoreCommand(dir: string, samples: readonly Sample[]): string[] {
  const lines = samples.map(({ task, text }) => JSON.stringify({ task_id: task.id, completion: text }));
  writeFileSync(join(dir, 'samples.jsonl'), lines.join('\n'));
  return ['bench', 'score', 'tasks', 'samples.jsonl', '--json'];
}

export const Scored = z.object({
  passed: z.int(),
  total: z.int(),
  results: z.array(z.object({ outcome: z.string() })),
});

const RUNAWAY_MS = 2000;

interface ProcessCost {
  ms: number;
  sampled: number;
  build: string;
}

/** A program that never ends is left out of the mean, which favours the processes: the sandbox pays for each of those. */
async function costUnder(run: Run, node: string, build: string): Promise<ProcessCost> {
  const all = await programs(run);
  const count = run.quick ? 20 : 200;
  const file = join(run.dir, 'program.cjs');
  const times: number[] = [];
  for (const sample of Array.from(
    { length: count },
    (_, i) => all[Math.floor((i * all.length) / count)] ?? [],
  ).flat()) {
    writeFileSync(file, `${programOf(sample)}\n${sample.task.test}`);
    const options = { env: {}, timeout: RUNAWAY_MS, killSignal: 'SIGKILL' } as const;
    const child = (): Promise<boolean> =>
      exec(node, ['--permission', `--allow-fs-read=${file}`, file], options).then(
        () => true,
        (error: { code?: unknown }) => error.code === 1,
      );
    let ended = false;
    const ms = await timed(run, async () => {
      ended = await child();
    });
    if (ended) times.push(ms);
  }
  return { ms: sum(times) / times.length, sampled: times.length, build };
}

/** One build of Node can take twice as long to start as another, so the faster of this one and npm's counts. */
export const processCost = shared(async (run): Promise<ProcessCost> => {
  await exec('npm', ['install', '--prefix', run.dir, '--loglevel=error', 'node@24']);
  const own = await costUnder(run, process.execPath, 'this Node');
  const npms = await costUnder(run, join(run.dir, 'node_modules/node/bin/node'), "npm's Node 24");
  return own.ms < npms.ms ? own : npms;
});
