// `--mode live` on a command tree: new trials that are neither recorded nor signed.
import type { Evaluator } from '../../bench/evaluate/evaluator.ts';
import type { Evaluation } from '../../bench/evaluate/scoring.ts';
import { traceOf } from '../../bench/evaluate/solve.ts';
import type { AnyTask } from '../../bench/runners/command.ts';
import { oneRound, runRounds, type Side } from '../../bench/trial.ts';
import { SameServer } from '../../model/served.ts';
import { commandTaskId } from '../../schema/command-task.ts';
import { mapConcurrently } from '../../schema/concurrent.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { contentId, harnessId } from '../../schema/ids.ts';
import type { RecordedRun } from '../../schema/recording.ts';
import type { RunTrace } from '../../schema/trace.ts';
import type { TreeState } from '../../tree/rules/state.ts';
import { progress } from '../print/output.ts';
import { type Consent, requireConsent } from '../trials/consent.ts';
import { Workshop } from '../trials/workshop.ts';
import { TreeTrials, trialsAtOnce } from './command-trials.ts';
import { withJournal } from './journals.ts';
import { withoutTape } from './live-run.ts';
import { type SpendOptions, type Spent, spending, spentView } from './spending.ts';

export interface LivePlan {
  state: TreeState;
  /** Its settings may name other models than the tree's. */
  evaluator: Evaluator;
  sides: { label: string; files: SourceFile[] }[];
  tasks: readonly AnyTask[];
  runs: readonly number[];
  /** What no command may see. */
  hidden?: string[];
}

export interface LiveTrial {
  listed: RecordedRun;
  trace: RunTrace & { run: number };
}

/**
 * Gives what `read` makes of each side's trials of each task. The sides share no trial, so a harness against itself
 * shows the noise. An interrupted run goes on from its trials, and a finished one leaves none for the next.
 */
export async function liveTrials<T>(
  { state, evaluator, sides, tasks: all, runs, hidden = [] }: LivePlan,
  options: SpendOptions & Consent,
  read: (task: AnyTask, trials: LiveTrial[]) => T,
): Promise<{ results: T[][]; spent: Spent }> {
  await requireConsent(state, options);
  const { model, judge, prices } = evaluator.settings;
  const settings = { ...state.settings, model, judge, prices };
  const tasks = new Map(all.map((task) => [task, task.format === 'command' ? commandTaskId(task) : contentId(task)]));
  const entered = sides.map((side, i) => ({ ...side, keptAs: `${i} ${harnessId(side.files)}`, reuses: false }));
  const id = contentId({ model, judge, sides: entered.map(({ keptAs }) => keptAs), tasks: [...tasks.values()], runs });
  const named = { name: `live-${id}`, of: 'this live run' };
  return spending(options, settings, (live) =>
    withJournal(named, async (journal) => {
      const shop = new Workshop(hidden, trialsAtOnce(live));
      const server = new SameServer([], options.allowServed);
      const isRecorded = (_: AnyTask, run: number): boolean => !runs.includes(run);
      const wanted = entered.map((side) => ({ ...side, isRecorded }));
      const rounds = [Math.max(...runs) + 1];
      const trials = new TreeTrials(
        { settings, live, shop, tasks, rounds, server, journal, named, evaluator: withoutTape(evaluator) },
        wanted,
      );
      await trials.requireReady();
      const readers = wanted.map(
        (one): Side<AnyTask, T> =>
          async (task) => {
            const made = await trials.side(one)(task, runs);
            return [
              read(
                task,
                await mapConcurrently(made, 1, async ({ listed, trace }) => ({ listed, trace: await trace() })),
              ),
            ];
          },
      );
      const pace = { tasksAtOnce: live.concurrency, onProgress: progress('Running: trial') };
      const results = await trials.paying(() => runRounds(readers, all, oneRound(all.length, runs.length), pace));
      trials.forget();
      journal.keepOnly([]);
      return { results: results.map((side) => side.flat()), spent: spentView(live) };
    }),
  );
}

/** Each side's results, as a check would give them. */
export async function evaluateLive(
  plan: LivePlan,
  options: SpendOptions & Consent,
): Promise<{ sides: Evaluation[]; spent: Spent }> {
  const { results, spent } = await liveTrials(plan, options, ({ id: task }, trials) => ({
    results: { task, runs: trials.map(({ listed: { task: _, run: __, ...reported } }) => reported) },
    failure: traceOf(
      task,
      trials.map(({ trace }) => trace),
    ).failure,
  }));
  const sides = results.map(
    (tasks): Evaluation => ({
      end: 'scored',
      side: tasks.map((task) => task.results),
      failures: tasks.flatMap(({ failure }) => failure ?? []),
      passes: [],
      repeats: undefined,
    }),
  );
  return { sides, spent };
}
