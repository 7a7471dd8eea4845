import { availableParallelism } from 'node:os';
import type { Command } from 'commander';
import { passAtK, type SampleResult, scoreSamples } from '../../bench/evaluate/score.ts';
import { type TaskProblem, validateTask } from '../../bench/evaluate/validate.ts';
import { importTasks } from '../../bench/files/import.ts';
import { PetriError } from '../../schema/errors.ts';
import { oneLine } from '../../schema/text.ts';
import { plural, shellWord } from '../../tree/views/words.ts';
import { readBench, readTextFile, writeFolder } from '../files/folders.ts';
import { openSamples } from '../files/samples.ts';
import { paint, progress, table, warn } from '../print/output.ts';
import { examples, integer, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';

const DIR_HELP = 'a folder of task folders';

/** A worker uses one core, takes about a second to start and holds about 200 MB. */
const SAMPLES_PER_WORKER = 800;
const MAX_WORKERS = 4;

async function importBench(session: Session, path: string, { out }: { out: string }): Promise<void> {
  const { files, tasks, references } = importTasks(await readTextFile(path), path);
  await writeFolder(out, files);
  session.print(
    { dir: out, tasks, references },
    () =>
      `Wrote ${plural(tasks, 'task')} to ${out}, ${references} with a reference. Next:\n  petri bench check ${shellWord(out)}`,
  );
}

async function check(session: Session, dir: string): Promise<void> {
  const tasks = await readBench(dir);
  const sandbox = session.sandbox();
  const show = progress('Checking');
  const problems: TaskProblem[] = [];
  for (const [i, task] of tasks.entries()) {
    const problem = await validateTask(sandbox, task);
    if (problem) problems.push(problem);
    show(i + 1, tasks.length);
  }

  const noReference = tasks.filter(({ reference }) => !reference).map(({ task }) => task.id);
  const unproven = `${plural(noReference.length, 'task has', 'tasks have')} no reference to show that the tests can pass`;
  session.print({ ok: problems.length === 0, tasks: tasks.length, problems, noReference }, () =>
    [
      ...problems.map(({ taskId, code, why }) => `${paint('bold', taskId)}  ${paint('red', code)}  ${why}`),
      ...(noReference.length > 0 ? [`${unproven}: ${oneLine(noReference.join(', '), 120)}`] : []),
      `Checked ${plural(tasks.length, 'task')}: ${plural(problems.length, 'problem')}.`,
    ].join('\n'),
  );
  if (problems.length > 0) {
    throw new PetriError(
      'bad-input',
      `Fix or remove ${plural(problems.length, 'task')} in ${dir} before making a tree from it.`,
    );
  }
}

async function score(session: Session, dir: string, path: string, options: { workers?: number }): Promise<void> {
  const tasks = (await readBench(dir)).map(({ task }) => task);
  const samples = await openSamples(path, tasks);
  const show = progress('Testing');
  const workers =
    options.workers ?? Math.min(Math.ceil(samples.total / SAMPLES_PER_WORKER), availableParallelism(), MAX_WORKERS);
  const sandboxes = Array.from({ length: workers }, () => session.newSandbox());
  const results: SampleResult[] = [];
  for await (const block of samples.blocks()) {
    const scored = await scoreSamples(sandboxes, block, (done) => show(results.length + done, samples.total));
    for (const result of scored) results.push(result);
  }

  const sampled = new Set(results.map(({ taskId }) => taskId)).size;
  if (sampled < tasks.length) warn(`pass@k covers only the tasks that have samples: ${sampled} of ${tasks.length}.`);
  const count = (outcome: string): number => results.filter((result) => result.outcome === outcome).length;
  const others = ['fail', 'timeout', 'crash'].map((outcome) => `${count(outcome)} ${outcome}`);
  const rates = passAtK(results);
  session.print({ passed: count('pass'), total: results.length, tasks: sampled, passAtK: rates, results }, () =>
    [
      `${count('pass')} of ${plural(results.length, 'sample')} passed, on ${plural(sampled, 'task')} (${others.join(', ')}).`,
      table(rates.map(({ k, bp }) => [`pass@${k}`, `${(bp / 100).toFixed(2)}%`])),
    ].join('\n'),
  );
}

export function benchCommand(program: Command): void {
  const bench = program.command('bench').description('import, check and score a folder of tasks');
  bench
    .command('import')
    .description("turn a public benchmark's JavaScript tasks into task folders")
    .argument('<file>', 'MultiPL-E, HumanEval-X or HumanEvalPack JSON Lines, gzipped or not')
    .requiredOption('--out <dir>', 'a new or empty folder')
    .addHelpText('after', examples('petri bench import humaneval_js.jsonl.gz --out tasks'))
    .action(withSession(importBench));
  bench
    .command('check')
    .description('check that each reference passes and that an empty solution fails; exit 1 if not')
    .argument('<dir>', DIR_HELP)
    .action(withSession(check));
  bench
    .command('score')
    .description('test each sample and print pass@k')
    .argument('<dir>', DIR_HELP)
    .argument(
      '<samples>',
      "JSON Lines of {task_id, completion}, which follows the task's prompt, or {task_id, solution}",
    )
    .option(
      '--workers <n>',
      `processes to test in (default: one a core, up to ${MAX_WORKERS}, and fewer for a small file)`,
      integer(1, 32),
    )
    .addHelpText('after', examples('petri bench score tasks samples.jsonl'))
    .action(withSession(score));
}
