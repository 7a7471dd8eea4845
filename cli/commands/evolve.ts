import { type Command, Option } from 'commander';
import { Metric } from '../../schema/fields.ts';
import { estimateInputTokens } from '../../schema/tape.ts';
import { oneLine } from '../../schema/text.ts';
import { percent } from '../../schema/words.ts';
import { carriedText } from '../../tree/views/carried.ts';
import { liftText } from '../../tree/views/change.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import { mayChangeOption } from '../evolve/bounds.ts';
import { briefingOn, nextMoves } from '../evolve/briefing.ts';
import { calledBy, EVOLVE_DEFAULTS, type EvolvePlan, evolve, noWin, proposerOf } from '../evolve/loop.ts';
import { proposalCall } from '../evolve/prompt.ts';
import type { Round } from '../evolve/rounds.ts';
import type { RecordingContext } from '../live/recording.ts';
import { type SpendOptions, spending, spendOptions, spentView } from '../live/spending.ts';
import { indent, note, printText, warn } from '../print/output.ts';
import { statusText, versionLabel } from '../print/version.ts';
import { examples, integer, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';
import { runCommandsOption } from '../trials/consent.ts';

interface Options extends SpendOptions, Omit<EvolvePlan, 'proposer'> {
  proposer?: string;
  dryRun?: boolean;
}

async function dryRun(session: Session, tree: AuditedTree, plan: EvolvePlan): Promise<void> {
  const { proposer, metric } = plan;
  const head = await tree.client.version(tree.name, 'head');
  // A merge never follows a merge, so one of any two rounds is a change.
  const moves = await nextMoves(tree, plan, head.id, 2);
  if (moves[0]?.merges) note('The first round would try a merge, and the second would send this.');
  const call = proposalCall(await briefingOn(tree, moves.find(({ merges }) => !merges)?.parent ?? head.id, plan));
  const hopeless = metric === 'score' && noWin(tree, head);
  if (hopeless) warn(hopeless);
  if (head.scoreBp === undefined)
    warn('The root has no score yet. A real run records it first, and adds its failing traces.');
  note(`This prompt, of about ${estimateInputTokens(call)} tokens, would go to ${proposer}. Nothing was sent.`);
  session.print({ proposer, ...call }, () =>
    [call.system, ...call.messages.map(({ content }) => content)].join('\n\n'),
  );
}

function roundText({ version, problem = '' }: Round): string {
  if (!version) return `Nothing submitted\n${indent(oneLine(problem, 300))}`;
  const title = `${versionLabel(version)}  ${statusText(version)}  ${version.area}/${version.motif}`;
  const carries = version.carries ? `\nIt carries ${carriedText(version)}` : '';
  return `${title}\n${indent(`> ${version.hypothesis}\n${oneLine(version.reason, 600)}${carries}`)}`;
}

/** Whatever ends the loop, the rounds so far are printed with the reason. */
async function run(context: RecordingContext, plan: EvolvePlan): Promise<void> {
  const { session, live } = context;
  const { evolved, failure } = await evolve(context, plan, (round) => {
    if (!session.json) printText(roundText(round));
  });
  const { head, liftBp, carries, reason, trust } = evolved;
  const lines = [
    head?.scoreBp !== undefined &&
      `The head is ${versionLabel(head)} at ${percent(head.scoreBp)}, ${liftText({ head, liftBp })} over the root.`,
    carries && `It carries ${carriedText(evolved)}`,
    !failure && reason,
  ];
  session.print({ ...evolved, spent: spentView(live) }, () => lines.filter(Boolean).join('\n'));
  session.caveats(trust, 'score');
  if (failure) throw failure;
}

async function start(session: Session, { proposer, dryRun: dry, ...options }: Options): Promise<void> {
  const tree = await session.audit(await session.treeName());
  const plan = { ...options, proposer: proposerOf(tree, proposer) };
  if (dry) return dryRun(session, tree, plan);
  await spending(options, calledBy(tree, plan.proposer), async (live) =>
    run({ session, tree, live, signer: await session.signer() }, plan),
  );
}

export function evolveCommand(program: Command): void {
  const command = program
    .command('evolve')
    .description(
      'let a model improve a prompt, an agent or a harness from its traces, and see each version to its verdict',
    )
    .option('--steps <n>', 'how many proposals', integer(1), EVOLVE_DEFAULTS.steps)
    .option('--parallel <n>', 'how many proposals to ask for at once', integer(1, 16), EVOLVE_DEFAULTS.parallel)
    .option('--head-only', 'build only on the head, and try no merge')
    .option('--no-tools', 'offer the proposer no tools, for a server that refuses them')
    .option('--proposer <model>', "the model or role that proposes (default: the tree's)")
    .addOption(
      new Option('--metric <metric>', 'aim at a higher score, or at the same score for fewer tokens')
        .choices(Metric.options)
        .default('score'),
    )
    .option(
      '--wait <seconds>',
      'how long a version may wait for verifiers or a recorder',
      integer(0),
      EVOLVE_DEFAULTS.wait,
    )
    .addOption(mayChangeOption())
    .addOption(runCommandsOption())
    .option('--dry-run', 'print the prompt; needs no key and spends nothing');
  spendOptions(command)
    .addHelpText('after', examples('petri evolve --dry-run', 'petri evolve --steps 10 --max-usd 20'))
    .action(withSession(start));
}
