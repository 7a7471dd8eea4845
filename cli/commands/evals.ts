import type { Command } from 'commander';
import { PetriError } from '../../schema/errors.ts';
import { defaultPolicy } from '../../schema/settings.ts';
import { trustOf } from '../../tree/views.ts';
import { examples, ID_HELP, integer, withSession } from '../command.ts';
import { readBench } from '../files/folders.ts';
import { banner } from '../print/output.ts';
import { taskGrid } from '../print/version.ts';
import type { Session } from '../session.ts';
import { readTarget, whoRecords } from '../target.ts';
import { runTrial, trialText } from '../trial.ts';

interface Options {
  against?: string;
  bench?: string;
  minScore?: number;
}

async function evals(session: Session, ref: string, { against, bench, minScore }: Options): Promise<void> {
  const otherTasks = bench === undefined ? undefined : (await readBench(bench)).map(({ task }) => task);
  const { tree, label, candidate, metric } = await readTarget(session, ref);
  const baseline = against === undefined ? candidate.parent : await tree.files(await tree.resolve(against));
  const [replay, tasks] = await Promise.all([tree.lab(session.sandbox()), otherTasks ?? tree.tasks()]);
  // The margin and the fuel follow from a bench's size, so other tasks get their own.
  const { marginBp, fuel } = otherTasks ? defaultPolicy(tasks.length, replay.settings.runs) : replay.settings.policy;
  const lab = { ...replay, settings: { ...replay.settings, policy: { ...replay.settings.policy, marginBp, fuel } } };

  const trial = await runTrial({ lab, tasks, candidate, baseline, metric, whoRecords: whoRecords(tree) });
  const trust = trustOf(tree.state);
  banner([...trust, 'This is a replay. Nothing is signed.']);
  session.print({ target: label, mode: 'replay', ...trial, trust }, () =>
    [...(trial.outcome === 'scored' ? [taskGrid(trial.tasks, against)] : []), trialText(trial, false)].join('\n\n'),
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
  program
    .command('evals')
    .description('run every task in every run, and show the median and what flipped; signs nothing')
    .argument('<id|dir>', `${ID_HELP}; or a workspace or harness folder`)
    .option('--against <id>', 'the version to compare with (default: the parent)')
    .option('--bench <dir>', "other tasks than the tree's, such as held-out ones")
    .option('--min-score <bp>', 'exit 4 when the score is under this', integer(0, 10_000))
    .addHelpText('after', examples('petri evals head --against root'))
    .action(withSession(evals));
}
