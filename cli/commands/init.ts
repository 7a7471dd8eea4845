import type { Command } from 'commander';
import { createTree, type NewTree, submitRoot, treeSettings } from '../../client/owner.ts';
import { PetriError } from '../../schema/errors.ts';
import { TreeName } from '../../schema/fields.ts';
import { parseShape } from '../../schema/parse.ts';
import { whyNoWin } from '../../tree/views/explain.ts';
import { powerOf, powerText } from '../../tree/views/power.ts';
import { plural } from '../../tree/views/words.ts';
import { readBench, readHarness } from '../files/folders.ts';
import { noteMade } from '../files/home.ts';
import { packagePath } from '../files/package.ts';
import { chooseFormat, requireFormatHolds } from '../init/format.ts';
import { chooseModels } from '../init/models.ts';
import { budgetOf, type TreeOptions, treeOptions } from '../init/options.ts';
import { checkRoot } from '../init/root.ts';
import { readSealed, seal } from '../init/sealed.ts';
import { copyTape, modelOf } from '../live/copy-tape.ts';
import { banner, note, waitingFor, warn } from '../print/output.ts';
import { versionText } from '../print/version.ts';
import { examples, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';
import { baselineHarness } from '../workspace/contract.ts';

function unlessAbsent(error: unknown): undefined {
  if (!(error instanceof PetriError && error.code === 'not-found')) throw error;
}

/** A tree whose root is absent or blocked may be given one by the same command that made it. Gives its format. */
async function begunFormat({ client }: Session, tree: string): Promise<number | undefined> {
  const root = await client.version(tree, 'root').catch(unlessAbsent);
  if (root && root.status !== 'blocked')
    throw new PetriError('conflict', `Tree ${tree} already exists. Choose another name.`);
  return (await client.tree(tree).catch(unlessAbsent))?.format;
}

async function init(session: Session, tree: string, options: TreeOptions): Promise<void> {
  const { client, url } = session;
  const { title, runs, solo, tapeFrom } = options;
  parseShape(TreeName, tree, "The tree's name");
  const source = tapeFrom === undefined ? undefined : await session.audit(tapeFrom);
  const models = chooseModels(options, source?.state.settings);
  if (source) modelOf(source, models.model);
  const tasks = (await readBench(options.bench ?? packagePath('bench/tasks'))).map(({ task }) => task);
  const toSeal = await readSealed(options, tasks);
  const given = options.harness === undefined ? undefined : await readHarness(options.harness);

  const host = await client.host();
  const begun = await begunFormat(session, tree);
  const format = chooseFormat(tree, { asked: options.format, begun, hosted: host.formats });
  const sealing = toSeal && (await seal(session, toSeal, tree, host.key, solo));
  const plan: NewTree = {
    tree,
    format: format.number,
    title,
    tasks,
    ...models,
    runs,
    solo,
    sealed: sealing?.upload,
    keys: sealing?.keys,
    budget: budgetOf(options),
    policy: {
      marginBp: options.margin,
      maxPBp: options.maxP,
      patchFiles: options.maxFiles,
      patchLines: options.maxLines,
    },
  };
  requireFormatHolds(format, plan);
  if (format.why)
    note(`${format.why}, so this is a format ${format.number} tree, on engine ${format.engine}.`, 'yellow');
  const planned = treeSettings(plan, host.key);
  const { policy, budget } = planned;

  const files = given ?? (await baselineHarness(format.engine));
  const harness = await checkRoot({ sandbox: session.sandbox(), settings: planned }, files, tasks);
  const terms = planned.sealed && { policy, sealed: planned.sealed };
  const power = terms && powerOf(terms);
  if (terms) (power?.smallestGainBp ? note : warn)(powerText(terms, budget.calls));
  const noWin = !terms && whyNoWin(policy, tasks.length);
  if (noWin)
    warn(
      `A bench of ${plural(tasks.length, 'task')} is too small for any win: ${noWin}. Add tasks, or set --margin and --max-p.`,
    );
  const unsealed = terms ? ' Only the sealed tasks and their replies are encrypted.' : '';
  if (url && !host.private) note(`Everything on ${url} is public, tasks and tests included.${unsealed}`, 'yellow');

  const owner = await session.signer();
  const settings = await createTree(client, owner, plan);
  if (url) noteMade(url, tree);
  if (solo) await session.spareSigners(tree);
  if (source) note(`Kept ${plural(await copyTape(source, owner, settings), 'reply', 'replies')} from ${source.name}.`);
  const id = await submitRoot(client, owner, settings, harness);
  const root = await waitingFor("the host's check", client.checked(tree, id));
  if (root.status !== 'blocked') sealing?.forget();
  if (terms && !solo)
    note(`A look needs ${policy.verifications} listed verifiers. List them with \`petri keys add --verifier KEY\`.`);

  banner(root.trust);
  const { status, code, reason, next } = root;
  session.print(
    {
      tree,
      root: id,
      bench: settings.bench,
      tasks: tasks.length,
      ...models,
      format: format.number,
      budget,
      policy,
      sealed: terms && { tasks: terms.sealed.tasks, runs: terms.sealed.runs, looks: terms.sealed.looks, ...power },
      looksLeft: terms?.sealed.looks,
      status,
      code,
      reason,
      next,
    },
    () =>
      `Made tree ${tree}: ${plural(tasks.length, 'task')}, model ${models.model}, ${terms ? plural(terms.sealed.tasks, 'sealed task') : `margin ${policy.marginBp}bp`}. Its root:\n\n${versionText(root)}`,
  );
}

export function initCommand(program: Command): void {
  const command = program
    .command('init')
    .description('check a harness, then create a tree with it as the root')
    .argument('<tree>', "the tree's name: lowercase letters, digits and hyphens");
  treeOptions(command)
    .addHelpText(
      'after',
      examples(
        'petri init my-tree --bench tasks --sealed sealed --harness harness --solo',
        'petri init my-agent --harness harness --calls 30 --price 3,15 --model cheap=openai:qwen3 --price cheap=0.1,0.4',
      ),
    )
    .action(withSession(init));
}
