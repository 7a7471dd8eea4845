import type { Command } from 'commander';
import { AGENT_SETTINGS } from '../../fixtures/agent/tree.ts';
import { agentSample } from '../demo/agent-sample.ts';
import { baselineSample, SAMPLE_TREE } from '../demo/baseline-sample.ts';
import { buildSampleTree } from '../demo/sample-tree.ts';
import { readBench } from '../files/folders.ts';
import { packagePath } from '../files/package.ts';
import { banner, note, progress } from '../print/output.ts';
import { treeText } from '../print/tree.ts';
import { withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';

const TRY_NEXT = [
  'Try to beat the head. It draws two drafts, and the tape holds more:',
  '  petri propose --area verification --motif four-drafts --hypothesis "Four drafts pass more tasks than two."',
  '  Change DRAFTS = 2 to DRAFTS = 4 in petri-work/four-drafts/harness/loop.ts, then run `petri check` and `petri submit`.',
].join('\n');

const TRY_AGENT = `Watch the head work through a task:\n  petri run head --tree ${AGENT_SETTINGS.tree} --tasks allocate`;

async function demo(session: Session, { agent }: { agent?: boolean }): Promise<void> {
  const { client } = session;
  const sample = (agent ? agentSample : baselineSample)(await readBench(packagePath('bench/tasks')));
  const { tree } = sample.plan;
  await buildSampleTree(session, sample, progress('Scoring and verifying the sample versions'));
  const [view, versions, digest] = await Promise.all([client.tree(tree), client.versions(tree), client.digest(tree)]);
  banner(view.trust);
  session.print({ ...view, versions, digest: digest.text }, () => `${treeText(view, versions)}\n\n${digest.text}`);
  if (!session.json && !session.url && versions.length === sample.proposals.length + 1)
    note(agent ? TRY_AGENT : TRY_NEXT);
}

export function demoCommand(program: Command): void {
  program
    .command('demo')
    .description(`build the sample tree ${SAMPLE_TREE} with throwaway keys and no API key, and print it`)
    .option(
      '--agent',
      `build ${AGENT_SETTINGS.tree} instead: versions of the reference agent, with tools and two models`,
    )
    .action(withSession(demo));
}
