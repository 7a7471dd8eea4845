// What a successor keeps of its predecessor, unless an option says otherwise.

import { cpSync, existsSync } from 'node:fs';
import type { NewTree } from '../../client/owner.ts';
import { type SealedPlan, sealedKeyOf } from '../../client/sealing.ts';
import { PetriError } from '../../schema/errors.ts';
import type { SourceFile } from '../../schema/fields.ts';
import type { Signer } from '../../schema/keys.ts';
import { readVersionFiles } from '../../schema/objects.ts';
import { CONTRACT_PATH } from '../../schema/patch.ts';
import { defaultPolicy, type TreeKeys } from '../../schema/settings.ts';
import { oneLine } from '../../schema/text.ts';
import { isCode, type TreeTask } from '../../schema/tree-task.ts';
import { plural } from '../../schema/words.ts';
import type { TreeState } from '../../tree/rules/state.ts';
import { inRounds } from '../../tree/rules/terms.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import { SealedTasks } from '../../verifier/sealed-tasks.ts';
import { note } from '../print/output.ts';
import { sparePaths } from '../session/session.ts';
import { type KnownTree, looksGone, requireUnseen } from './known-tasks.ts';
import { chooseModels } from './models.ts';
import { budgetOf, COMMAND_DEFAULTS, policyOf, type TreeOptions } from './options.ts';
import { type KeptSet, planSealed, readSealed, requireNoSealedOptions } from './sealed.ts';

/** The scorer and the rubric of a bench whose text tasks all have the same. */
export function inheritScoring(tasks: readonly TreeTask[]): TreeOptions['kept'] {
  const [first, ...others] = tasks.filter((task) => task.format === 'text');
  return others.every(({ scorer, rubric }) => scorer === first?.scorer && rubric === first.rubric) ? first : undefined;
}

export function inheritSettings(
  old: TreeState,
  tasks: readonly TreeTask[],
  options: TreeOptions,
  commands: boolean,
): Omit<NewTree, 'tree' | 'tasks'> {
  const { settings } = old;
  const { marginBp, fuel, ...policy } = settings.policy;
  const { patchFiles, patchLines } = commands && !settings.commands ? COMMAND_DEFAULTS : policy;
  const runs = options.runs ?? settings.runs;
  const budget = budgetOf(options, settings.budget);
  // The fuel follows the number of tasks, unless the owner had chosen it. Before format 3 a margin was the gain that a
  // win needed, and to keep that would let a cheaper version lose as much.
  const usual = defaultPolicy(old.tasks, settings.runs, settings.budget);
  const chosen = {
    ...(inRounds(settings) && { marginBp }),
    ...(fuel > usual.fuel && { fuel: Math.max(fuel, defaultPolicy(tasks.length, runs, budget).fuel) }),
  };
  return {
    title: options.title ?? (settings.title === settings.tree ? undefined : settings.title),
    ...chooseModels(options, commands ? { ...settings, models: undefined } : settings),
    runs,
    budget,
    solo: options.solo ?? settings.solo,
    policy: policyOf(options, { ...policy, patchFiles, patchLines, ...chosen }),
  };
}

/**
 * A key that has been the host never votes and never holds the sealed key, and a new tree would not know that. An empty
 * list admits any key, so one that must stay closed lists the owner.
 */
export function inheritKeys(
  { keys, hosts, owner }: TreeState,
  { open }: TreeOptions,
  isSealed: boolean,
): Omit<TreeKeys, 'host'> {
  const kept = (list: string[]): string[] => list.filter((key) => !hosts.has(key));
  const closed = (list: string[]): string[] => (list.length > 0 ? list : [owner]);
  // As in `init`, only sealed tasks or --open let any key propose. A log does not say whether its owner chose to be open.
  const authors = isSealed ? keys.authors : closed(keys.authors);
  return {
    verifiers: keys.verifiers.length > 0 ? closed(kept(keys.verifiers)) : [],
    recorders: kept(keys.recorders),
    authors: open ? [] : authors,
  };
}

async function keptSet(old: AuditedTree, owner: Signer, trees: readonly KnownTree[]): Promise<KeptSet | undefined> {
  const { state, objects, name } = old;
  if (!state.sealed) return undefined;
  const { set, identity } = state.sealed;
  const ask = 'Name new tasks to seal with --sealed DIR.';
  if (identity) throw new PetriError('refused', `The sealed tasks of ${name} are public now. ${ask}`);
  const { tasks } = (await SealedTasks.open(state, objects, owner)).bench;
  requireUnseen(trees, tasks);
  const spent = looksGone(trees, tasks, set.looks);
  if (spent >= set.looks) throw new PetriError('refused', `The looks of ${name} are all spent. ${ask}`);
  note(`The sealed tasks carry over, with the ${plural(set.looks - spent, 'look')} left.`);
  return { tasks, set: { ...set, ...(spent > 0 && { spent }) }, identity: await sealedKeyOf(state, owner) };
}

/** With no new tasks to seal, the old ones go on with the looks that they have left. `open` are the new public tasks. */
export async function inheritSealed(
  old: AuditedTree,
  open: readonly TreeTask[],
  options: TreeOptions,
  { owner, trees }: { owner: Signer; trees: readonly KnownTree[] },
): Promise<SealedPlan | KeptSet | undefined> {
  if (options.sealed !== undefined) {
    const { runs, looks } = old.state.sealed?.set ?? {};
    const sizes = { sealedRuns: options.sealedRuns ?? runs, looks: options.looks ?? looks };
    return planSealed(await readSealed(options.sealed, open, options), sizes, trees);
  }
  requireNoSealedOptions(options);
  const kept = options.public ? undefined : await keptSet(old, owner, trees);
  const clash = open.find(({ id }) => kept?.tasks.some((task) => isCode(task) && task.id === id));
  if (clash)
    throw new PetriError(
      'bad-input',
      `The id ${oneLine(clash.id)} is that of a sealed task in ${old.name}. Change it.`,
    );
  return kept;
}

export function inheritSpareKeys(from: string, to: string): void {
  const targets = sparePaths(to);
  for (const [i, { path }] of sparePaths(from).entries())
    if (existsSync(path) && targets[i]) cpSync(path, targets[i].path, { force: false });
}

/** A harness from format 1 leaves its contract behind, and so gets the newest one that fits it. */
export async function inheritHarness(old: AuditedTree, head: string): Promise<SourceFile[]> {
  const files = await readVersionFiles(old.objects, head);
  return old.state.format.extended ? files : files.filter(({ path }) => path !== CONTRACT_PATH);
}
