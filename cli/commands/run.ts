import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { codeOf } from '../../bench/evaluate/engines.ts';
import { screen } from '../../bench/evaluate/evaluate.ts';
import type { Evaluator } from '../../bench/evaluate/evaluator.ts';
import type { Plan } from '../../bench/evaluate/recorder.ts';
import { everyRun, runTask } from '../../bench/evaluate/solve.ts';
import { MANIFEST } from '../../schema/command-harness.ts';
import { mapConcurrently } from '../../schema/concurrent.ts';
import { PetriError } from '../../schema/errors.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { oneLine } from '../../schema/text.ts';
import type { EngineTask } from '../../schema/tree-task.ts';
import { trustOf } from '../../tree/views/trust.ts';
import { chooseTask, endingText, showTrial } from '../compare/one-trial.ts';
import { planOf, type Request } from '../compare/plan.ts';
import { addModelFlag } from '../init/models.ts';
import { liveTrials } from '../live/command-live.ts';
import { LIVE_LABEL, runLive } from '../live/live-run.ts';
import { type ModeOptions, modeOptions, type Spent, spending, spentView } from '../live/spending.ts';
import { note, warn } from '../print/output.ts';
import { type Step, stepText } from '../print/trace.ts';
import { examples, ID_HELP, integer, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';
import { runCommandsOption } from '../trials/consent.ts';
import { publicTasks, RecordedTrials, runTraceOf } from '../trials/in-tree.ts';
import { readTarget, type Target } from '../workspace/target.ts';
import { withJudgeOptions } from './bench-import.ts';

interface Options extends ModeOptions, Omit<Request, 'tasks'> {
  tasks?: string[];
  task?: string;
  run?: number;
}

interface Selection {
  tasks: EngineTask[];
  /** From 1. */
  run: number;
}

interface Shown {
  /** From 1. */
  run: number;
  steps: Step[];
  spent?: Spent;
}

const DEFAULT_TASKS = 3;

/** Ids, apart or joined by commas. One number that is no task's id is a count. */
function chooseTasks<T extends { id: string }>(tasks: readonly T[], wanted: string[] = []): T[] {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const ids = wanted.flatMap((word) => (byId.has(word) ? [word] : word.split(',').filter(Boolean)));
  const [first = ''] = ids;
  if (ids.length === 0) return tasks.slice(0, DEFAULT_TASKS);
  if (ids.length === 1 && !byId.has(first) && /^[1-9]\d*$/.test(first)) return tasks.slice(0, Number(first));
  return ids.map((id) => {
    const task = byId.get(id);
    if (task) return task;
    const close = tasks.filter((other) =>
      other.id.toLowerCase().includes(id.toLowerCase().slice(0, Math.max(4, id.length - 2))),
    );
    const hint = close.length > 0 ? 'Did you mean' : 'It has';
    const names = oneLine((close.length > 0 ? close : tasks).map((other) => other.id).join(', '), 300);
    throw new PetriError('not-found', `The bench has no task ${JSON.stringify(id)}. ${hint}: ${names}`);
  });
}

/** The first run that lacks a reply, and the first few tasks that lack one in that run. */
async function findUnanswered(
  evaluator: Evaluator,
  harness: SourceFile[],
  all: readonly EngineTask[],
  chosenRun: number | undefined,
): Promise<Selection | undefined> {
  const tasks: EngineTask[] = [];
  let run = chosenRun;
  for (const task of all) {
    const plans = run === undefined ? everyRun(evaluator) : [{ run: run - 1 }];
    const { attempts } = await runTask(evaluator, harness, task, plans);
    const stopped = attempts.find(({ solve }) => solve.end === 'missing');
    if (!stopped) continue;
    run = stopped.run + 1;
    if (tasks.push(task) === DEFAULT_TASKS) break;
  }
  return run !== undefined && tasks.length > 0 ? { tasks, run } : undefined;
}

async function runSteps(
  evaluator: Evaluator,
  { harness, tasks, attempts }: Omit<Plan, 'tasks'> & { tasks: EngineTask[] },
): Promise<{ steps: Step[]; spent?: Spent }> {
  const steps: Step[] = [];
  for (const task of tasks) {
    for (const ran of (await runTask(evaluator, harness, task, attempts)).attempts) {
      const missing = ran.solve.end === 'missing' ? ran.solve.missing.map(({ call }) => call) : undefined;
      steps.push({
        task: task.id,
        tokens: ran.solve.tokens,
        ...codeOf(evaluator.settings).runTrace(ran, task),
        ...(missing && { outcome: 'not-scored', missing }),
      });
    }
  }
  return { steps };
}

/** On a tree `--tasks` gives ids, and one of those may be the name of a folder too. */
function needsNoTree(session: Session, ref: string, { tasks = [], model, task }: Options): boolean {
  if (model || task !== undefined) return true;
  const [path = ''] = tasks;
  if (existsSync(join(ref, MANIFEST))) return existsSync(path) || !(session.hasLedger || session.namedTree);
  if (tasks.length !== 1 || !existsSync(path)) return false;
  return statSync(path).isFile() || ref.includes(':') || !(session.hasLedger || session.namedTree);
}

async function runOne(session: Session, ref: string, options: Options, replays: boolean): Promise<void> {
  const [path, stray] = options.tasks ?? [];
  if (path === undefined || stray !== undefined)
    throw new PetriError(
      'bad-input',
      'Name one folder or file of tasks with --tasks, and pick from it with --task ID.',
    );
  const plan = await planOf(session, [ref, ref], { ...options, tasks: path }, warn);
  const task = chooseTask(plan.tasks, options.task);
  const showing = { task, kept: options.run ?? (replays ? 1 : undefined), aloud: !session.json };
  await spending({ ...options, anyModel: plan.workshop !== undefined }, plan.models, async (live) => {
    // The trial is not kept, so Ctrl-C has nothing to wait for.
    const shown = await showTrial(plan, live, showing);
    const { scoreBp, why, notes, diff, trial } = shown;
    const { output, files, change, fault, transcript: events, usage } = trial;
    const facts = { task: task.id, score: scoreBp / 10_000, why, fault, notes, output, files, change, diff, events };
    const tokens = usage.inputTokens + usage.outputTokens;
    session.print({ target: plan.a.label, ...facts, tokens, spent: spentView(live) }, () => endingText(task, shown));
  });
  if (options.task === undefined && plan.tasks.length > 1)
    note(`That is the first of ${plan.tasks.length} tasks. Pick another with --task ID.`);
}

/** A command's steps are read from its recording, so only `--mode live` runs anything. */
async function commandSteps(
  { tree, label, candidate }: Target,
  evaluator: Evaluator,
  options: Options,
): Promise<Shown> {
  const run = options.run ?? 1;
  const tasks = chooseTasks([...(await publicTasks(tree)).keys()], options.tasks);
  if (options.mode === 'live') {
    const plan = { state: tree.state, evaluator, tasks, runs: [run - 1], sides: [{ label, files: candidate.harness }] };
    const { results, spent } = await liveTrials(plan, options, ({ id }, trials) =>
      trials.map(({ listed, trace: { run: _, ...trace } }) => ({ task: id, tokens: listed.tokens, ...trace })),
    );
    return { run, steps: results.flat(2), spent };
  }
  const recorded = await RecordedTrials.of(tree, candidate.harness);
  const steps = await mapConcurrently(tasks, 1, async (task) => {
    const listed = recorded.listed(task.id, run - 1);
    if (!listed)
      throw new PetriError(
        'not-found',
        `Run ${run} of ${label} on task ${oneLine(task.id)} is not recorded. For a new trial that is not signed, add --mode live.`,
      );
    const { trial, score } = await recorded.open(listed);
    return { task: task.id, tokens: listed.tokens, ...(await runTraceOf(task, trial, score)) };
  });
  return { run, steps };
}

async function engineSteps(
  { tree, label, candidate, lacksReplies }: Target,
  replay: Evaluator,
  options: Options,
): Promise<Shown> {
  const all = await tree.engineTasks();
  const asked: Selection = { tasks: chooseTasks(all, options.tasks), run: options.run ?? 1 };
  const { mode } = options;
  const { harness } = candidate;
  const seeks = lacksReplies && mode !== 'live' && !options.tasks;
  const unanswered = seeks ? await findUnanswered(replay, harness, all, options.run) : undefined;
  const { tasks, run } = unanswered ?? asked;
  if (unanswered) note(`${label} was not scored. These are the first tasks that lack a reply, in run ${run}.`);
  const plan = { harness, tasks, attempts: [{ run: run - 1 }] };
  const shown = await (mode === 'live'
    ? runLive(replay, options, plan, undefined, (evaluator) => runSteps(evaluator, plan))
    : runSteps(replay, plan));
  return { run, ...shown };
}

async function run(session: Session, ref: string, options: Options, command: Command): Promise<void> {
  if (needsNoTree(session, ref, options))
    return runOne(session, ref, options, options.mode === 'replay' && command.getOptionValueSource('mode') === 'cli');
  const target = await readTarget(session, ref);
  const { tree, label } = target;
  const replay = await tree.evaluator(session.sandbox());
  if ((options.run ?? 1) > replay.settings.runs)
    throw new PetriError('bad-input', `--run must be from 1 to ${replay.settings.runs}, the tree's runs.`);
  const fault = await screen(replay, target.candidate);
  if (fault)
    throw new PetriError('refused', `${label} is blocked (${fault.blocked}), so it cannot run:\n${fault.evidence}`);

  const { mode } = options;
  const { run, steps, spent } = await (tree.state.settings.commands ? commandSteps : engineSteps)(
    target,
    replay,
    options,
  );
  const trust = trustOf(tree.state);
  session.print({ target: label, mode, signed: false, run, tasks: steps, spent, trust }, () =>
    [
      ...steps.map((step) => stepText(step, tree.state.settings.commands)),
      ...(mode === 'live' ? [LIVE_LABEL] : []),
    ].join('\n\n'),
  );
  session.caveats(mode === 'live' ? [] : trust, 'score');
}

export function runCommand(program: Command): void {
  const command = program
    .command('run')
    .description(
      'show a few tasks as conversations: each turn, each tool call and its result, the code and the tests; signs nothing',
    )
    .argument('<id|dir>', `${ID_HELP}; or a workspace or harness folder; with no tree, whatever \`compare\` takes`)
    .option(
      '--tasks <ids...>',
      `task ids, or how many tasks (default: the first ${DEFAULT_TASKS}, or the first that lack replies); with no tree, a folder or file of tasks`,
    )
    .option('--run <n>', 'which of the runs to show (default: the first, or the first that lacks a reply)', integer(1));
  withJudgeOptions(
    command
      .optionsGroup('With no tree, it shows one trial as it happens, or with --run one that `compare` kept:')
      .option('--task <id>', 'which task (default: the first)')
      .option('--model <[role=]id>', "the model, as openai:NAME for OpenAI's protocol", addModelFlag),
  ).optionsGroup('Options:');
  modeOptions(command.addOption(runCommandsOption()), 'calls the model for every reply')
    .addHelpText(
      'after',
      examples(
        'petri run head',
        'petri run head --tasks 1 --run 2',
        'petri run agent --tasks tasks --model openai:NAME',
      ),
    )
    .action(withSession(run));
}
