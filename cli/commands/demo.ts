import type { Command } from 'commander';
import { PROPOSALS } from '../../fixtures/proposals.ts';
import { buildSampleTree, SAMPLE_TREE } from '../demo/sample-tree.ts';
import { banner, note, progress } from '../print/output.ts';
import { treeText } from '../print/tree.ts';
import { withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';

const TRY_NEXT = [
  'Try to beat the head. It draws two drafts, and the tape holds more:',
  '  petri propose --area verification --motif four-drafts --hypothesis "Four drafts pass more tasks than two."',
  '  Change DRAFTS = 2 to DRAFTS = 4 in petri-work/four-drafts/harness/loop.ts, then run `petri check` and `petri submit`.',
].join('\n');

async function demo(session: Session): Promise<void> {
  const { client } = session;
  await buildSampleTree(session, progress('Scoring and verifying the sample versions'));
  const [view, versions, digest] = await Promise.all([
    client.tree(SAMPLE_TREE),
    client.versions(SAMPLE_TREE),
    client.digest(SAMPLE_TREE),
  ]);
  banner(view.trust);
  session.print({ ...view, versions, digest: digest.text }, () => `${treeText(view, versions)}\n\n${digest.text}`);
  if (!session.json && !session.url && versions.length === PROPOSALS.length + 1) note(TRY_NEXT);
}

export function demoCommand(program: Command): void {
  program
    .command('demo')
    .description(`build the sample tree ${SAMPLE_TREE} with throwaway keys and no API key, and print it`)
    .action(withSession(demo));
}
