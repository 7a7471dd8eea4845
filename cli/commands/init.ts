import type { Command } from 'commander';
import { TreeName } from '../../schema/fields.ts';
import type { TreeCreated } from '../../schema/messages.ts';
import { parseShape } from '../../schema/parse.ts';
import { OWN_MODEL } from '../../schema/settings.ts';
import { plural } from '../../schema/words.ts';
import { TaskFiles } from '../init/command-tasks.ts';
import {
  builtInTasks,
  defaultRoot,
  isTableFile,
  readRoot,
  readTreeTasks,
  requireScorable,
  requireTasksFor,
} from '../init/inputs.ts';
import { isAmong, knownTrees, requirePublishable } from '../init/known-tasks.ts';
import { begunTree, isWhole, makeTree, nameTaken, wasCutShort } from '../init/make.ts';
import { chooseModels } from '../init/models.ts';
import {
  budgetOf,
  COMMAND_DEFAULTS,
  policyOf,
  requireCommandOptions,
  type TreeOptions,
  treeOptions,
} from '../init/options.ts';
import { drawSealed, planSealed, readSealed, requireNoSealedOptions } from '../init/sealed.ts';
import { copyTape, modelOf } from '../live/copy-tape.ts';
import { note, warn } from '../print/output.ts';
import { examples, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';
import { withJudgeOptions } from './bench-import.ts';

async function init(session: Session, tree: string, asked: TreeOptions): Promise<void> {
  const { title, solo, tapeFrom } = asked;
  parseShape(TreeName, tree, "The tree's name");
  const root = asked.harness === undefined ? undefined : await readRoot(asked.harness, asked);
  const command = root?.command;
  if (command) requireCommandOptions(asked);
  const files = command && new TaskFiles();
  const options = { ...asked, files };
  const { runs, ...limits } = command ? COMMAND_DEFAULTS : { runs: undefined };
  const source = tapeFrom === undefined ? undefined : await session.audit(tapeFrom);
  const models = chooseModels(
    options,
    command ? { model: command.manifest.model ?? OWN_MODEL } : source?.state.settings,
  );
  if (source) modelOf(source, models.model);
  requireTasksFor(options);
  const bench = await (options.bench === undefined ? builtInTasks() : readTreeTasks(options.bench, options));
  const named = options.sealed === undefined ? undefined : await readSealed(options.sealed, bench, options);
  const all = [...bench, ...(named ?? [])];
  const judge = requireScorable(all, options.judge, undefined, warn, true);
  const given = root?.files ?? defaultRoot(all);

  const owner = await session.signer();
  const begun = await begunTree(session, tree, owner);
  if (begun && isWhole(begun) && !wasCutShort(begun)) throw nameTaken(tree);
  const trees = await knownTrees(session, owner, tree);
  // The replies that are kept would show its tasks, whoever owns it.
  if (source) trees.push({ name: source.name, shows: isAmong(await source.tasks()), hides: () => false });
  const drawn = named || options.public ? undefined : await drawSealed(bench, owner, trees, files);
  const tasks = bench.filter((task) => !drawn?.includes(task));
  // The built-in tasks are in the package, so no tree can give them away.
  if (options.bench !== undefined) requirePublishable(trees, tasks);
  const sealed = named ?? drawn;
  if (!sealed) requireNoSealedOptions(options);
  const toSeal = sealed && planSealed(sealed, options, trees);
  if (drawn)
    note(
      `${drawn.length} of the ${bench.length} tasks are sealed, and decide the verdicts. Keep ${options.bench} from authors. --public seals none.`,
    );

  // With nothing sealed, a stranger could win with a table of answers. The owner alone is then listed as an author.
  const keys = { authors: (sealed && !command) || options.open ? [] : [owner.pub] };
  const plan = {
    tree,
    title,
    tasks,
    ...models,
    judge,
    runs: options.runs ?? runs,
    solo,
    keys,
    budget: budgetOf(options),
    policy: policyOf(options, limits),
  };
  async function beforeRoot(settings: TreeCreated): Promise<void> {
    if (source)
      note(
        `Kept ${plural(await copyTape(source, owner, settings, session.sandbox()), 'reply', 'replies')} from ${source.name}.`,
      );
  }
  // A table of public tasks alone may stay in git.
  const dirs = [named && isTableFile(options.bench) ? undefined : options.bench, options.sealed];
  await makeTree(session, { plan, owner, begun, toSeal, files, trees, dirs, given, beforeRoot });
}

export function initCommand(program: Command): void {
  const command = program
    .command('init')
    .description('check a harness, then create a tree with it as the root')
    .argument('<tree>', "the tree's name: lowercase letters, digits and hyphens");
  withJudgeOptions(treeOptions(command))
    .addHelpText(
      'after',
      examples(
        'petri init my-tree --bench tasks --sealed sealed --harness harness --solo',
        'petri init my-prompt --bench questions.csv --harness prompt.md --model openai:qwen3 --solo',
        'petri init my-agents-md --bench mined --harness agent --model openai:gpt-5 --solo',
        'petri init my-agent --harness harness --calls 30 --price 2,10 --model cheap=openai:qwen3 --price cheap=0.1,0.4',
      ),
    )
    .action(withSession(init));
}
