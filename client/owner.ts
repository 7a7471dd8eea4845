// What a tree's owner and recorders do, in more than one request.

import { splitTape } from '../model/tape.ts';
import { byteLength } from '../schema/bytes.ts';
import type { Blob, Folder } from '../schema/command-task.ts';
import { seal } from '../schema/envelope.ts';
import { PetriError } from '../schema/errors.ts';
import type { SourceFile } from '../schema/fields.ts';
import { formatOf, NEWEST_FORMAT, requireMessageOf } from '../schema/formats.ts';
import { contentId, harnessId, sortFiles } from '../schema/ids.ts';
import type { Signer } from '../schema/keys.ts';
import { LIMITS } from '../schema/limits.ts';
import { type KeysChanged, TreeCreated } from '../schema/messages.ts';
import { namedByObject, type PetriObject, pack } from '../schema/objects.ts';
import { parseShape } from '../schema/parse.ts';
import { type RecordedRun, type Recording, type StoredTrial, servedInTrials } from '../schema/recording.ts';
import type { Failure, Passing } from '../schema/report.ts';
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
import type { Trace } from '../schema/trace.ts';
import type { TreeTask } from '../schema/tree-task.ts';
import { keysLacking } from '../tree/rules/sealed.ts';
import type { TreeState } from '../tree/rules/state.ts';
import { draftVersion } from '../tree/rules/submission.ts';
import type { PetriClient } from './client.ts';
import { patiently } from './connection.ts';
import { grantsOf, type SealedUpload, sealedKeyOf } from './sealing.ts';

export interface NewTree {
  tree: string;
  format?: number;
  title?: string;
  tasks: readonly TreeTask[];
  model?: string;
  models?: RoleModel[];
  judge?: string;
  /** Its versions are commands. */
  commands?: boolean;
  /** The folders and blobs that its command tasks name, by id, unless the server has them. */
  files?: ReadonlyMap<string, Folder | Blob>;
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
  if (tasks.length > LIMITS.benchTasks)
    throw new PetriError(
      'too-large',
      `A tree has at most ${LIMITS.benchTasks} public tasks, and this has ${tasks.length}. Keep a random sample of them.`,
    );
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
  const textTasks = tasks.filter((task) => task.format === 'text').length;
  const settings = {
    ...(format.number > 1 && { format: format.number }),
    ...(options.models && { models: options.models }),
    ...(options.commands && { commands: true }),
    ...(textTasks > 0 && { textTasks }),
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

/** With the largest trial and its trace on top, a request is still within its limits. */
const BATCH = { bytes: LIMITS.bodyBytes / 4, objects: 500 };

const sizeOf = (objects: readonly PetriObject[]): number => byteLength(JSON.stringify(objects));

/** Creates a tree and uploads its bench. Run again with the same options, it finishes what was left undone. */
export async function createTree(client: PetriClient, owner: Signer, options: NewTree): Promise<TreeCreated> {
  const envelope = await seal(owner, treeSettings(options, (await client.host()).key));
  const named = [benchOf(options.tasks), ...(options.lessons ? [options.lessons] : [])];
  const met = new Set<string>();
  let batch = new Set<PetriObject>();
  let bytes = 0;
  const post = (): Promise<void> => patiently(() => client.post(envelope, [...named, ...batch]));
  /** A host takes an object only beside the chain of those that name it. */
  async function add(object: PetriObject, above: readonly PetriObject[]): Promise<void> {
    if (bytes > BATCH.bytes || batch.size >= 2 * BATCH.objects) {
      await post();
      [batch, bytes] = [new Set(), 0];
    }
    const chain = [...above, object];
    for (const link of chain) if (!batch.has(link) && batch.add(link)) bytes += sizeOf([link]);
    for (const id of namedByObject(object)) {
      const file = options.files?.get(id);
      if (file && !met.has(id) && met.add(id)) await add(file, chain);
    }
  }
  for (const object of [...options.tasks, ...(options.sealed?.parts ?? [])]) await add(object, []);
  await post();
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

/** A scored trial, with the objects that hold it. */
export interface RecordedTrial {
  listed: RecordedRun;
  objects: [StoredTrial, ...Blob[]];
}

/** Gathers a harness's trials into recordings that each fit one request, and posts them one after another. */
export class RecordingBatches {
  readonly #harness: PetriObject;
  readonly #id: string;
  readonly #post: (recording: Recording, objects: PetriObject[]) => Promise<unknown>;
  #batch = RecordingBatches.#empty();
  #posted: Promise<void> = Promise.resolve();

  static #empty(): {
    trials: RecordedRun[];
    failures: Failure[];
    passes: Passing[];
    objects: PetriObject[];
    bytes: number;
  } {
    return { trials: [], failures: [], passes: [], objects: [], bytes: 0 };
  }

  constructor(files: readonly SourceFile[], post: (recording: Recording, objects: PetriObject[]) => Promise<unknown>) {
    this.#harness = { protocol: 'petri/harness/1', files: sortFiles(files) };
    this.#id = harnessId(files);
    this.#post = post;
  }

  /** Takes some runs of one task. Its trace goes with the last. */
  add(
    runs: readonly RecordedTrial[],
    told: { trace: Trace; failure?: Failure; passing?: Passing } | undefined,
  ): Promise<void> {
    for (const one of runs) {
      const last = one === runs.at(-1) ? told : undefined;
      const objects = [...one.objects, ...(last ? [last.trace] : [])];
      const bytes = sizeOf(objects);
      if (this.#batch.bytes + bytes > BATCH.bytes || this.#batch.objects.length >= BATCH.objects) this.flush();
      const batch = this.#batch;
      batch.trials.push(one.listed);
      batch.objects.push(...objects);
      batch.bytes += bytes;
      if (last?.failure) batch.failures.push(last.failure);
      if (last?.passing) batch.passes.push(last.passing);
    }
    return this.#posted;
  }

  flush(): Promise<void> {
    const { objects, bytes: _, ...listed } = this.#batch;
    if (objects.length === 0) return this.#posted;
    this.#batch = RecordingBatches.#empty();
    const recording: Recording = { protocol: 'petri/recording/1', harness: this.#id, ...listed };
    this.#posted = this.#posted.then(() => patiently(() => this.#post(recording, [this.#harness, ...objects])));
    return this.#posted;
  }
}

/** `objects` holds all that the recording names. */
export async function postTrials(
  client: PetriClient,
  recorder: Signer,
  { settings: { tree }, origin: genesis }: Pick<TreeState, 'settings' | 'origin'>,
  recording: Recording,
  objects: readonly PetriObject[],
  source: TapeSource = 'provider',
): Promise<void> {
  const trials = objects.filter((object) => object.protocol === 'petri/trial/1');
  const facts = { count: trials.flatMap(({ bills }) => bills).length, source, served: servedInTrials(trials) };
  const about = { type: 'TrialsRecorded', tree, genesis, harness: recording.harness } as const;
  await client.append(recorder, { ...about, recording: contentId(recording), ...facts }, [recording, ...objects]);
}
