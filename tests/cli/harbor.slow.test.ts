// Petri against the real Harbor, over bubblewrap. Installing it takes over a minute, so only `npm run test:harbor` does.
import { cpSync, globSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { writeTrajectory } from '../../cli/compare/atif.ts';
import { scratch } from '../../sandbox/command/testing/scratch.ts';
import { compareDesk, sums } from '../kits/compare.ts';
import { harborTask, MIXED_BENCH, TOOL_TRIAL, under } from '../kits/harbor/folders.ts';
import { openHarbor } from '../kits/harbor/harbor.ts';

const desk = await compareDesk();
const { cli } = desk;

function rewardsIn(job, agent) {
  const trials = globSync(`${job}/*/result.json`).map((path) => JSON.parse(readFileSync(path, 'utf8')));
  return Object.fromEntries(
    trials
      .filter(({ agent_info }) => agent_info.name === agent)
      .map((trial) => [
        trial.task_name,
        trial.exception_info?.exception_message ?? trial.verifier_result.rewards.reward,
      ]),
  );
}

describe.runIf(process.env.npm_lifecycle_event === 'test:harbor')('the real Harbor', { timeout: 1_800_000 }, () => {
  let harbor;
  beforeAll(async () => {
    harbor = await openHarbor(cli.dir);
  }, 1_800_000);

  test('gives exported tasks 1 with its oracle and 0 untouched, and compare reads its job', async () => {
    renameSync(scratch(MIXED_BENCH), join(cli.dir, 'bench'));
    cli.write({
      ...under('bench/python', {
        'task.json': JSON.stringify({ id: 'python', title: 'Half', format: 'python', exports: [] }),
        'PROMPT.md': 'Write half(n).\n',
        'test_solution.py': 'from solution import half\n\ndef test_half():\n    assert half(4) == 2\n',
        'solution.py': 'def half(n):\n    return n / 2\n',
      }),
      'agents.json': JSON.stringify({ agents: [{ name: 'oracle' }, { name: 'nop' }], datasets: [{ path: 'out' }] }),
    });
    cpSync(join(import.meta.dirname, '../../bench/tasks/roman'), join(cli.dir, 'bench/roman'), { recursive: true });
    const { written } = await cli.json(['bench', 'export', 'bench', '--harbor', '--out', 'out']);
    const all = (reward) => Object.fromEntries(written.map(({ folder }) => [folder.slice('out/'.length), reward]));
    expect(written).toHaveLength(10);
    const job = await harbor.job('both', ['--config', 'agents.json', '--n-concurrent', '2']);
    expect([rewardsIn(job, 'oracle'), rewardsIn(job, 'nop')]).toEqual([all(1), all(0)]);
    expect(await cli.json(['compare', `${job}#nop`, `${job}#oracle`])).toMatchObject({
      verdict: 'better',
      change: 1,
      tasks: 10,
    });
  });

  test("runs the tasks that Petri reads, and its jobs' faults and costs are read as they are meant", async () => {
    const files = {
      'environment/Dockerfile': 'FROM ubuntu:24.04\nWORKDIR /app\n',
      'task.toml': '[agent]\ntimeout_sec = 5',
    };
    const instructions = { right: 'echo 42 >answer', wrong: 'true', slow: 'sleep 60', limited: 'limited' };
    for (const [name, text] of Object.entries(instructions))
      cli.write(under(`theirs/${name}`, harborTask({ ...files, 'instruction.md': text })));
    expect(await cli.json(['bench', 'check', 'theirs'])).toMatchObject({ ok: true, tasks: 4 });
    const a = await harbor.job('oracle', ['-p', 'theirs', '-a', 'oracle', '-k', '2']);
    const b = await harbor.job('scripted', ['-p', 'theirs', '-a', 'scripted_agent:Scripted']);
    expect(await cli.json(['compare', a, b])).toMatchObject({
      results: [
        { taskId: 'right', a: [1], b: [1] },
        { taskId: 'slow', a: [1], b: [0] },
        { taskId: 'wrong', a: [1], b: [0] },
      ],
      b: { tokens: 330, costUsd: 0.75, faults: 1 },
      summary: expect.stringContaining('ApiRateLimitError (1)'),
    });
  });

  test('accepts our trials as ATIF, and refuses one that is spoiled', async () => {
    cli.write({ 'data.csv': sums(2) });
    await desk.json('a.md b.md --runs 1 --price 10,50 --trajectories trials');
    const author = { name: 'a', version: '1' };
    const dir = join(cli.dir, 'trials/c');
    writeTrajectory(dir, author, { id: 'tools', prompt: 'Fix it.' }, TOOL_TRIAL);
    writeTrajectory(
      dir,
      author,
      { id: 'silent', prompt: '' },
      { scoreBp: 0, trial: { ...TOOL_TRIAL.trial, transcript: [] } },
    );
    const good = globSync('trials/*/*/*.json', { cwd: cli.dir });
    const text = readFileSync(join(dir, 'tools/1.json'), 'utf8');
    cli.write({ 'spoiled.json': text.replace('"source_call_id": "1"', '"source_call_id": "9"') });
    const validate = [
      'import sys',
      'from harbor.utils.trajectory_validator import TrajectoryValidator',
      'print(*(TrajectoryValidator().validate(path) for path in sys.argv[1:]))',
    ];
    expect(good).toHaveLength(6);
    expect(await harbor.python(['-c', validate.join('\n'), ...good, 'spoiled.json'])).toBe(
      `${'True '.repeat(good.length)}False\n`,
    );
  });
});
