// One try at one trial: a unix socket that answers its command, keeps it to its budget, and records all.
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Billed, charge, type Tariff } from '../../schema/derived.ts';
import { PetriError } from '../../schema/errors.ts';
import type { Served } from '../../schema/messages.ts';
import { estimateInputTokens } from '../../schema/tape.ts';
import { oneLine } from '../../schema/text.ts';
import type { TraceEvent } from '../../schema/trace.ts';
import { plural } from '../../schema/words.ts';
import { tokensOf } from '../cap.ts';
import { NoEndpoint, wireName } from '../endpoint.ts';
import { lacksModel, ProviderError } from '../failure.ts';
import type { Heard, SameServer } from '../served.ts';
import { limitOf } from '../taped.ts';
import { Call, Cramped, type Ending, type Surroundings } from './call.ts';
import { Chats, conversationIn } from './chats.ts';
import { Clock } from './clock.ts';
import { type Dialect, dialectAt, routeOf } from './dialects.ts';
import { bodyOf, Refusal, reading, type Told, told } from './http.ts';
import { Playback } from './playback.ts';
import { type RecordedCall, RecordWriter, TRAFFIC_BYTES, transcriptOf } from './record.ts';
import { StoredResponses } from './stored.ts';

/** What one trial may use. Passing it is the harness's fault. */
export interface Budget {
  calls: number;
  /** Input and output, with cached input counted in full. */
  tokens: number;
  /** The time for which the proxy keeps a call waiting does not count. */
  seconds: number;
}

const TRIAL_BUDGET: Budget = { calls: 500, tokens: 50_000_000, seconds: Number.POSITIVE_INFINITY };

export interface TrialOptions {
  /** The id of the model that the user named, if any. */
  model?: string | undefined;
  budget?: Partial<Budget>;
  /** Hears each request as it ends. */
  onCall?: ((call: RecordedCall) => void) | undefined;
}

/** What the proxy saw of a trial. */
export interface Seen {
  /** Set when the harness passed its budget. */
  fault?: { outcome: 'timeout' | 'harness-error'; why: string };
  /** `cost` is in billionths of a dollar, and is absent when a model has no price. */
  usage: { inputTokens: number; outputTokens: number; cost?: number };
  replies: number;
  transcript: TraceEvent[];
  served: Served[];
  /** The replies that say most about the server, without their text: each model's longest, and any that met its limit. */
  heard: Heard[];
  /** What the proxy or a provider refused or left out, in sentences. */
  notes: string[];
  record: Uint8Array;
}

/** Whether the trial is worth running again after this failure. Any other stops the command. */
export const voids = (error: unknown): error is PetriError =>
  error instanceof Cramped || (error instanceof PetriError && error.code === 'network');

const MOST_NOTES = 20;
/** What a request weighs beside its bodies, so that empty ones are bounded too. */
const REQUEST_WEIGHT = 16_384;

/** Ctrl-C ends the process with sessions still open. */
const folders = new Set<string>();
process.on('exit', () => {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true });
});

/** What a trial that is not a replay buys its replies with. */
export type Providers = Pick<Surroundings, 'live' | 'senderFor' | 'roomy'>;

type Answered = Partial<Told> & Partial<RecordedCall>;

export class Session {
  readonly socket: string;
  readonly #folder = mkdtempSync(join(tmpdir(), 'petri-proxy-'));
  // A connection that the server closed for being idle could be lost just as the command uses it again.
  readonly #server = createServer({ keepAliveTimeout: 0, requestTimeout: 0 });
  readonly #over = new AbortController();
  readonly #source: Providers | Playback;
  readonly #around: Omit<Surroundings, keyof Providers>;
  readonly #sameServer: SameServer | undefined;
  readonly #options: TrialOptions;
  readonly #budget: Budget;
  readonly #record = new RecordWriter();
  readonly #underWay = new Set<Promise<void>>();
  readonly #events: Pick<RecordedCall, 'event'>[] = [];
  readonly #heard: Heard[] = [];
  readonly #notes = new Set<string>();
  /** The models that have replied, and whether to a request with tools. */
  readonly #replied = new Map<string, boolean>();
  readonly #usage: Seen['usage'] = { inputTokens: 0, outputTokens: 0, cost: 0 };
  readonly #counts = { came: 0, ended: 0, calls: 0, replies: 0, bytes: 0 };
  #fault: Seen['fault'];
  #failure: { error: unknown } | undefined;
  /** Why a side call's model could not be had. */
  #lacking: PetriError | undefined;

  constructor(source: Providers | Playback, options: TrialOptions, sameServer?: SameServer) {
    const {
      calls = TRIAL_BUDGET.calls,
      tokens = TRIAL_BUDGET.tokens,
      seconds = TRIAL_BUDGET.seconds,
    } = options.budget ?? {};
    this.socket = join(this.#folder, 's');
    this.#sameServer = sameServer;
    this.#options = options;
    this.#budget = { calls, tokens, seconds };
    this.#source = source;
    this.#around = {
      chats: new Chats(),
      stored: new StoredResponses(),
      clock: new Clock(seconds, () => this.#blame(`ran past its limit of ${plural(seconds, 'second')}`, 'timeout')),
      over: this.#over.signal,
      note: (sentence) => {
        if (this.#notes.size < MOST_NOTES) this.#notes.add(sentence);
      },
    };
    folders.add(this.#folder);
    this.#server.on('request', (request, response) => {
      const served = this.#serve(request, response).finally(() => this.#underWay.delete(served));
      this.#underWay.add(served);
    });
  }

  /** It aborts as soon as the command need not go on. */
  get signal(): AbortSignal {
    return this.#over.signal;
  }

  async listen(): Promise<void> {
    await once(this.#server.listen(this.socket), 'listening');
  }

  /** Ends the trial for a reason that is not the harness's. One that stops the command comes before one that voids. */
  fail(error: unknown): void {
    if (!this.#failure || (voids(this.#failure.error) && !voids(error))) this.#failure = { error };
    this.#over.abort(error);
  }

  /** Waits for the calls under way, which are billed and may yet void the trial. Rejects if the trial does not count. */
  async close(): Promise<Seen> {
    this.#around.clock.hold();
    this.#over.abort();
    this.#server.close().closeAllConnections();
    await Promise.all(this.#underWay);
    rmSync(this.#folder, { recursive: true, force: true });
    folders.delete(this.#folder);
    const record = await this.#record.close();
    if (this.#failure) throw this.#failure.error;
    if (this.#lacking && this.#counts.replies === 0) throw this.#lacking;

    const served = this.#heard.flatMap(({ model, reply }) => (reply.served ? { model, name: reply.served } : []));
    const longest = this.#heard.toSorted((a, b) => a.reply.inputTokens - b.reply.inputTokens);
    const limits = this.#heard.filter(({ reply }) => limitOf(reply));
    const { cost, ...tokens } = this.#usage;
    return {
      ...(this.#fault && { fault: this.#fault }),
      usage: { ...tokens, ...(cost !== undefined && { cost: Math.round(cost) }) },
      replies: this.#counts.replies,
      transcript: transcriptOf(this.#events.flat()),
      served: lastOfEach(served, (one) => JSON.stringify(one)),
      heard: [...new Set([longest, limits].flatMap((some) => lastOfEach(some, ({ model }) => model)))],
      notes: [...this.#notes],
      record,
    };
  }

  #blame(what: string, outcome: 'timeout' | 'harness-error' = 'harness-error'): void {
    this.#fault ??= { outcome, why: `The harness ${what}.` };
    this.#over.abort(new PetriError('refused', this.#fault.why));
  }

  #weigh(bytes: number): void {
    this.#counts.bytes += bytes;
    if (this.#counts.bytes <= TRAFFIC_BYTES) return;
    this.#blame(`passed its limit of ${TRAFFIC_BYTES / 2 ** 30} GB of requests and replies`);
    this.#server.close().closeAllConnections();
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = '', url: path = '' } = request;
    const came = { index: this.#counts.came++, after: this.#counts.ended, method, path };
    let [text, answered]: [string, Answered] = ['', {}];
    try {
      try {
        text = await bodyOf(request, (bytes) => this.#weigh(bytes));
        answered = await this.#answer(request, text, response);
      } catch (error) {
        if (error instanceof Refusal) answered = this.#refuse(error, method);
        else if (request.complete) throw error;
      }
      const { status = 0, contentType = '', reply = '', headers = {} } = answered;
      if (status && !response.headersSent) response.writeHead(status, { 'content-type': contentType }).end(reply);
      const call = { ...came, ...answered, headers, status, contentType, request: text, reply };
      this.#counts.ended++;
      this.#events[came.index] = { event: call.event };
      this.#record.add(call);
      this.#weigh(REQUEST_WEIGHT + reply.length);
      this.#options.onCall?.(call);
    } catch (error) {
      this.fail(error);
    }
    if (!response.writableEnded) response.destroy();
  }

  #refuse(refusal: Refusal, method: string): Told {
    // Agents try a few addresses in passing, and do not mind that they fail.
    if (method === 'POST') this.#around.note(refusal.message);
    return refusal.told;
  }

  async #answer(request: IncomingMessage, text: string, response: ServerResponse): Promise<Answered> {
    const { method, url = '', headers } = request;
    if (/websocket/i.test(headers.upgrade ?? '')) throw new Refusal('The proxy has no WebSockets. Use HTTP.', 426);
    const [path, dialect] = [routeOf(url), dialectAt(url)];
    if (method === 'POST' && dialect) {
      if (++this.#counts.calls > this.#budget.calls)
        this.#blame(`passed its budget of ${plural(this.#budget.calls, 'call')} to a model`);
      if (this.signal.aborted) throw new Refusal(this.#fault?.why ?? 'The trial is over.');
      return this.#source instanceof Playback
        ? this.#play(this.#source, dialect, text, response)
        : this.#forward(this.#source, dialect, request, text, response);
    }
    if (method === 'POST' && (path === '/messages/count_tokens' || path === '/responses/input_tokens'))
      return told(200, { input_tokens: estimateInputTokens({ ...reading(text, conversationIn), maxTokens: 1 }) });
    if (method === 'GET' && /^\/models(\/|$)/.test(path)) return told(200, this.#models(path.slice('/models/'.length)));
    throw new Refusal(`The proxy serves only calls to a model, and not ${oneLine(`${method} ${path}`, 80)}.`, 404);
  }

  /** In both providers' shapes at once. */
  #models(named: string): object {
    const dated = { created: 0, created_at: new Date(0).toISOString() };
    const entry = (id: string) => ({ id, object: 'model', type: 'model', display_name: id, owned_by: '', ...dated });
    const { model } = this.#options;
    return named ? entry(named) : { object: 'list', data: model ? [entry(wireName(model))] : [], has_more: false };
  }

  async #play(playback: Playback, dialect: Dialect, text: string, response: ServerResponse): Promise<Answered> {
    // The time that a comparison takes is not the harness's.
    this.#around.clock.hold();
    const found = playback.answer(dialect, text);
    this.#around.clock.resume();
    if (!found) this.#blame('left the way of its record');
    // The recorded command had no answer to this call, and gave up on it.
    if (!found?.status && !response.destroyed) await once(response, 'close');
    if (!found?.status) return {};
    const { status, contentType, reply, headers, model, served, billed, withheld, event } = found;
    if (status === 200) this.#counts.replies++;
    if (billed) this.#bill(billed, undefined);
    return { status, contentType, reply, headers, model, served, billed, withheld, event };
  }

  async #forward(
    providers: Providers,
    dialect: Dialect,
    request: IncomingMessage,
    text: string,
    response: ServerResponse,
  ): Promise<Answered> {
    const headers = Object.fromEntries(
      dialect.headers.flatMap((name) => (request.headers[name] ? [[name, String(request.headers[name])]] : [])),
    );
    const call = reading(text, (body) => new Call({ ...this.#around, ...providers }, dialect, body, headers));
    const { model, offersTools } = call;
    // A title may be written before the task is first sent.
    const first = !this.#replied.has(model) || (offersTools && !this.#replied.get(model));
    const ending = await call.send(response, first).catch((error: unknown) => this.#excuse(call, error));
    if (!ending) return { headers };
    this.#count(call, ending);
    if (ending.billed) this.#bill(ending.billed, providers.live.cap.prices?.get(model));
    const hungUp = response.destroyed;
    call.release();
    const { event, billed, answer } = ending;
    return { ...call.told, headers, model, served: answer?.served, billed, event, ...(hungUp && { hungUp }) };
  }

  /** Agents ask a small model for a title or a summary, and go on without one. Any other failure is thrown again. */
  #excuse({ model, offersTools, told }: Call, error: unknown): never {
    const lacks = error instanceof NoEndpoint || (error instanceof ProviderError && lacksModel(error.failure));
    if (!lacks || told || offersTools || model === this.#options.model || this.#replied.has(model)) throw error;
    this.#lacking ??= error;
    throw new Refusal(`A side call failed, because no server has the model ${oneLine(wireName(model))}.`, 404);
  }

  #count({ model, offersTools }: Call, { answer }: Ending): void {
    if (answer) this.#sameServer?.require({ model, reply: answer });
    if (answer) this.#heard.push({ model, reply: answer });
    if (answer && answer.tooLong === undefined) {
      this.#counts.replies++;
      this.#replied.set(model, offersTools || this.#replied.get(model) === true);
    }
  }

  #bill(billed: Billed, tariff: Tariff | undefined): void {
    const usage = this.#usage;
    usage.inputTokens += billed.inputTokens;
    usage.outputTokens += billed.outputTokens;
    usage.cost = tariff && usage.cost !== undefined ? usage.cost + charge(billed, tariff) : undefined;
    if (tokensOf(usage) > this.#budget.tokens)
      this.#blame(`passed its budget of ${plural(this.#budget.tokens, 'token')}`);
  }
}

const lastOfEach = <T>(list: readonly T[], keyOf: (one: T) => string): T[] => [
  ...new Map(list.map((one) => [keyOf(one), one])).values(),
];
