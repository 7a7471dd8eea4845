// Checks a write against the rules, its objects and this server's limits, then hands it to the sequencer.

import { byteLength } from '../../schema/bytes.ts';
import type { Envelope } from '../../schema/envelope.ts';
import { formatOf } from '../../schema/formats.ts';
import type { Packed } from '../../schema/objects.ts';
import type { Receipt } from '../../schema/views.ts';
import { admit } from '../../tree/rules/admit.ts';
import { inspect } from '../../tree/rules/inspect.ts';
import type { TreeState } from '../../tree/rules/state.ts';
import { requireFreshIdea } from '../../tree/rules/survey.ts';
import { readEntry } from '../db/entries.ts';
import { Addresses } from './addresses.ts';
import * as admission from './admission.ts';
import type { Dispatcher, LedgerRuntime } from './dispatcher.ts';
import { requireQuota } from './quota.ts';
import type { Position, Sequencer, Write } from './sequencer.ts';
import { chargeFor } from './usage.ts';
import { WriteRates } from './write-rates.ts';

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

export class Intake {
  readonly rates: WriteRates;
  readonly #addresses: Addresses;
  readonly #name: string;
  readonly #runtime: LedgerRuntime;
  readonly #sequencer: Sequencer;
  readonly #dispatcher: Dispatcher;

  constructor(name: string, runtime: LedgerRuntime, sequencer: Sequencer, dispatcher: Dispatcher) {
    this.rates = new WriteRates(runtime.storage, runtime.config.quotas);
    this.#addresses = new Addresses(runtime.storage);
    this.#name = name;
    this.#runtime = runtime;
    this.#sequencer = sequencer;
    this.#dispatcher = dispatcher;
  }

  /** `host` is this server's key. */
  append(request: Append, host: string): Promise<Receipt> {
    return this.rates.during(() => this.#append(request, host));
  }

  async #append(request: Append, host: string): Promise<Receipt> {
    const { db, objects: stored, config } = this.#runtime;
    const { body, sig } = request.envelope;
    admission.requireWritable(config);
    const state = await this.#sequencer.peek();
    const format = body.type === 'TreeCreated' ? formatOf(body) : state?.format;
    if (format) await admission.requireObjectsOf(format, request.objects);
    const { seq, chain } = state?.receipts.has(sig)
      ? await this.#replay(request, host)
      : await this.#write(state, request, host);
    // A large bench arrives as the tree's first envelope, sent again with more of its tasks.
    if (body.type === 'TreeCreated' && !chain) await stored.put(request.objects);
    const id = body.type === 'NodeSubmitted' ? body.node : undefined;
    return { seq, chain: chain ?? (await readEntry(db, this.#name, seq))?.chain ?? '', id };
  }

  /** Anybody can replay an envelope from the log, so a replay spends the sender's allowance and never the signer's. */
  async #replay(request: Append, host: string): Promise<Position> {
    if (request.address !== undefined) this.rates.take('address', request.address);
    // Its first sending may still be in a batch, and that batch may fail.
    const [state, seq] = await this.#sequencer.read((now) => [now, now?.receipts.get(request.envelope.sig)] as const);
    return seq === undefined ? this.#write(state, request, host) : { seq };
  }

  async #write(
    state: TreeState | undefined,
    { envelope, objects, address, savedBytes = 0 }: Append,
    host: string,
  ): Promise<Position> {
    const { db, objects: stored, config } = this.#runtime;
    const { body, pub } = envelope;
    // Whoever creates a tree is its owner.
    const exempt = address === undefined || pub === (state?.owner ?? pub);
    if (!exempt) this.rates.take('address', address);
    // The same envelope may have got its place since the caller looked.
    if (!state?.receipts.has(envelope.sig)) admit(this.#name, state, envelope);
    admission.requireHost(state, envelope, host);
    await admission.requirePredecessor(db, envelope);

    const source = admission.sourceWith(stored, objects);
    const facts = await inspect(state, envelope, source);
    const submitted = body.type === 'NodeSubmitted' ? body : undefined;
    if (state && submitted?.parent === 'root') await admission.requireWholeBench(stored, state.settings);
    const proposal =
      submitted && submitted.parent !== 'root' ? await admission.proposalOf(source, submitted.node) : undefined;
    if (submitted && proposal) await admission.requireOwnWords(source, submitted);
    if (submitted && proposal) await admission.requireChange(source, submitted);
    const bytes = objects.reduce((total, object) => total + byteLength(object.body), savedBytes);
    const charge = chargeFor(state, envelope, bytes);
    let counted = false;
    const write: Write = {
      envelope,
      facts,
      charge,
      admit: (current, usage) => {
        admission.requireHost(current, envelope, host);
        if (proposal) requireFreshIdea(current, proposal);
        if (exempt) return;
        const neighbours = this.#addresses.neighbours(pub, address);
        const waitingSeconds = submitted ? this.#dispatcher.checks.secondsToWait() : 0;
        requireQuota(current, usage, { envelope, charge, neighbours, waitingSeconds }, config.quotas);
        // Admission is run more than once for one write.
        if (!counted) this.rates.take('key', pub);
        counted = true;
        this.#addresses.note(pub, address);
      },
    };
    if (objects.length > 0) {
      // A write that is refused must leave nothing in the bucket, or a stranger could fill it past any quota.
      this.#sequencer.screen(write);
      await stored.put(objects, { tight: body.type === 'TapeRecorded' });
    }
    const movesHere = body.type === 'KeysChanged' && body.keys.host !== state?.keys.host;
    const place = (): Promise<Position> => this.#sequencer.write(write);
    const makesDue =
      submitted || ['TapeRecorded', 'TrialsRecorded', 'ReplicationRecorded'].includes(body.type) || movesHere;
    return makesDue ? this.#dispatcher.guard(place) : place();
  }
}
