import { type Command, Option } from 'commander';
import { PetriError } from '../../schema/errors.ts';
import { Metric, ModelId } from '../../schema/fields.ts';
import { parseShape } from '../../schema/parse.ts';
import { SAMPLE_MODEL } from '../../schema/settings.ts';
import { estimateInputTokens } from '../../schema/tape.ts';
import { oneLine } from '../../schema/text.ts';
import { percent } from '../../schema/words.ts';
import { liftText } from '../../tree/views/change.ts';
import { trustOf } from '../../tree/views/trust.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import { briefingOn, nextMoves } from '../evolve/briefing.ts';
import { type EvolvePlan, evolve, noWin, type Stop } from '../evolve/loop.ts';
import { proposalCall } from '../evolve/prompt.ts';
import type { Round } from '../evolve/rounds.ts';
import { NobodyCame } from '../evolve/settle.ts';
import type { RecordingContext } from '../live/recording.ts';
import { type SpendOptions, spending, spendOptions, spentView } from '../live/spending.ts';
import { indent, note, printText, warn } from '../print/output.ts';
import { statusText, versionLabel } from '../print/version.ts';
import { examples, integer, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';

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
  return `${title}\n${indent(`> ${version.hypothesis}\n${oneLine(version.reason, 600)}`)}`;
}

/** Whatever ends the loop, the rounds so far are printed with the reason. */
async function run(context: RecordingContext, plan: EvolvePlan): Promise<void> {
  const { session, tree, live } = context;
  const rounds: Round[] = [];
  let failure: PetriError | undefined;
  const stop = await evolve(context, plan, (round) => {
    rounds.push(round);
    if (!session.json) printText(roundText(round));
  }).catch((error: unknown): Stop => {
    if (!(error instanceof PetriError) || rounds.length + live.replies === 0) throw error;
    failure = error;
    return { stopped: error instanceof NobodyCame ? 'nobody-came' : error.code, reason: error.message };
  });

  const { head, liftBp, trust } = (await tree.client.tree(tree.name).catch(() => undefined)) ?? {
    trust: trustOf(tree.state),
  };
  const standing =
    head?.scoreBp === undefined
      ? []
      : [`The head is ${versionLabel(head)} at ${percent(head.scoreBp)}, ${liftText({ head, liftBp })} over the root.`];
  session.print({ tree: tree.name, rounds, ...stop, head, liftBp, spent: spentView(live), trust }, () =>
    [...standing, ...(failure ? [] : [stop.reason])].join('\n'),
  );
  session.caveats(trust, 'score');
  if (failure) throw failure;
}

async function start(session: Session, { proposer: chosen, dryRun: dry, ...options }: Options): Promise<void> {
  const tree = await session.audit(await session.treeName());
  const { settings } = tree.state;
  const { models = [] } = settings;
  const named = models.find(({ role }) => role === chosen)?.model;
  const proposer = parseShape(ModelId, named ?? chosen ?? settings.model, '--proposer');
  const plan = { ...options, proposer };
  if (dry) return dryRun(session, tree, plan);
  if (chosen === undefined && proposer === SAMPLE_MODEL) {
    throw new PetriError(
      'refused',
      `${tree.name} replays sample replies, and no provider serves its model. Name a model to propose with --proposer, or see the prompt with --dry-run.`,
    );
  }
  const called = { ...settings, models: [...models, { role: 'proposer', model: proposer }] };
  await spending(options, called, async (live) => run({ session, tree, live, signer: await session.signer() }, plan));
}

export function evolveCommand(program: Command): void {
  const command = program
    .command('evolve')
    .description('let a model read the digest and propose versions, and see each one through to its verdict')
    .option('--steps <n>', 'how many proposals', integer(1), 3)
    .option('--parallel <n>', 'how many proposals to ask for at once', integer(1, 16), 1)
    .option('--head-only', 'build only on the head, and try no merge')
    .option('--no-tools', 'offer the proposer no tools, for a server that refuses them')
    .option('--proposer <model>', "the model or role that proposes (default: the tree's)")
    .addOption(
      new Option('--metric <metric>', 'aim at a higher score, or at the same score for fewer tokens')
        .choices(Metric.options)
        .default('score'),
    )
    .option('--wait <seconds>', 'how long a version may wait for verifiers or a recorder', integer(0), 120)
    .option('--dry-run', 'print the prompt; needs no key and spends nothing');
  spendOptions(command)
    .addHelpText('after', examples('petri evolve --dry-run', 'petri evolve --steps 10 --max-usd 20'))
    .action(withSession(start));
}
