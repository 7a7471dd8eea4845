// What a tree's owner and recorders do, in more than one request.

import { splitTape } from '../model/tape.ts';
import { byteLength } from '../schema/bytes.ts';
import { seal } from '../schema/envelope.ts';
import type { SourceFile } from '../schema/fields.ts';
import { formatOf, NEWEST_FORMAT, requireMessageOf } from '../schema/formats.ts';
import { contentId } from '../schema/ids.ts';
import type { Signer } from '../schema/keys.ts';
import { LIMITS } from '../schema/limits.ts';
import { type KeysChanged, TreeCreated } from '../schema/messages.ts';
import { pack } from '../schema/objects.ts';
import { parseShape } from '../schema/parse.ts';
import type { Price, RoleModel } from '../schema/settings.ts';
import {
  type Budget,
  DEFAULT_BUDGET,
  DEFAULT_MODEL,
  DEFAULT_RUNS,
  defaultPolicy,
  type Policy,
  type TreeKeys,
} from '../schema/settings.ts';
import type { Lessons, Predecessor } from '../schema/succession.ts';
import type { Reply, Tape, TapeSource } from '../schema/tape.ts';
import { servedIn } from '../schema/tape.ts';
import { Bench } from '../schema/task.ts';
import type { TreeTask } from '../schema/tree-task.ts';
import { keysLacking } from '../tree/rules/sealed.ts';
import type { TreeState } from '../tree/rules/state.ts';
import { draftVersion } from '../tree/rules/submission.ts';
import type { PetriClient } from './client.ts';
import { grantsOf, type SealedUpload, sealedKeyOf } from './sealing.ts';

export interface NewTree {
  tree: string;
  format?: number;
  title?: string;
  tasks: readonly TreeTask[];
  model?: string;
  models?: RoleModel[];
  judge?: string;
  prices?: Price[];
  runs?: number;
  solo?: boolean;
  policy?: Partial<Policy>;
  budget?: Budget;
  keys?: Partial<Omit<TreeKeys, 'host'>>;
  sealed?: SealedUpload;
  predecessor?: Predecessor;
  /** The object that `predecessor` names, unless the server has it. */
  lessons?: Lessons;
}

export function benchOf(tasks: readonly TreeTask[]): Bench {
  const listed = tasks.map((task) => ({ id: task.id, object: pack(task).id }));
  return parseShape(Bench, { protocol: 'petri/bench/1', tasks: listed }, 'The bench');
}

export function treeSettings(options: NewTree, host: string): TreeCreated {
  const { tree, tasks, model = DEFAULT_MODEL, runs = DEFAULT_RUNS, solo = false, budget = DEFAULT_BUDGET } = options;
  const chosen = Object.fromEntries(Object.entries(options.policy ?? {}).filter(([, value]) => value !== undefined));
  const format = formatOf({ tree, format: options.format ?? NEWEST_FORMAT });
  const policy = { ...defaultPolicy(tasks.length, runs, budget, format.rule), ...chosen };
  const keys = { verifiers: [], recorders: [], authors: [], ...options.keys, host };
  const bench = contentId(benchOf(tasks));
  const settings = {
    ...(format.number > 1 && { format: format.number }),
    ...(options.models && { models: options.models }),
    ...(options.judge && { judge: options.judge }),
    ...(options.prices && { prices: options.prices }),
    ...(options.sealed && { sealed: options.sealed.set, grants: options.sealed.grants }),
    ...(options.predecessor && { predecessor: options.predecessor }),
    type: 'TreeCreated',
    tree,
    title: options.title ?? tree,
    bench,
    model,
    engine: format.engine,
    runs,
    policy,
    budget,
    solo,
    keys,
  };
  const created = parseShape(TreeCreated, settings, 'The tree');
  requireMessageOf(format, created);
  return created;
}

/** Creates a tree and uploads its bench. Run again with the same options, it finishes what was left undone. */
export async function createTree(client: PetriClient, owner: Signer, options: NewTree): Promise<TreeCreated> {
  const envelope = await seal(owner, treeSettings(options, (await client.host()).key));
  const bench = benchOf(options.tasks);
  const named = [bench, ...(options.lessons ? [options.lessons] : [])];
  const waiting = [...options.tasks, ...(options.sealed?.parts ?? [])];
  while (waiting.length > 0) {
    let bytes = 0;
    const end = waiting.findIndex((object) => {
      bytes += byteLength(JSON.stringify(object));
      return bytes > LIMITS.bodyBytes / 2;
    });
    await client.post(envelope, [...named, ...waiting.splice(0, end < 0 ? waiting.length : end)]);
  }
  return envelope.body;
}

/** Gives the root's id. */
export async function submitRoot(
  client: PetriClient,
  owner: Signer,
  { tree, bench }: Pick<TreeCreated, 'tree' | 'bench'>,
  harness: readonly SourceFile[],
  hypothesis = 'This harness is the baseline that every change is measured against.',
): Promise<string> {
  const { body, objects } = draftVersion(
    { tree, bench, parent: 'root', author: owner.pub },
    { area: 'other', motif: 'baseline', hypothesis },
    harness,
  );
  await client.append(owner, body, objects);
  return body.node;
}

/** Replaces a tree's lists of keys, and gives the sealed key to each verifier and recorder that lacks it. */
export async function changeKeys(
  client: PetriClient,
  owner: Signer,
  state: TreeState,
  keys: TreeKeys,
): Promise<KeysChanged> {
  const { tree } = state.settings;
  const lacking = owner.pub === state.owner ? keysLacking(state, keys) : [];
  const identity = lacking.length > 0 ? await sealedKeyOf(state, owner) : undefined;
  const grants = identity ? await grantsOf({ tree, owner: owner.pub, identity }, lacking) : undefined;
  const body: KeysChanged = {
    type: 'KeysChanged',
    tree,
    genesis: state.genesis,
    revision: state.revision + 1,
    keys,
    grants,
  };
  await client.append(owner, body);
  return body;
}

export async function postTape(
  client: PetriClient,
  recorder: Signer,
  tree: string,
  tape: Tape,
  source: TapeSource,
): Promise<void> {
  await client.append(
    recorder,
    { type: 'TapeRecorded', tree, tape: pack(tape).id, count: tape.replies.length, source, served: servedIn(tape) },
    [tape],
  );
}

/** Posts replies in their order, as however many tapes they need. No two may share a slot. */
export async function postReplies(
  client: PetriClient,
  recorder: Signer,
  { tree, model, format }: Pick<TreeCreated, 'tree' | 'model' | 'format'>,
  replies: readonly Reply[],
  source: TapeSource,
): Promise<void> {
  const kept = replies.map((reply) => formatOf({ tree, format }).Reply.parse(reply));
  for (const tape of splitTape(model, kept)) await postTape(client, recorder, tree, tape, source);
}
