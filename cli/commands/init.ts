import type { Command } from 'commander';
import { screen } from '../../bench/evaluate/evaluate.ts';
import { createTree, type NewTree, submitRoot, treeSettings } from '../../client/owner.ts';
import { PetriError } from '../../schema/errors.ts';
import { LIMITS } from '../../schema/limits.ts';
import { parseShape } from '../../schema/parse.ts';
import { DEFAULT_MODEL, DEFAULT_RUNS } from '../../schema/settings.ts';
import { HarnessFiles } from '../../schema/version.ts';
import { whyNoWin } from '../../tree/views/explain.ts';
import { plural } from '../../tree/views/words.ts';
import { readBench, readHarness } from '../files/folders.ts';
import { noteMade } from '../files/home.ts';
import { packagePath } from '../files/package.ts';
import { copyTape, modelOf } from '../live/copy-tape.ts';
import { banner, note, waitingFor, warn } from '../print/output.ts';
import { versionText } from '../print/version.ts';
import { examples, integer, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';
import { withContract } from '../workspace/workspace.ts';

interface Options {
  bench?: string;
  harness?: string;
  title?: string;
  model?: string;
  tapeFrom?: string;
  runs: number;
  margin?: number;
  maxP?: number;
  solo?: boolean;
}

/** A tree whose root is absent or blocked may be given one by the same command that made it. */
async function requireNoRoot({ client }: Session, tree: string): Promise<void> {
  const root = await client.version(tree, 'root').catch((error: unknown) => {
    if (!(error instanceof PetriError && error.code === 'not-found')) throw error;
  });
  if (root && root.status !== 'blocked')
    throw new PetriError('conflict', `Tree ${tree} already exists. Choose another name.`);
}

async function init(session: Session, tree: string, options: Options): Promise<void> {
  const { client, url } = session;
  const { title, runs, solo, tapeFrom } = options;
  const source = tapeFrom === undefined ? undefined : await session.audit(tapeFrom);
  const model = source ? modelOf(source, options.model) : (options.model ?? DEFAULT_MODEL);
  const tasks = (await readBench(options.bench ?? packagePath('bench/tasks'))).map(({ task }) => task);
  const files = await withContract(await readHarness(options.harness ?? packagePath('harness')));
  const harness = parseShape(HarnessFiles, files, 'The harness');
  const plan: NewTree = {
    tree,
    title,
    tasks,
    model,
    runs,
    solo,
    policy: { marginBp: options.margin, maxPBp: options.maxP },
  };
  const host = await client.host();
  const planned = treeSettings(plan, host.key);
  const { policy } = planned;
  await requireNoRoot(session, tree);

  const fault = await screen({ sandbox: session.sandbox(), settings: planned, replies: async () => [] }, { harness });
  if (fault)
    throw new PetriError(
      'refused',
      `The harness is blocked (${fault.blocked}), so no tree was made. Fix this and run it again:\n${fault.evidence}`,
    );
  const noWin = whyNoWin(policy, tasks.length);
  if (noWin)
    warn(
      `A bench of ${plural(tasks.length, 'task')} is too small for any win: ${noWin}. Add tasks, or set --margin and --max-p.`,
    );
  if (url && !host.private) note(`Everything on ${url} is public, tasks and tests included.`, 'yellow');

  const owner = await session.signer();
  const settings = await createTree(client, owner, plan);
  if (url) noteMade(url, tree);
  if (solo) await session.spareSigners(tree);
  if (source) note(`Kept ${plural(await copyTape(source, owner, settings), 'reply', 'replies')} from ${source.name}.`);
  const id = await submitRoot(client, owner, settings, harness);
  const root = await waitingFor("the host's check", client.checked(tree, id));

  banner(root.trust);
  const { status, code, reason, next } = root;
  session.print(
    { tree, root: id, bench: settings.bench, tasks: tasks.length, model, policy, status, code, reason, next },
    () =>
      `Made tree ${tree}: ${plural(tasks.length, 'task')}, model ${model}, margin ${policy.marginBp}bp. Its root:\n\n${versionText(root)}`,
  );
}

export function initCommand(program: Command): void {
  program
    .command('init')
    .description('check a harness, then create a tree with it as the root')
    .argument('<tree>', "the tree's name: lowercase letters, digits and hyphens")
    .option('--bench <dir>', 'a folder of tasks (default: the built-in tasks)')
    .option('--harness <dir>', 'the root harness (default: the built-in baseline)')
    .option('--title <text>', 'what the pages call the harness (default: the name)')
    .option('--model <id>', `the model (default: that of --tape-from, or else ${DEFAULT_MODEL})`)
    .option('--tape-from <tree>', 'keep the replies that another tree in this ledger paid for')
    .option('--runs <n>', 'runs of each task; odd', integer(1, LIMITS.runs), DEFAULT_RUNS)
    .option('--margin <bp>', 'the gain that a win needs (default: two tasks)', integer(1, 10_000))
    .option('--max-p <bp>', "the sign test's largest p; 10000 turns it off (default: 500)", integer(1, 10_000))
    .option('--solo', 'keep two spare keys here for `verify --solo`; every view then says self-verified')
    .addHelpText('after', examples('petri init my-tree --bench tasks --harness harness --solo'))
    .action(withSession(init));
}
