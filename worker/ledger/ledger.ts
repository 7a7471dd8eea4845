import type { RestoreProgress, RestoreRequest } from '../../schema/backup.ts';
import { PetriError } from '../../schema/errors.ts';
import type { TreeCreated } from '../../schema/messages.ts';
import type { MergeRequest } from '../../schema/requests.ts';
import type { Submission } from '../../schema/version.ts';
import type {
  DigestView,
  FrontierView,
  Receipt,
  Status,
  TreeView,
  VersionPage,
  VersionView,
} from '../../schema/views.ts';
import { admitChild } from '../../tree/rules/admit.ts';
import { admitMerge, mergeBase } from '../../tree/rules/ancestry.ts';
import { requireFilledIn } from '../../tree/rules/placeholders.ts';
import type { TreeState } from '../../tree/rules/state.ts';
import { headOf, requireFreshIdea, resolveVersion } from '../../tree/rules/survey.ts';
import { numberOf, type Version } from '../../tree/rules/version.ts';
import { frontierView } from '../../tree/views/frontier.ts';
import { type Cursor, type Listing, listVersions, type Search } from '../../tree/views/listing.ts';
import type { Window } from '../../tree/views/overview/fold.ts';
import { type Overview, overviewOf } from '../../tree/views/overview/overview.ts';
import { treeView, versionView } from '../../tree/views/views.ts';
import { hostSigner } from '../db/host-key.ts';
import type { CheckMessage } from '../platform/messages.ts';
import type { Holder } from './checks.ts';
import { Digests } from './digests.ts';
import { type Claim, Dispatcher, type LedgerRuntime, type Release } from './dispatcher.ts';
import { type Append, Intake } from './intake.ts';
import { Restorer } from './restorer.ts';
import { Sequencer } from './sequencer.ts';
import { Snapshot } from './snapshot/snapshot.ts';

export interface Wait {
  seconds: number;
  until: 'check' | 'verdict';
}

export interface MergePlan {
  parent: string;
  other: string;
  base: string;
  numbers: [parent: string, other: string];
  format: number;
  engine: number;
}

/** Requests that are waiting for a ledger to change. */
class Watchers {
  readonly #waiting = new Set<(changed: boolean) => void>();

  /** Gives true at the next change, or false at the deadline. */
  next(deadline: number): Promise<boolean> {
    return new Promise((resolve) => {
      const wake = (changed: boolean): void => {
        clearTimeout(timer);
        this.#waiting.delete(wake);
        resolve(changed);
      };
      const timer = setTimeout(() => wake(false), deadline - Date.now());
      this.#waiting.add(wake);
    });
  }

  notify(): void {
    for (const wake of this.#waiting) wake(true);
  }
}

/** One tree's single writer and its state in memory. Every argument and result can cross a Durable Object's boundary. */
export class Ledger {
  readonly #name: string;
  readonly #runtime: LedgerRuntime;
  readonly #sequencer: Sequencer;
  readonly #digests: Digests;
  readonly #dispatcher: Dispatcher;
  readonly #restorer: Restorer;
  readonly #watchers = new Watchers();
  readonly #intake: Intake;
  #host = '';

  constructor(name: string, runtime: LedgerRuntime, snapshot = new Snapshot(runtime.storage)) {
    this.#name = name;
    this.#runtime = runtime;
    this.#sequencer = new Sequencer(runtime.db, name, snapshot, (state) => this.#changed(state));
    this.#dispatcher = new Dispatcher(name, runtime, async (query) => {
      await this.#hostKey();
      return this.#sequencer.read((state) => (state && this.#isChecking(state) ? query(state) : undefined));
    });
    this.#restorer = new Restorer(runtime, name);
    this.#digests = new Digests(runtime.objects.get);
    this.#intake = new Intake(name, runtime, this.#sequencer, this.#dispatcher);
  }

  async #hostKey(): Promise<string> {
    this.#host ||= (await hostSigner(this.#runtime)).pub;
    return this.#host;
  }

  async #read<T>(query: (state: TreeState) => T): Promise<T> {
    await this.#hostKey();
    await this.#dispatcher.recallReset();
    return this.#sequencer.read((state) => {
      if (!state)
        throw new PetriError('not-found', `There is no tree named ${this.#name}. \`petri trees\` lists them.`);
      return query(state);
    });
  }

  #isChecking(state: TreeState): boolean {
    return state.keys.host === this.#host && !this.#runtime.config.readOnly;
  }

  #changed(state: TreeState): void {
    this.#watchers.notify();
    if (this.#isChecking(state)) this.#dispatcher.changed(state);
  }

  #view(state: TreeState, version: Version): VersionView {
    const view = {
      ...versionView(state, version),
      checkDue: this.#isChecking(state) && this.#dispatcher.checks.isDue(state, version),
    };
    if (!this.#dispatcher.checks.isStuck(version)) return view;
    return {
      ...view,
      actor: 'operator',
      next: "The host's check keeps failing. Its operator reads the logs, then has it tried again.",
    };
  }

  async append(request: Append): Promise<Receipt> {
    return this.#intake.append(request, await this.#hostKey());
  }

  async restore(request: RestoreRequest): Promise<RestoreProgress> {
    const progress = await this.#dispatcher.guard(() => this.#restorer.restore(request));
    // Loading the tree sends any version that has no check on its way.
    if (progress.done) await this.#read(() => {});
    return progress;
  }

  /** Applies the rules of admission to a proposal that is not signed yet, and finds its parent. */
  screen(
    idea: Omit<Submission, 'files'>,
    address: string,
  ): Promise<{ parent: string; merges?: string; settings: TreeCreated }> {
    this.#intake.rates.take('address', address);
    return this.#read((state) => {
      const parent = resolveVersion(state, idea.parent);
      admitChild(state, idea.author, parent);
      const merges = idea.merges === undefined ? undefined : resolveVersion(state, idea.merges);
      if (merges && !state.format.extended)
        throw new PetriError('refused', 'A format 1 tree cannot record a merge. Leave out `merges`.');
      if (merges) admitMerge(parent, merges);
      requireFilledIn(idea);
      requireFreshIdea(state, idea);
      return { parent: parent.id, merges: merges?.id, settings: state.settings };
    });
  }

  /** Finds two versions that may be merged, and their common ancestor. */
  mergeOf(request: MergeRequest, address: string): Promise<MergePlan> {
    this.#intake.rates.take('address', address);
    return this.#read((state) => {
      const parent = resolveVersion(state, request.parent);
      const other = resolveVersion(state, request.merges);
      admitMerge(parent, other);
      const ids = { parent: parent.id, other: other.id, base: mergeBase(parent, other).id };
      const rules = { format: state.format.number, engine: state.settings.engine };
      return { ...ids, ...rules, numbers: [numberOf(parent), numberOf(other)] };
    });
  }

  frontier(): Promise<FrontierView> {
    return this.#read((state) => frontierView(state));
  }

  /** The bench that a child of this version is measured on. */
  settingsFor(parent: string): Promise<TreeCreated> {
    return this.#read((state) => resolveVersion(state, parent) && state.settings);
  }

  tree(): Promise<TreeView> {
    return this.#read(treeView);
  }

  overview(window: Window): Promise<Overview> {
    return this.#read((state) => overviewOf(state, window));
  }

  async digest(maxTokens: number): Promise<DigestView & Pick<TreeView, 'topic'>> {
    for (;;) {
      const made = await this.#read((state) => this.#digests.make(state, maxTokens));
      if (made) return made;
      await this.#digests.load(await this.#read((state) => headOf(state)?.check?.evidence));
    }
  }

  /** `after` is the seq of the last version already seen. */
  versions(after: number, limit: number, status?: Status): Promise<VersionPage> {
    return this.#read((state) => {
      const all = state.versions.filter((version) => version.seq > after && (!status || version.status === status));
      const versions = all.slice(0, limit).map((version) => this.#view(state, version));
      return { versions, next: all.length > limit ? versions.at(-1)?.seq : undefined };
    });
  }

  list(query: Search & Cursor): Promise<Listing> {
    return this.#read((state) => listVersions(state, query, (version) => this.#view(state, version)));
  }

  async version(ref: string, wait?: Wait): Promise<VersionView> {
    const deadline = Date.now() + (wait?.seconds ?? 0) * 1000;
    let id = ref;
    for (;;) {
      const [view, changed] = await this.#read((state) => {
        const now = this.#view(state, resolveVersion(state, id));
        const waiting = wait?.until === 'verdict' ? now.status === 'pending' : now.checkDue;
        return [now, waiting && Date.now() < deadline ? this.#watchers.next(deadline) : undefined] as const;
      });
      if (!changed) return view;
      id = view.id;
      await changed;
    }
  }

  /** Sets the alarm of a ledger that has no tree, and tells whether it rang in time. */
  async probe(seconds: number): Promise<boolean> {
    const rang = this.#watchers.next(Date.now() + seconds * 1000);
    await this.#runtime.wakeAt(Date.now());
    return rang;
  }

  /** Sends the queue a message for each part of a check that may start. */
  async tick(): Promise<void> {
    await this.#dispatcher.tick();
    this.#watchers.notify();
  }

  /** Makes the part whose turn it is the holder's for a while, and gives what the part needs. */
  claim(message: CheckMessage, holder: Holder): Promise<Claim | undefined> {
    return this.#dispatcher.claim(message, holder);
  }

  async release(release: Release): Promise<boolean> {
    const isOver = await this.#dispatcher.release(release);
    this.#watchers.notify();
    return isOver;
  }

  retry(): Promise<void> {
    return this.#dispatcher.retry(Date.now());
  }
}
