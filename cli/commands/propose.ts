import { join } from 'node:path';
import { type Command, Option } from 'commander';
import { AREAS, type Area, Metric } from '../../schema/fields.ts';
import { shellWord } from '../../schema/words.ts';
import { parseProposal } from '../files/proposal.ts';
import { proposeWorkspace } from '../owner/steps.ts';
import { versionLabel } from '../print/version.ts';
import { examples, ID_HELP, percentage, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';

interface Options {
  parent: string;
  area: Area;
  motif: string;
  hypothesis: string;
  predict?: number;
  dir?: string;
}

export function nextSteps({ url }: Session, dir: string): string[] {
  const where = url ? ` --url ${shellWord(url)}` : '';
  return ['check', 'submit'].map((command) => `  petri ${command} ${shellWord(dir)}${where}`);
}

async function propose(session: Session, { predict, dir: chosen, ...options }: Options): Promise<void> {
  const idea = parseProposal({ ...options, predictedDeltaBp: predict }, 'The proposal');
  const tree = await session.treeName();
  const { parent, view } = await proposeWorkspace(session, tree, idea, chosen);
  const { dir } = view;
  session.print(view, () =>
    [
      `Copied ${versionLabel(parent)} of tree ${tree} to ${join(dir, 'harness')}. Change one idea there, then:`,
      ...nextSteps(session, dir),
    ].join('\n'),
  );
}

export function ideaOptions(command: Command): Command {
  return command
    .requiredOption('--hypothesis <text>', 'what you expect and why, in one line')
    .option('--falsified-if <text>', 'what result would prove it wrong')
    .addOption(
      new Option('--metric <metric>', 'aim at a higher score, or at the same score for fewer tokens')
        .choices(Metric.options)
        .default('score'),
    )
    .option('--predict <points>', 'the change in score that you expect, such as 5pt', percentage(-10_000))
    .option('--why-not-untested <text>', 'needed in a saturated area: why not an untried one')
    .option('--contradicts <text>', 'needed for an exhausted motif: what is different this time')
    .option('--proposer <name>', 'who had the idea: a person or a model id')
    .option('--dir <dir>', 'where to write it (default: petri-work/MOTIF)');
}

export function proposeCommand(program: Command): void {
  const command = program
    .command('propose')
    .description("write a workspace: a copy of a version's harness, and your hypothesis")
    .option('--parent <id>', ID_HELP, 'head')
    .addOption(
      new Option('--area <area>', 'the part of the harness that you change').choices(AREAS).makeOptionMandatory(),
    )
    .requiredOption('--motif <slug>', 'a short name for the idea, such as best-of-three');
  ideaOptions(command)
    .addHelpText(
      'after',
      examples('petri propose --area verification --motif more-drafts --hypothesis "More drafts pass more tasks."'),
    )
    .action(withSession(propose));
}
