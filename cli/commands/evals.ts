import { type Command, Option } from 'commander';
import { evaluate, screen } from '../../bench/evaluate/evaluate.ts';
import type { EvaluatorSettings } from '../../bench/evaluate/evaluator.ts';
import type { Plan } from '../../bench/evaluate/recorder.ts';
import { everyRun } from '../../bench/evaluate/solve.ts';
import type { AnyTask } from '../../bench/runners/command.ts';
import { PetriError } from '../../schema/errors.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { formatOf } from '../../schema/formats.ts';
import { defaultPolicy, modelsOf } from '../../schema/settings.ts';
import { numberOf } from '../../tree/rules/version.ts';
import { caveatsOf, trustOf } from '../../tree/views/trust.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import { readEngineTasks, readTasks, type TaskOptions } from '../files/task-folders.ts';
import { requireScorable, requireTasksFor } from '../init/inputs.ts';
import { addModelFlag } from '../init/models.ts';
import { evaluateLive } from '../live/command-live.ts';
import { LIVE_LABEL, runLive, withoutTape } from '../live/live-run.ts';
import { type ChosenModel, withModels } from '../live/other-models.ts';
import { allowServedOption, type ModeOptions, modeOptions, type Spent } from '../live/spending.ts';
import { note, warn } from '../print/output.ts';
import { taskGrid } from '../print/version.ts';
import { examples, ID_HELP, percentage, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';
import { type Consent, runCommandsOption } from '../trials/consent.ts';
import { publicTasks } from '../trials/in-tree.ts';
import { type GateRules, judgeGate } from '../workspace/gate.ts';
import {
  type Preview,
  type PreviewPlan,
  previewOf,
  previewText,
  recordedPreview,
  runPreview,
} from '../workspace/preview.ts';
import { summaryMarkdown } from '../workspace/summary.ts';
import { readTarget, whoRecords } from '../workspace/target.ts';
import { withJudgeOptions } from './bench-import.ts';

interface Options extends ModeOptions, GateRules, TaskOptions, Consent {
  against?: string;
  bench?: string;
  model?: ChosenModel[];
  markdown?: boolean;
  orLive?: boolean;
}

const HELD_OUT = 'Held-out tasks have no replies on tape, so they need --mode live.';
const NEW_REQUESTS = 'It sends requests that are not on tape, so both sides run on fresh replies.';

async function livePreview(plan: PreviewPlan, options: Options): Promise<Preview & { spent?: Spent }> {
  const { candidate, baseline, tasks } = plan;
  const unpaid = withoutTape(plan.evaluator);
  // The guards need no reply, so nothing is spent on a side that they block.
  if ((await evaluate(unpaid, { candidate, screens: true }, tasks)).end === 'blocked')
    return runPreview({ ...plan, evaluator: unpaid });
  const fault = baseline && (await screen(unpaid, { harness: baseline }));
  if (fault)
    throw new PetriError('refused', `The other side is blocked (${fault.blocked}). Choose another with --against.`);
  const planOf = (harness: SourceFile[]): Plan => ({ harness, tasks, attempts: everyRun(unpaid) });
  return runLive(unpaid, options, planOf(candidate.harness), baseline && planOf(baseline), (evaluator, theirs) =>
    runPreview({ ...plan, evaluator, baselineEvaluator: theirs }),
  );
}

async function liveCommands(
  { state }: AuditedTree,
  plan: PreviewPlan,
  tasks: readonly AnyTask[],
  [label, against = 'The other side']: [string, string?],
  options: Options,
): Promise<Preview & { spent?: Spent }> {
  const { evaluator, candidate, baseline } = plan;
  const fault = await screen(evaluator, candidate);
  if (fault) return previewOf(plan, [{ end: 'blocked', ...fault }]);
  const { sides, spent } = await evaluateLive(
    {
      ...{ state, evaluator, tasks, runs: everyRun(evaluator).map(({ run }) => run) },
      sides: [{ label, files: candidate.harness }, ...(baseline ? [{ label: against, files: baseline }] : [])],
      hidden: options.bench === undefined ? [] : [options.bench],
    },
    options,
  );
  return { ...previewOf(plan, sides), spent };
}

async function settingsFor(
  tree: EvaluatorSettings,
  options: Options,
  otherTasks: number | undefined,
): Promise<EvaluatorSettings> {
  // The margin and the fuel follow from a bench's size, so other tasks get their own.
  const { marginBp, fuel } = otherTasks
    ? defaultPolicy(otherTasks, tree.runs, tree.budget, formatOf(tree).rule)
    : tree.policy;
  const models = options.model && (await withModels(tree, options.model, options.price));
  const sealed = otherTasks ? undefined : tree.sealed;
  return { ...tree, ...models, sealed, policy: { ...tree.policy, marginBp, fuel } };
}

async function evals(session: Session, ref: string, options: Options): Promise<void> {
  const { bench } = options;
  if (options.model && options.mode !== 'live')
    throw new PetriError('bad-input', "The tape holds only the tree's own models, so --model needs --mode live.");
  requireTasksFor(options, ['judge']);
  const { tree, label, candidate, metric, baseline: usual, ...target } = await readTarget(session, ref);
  const { commands } = tree.state.settings;
  const otherTasks =
    bench === undefined ? undefined : await (commands ? readTasks : readEngineTasks)(bench, options, warn);
  const chosen = options.against ?? (options.gate && !usual ? 'head' : undefined);
  const other = chosen === undefined ? undefined : await tree.resolve(chosen);
  const baseline = other ? await tree.files(other) : usual?.harness;
  const against = other ? numberOf(other) : usual?.number;
  const replay = await tree.evaluator(session.sandbox());
  const tasks = otherTasks ?? [...(await publicTasks(tree)).keys()];
  const judge = otherTasks ? requireScorable(tasks, options.judge, replay.settings.judge, warn) : replay.settings.judge;
  const settings = await settingsFor({ ...replay.settings, judge }, options, otherTasks?.length);

  const advice = otherTasks ? HELD_OUT : `${whoRecords(tree)} For an unsigned result now, add --mode live.`;
  const plan = {
    evaluator: { ...replay, settings },
    tasks: tasks.filter((task) => task.format !== 'command'),
    candidate,
    baseline,
    metric,
    allowedLossBp: other ? undefined : target.allowedLossBp,
    whoRecords: advice,
  };
  const isLive = options.mode === 'live' || Boolean(commands && otherTasks && options.orLive);
  if (commands && otherTasks && !isLive)
    throw new PetriError(
      'bad-input',
      `${tree.name} has no trials of other tasks than its own, so --bench needs --mode live.`,
    );
  const replayed = isLive ? undefined : await (commands ? recordedPreview(tree, plan) : runPreview(plan));
  const fallsBack = options.orLive && replayed?.outcome === 'not-scored';
  if (fallsBack) note(`${NEW_REQUESTS} That needs the model's key.`);
  const mode = fallsBack || isLive ? 'live' : options.mode;
  const runLively = () =>
    commands ? liveCommands(tree, plan, tasks, [label, against], options) : livePreview(plan, options);
  const preview = replayed && !fallsBack ? replayed : await runLively();
  const judged = judgeGate(preview, settings.policy, options);
  const gate = options.gate || options.minScore !== undefined || !judged.passed ? judged : undefined;

  const trust = trustOf(tree.state);
  const { model, models } = settings;
  const answered = options.model ? [`Answered by ${modelsOf(settings).join(' and ')}, as --model asks.`] : [];
  // The lines about trust describe the tape's replies, which a live run does not use.
  const notes =
    mode === 'live' ? [LIVE_LABEL, ...(fallsBack ? [NEW_REQUESTS] : []), ...answered] : caveatsOf(trust, 'score');
  const result = { target: label, against, mode, model, models, ...preview, gate, trust };
  const markdown = options.markdown ? summaryMarkdown({ ...result, notes }) : undefined;
  session.print(
    { ...result, markdown },
    () =>
      markdown ??
      [
        ...(options.gate ? [`The gate ${judged.passed ? 'passes' : 'fails'}. ${judged.reason}`] : []),
        previewText({ ...preview, baselineNumber: against }, false),
        ...(preview.outcome === 'scored' ? [taskGrid(preview.tasks, chosen ?? against)] : []),
        ...(mode === 'live' ? [notes.join(' ')] : []),
      ].join('\n\n'),
  );
  session.caveats(mode === 'live' || markdown ? [] : trust, 'score');
  if (!judged.passed) throw new PetriError('refused', `${label}: ${judged.reason}`);
}

export function evalsCommand(program: Command): void {
  const command = program
    .command('evals')
    .description('run every task in every run, and show the score and what flipped; signs nothing')
    .argument('<id|dir>', `${ID_HELP}; or a workspace or harness folder`)
    .option('--against <id>', 'the version to compare with (default: its baseline, or for --gate the head)')
    .option('--bench <path>', "a folder or table of other tasks than the tree's, such as held-out ones")
    .option('--min-score <percent>', 'exit 4 when the score is under this, such as 80%', percentage(0))
    .option('--gate', 'exit 4 on a regression, or when either side has no score')
    .addOption(
      new Option('--max-drop <points>', 'a gate whose only regression is a fall of more than this, such as 2pt')
        .argParser(percentage(0))
        .implies({ gate: true }),
    )
    .option('--or-live', 'run as --mode live if the tape lacks replies, as it does for any edit to a prompt')
    .option('--markdown', 'print a summary for a pull request')
    .option(
      '--model <[role=][openai:]id>',
      "with --mode live, a model in place of the tree's; repeatable",
      addModelFlag,
    )
    .addOption(allowServedOption())
    .addOption(runCommandsOption());
  modeOptions(withJudgeOptions(command).optionsGroup('Options:'), 'calls the model for every reply of both sides')
    .addHelpText(
      'after',
      examples(
        'petri evals head --against root',
        'petri evals head --against root --bench held-out --mode live',
        'petri evals harness --against head --gate --markdown',
        'petri evals head --mode live --model openai:qwen3',
      ),
    )
    .action(withSession(evals));
}
