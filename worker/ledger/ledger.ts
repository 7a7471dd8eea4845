import { byteLength } from '../../schema/bytes.ts';
import type { Envelope } from '../../schema/envelope.ts';
import { PetriError } from '../../schema/errors.ts';
import type { Packed } from '../../schema/objects.ts';
import type { Submission } from '../../schema/version.ts';
import type { DigestView, Receipt, Status, TreeView, VersionPage, VersionView } from '../../schema/views.ts';
import { admit, admitChild } from '../../tree/admit.ts';
import { inspect } from '../../tree/inspect.ts';
import { scoreOf, type TreeState, type Version } from '../../tree/state.ts';
import { headOf, requireFreshIdea, resolveVersion } from '../../tree/survey.ts';
import { treeView, versionView } from '../../tree/views.ts';
import { commit } from '../db/database.ts';
import { readEntry } from '../db/entries.ts';
import { insertObjects } from '../db/objects.ts';
import { anyNowRecorded } from '../db/replies.ts';
import { hostSigner } from '../host.ts';
import { logError } from '../log.ts';
import type { Window } from '../pages/overview/fold.ts';
import { type Overview, overviewOf } from '../pages/overview/overview.ts';
import type { Platform } from '../platform.ts';
import { Throttle } from '../throttle.ts';
import { type CheckMessage, type CheckOrder, Checks } from './checks.ts';
import { Digests } from './digests.ts';
import * as door from './door.ts';
import { chargeFor, requireQuota } from './quota.ts';
import { Sequencer } from './sequencer.ts';
import { Watchers } from './watchers.ts';

export interface LedgerRuntime extends Pick<Platform, 'db' | 'config' | 'enqueue'> {
  /** Has `tick` called at that time or sooner, even if this process has died by then. */
  wakeAt(time: number): Promise<void>;
}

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

/** Keeps one tick within hosted D1's 1,000 queries. */
const TICK_VERSIONS = 200;

/** One tree's single writer and its state in memory. Every argument and result can cross a Durable Object's boundary. */
export class Ledger {
  readonly #name: string;
  readonly #runtime: LedgerRuntime;
  readonly #sequencer: Sequencer;
  readonly #digests: Digests;
  readonly #checks = new Checks();
  readonly #watchers = new Watchers();
  readonly #byKey: Throttle;
  readonly #byAddress: Throttle;
  #host = '';

  constructor(name: string, runtime: LedgerRuntime) {
    const { quotas } = runtime.config;
    this.#name = name;
    this.#runtime = runtime;
    this.#sequencer = new Sequencer(runtime.db, name, (state) => this.#changed(state));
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
    const next = this.#isChecking(state) ? this.#checks.review(state) : undefined;
    if (next === undefined) return;
    this.#runtime
      .wakeAt(Math.max(next, Date.now()))
      .catch((error: unknown) => logError('alarm-failed', error, { tree: this.#name }));
  }

  #view(state: TreeState, version: Version): VersionView {
    const view = {
      ...versionView(state, version),
      checkDue: this.#isChecking(state) && this.#checks.isDue(state, version),
    };
    if (!this.#checks.isStuck(version)) return view;
    return {
      ...view,
      actor: 'operator',
      next: "The host's check keeps failing. Its operator reads the logs, then has it tried again.",
    };
  }

  async append({ envelope, objects, address, savedBytes = 0 }: Append): Promise<Receipt> {
    const { db, config } = this.#runtime;
    const { body, pub } = envelope;
    door.requireWritable(config);
    const host = await this.#hostKey();
    const state = await this.#sequencer.peek();
    const known = state?.receipts.has(envelope.sig) ?? false;
    // Anybody can replay an envelope from the log, so a replay spends the sender's allowance and never the signer's.
    const exempt = address === undefined || (pub === state?.owner && !known);
    if (!exempt) this.#byAddress.take(address);

    const source = door.sourceWith(db, objects);
    if (!known) {
      admit(this.#name, state, envelope);
      door.requireHost(state, envelope, host);
    } else if (body.type === 'TreeCreated') await commit(db, insertObjects(db, objects));
    const facts = known ? {} : await inspect(state, envelope, source);
    const submitted = body.type === 'NodeSubmitted' && !known ? body : undefined;
    if (submitted?.parent === 'root') await door.requireWholeBench(db, submitted.bench);
    const proposal =
      submitted && submitted.parent !== 'root' ? await door.proposalOf(source, submitted.node) : undefined;
    // The alarm comes before the entry, so that a crash between the two cannot leave a version with nobody to check it.
    if (submitted || body.type === 'TapeRecorded') await this.#runtime.wakeAt(Date.now() + 10_000);

    const charge = chargeFor(
      state,
      envelope,
      objects.reduce((total, object) => total + byteLength(object.body), savedBytes),
    );
    const { seq, chain } = await this.#sequencer.write({
      envelope,
      facts,
      objects,
      charge,
      door: (current, usage) => {
        door.requireHost(current, envelope, host);
        door.requireUnchecked(current, envelope);
        if (proposal) requireFreshIdea(current, proposal);
        requireQuota(current, usage, envelope, charge, config.quotas);
        if (!exempt) this.#byKey.take(pub);
      },
    });
    const id = body.type === 'NodeSubmitted' ? body.node : undefined;
    return { seq, chain: chain ?? (await readEntry(db, this.#name, seq))?.chain ?? '', id };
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
    const { db, enqueue } = this.#runtime;
    await this.#hostKey();
    const { ready, tapes } = await this.#sequencer.read((state) => ({
      ready: state && this.#isChecking(state) ? this.#checks.ready(state, Date.now()).slice(0, TICK_VERSIONS) : [],
      tapes: state?.tapes.length ?? 0,
    }));
    for (const { id, check } of ready) {
      if (check && !(await anyNowRecorded(db, this.#name, check.evidence))) this.#checks.foundNothing(id, tapes);
      else {
        const message = this.#checks.send(this.#name, id, tapes, Date.now());
        await enqueue(message).catch((error: unknown) => {
          logError('enqueue-failed', error, { tree: this.#name, version: id });
          this.#checks.fail(message, false, Date.now());
        });
      }
    }
    await this.#sequencer.read((state) => state && this.#changed(state));
  }

  /** What the holder of a message needs for its check, or nothing if the message is stale. */
  claim(message: CheckMessage): Promise<CheckOrder | undefined> {
    return this.#read((state) => {
      const version = state.byId.get(message.node);
      if (!version || !this.#isChecking(state) || !this.#checks.isDue(state, version)) return undefined;
      if ((version.check?.tapes ?? -1) >= message.tapes || !this.#checks.claim(message, Date.now())) return undefined;
      const parent = scoreOf(version.parent);
      return { settings: state.settings, parent: parent && { id: parent.node, report: parent.report } };
    });
  }

  /** A check that failed is tried again later, unless it is `stuck`. */
  fail(message: CheckMessage, stuck: boolean): Promise<void> {
    this.#checks.fail(message, stuck, Date.now());
    return this.#read((state) => this.#changed(state));
  }

  retry(): Promise<void> {
    this.#checks.retry();
    return this.#read((state) => this.#changed(state));
  }
}
