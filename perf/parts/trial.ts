// What a trial of a trivial command costs in Petri, beside the bare command and beside Harbor's trial on bubblewrap.
import assert from 'node:assert/strict';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeFolder } from '../../cli/files/folders.ts';
import { median } from '../../stats/statistics.ts';
import { HARBOR, NoPython, openHarbor } from '../../tests/kits/harbor/harbor.ts';
import { duration, type Figure } from '../tools/figures.ts';
import { exec, petri, type Run, timed } from '../tools/run.ts';

const COMMAND = 'echo 42 | tee answer';
const TEST = 'grep -qx 42 answer && echo 1 >$LOGS/reward.txt || echo 0 >$LOGS/reward.txt';

/** Both tools read the one Harbor task, and both agents run its instruction as a script. */
const FILES = {
  'a/harness.json': '{"run": "bash"}',
  'b/harness.json': '{"run": "bash -"}',
  'text.csv': `input,expected\n${COMMAND},42\n`,
  'tasks/one/task.toml': '',
  'tasks/one/instruction.md': COMMAND,
  'tasks/one/environment/Dockerfile': 'FROM ubuntu:24.04\nWORKDIR /app\n',
  'tasks/one/solution/solve.sh': COMMAND,
  'tasks/one/tests/test.sh': `#!/bin/bash\n${TEST.replaceAll('$LOGS', '/logs/verifier')}\n`,
};

interface Taken {
  /** A command of the fewest trials, with its start. */
  whole: number;
  /** What one more trial adds to it. */
  each: number;
}

export async function trial(outer: Run): Promise<Figure[]> {
  const run = { ...outer, dir: join(outer.dir, 'trial') };
  await writeFolder(
    run.dir,
    Object.entries(FILES).map(([path, contents]) => ({ path, contents })),
  );
  const harbor = await openHarbor(run.dir).catch((error: unknown) => {
    if (!(error instanceof NoPython)) throw error;
    console.log(`  Skipped: ${error.message}`);
  });
  if (!harbor) return [];
  let jobs = 0;

  const bare = (scripts: string[]) => async (trials: number) => {
    for (let i = 0; i < trials; i++)
      for (const script of scripts)
        await exec('bash', ['-c', script], { cwd: run.dir, env: { ...process.env, LOGS: '.' } });
  };
  // A shard runs every run, where a comparison would stop early. `--fresh` makes it run and score each one.
  const inPetri = (tasks: string) => async (trials: number) => {
    const options = ['--tasks', tasks, '--runs', String(trials / 2), '--concurrency', '1', '--json'];
    const { stdout, stderr } = await petri(run, ['compare', 'a', 'b', ...options, '--fresh', '--shard', '1/1']);
    assert.equal(JSON.parse(stdout).trials, trials);
    assert.match(stderr, new RegExp(`^Estimate: ${trials} trials,`, 'm'));
    // The next shard would go on from these trials, and run none. Removing them is timed too, and takes little.
    rmSync(join(run.dir, 'state/compare'), { recursive: true });
  };
  const inHarbor = async (trials: number): Promise<void> => {
    const options = ['-p', 'tasks', '-a', 'scripted_agent:Scripted', '-k', String(trials), '--n-concurrent', '1'];
    const { stats } = JSON.parse(readFileSync(join(await harbor.job(`job-${++jobs}`, options), 'result.json'), 'utf8'));
    assert.deepEqual([stats.n_completed_trials, stats.n_errored_trials], [trials, 0]);
    assert.deepEqual(stats.evals.scripted__tasks.metrics, [{ mean: 1 }]);
  };

  const ways = {
    command: bare([COMMAND]),
    commandAndTest: bare([COMMAND, TEST]),
    text: inPetri('text.csv'),
    tested: inPetri('tasks'),
    harbor: inHarbor,
  };
  const [few, more] = [2, run.quick ? 10 : 100];
  const taken = new Map(Object.values(ways).map((way): [typeof way, Taken[]] => [way, []]));
  for (const way of taken.keys()) await way(few);
  for (let round = 0; round < (run.quick ? 1 : 3); round++) {
    for (const [way, times] of taken) {
      const [short, long] = [await timed(run, () => way(few)), await timed(run, () => way(few + more))];
      times.push({ whole: short, each: (long - short) / more });
    }
  }
  const { stdout } = await petri(run, ['compare', 'a', 'b', '--tasks', 'tasks', '--runs', '1', '--json']);
  assert.equal(JSON.parse(stdout).b.score, 1);

  const ms = (name: keyof typeof ways, of: keyof Taken = 'each'): number =>
    median(taken.get(ways[name])?.map((one) => one[of]) ?? []);
  const besideHarbor = (name: string, of: keyof Taken): Figure => ({
    name,
    value: ms('tested', of) / ms('harbor', of),
    target: { most: 0.2 },
    from: `${duration(ms('tested', of))} against ${duration(ms('harbor', of))} for ${HARBOR}`,
  });
  const over = (name: string, own: number, alone: number): Figure => ({
    name,
    value: own - alone,
    unit: 'ms',
    target: { most: 100 },
    from: `${duration(own)} against ${duration(alone)}; the aim is 30 ms`,
  });
  return [
    over('A trial, beyond the bare command', ms('text'), ms('command')),
    over('A trial and its test, beyond the two bare commands', ms('tested'), ms('commandAndTest')),
    besideHarbor("A trial and its test, as a part of Harbor's", 'each'),
    besideHarbor(`A whole command of ${few} such trials, likewise`, 'whole'),
  ];
}
