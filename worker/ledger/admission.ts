// What this server asks of a write, beyond the rules that an audit can check.

import { requireEngine } from '../../bench/evaluate/evaluator.ts';
import type { Envelope } from '../../schema/envelope.ts';
import { PetriError } from '../../schema/errors.ts';
import { type Format, formatOf, inFormat } from '../../schema/formats.ts';
import { harnessId, shortId } from '../../schema/ids.ts';
import type { NodeSubmitted, TreeCreated } from '../../schema/messages.ts';
import { type ObjectSource, type Packed, readObject, readVersionFiles } from '../../schema/objects.ts';
import { applyPatch } from '../../schema/patch.ts';
import { Bench } from '../../schema/task.ts';
import { Manifest, Proposal } from '../../schema/version.ts';
import { requireFilledIn } from '../../tree/rules/placeholders.ts';
import type { TreeState } from '../../tree/rules/state.ts';
import { emptyPatch } from '../../tree/rules/submission.ts';
import { refuseSecond } from '../../tree/rules/succession.ts';
import { readEntry } from '../db/entries.ts';
import { successorOf } from '../db/successors.ts';
import type { Config } from '../platform/config.ts';
import type { Database } from '../platform/database.ts';
import { absentObjects, type ObjectStore } from '../platform/object-store.ts';

export function requireWritable(config: Config): void {
  if (config.readOnly)
    throw new PetriError('read-only', 'This server is read-only. Its operator has set PETRI_READ_ONLY.');
}

export function requireOwner(config: Config, key: string): void {
  if (config.owners.includes('*') || config.owners.includes(key)) return;
  throw new PetriError(
    'forbidden',
    `Only keys in PETRI_OWNERS may create a tree here. Ask the operator to add ${key}.`,
  );
}

/** Only a tree's host takes its entries, or two servers would fork it. Any copy takes the entry that moves the tree. */
export function requireHost(state: TreeState | undefined, { body }: Envelope, host: string): void {
  if (body.type === 'TreeCreated') {
    requireEngine(body);
    const { number, engine } = formatOf(body);
    if (body.engine !== engine)
      throw new PetriError('refused', `A format ${number} tree takes engine ${engine}, not ${body.engine}.`);
    if (body.keys.host !== host)
      throw new PetriError('refused', `A new tree must name this server's key, ${host}, as its host.`);
  } else if (state && state.keys.host !== host && !(body.type === 'KeysChanged' && body.keys.host === host)) {
    throw new PetriError(
      'forbidden',
      `This is a copy of a tree whose host is ${shortId(state.keys.host)}. Its owner can move it here with \`petri keys host\`.`,
    );
  }
}

/** The objects sent with a request, then those already stored. */
export function sourceWith(stored: ObjectStore, sent: readonly Packed[]): ObjectSource {
  const known = new Map(sent.map(({ id, body }) => [id, body]));
  return async (id) => {
    const body = known.get(id) ?? (await stored.get(id));
    if (body === undefined)
      throw new PetriError('missing-objects', `The entry names object ${id}. Send it in \`objects\`.`);
    known.set(id, body);
    return body;
  };
}

export async function requireWholeBench(stored: ObjectStore, { bench, sealed }: TreeCreated): Promise<void> {
  const { tasks } = await readObject(stored.get, bench, Bench);
  const absent = await absentObjects(stored, [...tasks.map((task) => task.object), ...(sealed?.parts ?? [])]);
  if (absent.length === 0) return;
  throw new PetriError(
    'missing-objects',
    `${absent.length} of the bench's tasks are not uploaded. Post the tree's first envelope again, with the bench and those tasks.`,
  );
}

export async function proposalOf(source: ObjectSource, version: string): Promise<Proposal> {
  return readObject(source, (await readObject(source, version, Manifest)).detail, Proposal);
}

export async function requireOwnWords(source: ObjectSource, { node }: NodeSubmitted): Promise<void> {
  const { hypothesis } = await readObject(source, node, Manifest);
  requireFilledIn({ ...(await proposalOf(source, node)), hypothesis });
}

export async function requireObjectsOf(format: Format, sent: readonly Packed[]): Promise<void> {
  for (const { id, body } of sent) await inFormat(format, async () => body)(id);
}

/** A copy that differs only in line ends or a BOM is no change. Older logs may hold one, so an audit allows it. */
export async function requireChange(source: ObjectSource, { node, parent }: NodeSubmitted): Promise<void> {
  const cleanId = async (version: string): Promise<string> =>
    harnessId(applyPatch([], await readVersionFiles(source, version)));
  if ((await cleanId(node)) === (await cleanId(parent))) throw emptyPatch();
}

/** A tree is succeeded by its owner, on a server that holds it. `petri fsck` checks the rest of the link. */
export async function requirePredecessor(db: Database, { body, pub }: Envelope): Promise<void> {
  if (body.type !== 'TreeCreated' || !body.predecessor) return;
  const { tree, genesis, seq, chain } = body.predecessor;
  const first = await readEntry(db, tree, 1);
  if (first?.chain !== genesis || (await readEntry(db, tree, seq))?.chain !== chain)
    throw new PetriError('refused', `This server has no tree ${tree} with the entries that \`predecessor\` names.`);
  if (first.envelope.pub !== pub)
    throw new PetriError('forbidden', `Only the owner of ${tree} may give it a successor.`);
  // From format 2 on, the predecessor's own log says which tree succeeds it, and takes only one.
  if ('format' in first.envelope.body) return;
  const successor = await successorOf(db, pub, genesis);
  if (successor && successor.tree !== body.tree) refuseSecond(tree, successor.tree);
}
