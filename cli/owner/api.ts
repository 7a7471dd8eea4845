// What a program gives to `openOwner` and its methods, and gets back. Each result is what the command's `--json` gives.
import type { PetriClient } from '../../client/client.ts';
import type { Spent } from '../../model/cap.ts';
import type { Area, Metric, SourceFile } from '../../schema/fields.ts';
import type { CarriedEdit, Status, StatusCode, TreeView, VersionDetail } from '../../schema/views.ts';
import type { CompareOptions } from '../compare/api.ts';

export type { Spent } from '../../model/cap.ts';

/**
 * Where the trees are, and the one cap over all that an `Owner` does.
 * @example const options: OwnerOptions = { tree: 'support', maxUsd: 5, onNote: console.error };
 */
export interface OwnerOptions
  extends Pick<CompareOptions, 'maxTokens' | 'maxUsd' | 'price' | 'concurrency' | 'allowServed'> {
  /** By default the one that `init` made, or else the one that a command would choose. */
  tree?: string;
  /** The tree's server. By default, the local ledger. */
  url?: string;
  /** Agrees to run the programs of someone else's command tree here, as `--run-commands` does. */
  runCommands?: boolean;
  /** Hears what a command would print beside its result: estimates, progress and warnings. */
  onNote?(message: string): void;
}

/**
 * The options of `petri init`, under their names in camel case.
 * @example const options: InitOptions = { bench: 'questions.csv', harness: 'prompt.md', model: 'openai:qwen3', solo: true };
 */
export interface InitOptions extends Pick<CompareOptions, 'input' | 'expected' | 'scorer' | 'judge' | 'rubric'> {
  bench?: string;
  sealed?: string;
  harness?: string;
  title?: string;
  /** In a list, `ROLE=ID` names a role's model. */
  model?: string | string[];
  price?: string | string[];
  tapeFrom?: string;
  runs?: number;
  sealedRuns?: number;
  looks?: number;
  calls?: number;
  taskTokens?: number;
  sandboxRuns?: number;
  maxFiles?: number;
  maxLines?: number;
  /** In points, such as 5. */
  margin?: number;
  /** Such as 0.05. */
  maxP?: number;
  solo?: boolean;
  public?: boolean;
  open?: boolean;
}

/**
 * A new tree, and how its root stands.
 * @example const made: MadeTree = await owner.init('support', { bench: 'questions.csv', solo: true });
 */
export interface MadeTree extends Pick<TreeView, 'tree' | 'tasks' | 'model' | 'keys' | 'policy' | 'looksLeft'> {
  root: string;
  status: Status;
  code: StatusCode;
  reason: string;
  next: string;
  /** What its owner should know or do next. */
  steps: string[];
}

/**
 * What a new version tests.
 * @example const idea: Idea = { area: 'prompt', motif: 'name-units', hypothesis: 'Naming the units gets more right.' };
 */
export interface Idea {
  /** Default `head`. */
  parent?: string;
  merges?: string;
  area: Area;
  /** A short slug that names the idea. */
  motif: string;
  hypothesis: string;
  falsifiedIf?: string;
  metric?: Metric;
  predictedDeltaBp?: number;
  whyNotUntested?: string;
  contradicts?: string;
  proposer?: string;
}

/**
 * An idea, with the files that it changes, whole.
 * @example const change: Change = { ...idea, files: [{ path: 'harness/prompt.md', contents: 'Name the units.\n' }] };
 */
export interface Change extends Idea {
  files: SourceFile[];
  remove?: string[];
}

/**
 * The options of `petri evolve`.
 * @example const options: EvolveOptions = { steps: 10, proposer: 'openai:gpt-5', mayChange: ['agent.py'] };
 */
export interface EvolveOptions {
  /** How many proposals. Default 3. */
  steps?: number;
  /** How many to ask for at once. Default 1. */
  parallel?: number;
  /** A model, or one of the tree's roles. By default, the tree's model. */
  proposer?: string;
  metric?: Metric;
  /** Builds only on the head, and tries no merge. */
  headOnly?: boolean;
  /** `false` offers the proposer no tools. */
  tools?: boolean;
  /** Seconds that a version may wait for verifiers or a recorder. Default 120. */
  wait?: number;
  /** On a command tree: files, and fields of harness.json such as `setup`, that the proposer may change as well. */
  mayChange?: string[];
  /** A lower cap for this call. */
  maxTokens?: number;
}

/**
 * What `evolve` made, and why it stopped.
 * @example const { head, carries = [], stopped }: EvolveResult = await owner.evolve({ steps: 5 });
 */
export interface EvolveResult extends Pick<TreeView, 'tree' | 'head' | 'liftBp' | 'trust'> {
  /** A round that submitted nothing has a problem in place of a version. */
  rounds: { version?: VersionDetail; problem?: string }[];
  /** The edits in the head that have not won by themselves. Each round's version lists its own. */
  carries?: CarriedEdit[];
  /** `steps`, `no-win` or `no-looks`. Otherwise the loop was cut short: `nobody-came`, or an error's code. */
  stopped: string;
  reason: string;
  spent: Spent;
}

/**
 * What `checkout` wrote.
 * @example const { files, carries }: Checkout = await owner.checkout('head', 'winner');
 */
export interface Checkout extends Pick<VersionDetail, 'id' | 'number' | 'status' | 'code' | 'carries'> {
  dir: string;
  files: string[];
  settings: string;
  standalone?: { entry: string; bytes: number };
}

/**
 * The commands that keep a tree, as methods. A version is named as on the command line: `root`, `head`, `n003` or an id.
 * @example const verified = await owner.verify('n001', { solo: true });
 */
export interface Owner {
  /** Reads the same ledger: the digest, versions, diffs and traces. */
  readonly client: PetriClient;
  /** By all its calls so far. */
  readonly spent: Spent;
  init(tree: string, options?: InitOptions): Promise<MadeTree>;
  /** Copies the parent to a folder, by default under petri-work/, for you to edit and `submit`. */
  propose(idea: Idea, dir?: string): Promise<{ dir: string; files: string[] }>;
  /** Takes a change, or a folder from `propose`. It spends nothing, so a version that needs replies is `NOT_SCORED`. */
  submit(change: Change | string): Promise<VersionDetail>;
  /** Pays for the replies or the trials that a version lacks. */
  record(id: string, options?: { fresh?: boolean; maxTokens?: number }): Promise<VersionDetail & { spent: Spent }>;
  /** Runs a version again here and signs, with `solo` as a solo tree's two spare keys. Rejects if it does not reproduce. */
  verify(id: string, options?: { solo?: boolean; sign?: boolean }): Promise<VersionDetail & { signed: boolean }>;
  /** Spends a look at the sealed tasks on a candidate, and with `solo` verifies that look. */
  confirm(
    id: string,
    options?: { solo?: boolean; fresh?: boolean; maxTokens?: number },
  ): Promise<VersionDetail & { spent: Spent }>;
  checkout(id: string, dir: string, options?: { standalone?: boolean }): Promise<Checkout>;
  /** Once it has made or paid for anything, an error ends it with a result, whose `stopped` is that error's code. */
  evolve(options?: EvolveOptions): Promise<EvolveResult>;
  /** Stops the local ledger's worker, which would keep the program alive. */
  close(): Promise<void>;
}
