import type { Command } from 'commander';
import { PetriError } from '../../schema/errors.ts';
import { TreeName } from '../../schema/fields.ts';
import { parseShape } from '../../schema/parse.ts';
import { modelsOf } from '../../schema/settings.ts';
import { plural } from '../../schema/words.ts';
import { type TreeState, tiedTo } from '../../tree/rules/state.ts';
import { admitSuccession, asPredecessor, lessonsOf, refuseSecond } from '../../tree/rules/succession.ts';
import { AuditedTree } from '../../verifier/audited-tree.ts';
import { SealedTasks } from '../../verifier/sealed-tasks.ts';
import { auditServer, requireSound } from '../backup/server.ts';
import { isCommandVersion } from '../files/command-harness.ts';
import { TaskFiles } from '../init/command-tasks.ts';
import {
  inheritHarness,
  inheritKeys,
  inheritScoring,
  inheritSealed,
  inheritSettings,
  inheritSpareKeys,
} from '../init/inherit.ts';
import { readRoot, readTreeTasks, requireScorable, requireTasksFor } from '../init/inputs.ts';
import { knownTrees, requirePublishable } from '../init/known-tasks.ts';
import { begunTree, makeTree, nameTaken, printMade } from '../init/make.ts';
import { requireCommandOptions, type TreeOptions, treeOptions } from '../init/options.ts';
import { carrySealedTrials, carryTrials } from '../live/carry-trials.ts';
import { carrySealedTapes, carryTapes } from '../live/copy-tape.ts';
import { requireWritable } from '../live/recording.ts';
import { note, warn } from '../print/output.ts';
import { examples, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';
import { keptObjects } from '../trials/in-tree.ts';
import { withJudgeOptions } from './bench-import.ts';

/** What a successor says of a tree rests on that tree's objects too, so all of it is audited. */
async function soundState(session: Session, tree: string): Promise<TreeState> {
  const audit = await auditServer(session, tree);
  requireSound(audit, 'No successor was made.');
  if (!audit.state) throw new PetriError('integrity', `The log of ${tree} is not that of a tree.`);
  return audit.state;
}

async function succeed(session: Session, tree: string, options: TreeOptions): Promise<void> {
  const { client } = session;
  parseShape(TreeName, tree, "The tree's name");
  if (options.tapeFrom !== undefined)
    throw new PetriError(
      'bad-input',
      "A successor keeps its predecessor's replies. Name that tree with --tree, not --tape-from.",
    );
  requireTasksFor(options);
  const owner = await session.signer();
  // A run that was cut short has left a tree whose first entry must be signed again as it is.
  const begun = await begunTree(session, tree, owner);
  const named = begun?.state.settings.predecessor;
  const old = await session.audit(await session.treeName(named?.tree));
  if (begun && named?.genesis !== old.state.origin) throw nameTaken(tree);
  const { successor } = await client.tree(old.name);
  if (successor && successor.tree !== tree) refuseSecond(old.name, successor.tree);
  if (!old.state.succeeded) admitSuccession(old.state, owner.pub);
  await requireWritable({ tree: old });

  const state = await soundState(session, old.name);
  const predecessor = named ?? asPredecessor(state);
  const given =
    options.harness === undefined
      ? await inheritHarness(old, predecessor.head)
      : (await readRoot(options.harness, options)).files;
  const files = isCommandVersion(given) ? new TaskFiles() : undefined;
  if (files) requireCommandOptions(options);
  files?.inherited.push(keptObjects(old));
  const reading = { ...options, files, kept: inheritScoring(await old.tasks()) };
  const tasks = await (options.bench === undefined ? old.tasks() : readTreeTasks(options.bench, reading));
  const kept = inheritSettings(state, tasks, options, files !== undefined);
  const trees = await knownTrees(session, owner, tree);
  if (options.bench !== undefined) requirePublishable(trees, tasks);
  const toSeal = await inheritSealed(old, tasks, reading, { owner, trees });
  const judge = requireScorable([...tasks, ...(toSeal?.tasks ?? [])], options.judge, state.settings.judge, warn, true);
  if (files && toSeal && 'set' in toSeal)
    files.inherited.unshift((await SealedTasks.open(state, old.objects, owner)).objects);
  const shares = trees.some(({ origin, hides }) => origin === state.origin && toSeal?.tasks.some(hides));
  const keys = inheritKeys(state, options, toSeal !== undefined && !files);
  if (kept.solo) inheritSpareKeys(old.name, tree);

  async function beforeRoot(): Promise<void> {
    const opened = await AuditedTree.open(client, tree);
    const made = opened.state;
    if (state.format.extended) {
      const link = { successor: { tree, genesis: made.origin }, sharesSealed: shares || undefined };
      await client.append(owner, { type: 'TreeSucceeded', ...tiedTo(state), ...link });
    }
    // A command has no use for another harness's replies.
    const replies = files && !state.settings.commands ? 0 : await carryTapes(old, owner, made, session.sandbox());
    const carried = files
      ? plural(await carryTrials(old, owner, opened, given), 'trial')
      : plural(replies, 'reply', 'replies');
    note(`Kept ${carried} from ${old.name}.`);
    const keepsModel = modelsOf(made.settings).some((model) => modelsOf(state.settings).includes(model));
    if (shares && keepsModel && !files && !state.settings.commands)
      await carrySealedTapes(old, owner, made, session.sandbox());
  }
  const plan = { ...kept, tree, tasks, judge, keys, predecessor, lessons: begun ? undefined : lessonsOf(state) };
  const hypothesis = options.harness === undefined ? `This harness was the head of ${old.name}.` : undefined;
  const created = await makeTree(session, {
    plan,
    owner,
    begun,
    toSeal,
    files,
    trees,
    dirs: [options.sealed],
    given,
    hypothesis,
    beforeRoot,
  });
  printMade(session, created);
  if (files && shares) await carrySealedTrials(old, owner, await AuditedTree.open(client, tree));
}

export function succeedCommand(program: Command): void {
  const command = program
    .command('succeed')
    .description('move a tree on to other tasks, models, sealed tasks or another root; what you leave out is kept')
    .argument('<tree>', "the successor's name");
  withJudgeOptions(treeOptions(command));
  for (const option of command.options) {
    option.description = option.description.replace(/ \(default: .*\)$/, '');
    option.hideHelp(option.long === '--tape-from');
  }
  command
    .addHelpText(
      'after',
      examples(
        'petri succeed my-tree-2 --bench more-tasks',
        'petri succeed my-tree-3 --sealed new-sealed --model openai:qwen3',
      ),
    )
    .action(withSession(succeed));
}
