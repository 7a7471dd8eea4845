import type { Command } from 'commander';
import { evaluate, screen } from '../../bench/evaluate/evaluate.ts';
import { everyRun } from '../../bench/evaluate/solve.ts';
import { PetriError } from '../../schema/errors.ts';
import { defaultPolicy } from '../../schema/settings.ts';
import { trustOf } from '../../tree/views/views.ts';
import { readBench } from '../files/folders.ts';
import { LIVE_LABEL, liveEvaluator, MODE_BANNERS, withoutTape } from '../live/look.ts';
import { type ModeOptions, modeOptions, type Spent } from '../live/spending.ts';
import { banner } from '../print/output.ts';
import { taskGrid } from '../print/version.ts';
import { examples, ID_HELP, integer, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';
import { readTarget, whoRecords } from '../workspace/target.ts';
import { runTrial, type Trial, type TrialPlan, trialText } from '../workspace/trial.ts';

interface Options extends ModeOptions {
  against?: string;
  bench?: string;
  minScore?: number;
}

const HELD_OUT = 'Held-out tasks have no replies on tape, so they need --mode live.';

async function liveTrial(plan: TrialPlan, options: Options): Promise<Trial & { spent?: Spent }> {
  const { candidate, baseline, tasks } = plan;
  const unpaid = withoutTape(plan.evaluator);
  // The guards need no reply, so nothing is spent on a side that they block.
  if ((await evaluate(unpaid, candidate, tasks)).end === 'blocked') return runTrial({ ...plan, evaluator: unpaid });
  const fault = baseline && (await screen(unpaid, { harness: baseline }));
  if (fault)
    throw new PetriError('refused', `The other side is blocked (${fault.blocked}). Choose another with --against.`);
  const sides = [candidate.harness, ...(baseline ? [baseline] : [])];
  const plans = sides.map((harness) => ({ harness, tasks, attempts: everyRun(unpaid) }));
  const { evaluator, spent } = await liveEvaluator(unpaid, options, plans);
  return { ...(await runTrial({ ...plan, evaluator })), spent };
}

async function evals(session: Session, ref: string, options: Options): Promise<void> {
  const { against, bench, minScore, mode } = options;
  const otherTasks = bench === undefined ? undefined : (await readBench(bench)).map(({ task }) => task);
  const { tree, label, candidate, metric, baseline: usual } = await readTarget(session, ref);
  const baseline = against === undefined ? usual?.harness : await tree.files(await tree.resolve(against));
  const [replay, tasks] = await Promise.all([tree.evaluator(session.sandbox()), otherTasks ?? tree.tasks()]);
  // The margin and the fuel follow from a bench's size, so other tasks get their own.
  const { marginBp, fuel } = otherTasks
    ? defaultPolicy(tasks.length, replay.settings.runs, replay.settings.budget)
    : replay.settings.policy;
  const evaluator = {
    ...replay,
    settings: {
      ...replay.settings,
      ...(otherTasks && { sealed: undefined }),
      policy: { ...replay.settings.policy, marginBp, fuel },
    },
  };

  const advice = otherTasks ? HELD_OUT : `${whoRecords(tree)} For an unsigned look now, add --mode live.`;
  const plan = { evaluator, tasks, candidate, baseline, metric, whoRecords: advice };
  const trial = await (mode === 'live' ? liveTrial(plan, options) : runTrial(plan));
  const trust = trustOf(tree.state);
  banner([...trust, MODE_BANNERS[mode]]);
  session.print({ target: label, mode, ...trial, trust }, () =>
    [
      ...(trial.outcome === 'scored' ? [taskGrid(trial.tasks, against ?? usual?.number)] : []),
      trialText(trial, false),
      ...(mode === 'live' ? [LIVE_LABEL] : []),
    ].join('\n\n'),
  );
  if (trial.scoreBp === undefined) throw new PetriError('refused', `${label} has no score.`);
  if (minScore !== undefined && trial.scoreBp < minScore) {
    throw new PetriError(
      'refused',
      `${label} scores ${trial.scoreBp}bp, under the ${minScore}bp that --min-score asks for.`,
    );
  }
}

export function evalsCommand(program: Command): void {
  const command = program
    .command('evals')
    .description('run every task in every run, and show the median and what flipped; signs nothing')
    .argument('<id|dir>', `${ID_HELP}; or a workspace or harness folder`)
    .option('--against <id>', 'the version to compare with (default: its baseline)')
    .option('--bench <dir>', "other tasks than the tree's, such as held-out ones")
    .option('--min-score <bp>', 'exit 4 when the score is under this', integer(0, 10_000));
  modeOptions(command, 'calls the model for every reply of both sides')
    .addHelpText(
      'after',
      examples('petri evals head --against root', 'petri evals head --against root --bench held-out --mode live'),
    )
    .action(withSession(evals));
}
