import { join } from 'node:path';
import { type Command, Option } from 'commander';
import { AGENT_SETTINGS } from '../../fixtures/agent/tree.ts';
import { COMMAND_SETTINGS } from '../../fixtures/command-tree.ts';
import { DEFAULT_CONCURRENCY } from '../../model/model.ts';
import { agentSample } from '../demo/agent-sample.ts';
import { baselineSample, SAMPLE_TREE } from '../demo/baseline-sample.ts';
import { commandSample } from '../demo/command-sample.ts';
import type { SampleTreePlan } from '../demo/sample.ts';
import { buildSampleTree } from '../demo/sample-tree.ts';
import { DEMO_FOLDER, SCRIPTED_MODEL, withScriptedModel, writeDemo } from '../demo/shell-demo.ts';
import { readBench } from '../files/folders.ts';
import { packagePath } from '../files/package.ts';
import { note, progress } from '../print/output.ts';
import { treeText } from '../print/tree.ts';
import { withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';
import { compareAndPrint } from './compare.ts';

const TRY_NEXT = [
  'Try to beat the head. It draws two drafts, and the tape holds more:',
  '  petri propose --area verification --motif four-drafts --hypothesis "Four drafts pass more tasks than two."',
  '  Change DRAFTS = 2 to DRAFTS = 4 in petri-work/four-drafts/harness/loop.ts, then run `petri check` and `petri submit`.',
].join('\n');

const TRY_AGENT = `Watch the head work through a task:\n  petri run head --tree ${AGENT_SETTINGS.tree} --tasks allocate`;

const TRY_COMMANDS = [
  'Read a run that the head won, and replay its trials yourself:',
  `  petri trace head leap --tree ${COMMAND_SETTINGS.tree}`,
  `  petri verify head --no-sign --tree ${COMMAND_SETTINGS.tree}`,
].join('\n');

async function compareDemo(session: Session): Promise<void> {
  const inside = (name: string): string => join(DEMO_FOLDER, name);
  const [a, b, tasks, report] = [inside('a'), inside('b'), inside('tasks'), inside('report.html')];
  const folder = (await writeDemo(DEMO_FOLDER))
    ? `Wrote ${DEMO_FOLDER}/: a small agent, two versions of its AGENTS.md, and its tasks.`
    : `Using ${DEMO_FOLDER}/ as you left it.`;
  note(`${folder} The model is a script, not a real one. All else is real.`);
  // The script answers a request the same way each time, so a second run would show nothing.
  note(`$ petri compare ${a} ${b} --tasks ${tasks} --model ${SCRIPTED_MODEL} --runs 1 --report ${report}`);
  const options = { tasks, report, model: [{ value: SCRIPTED_MODEL }], runs: 1, concurrency: DEFAULT_CONCURRENCY };
  await withScriptedModel(async (url) => {
    await compareAndPrint(session, a, b, options);
    note(`To see one trial: OPENAI_BASE_URL=${url} petri run ${a} --tasks ${tasks} --model ${SCRIPTED_MODEL} --run 1`);
  });
  note(`Edit ${join(b, 'AGENTS.md')} and run this again. ${inside('README.md')} says how to use a real model.`);
}

async function treeDemo(session: Session, sample: SampleTreePlan, tryNext: string): Promise<void> {
  const { client } = session;
  const { tree } = sample.plan;
  await buildSampleTree(session, sample, progress('Scoring and verifying the sample versions'));
  const [view, versions, digest] = await Promise.all([client.tree(tree), client.versions(tree), client.digest(tree)]);
  session.print({ ...view, versions, digest: digest.text }, () => `${treeText(view, versions)}\n\n${digest.text}`);
  session.caveats(view.trust, 'verdict');
  if (!session.json && !session.url && versions.length === sample.proposals.length + 1) note(tryNext);
}

async function demo(
  session: Session,
  options: { agent?: boolean; commands?: boolean; compare?: boolean },
): Promise<void> {
  if (options.compare) return compareDemo(session);
  if (options.commands) return withScriptedModel(async () => treeDemo(session, await commandSample(), TRY_COMMANDS));
  const bench = await readBench(packagePath('bench/tasks'));
  return options.agent
    ? treeDemo(session, agentSample(bench), TRY_AGENT)
    : treeDemo(session, baselineSample(bench), TRY_NEXT);
}

export function demoCommand(program: Command): void {
  program
    .command('demo')
    .description(`build the sample tree ${SAMPLE_TREE} with throwaway keys and no API key, and print it`)
    .option(
      '--agent',
      `build ${AGENT_SETTINGS.tree} instead: versions of the reference agent, with tools and two models`,
    )
    .addOption(
      new Option(
        '--commands',
        `build ${COMMAND_SETTINGS.tree} instead: versions of a shell agent's AGENTS.md, run in the sandbox on a scripted model`,
      ).conflicts('agent'),
    )
    .addOption(
      new Option(
        '--compare',
        `build no tree: write ${DEMO_FOLDER}/, and compare two versions of a small agent's AGENTS.md on a scripted model`,
      ).conflicts(['agent', 'commands']),
    )
    .action(withSession(demo));
}
