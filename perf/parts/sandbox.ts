import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { programOf, type Sample } from '../../bench/files/samples.ts';
import { packagePath } from '../../cli/files/package.ts';
import { directSandbox } from '../../sandbox/direct.ts';
import { median } from '../../stats/statistics.ts';
import { duration, type Figure, round } from '../tools/figures.ts';
import { processCost, programs, Scored, scoreCommand } from '../tools/programs.ts';
import { exec, petri, type Run, timed } from '../tools/run.ts';

/** The processes run one at a time, so one worker is the like-for-like figure. */
const ONE_WORKER = ['--workers', '1'];

export async function score(run: Run): Promise<Figure[]> {
  const command = [...scoreCommand(run.dir, await programs(run)), ...ONE_WORKER];
  const each = await processCost(run);
  let output = '';
  const ms = await timed(run, async () => {
    output = (await petri(run, command)).stdout;
  });
  const { passed, total, results } = Scored.parse(JSON.parse(output));
  const runaways = results.filter(({ outcome }) => outcome === 'timeout').length;
  return [
    {
      name: 'bench score with one worker, against a process for each program',
      value: (each.ms * total) / ms,
      target: { least: 50 },
      from: `${round(total)} programs (${round(passed)} pass, ${runaways} run out of fuel) in ${duration(ms)}; ${duration(each.ms)} a process of ${each.build}, over ${each.sampled}`,
    },
  ];
}

/** Both engines run in this process, turn and turn about, so that a change in the machine's speed falls on both. */
async function againstEngine1(samples: readonly Sample[]): Promise<Figure> {
  const sandbox = directSandbox((path) => readFileSync(packagePath(`dist/${path}`)));
  const jobs = [...Map.groupBy(samples, ({ task }) => task)].map(([task, group]) => ({
    task,
    solutions: group.map((sample) => ({ files: [{ path: task.entry, contents: programOf(sample) }], seed: task.id })),
  }));
  // V8 optimizes wasm on another thread, and a runaway program that starts before that stays in the slow code.
  for (const engine of [1, 2])
    await sandbox.test(jobs.map((job) => ({ ...job, engine, task: { ...job.task, fuel: 1e6 } })));
  const ms = { 1: 0, 2: 0 };
  for (const job of jobs) {
    for (const engine of [1, 2, 2, 1] as const) {
      const start = process.threadCpuUsage();
      await sandbox.test([{ ...job, engine }]);
      const { user, system } = process.threadCpuUsage(start);
      ms[engine] += (user + system) / 2000;
    }
  }
  return {
    name: 'Engine 2, against engine 1',
    value: ms[1] / ms[2],
    target: { least: 1 },
    from: `${round(samples.length)} programs in ${duration(ms[2])} against ${duration(ms[1])}, of one thread's CPU time`,
  };
}

export const engines = async (run: Run): Promise<Figure[]> => [await againstEngine1(await programs(run))];

export async function verify(run: Run): Promise<Figure[]> {
  const each = await processCost(run);
  await petri(run, ['demo']);
  const times: number[] = [];
  for (let i = 0; i < (run.quick ? 1 : 3); i++)
    times.push(await timed(run, () => petri(run, ['verify', 'n001'], `verifier-${i}`)));
  return [
    {
      name: 'A cold petri verify, against 200 processes',
      value: (200 * each.ms) / median(times),
      target: { least: 3 },
      from: `${duration(median(times))} against ${duration(200 * each.ms)}`,
    },
  ];
}

/** The resident memory of a process and its children, in MB. */
async function residentMb(pid: number | undefined): Promise<number> {
  const rows = (await exec('ps', ['-A', '-o', 'pid=,ppid=,rss='])).stdout.split('\n');
  return rows
    .map((row) => row.trim().split(/\s+/).map(Number))
    .reduce((total, [own, parent, kb = 0]) => total + (own === pid || parent === pid ? kb / 1024 : 0), 0);
}

/** A comment makes each program a text of its own, so that no run can stand in for another. */
async function scoreDistinct(run: Run, samples: readonly Sample[]): Promise<{ ms: number; mb: number }> {
  const command = scoreCommand(
    run.dir,
    samples.map((sample, i) => ({ ...sample, text: `${sample.text}\n// ${i}` })),
  );
  let mb = 0;
  const ms = await timed(run, async () => {
    const scoring = petri(run, [...command, ...ONE_WORKER]);
    while (!(await Promise.race([scoring, sleep(250)]))) mb = Math.max(mb, await residentMb(scoring.child.pid));
  });
  return { ms, mb };
}

export async function scale(run: Run): Promise<Figure[]> {
  const samples = await programs(run);
  const small = await scoreDistinct(run, samples);
  const large = await scoreDistinct(run, Array.from({ length: 10 }, () => samples).flat());
  const sizes = `${round(samples.length)} to ${round(samples.length * 10)} runs`;
  return [
    {
      name: `Time, from ${sizes}`,
      value: large.ms / small.ms,
      target: { most: 11 },
      from: `${duration(small.ms)} to ${duration(large.ms)}`,
    },
    {
      name: `Peak memory, from ${sizes}`,
      value: large.mb / small.mb,
      target: { most: 1.5 },
      from: `${round(small.mb)} MB to ${round(large.mb)} MB, in the CLI and workerd together`,
    },
  ];
}
