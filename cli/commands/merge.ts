import { join } from 'node:path';
import { type Command, Option } from 'commander';
import { AREAS, type Area, type Metric } from '../../schema/fields.ts';
import { plural } from '../../schema/words.ts';
import { parseProposal } from '../files/proposal.ts';
import { startWorkspace } from '../owner/steps.ts';
import { indent, warn } from '../print/output.ts';
import { versionLabel } from '../print/version.ts';
import { examples, ID_HELP, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';
import { draftMerge } from '../workspace/merge.ts';
import { ideaOptions, nextSteps } from './propose.ts';

interface Options {
  hypothesis: string;
  area?: Area;
  motif?: string;
  metric: Metric;
  predict?: number;
  dir?: string;
}

async function merge(session: Session, parent: string, merges: string, options: Options): Promise<void> {
  const { predict, dir: chosen, ...given } = options;
  const tree = await session.treeName();
  const { sides, base, harness, conflicts, fields } = await draftMerge(session.client, tree, { parent, merges });
  const proposal = parseProposal({ ...fields, ...given, predictedDeltaBp: predict }, 'The proposal');
  const dir = await startWorkspace(session, tree, { proposal, harness }, chosen);
  if (!proposal.merges)
    warn(
      `A format 1 tree cannot record a merge, so this is a child of ${sides[0].number}, with the usual patch limits.`,
    );

  const marked = conflicts.map((path) => join(dir, path));
  const unsettled = [
    `Both sides changed the same lines of ${plural(marked.length, 'file')}:`,
    indent(marked.join('\n')),
    'Keep the lines that you want between <<<<<<< and >>>>>>>, and delete the markers. Then:',
  ];
  const files = harness.map((file) => join(dir, file.path));
  session.print({ dir, ...proposal, base, files, conflicts: marked }, () =>
    [
      `Merged ${sides.map(versionLabel).join(' and ')} into ${join(dir, 'harness')}.`,
      ...(marked.length > 0 ? unsettled : ['There is no conflict. Next:']),
      ...nextSteps(session, dir),
    ].join('\n'),
  );
}

export function mergeCommand(program: Command): void {
  const command = program
    .command('merge')
    .description("write a workspace with two versions' changes, and mark any conflict for you to settle")
    .argument('<parent>', ID_HELP)
    .argument('<other>', 'the version whose changes are joined to it')
    .addOption(
      new Option('--area <area>', "the part of the harness that changes (default: the other's)").choices(AREAS),
    )
    .option('--motif <slug>', 'a short name for the idea (default: merge-PARENT-OTHER)');
  ideaOptions(command)
    .addHelpText('after', examples('petri merge n001 n002 --hypothesis "Both changes pass more tasks than either."'))
    .action(withSession(merge));
}
