import type { RestoreProgress, RestoreRequest } from '../../schema/backup.ts';
import { byteLength } from '../../schema/bytes.ts';
import type { Envelope } from '../../schema/envelope.ts';
import { PetriError } from '../../schema/errors.ts';
import type { Packed } from '../../schema/objects.ts';
import type { Submission } from '../../schema/version.ts';
import type { DigestView, Receipt, Status, TreeView, VersionPage, VersionView } from '../../schema/views.ts';
import { admit, admitChild } from '../../tree/admit.ts';
import { inspect } from '../../tree/inspect.ts';
import type { TreeState, Version } from '../../tree/state.ts';
import { headOf, requireFreshIdea, resolveVersion } from '../../tree/survey.ts';
import { treeView, versionView } from '../../tree/views.ts';
import { commit } from '../db/database.ts';
import { readEntry } from '../db/entries.ts';
import { insertObjects } from '../db/objects.ts';
import { hostSigner } from '../host.ts';
import type { Window } from '../pages/overview/fold.ts';
import { type Overview, overviewOf } from '../pages/overview/overview.ts';
import { Throttle } from '../throttle.ts';
import type { CheckMessage, Release } from './checks.ts';
import { Digests } from './digests.ts';
import { type Claim, Dispatcher, type LedgerRuntime } from './dispatcher.ts';
import * as door from './door.ts';
import { chargeFor, requireQuota } from './quota.ts';
import { Restorer } from './restorer.ts';
import { type Place, Sequencer, type Write } from './sequencer.ts';
import { Watchers } from './watchers.ts';

export type { LedgerRuntime };

export interface Append {
  /** Its signature has been checked. */
  envelope: Envelope;
  /** The envelope names each of them. */
  objects: Packed[];
  /** Absent for the host's own entries. */
  address?: string;
  /** What a check has already saved, for the quota. */
  savedBytes?: number;
}

export interface Wait {
  seconds: number;
  until: 'check' | 'verdict';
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
  readonly #byKey: Throttle;
  readonly #byAddress: Throttle;
  #host = '';

  constructor(name: string, runtime: LedgerRuntime) {
    const { quotas } = runtime.config;
    this.#name = name;
    this.#runtime = runtime;
    this.#sequencer = new Sequencer(runtime.db, name, (state) => this.#changed(state));
    this.#dispatcher = new Dispatcher(name, runtime, async (query) => {
      await this.#hostKey();
      return this.#sequencer.read((state) => (state && this.#isChecking(state) ? query(state) : undefined));
    });
    this.#restorer = new Restorer(runtime.db, name);
    this.#digests = new Digests(runtime.db);
    this.#byKey = new Throttle(quotas.writesPerKey, 'writes a minute for a key');
    this.#byAddress = new Throttle(quotas.writesPerAddress, 'writes a minute for an address');
  }

  async #hostKey(): Promise<string> {
    this.#host ||= (await hostSigner(this.#runtime)).pub;
    return this.#host;
  }

  async #read<T>(query: (state: TreeState) => T): Promise<T> {
    await this.#hostKey();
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
    const { db, config } = this.#runtime;
    const { body, sig } = request.envelope;
    door.requireWritable(config);
    await this.#hostKey();
    const state = await this.#sequencer.peek();
    const { seq, chain } = state?.receipts.has(sig) ? await this.#replay(request) : await this.#write(state, request);
    // A large bench arrives as the tree's first envelope, sent again with more of its tasks.
    if (body.type === 'TreeCreated' && !chain) await commit(db, insertObjects(db, request.objects));
    const id = body.type === 'NodeSubmitted' ? body.node : undefined;
    return { seq, chain: chain ?? (await readEntry(db, this.#name, seq))?.chain ?? '', id };
  }

  /** Anybody can replay an envelope from the log, so a replay spends the sender's allowance and never the signer's. */
  async #replay(request: Append): Promise<Place> {
    if (request.address !== undefined) this.#byAddress.take(request.address);
    // Its first sending may still be in a batch, and that batch may fail.
    const [state, seq] = await this.#sequencer.read((now) => [now, now?.receipts.get(request.envelope.sig)] as const);
    return seq === undefined ? this.#write(state, request) : { seq };
  }

  async #write(state: TreeState | undefined, { envelope, objects, address, savedBytes = 0 }: Append): Promise<Place> {
    const { db, config } = this.#runtime;
    const { body, pub } = envelope;
    // Whoever creates a tree is its owner.
    const exempt = address === undefined || pub === (state?.owner ?? pub);
    if (!exempt) this.#byAddress.take(address);
    // The same envelope may have got its place since the caller looked.
    if (!state?.receipts.has(envelope.sig)) admit(this.#name, state, envelope);
    door.requireHost(state, envelope, this.#host);

    const source = door.sourceWith(db, objects);
    const facts = await inspect(state, envelope, source);
    const submitted = body.type === 'NodeSubmitted' ? body : undefined;
    if (submitted?.parent === 'root') await door.requireWholeBench(db, submitted.bench);
    const proposal =
      submitted && submitted.parent !== 'root' ? await door.proposalOf(source, submitted.node) : undefined;
    const bytes = objects.reduce((total, object) => total + byteLength(object.body), savedBytes);
    const charge = chargeFor(state, envelope, bytes);
    let counted = exempt;
    const write: Write = {
      envelope,
      facts,
      objects,
      charge,
      door: (current, usage) => {
        door.requireHost(current, envelope, this.#host);
        door.requireUnchecked(current, envelope);
        if (proposal) requireFreshIdea(current, proposal);
        requireQuota(current, usage, envelope, charge, config.quotas);
        // The door is passed again after a failed batch, which is no fault of the signer's.
        if (!counted) this.#byKey.take(pub);
        counted = true;
      },
    };
    const movesHere = body.type === 'KeysChanged' && body.keys.host !== state?.keys.host;
    const place = (): Promise<Place> => this.#sequencer.write(write);
    return submitted || body.type === 'TapeRecorded' || movesHere ? this.#dispatcher.guard(place) : place();
  }

  async restore(request: RestoreRequest): Promise<RestoreProgress> {
    const progress = await this.#dispatcher.guard(() => this.#restorer.restore(request));
    // Loading the tree sends any version that has no check on its way.
    if (progress.done) await this.#read(() => {});
    return progress;
  }

  /** Applies the door's rules to a proposal that is not signed yet, and finds its parent. */
  screen(idea: Omit<Submission, 'files'>, address: string): Promise<{ parent: string; bench: string }> {
    this.#byAddress.take(address);
    return this.#read((state) => {
      const parent = resolveVersion(state, idea.parent);
      admitChild(state, idea.author, parent);
      requireFreshIdea(state, idea);
      return { parent: parent.id, bench: state.settings.bench };
    });
  }

  /** The bench that a child of this version is measured on. */
  benchOf(parent: string): Promise<string> {
    return this.#read((state) => resolveVersion(state, parent) && state.settings.bench);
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

  /** Sends each version that is due to the queue. */
  async tick(): Promise<void> {
    await this.#dispatcher.tick();
    this.#watchers.notify();
  }

  /** Makes a version's check the holder's for a while, and gives what the check needs. */
  claim(message: CheckMessage, holder: string): Promise<Claim> {
    return this.#dispatcher.claim(message, holder);
  }

  release(message: CheckMessage, holder: string, how: Release): Promise<void> {
    this.#dispatcher.checks.release(message, holder, how, Date.now());
    return this.#read((state) => this.#changed(state));
  }

  retry(): Promise<void> {
    this.#dispatcher.checks.retry();
    return this.#read((state) => this.#changed(state));
  }
}
