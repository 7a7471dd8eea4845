// Makes a new tree from a harness and tasks, with the defaults that keep a stranger's table of answers from winning.
import { TreeName } from '../../schema/fields.ts';
import type { TreeCreated } from '../../schema/messages.ts';
import { parseShape } from '../../schema/parse.ts';
import { OWN_MODEL } from '../../schema/settings.ts';
import { plural } from '../../schema/words.ts';
import { copyTape, modelOf } from '../live/copy-tape.ts';
import { note, warn } from '../print/output.ts';
import type { Session } from '../session/session.ts';
import { TaskFiles } from './command-tasks.ts';
import {
  builtInTasks,
  defaultRoot,
  isTableFile,
  readRoot,
  readTreeTasks,
  requireScorable,
  requireTasksFor,
} from './inputs.ts';
import { isAmong, knownTrees, requirePublishable } from './known-tasks.ts';
import { begunTree, isWhole, type Made, makeTree, nameTaken, wasCutShort } from './make.ts';
import { chooseModels } from './models.ts';
import { budgetOf, COMMAND_DEFAULTS, policyOf, requireCommandOptions, type TreeOptions } from './options.ts';
import { drawSealed, planSealed, readSealed, requireNoSealedOptions } from './sealed.ts';

export async function initTree(session: Session, tree: string, asked: TreeOptions): Promise<Made> {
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
  return makeTree(session, { plan, owner, begun, toSeal, files, trees, dirs, given, beforeRoot });
}
