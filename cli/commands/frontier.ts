import type { Command } from 'commander';
import type { VersionView } from '../../schema/views.ts';
import { percent } from '../../schema/words.ts';
import { dollars, refusedNote } from '../../tree/views/costs.ts';
import { pairText } from '../../tree/views/frontier.ts';
import { indent, paint, table } from '../print/output.ts';
import { statusText, versionLabel } from '../print/version.ts';
import { withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';

function row(version: VersionView, head: string | undefined): string[] {
  const { id, scoreBp = 0, tokensPerTask, costPerTask, refusedCalls, area, motif } = version;
  return [
    versionLabel(version),
    statusText(version),
    `${percent(scoreBp)}${refusedNote({ refusedCalls })}`,
    `${costPerTask === undefined ? `${tokensPerTask} tokens` : dollars(costPerTask)} a task`,
    `${area ? `${area}/${motif}` : 'root'}${id === head ? paint('cyan', ' ← head') : ''}`,
  ];
}

async function frontier(session: Session): Promise<void> {
  const name = await session.treeName();
  const [{ trust, head }, view] = await Promise.all([session.client.tree(name), session.client.frontier(name)]);
  const pairs = view.merges.map((pair) => pairText(pair.parent.number, pair.merges.number, pair));
  session.print({ ...view, trust }, () =>
    [
      view.versions.length > 0
        ? table(view.versions.map((version) => row(version, head?.id)))
        : 'No version has a score yet.',
      ...(pairs.length > 0 ? [`${paint('bold', 'Merges worth trying')}\n${indent(pairs.join('\n'))}`] : []),
    ].join('\n\n'),
  );
  session.caveats(trust, 'score');
}

export function frontierCommand(program: Command): void {
  program
    .command('frontier')
    .description('list the versions that no other beats on both score and cost, and the merges worth trying')
    .action(withSession(frontier));
}
