// What a successor keeps of its predecessor, unless an option says otherwise.
import { cpSync, existsSync } from 'node:fs';
import type { NewTree } from '../../client/owner.ts';
import type { SourceFile } from '../../schema/fields.ts';
import type { Signer } from '../../schema/keys.ts';
import { readVersionFiles } from '../../schema/objects.ts';
import { CONTRACT_PATH } from '../../schema/patch.ts';
import { defaultPolicy, modelsOf, type TreeKeys } from '../../schema/settings.ts';
import { servedIn } from '../../schema/tape.ts';
import type { Task } from '../../schema/task.ts';
import { type TreeState, tiedTo } from '../../tree/rules/state.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import { sparePaths } from '../session/session.ts';
import { chooseModels } from './models.ts';
import { budgetOf, policyOf, type TreeOptions } from './options.ts';

export function inheritSettings(
  old: TreeState,
  tasks: readonly Task[],
  options: TreeOptions,
): Omit<NewTree, 'tree' | 'tasks'> {
  const { settings } = old;
  const { marginBp, fuel, ...policy } = settings.policy;
  const runs = options.runs ?? settings.runs;
  const budget = budgetOf(options, settings.budget);
  // The margin and the fuel follow the number of tasks, unless the owner had chosen them.
  const usual = defaultPolicy(old.tasks, settings.runs, settings.budget);
  const chosen = {
    ...(marginBp !== usual.marginBp && { marginBp }),
    ...(fuel > usual.fuel && { fuel: Math.max(fuel, defaultPolicy(tasks.length, runs, budget).fuel) }),
  };
  return {
    title: options.title ?? (settings.title === settings.tree ? undefined : settings.title),
    ...chooseModels(options, settings),
    runs,
    budget,
    solo: options.solo ?? settings.solo,
    policy: policyOf(options, { ...policy, ...chosen }),
  };
}

/** A key that has been the host never votes and never holds the sealed key, and a new tree would not know that. */
export function inheritKeys({ keys, hosts, sealed }: TreeState, host: string): TreeKeys {
  const kept = (list: string[]): string[] => (sealed ? list.filter((key) => !hosts.has(key)) : list);
  return { host, verifiers: kept(keys.verifiers), recorders: kept(keys.recorders), authors: keys.authors };
}

export function inheritSpareKeys(from: string, to: string): void {
  const targets = sparePaths(to);
  for (const [i, { path }] of sparePaths(from).entries())
    if (existsSync(path) && targets[i]) cpSync(path, targets[i].path, { force: false });
}

/** A harness from format 1 leaves its contract behind, and so gets the newest one that fits it. */
export async function inheritHarness(old: AuditedTree, head: string): Promise<SourceFile[]> {
  const files = await readVersionFiles(old.objects, head);
  return old.state.format.number === 1 ? files.filter(({ path }) => path !== CONTRACT_PATH) : files;
}

/** Names each tape of a model that is kept, in its order and with its recorder. Gives the number of replies. */
export async function carryTapes(old: AuditedTree, owner: Signer, to: TreeState): Promise<number> {
  const models = modelsOf(to.settings);
  const carried = new Set<string>();
  let replies = 0;
  for (const [i, { id, key, source, count }] of old.state.tapes.entries()) {
    if (count === 0 || carried.has(id)) continue;
    const [tape] = await old.tapes(i, i + 1);
    if (!tape || !models.includes(tape.model)) continue;
    const about = { tape: id, count, source, served: servedIn(tape), recorder: key };
    await old.client.append(owner, { type: 'TapeRecorded', ...tiedTo(to), ...about });
    carried.add(id);
    replies += count;
  }
  return replies;
}
