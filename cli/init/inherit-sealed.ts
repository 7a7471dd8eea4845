// What becomes of a tree's sealed tasks in its successor.
import type { PetriClient } from '../../client/client.ts';
import { postSealedReplies, type SealedPlan, sealedKeyOf } from '../../client/sealing.ts';
import { decryptParts } from '../../schema/encryption.ts';
import { PetriError } from '../../schema/errors.ts';
import type { Signer } from '../../schema/keys.ts';
import { readObject } from '../../schema/objects.ts';
import { SealedPart, SealedTape } from '../../schema/sealed.ts';
import type { Task } from '../../schema/task.ts';
import { oneLine } from '../../schema/text.ts';
import { plural } from '../../schema/words.ts';
import { looksSpent } from '../../tree/rules/sealed.ts';
import { type TreeState, tiedTo } from '../../tree/rules/state.ts';
import { AuditedTree } from '../../verifier/audited-tree.ts';
import { SealedTasks } from '../../verifier/sealed-tasks.ts';
import { note, warn } from '../print/output.ts';
import { unlessAbsent } from './make.ts';
import { type KeptSet, sharedTasks } from './sealed.ts';

export interface Inherited {
  toSeal: SealedPlan | KeptSet | undefined;
  /** Whether any task is sealed in both trees. */
  shares: boolean;
}

const sealedTasksOf = async ({ state, objects }: AuditedTree, owner: Signer): Promise<Task[]> =>
  state.sealed ? (await SealedTasks.open(state, objects, owner)).bench.tasks : [];

/** A task that authors could read in any tree of the line, or will once it is revealed, proves nothing once it is sealed. */
async function requireUnseen(tree: AuditedTree, tasks: readonly Task[], owner: Signer): Promise<void> {
  const { sealed, settings, succeeded } = tree.state;
  const isRetired = sealed?.identity !== undefined || (succeeded !== undefined && !succeeded.sharesSealed);
  const seen = sharedTasks(tasks, [...(await tree.tasks()), ...(isRetired ? await sealedTasksOf(tree, owner) : [])]);
  if (seen[0]) {
    throw new PetriError(
      'bad-input',
      `${plural(seen.length, 'task')} to be sealed can be read in ${tree.name}, now or once it is revealed, such as ${oneLine(seen[0].id)}. Seal only tasks that were never public.`,
    );
  }
  const { predecessor } = settings;
  const older = predecessor && (await AuditedTree.open(tree.client, predecessor.tree).catch(unlessAbsent));
  if (older && older.state.origin === predecessor.genesis) await requireUnseen(older, tasks, owner);
}

async function keptSet(old: AuditedTree, open: readonly Task[], owner: Signer): Promise<KeptSet | undefined> {
  const { sealed } = old.state;
  if (!sealed) return undefined;
  const spent = looksSpent(sealed);
  const ask = 'Name new tasks to seal with --sealed DIR.';
  if (sealed.identity) throw new PetriError('refused', `The sealed tasks of ${old.name} are public now. ${ask}`);
  if (spent >= sealed.set.looks) throw new PetriError('refused', `The looks of ${old.name} are all spent. ${ask}`);
  const [leaked] = sharedTasks(open, await sealedTasksOf(old, owner));
  if (leaked)
    throw new PetriError(
      'bad-input',
      `The public task ${oneLine(leaked.id)} is sealed in ${old.name}. Leave it out. Or: ${ask}`,
    );
  note(`The sealed tasks carry over, with the ${plural(sealed.set.looks - spent, 'look')} left.`);
  return { set: { ...sealed.set, ...(spent > 0 && { spent }) }, identity: await sealedKeyOf(old.state, owner) };
}

/** With no new tasks to seal, the old ones go on with the looks that they have left. `open` are the new public tasks. */
export async function inheritSealed(
  old: AuditedTree,
  given: SealedPlan | undefined,
  open: readonly Task[],
  owner: Signer,
): Promise<Inherited> {
  if (!given) return { toSeal: await keptSet(old, open, owner), shares: old.state.sealed !== undefined };
  await requireUnseen(old, given.tasks, owner);
  const shared = sharedTasks(given.tasks, await sealedTasksOf(old, owner)).length;
  const spent = old.state.sealed ? looksSpent(old.state.sealed) : 0;
  if (shared > 0 && spent > 0)
    warn(
      `${plural(shared, 'sealed task has', 'sealed tasks have')} had ${plural(spent, 'look')} in ${old.name}. New looks add to the chance that they confirm a change with no effect.`,
    );
  const { runs, looks } = old.state.sealed?.set ?? {};
  return { toSeal: { ...given, runs: given.runs ?? runs, looks: given.looks ?? looks }, shares: shared > 0 };
}

/** Under the same key a tape is only named again. Under a new one it is opened on this machine and sealed afresh. */
export async function carrySealedTapes(
  client: PetriClient,
  owner: Signer,
  from: TreeState,
  to: TreeState,
): Promise<void> {
  const identity = await sealedKeyOf(from, owner);
  for (const { parts, source } of from.sealed?.tapes ?? []) {
    if (from.sealed?.set.recipient === to.sealed?.set.recipient) {
      await client.append(owner, { type: 'SealedTapeRecorded', ...tiedTo(to), parts, source });
      continue;
    }
    const read = await Promise.all(parts.map((id) => readObject(client.objects, id, SealedPart)));
    const tape = await decryptParts(identity, read, SealedTape);
    await postSealedReplies(client, owner, to, tape?.replies ?? [], source);
  }
}
