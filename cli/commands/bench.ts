import { availableParallelism } from 'node:os';
import type { Command } from 'commander';
import { FailureCounts, failureOf } from '../../bench/evaluate/failures.ts';
import { passAtK, type SampleResult, scoreSamples } from '../../bench/evaluate/score.ts';
import { validateTasks } from '../../bench/evaluate/validate.ts';
import { nullWarning, type Sample } from '../../bench/files/samples.ts';
import { validateTextTasks } from '../../bench/scorers/text.ts';
import type { CommandTask } from '../../schema/command-task.ts';
import { mapConcurrently } from '../../schema/concurrent.ts';
import { PetriError } from '../../schema/errors.ts';
import { LIMITS } from '../../schema/limits.ts';
import { oneLine, printable } from '../../schema/text.ts';
import { plural } from '../../schema/words.ts';
import { readBench } from '../files/folders.ts';
import { openSamples } from '../files/samples.ts';
import { readMixedTasks, type TaskOptions } from '../files/task-folders.ts';
import { localSandbox } from '../local/sandbox.ts';
import { timeLimit } from '../local/time-limit.ts';
import { paint, progress, table, warn } from '../print/output.ts';
import { examples, integer, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';
import { benchExportCommand } from './bench-export.ts';
import { importBench, withTaskOptions } from './bench-import.ts';
import { benchMineCommand } from './bench-mine.ts';
import { benchSplitCommand } from './bench-split.ts';

const DIR_HELP = 'a folder of task folders';

/** A worker uses one core, takes about a second to start and holds about 200 MB. */
const SAMPLES_PER_WORKER = 800;
const MAX_WORKERS = 4;

/** Enough to catch, three times in four, a test that fails on every other run. */
const CHECK_RUNS = 3;

async function commandProblems(
  tasks: CommandTask[],
  dir: string,
  runs: number,
): Promise<{ taskId: string; code: string; why: string }[]> {
  const { scorer } = localSandbox([dir]);
  const show = progress('Checking');
  let done = 0;
  const checked = await mapConcurrently(tasks, Math.min(availableParallelism(), MAX_WORKERS), async (task) => {
    const { problem } = await scorer.check(task, runs);
    show(++done, tasks.length);
    return problem ? [{ taskId: task.id, code: problem.kind, why: printable(problem.why) }] : [];
  });
  return checked.flat();
}

async function check(session: Session, dir: string, options: TaskOptions & { runs?: number }): Promise<void> {
  const { code: tasks, text, command, warnings: repeats } = await readMixedTasks(dir, options);
  for (const repeat of repeats) warn(repeat);
  const total = tasks.length + text.length + command.length;
  const found = tasks.length > 0 ? await validateTasks(session.sandbox(), tasks, progress('Checking')) : [];
  const problems = [
    ...found.flatMap(({ problem }) => problem ?? []),
    ...validateTextTasks(text, timeLimit),
    ...(await commandProblems(command, dir, options.runs ?? CHECK_RUNS)),
  ];
  const warnings = found.flatMap((validation) => validation.warnings);

  const noReference = [
    ...tasks.filter(({ reference }) => !reference).map(({ task }) => task.id),
    ...command.filter(({ solution }) => !solution).map(({ id }) => id),
  ];
  const unproven = `${plural(noReference.length, 'task has', 'tasks have')} no reference to show that the tests can pass`;
  session.print({ ok: problems.length === 0, tasks: total, problems, warnings, noReference }, () =>
    [
      ...problems.map(
        ({ taskId, code, why }) => `${paint('bold', taskId)}  ${paint('red', code)}  ${why.replaceAll('\n', '\n    ')}`,
      ),
      ...warnings.map(({ taskId, code, why }) => `${paint('bold', taskId)}  ${paint('yellow', code)}  ${why}`),
      ...(noReference.length > 0 ? [`${unproven}: ${oneLine(noReference.join(', '), 120)}`] : []),
      `Checked ${plural(total, 'task')}: ${plural(problems.length, 'problem')}${warnings.length > 0 ? ` and ${plural(warnings.length, 'warning')}` : ''}.`,
    ].join('\n'),
  );
  if (problems.length > 0) {
    throw new PetriError('bad-input', `Fix or remove ${plural(problems.length, 'task')} in ${dir} before you use it.`);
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
  const counts = new FailureCounts();
  const nulls: Sample[] = [];
  for await (const block of samples.blocks()) {
    for (const sample of block) if (sample.isNull) nulls.push(sample);
    const scored = await scoreSamples(
      sandboxes,
      block,
      (done) => show(results.length + done, samples.total),
      (sample, result) => counts.add(failureOf(sample, result)),
    );
    for (const result of scored) results.push(result);
  }

  const sampled = new Set(results.map(({ taskId }) => taskId)).size;
  if (sampled < tasks.length) warn(`pass@k covers only the tasks that have samples: ${sampled} of ${tasks.length}.`);
  const aboutNulls = nullWarning(nulls, path);
  if (aboutNulls) warn(aboutNulls);
  const failures = counts.list();
  // A hint is for what spoils a score: the commonest failure, or one that no sample could have avoided.
  for (const [i, { cause, hint, count, isLacking }] of failures.entries()) {
    if (hint && (i === 0 || isLacking))
      warn(`${count} of ${results.length} failed because the program ${cause}. ${hint}`);
  }
  const commonest =
    failures[0] &&
    `The commonest failure, in ${plural(failures[0].count, 'sample')}: the program ${failures[0].cause}.`;
  const count = (outcome: string): number => results.filter((result) => result.outcome === outcome).length;
  const others = ['fail', 'timeout', 'crash'].map((outcome) => `${count(outcome)} ${outcome}`);
  const rates = passAtK(results);
  session.print(
    {
      passed: count('pass'),
      total: results.length,
      tasks: sampled,
      passAtK: rates,
      failures: failures.map(({ cause, count, hint }) => ({ cause, count, hint })),
      results,
    },
    () =>
      [
        `${count('pass')} of ${plural(results.length, 'sample')} passed, on ${plural(sampled, 'task')} (${others.join(', ')}).`,
        ...(commonest ? [commonest] : []),
        table(rates.map(({ k, bp }) => [`pass@${k}`, `${(bp / 100).toFixed(2)}%`])),
      ].join('\n'),
  );
}

export function benchCommand(program: Command): void {
  const bench = program.command('bench').description('import, mine, check, split and score a folder of tasks');
  benchSplitCommand(bench);
  benchMineCommand(bench);
  benchExportCommand(bench);
  withTaskOptions(bench.command('import'))
    .description('turn a table or a public benchmark into task folders')
    .argument(
      '<path>',
      'a CSV or JSON Lines table, a task file of HumanEval, MBPP or MultiPL-E, or a folder with Exercism exercises under it',
    )
    .requiredOption('--out <dir>', 'a new or empty folder')
    .option(
      '--feedback <n>',
      "how often a harness may run a task's tests and see their output (default: 0)",
      integer(0, LIMITS.calls),
    )
    .addHelpText(
      'after',
      examples(
        'petri bench import questions.csv --out tasks --input question --expected answer --scorer number',
        'petri bench import HumanEval.jsonl.gz --out tasks',
        'petri bench import polyglot-benchmark --out tasks --feedback 1',
      ),
    )
    .action(withSession(importBench));
  withTaskOptions(bench.command('check'))
    .description('check that each reference passes and that an empty solution fails; exit 1 if not')
    .argument('<path>', `${DIR_HELP}, or a table`)
    .option(
      '--runs <n>',
      `how often to run a command task's starter and reference (default: ${CHECK_RUNS})`,
      integer(2, 100),
    )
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
