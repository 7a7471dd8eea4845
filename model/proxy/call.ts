// One request of a command, on its way to a provider and back: checked, sent under the cap, and judged by the rules
// that every other call is judged by.
import type { ServerResponse } from 'node:http';
import { z } from 'zod';
import type { Billed } from '../../schema/derived.ts';
import { PetriError } from '../../schema/errors.ts';
import type { ModelCall } from '../../schema/tape.ts';
import { oneLine } from '../../schema/text.ts';
import { type Answer, billedFor, tooLongAnswer } from '../answer.ts';
import { CapReached, tokensOf } from '../cap.ts';
import { NUDGE } from '../cut-prompts.ts';
import { type ProtocolName, wireName } from '../endpoint.ts';
import { faultBehind, isRefusal, type ProviderError } from '../failure.ts';
import { type Finished, finishOf } from '../finish.ts';
import { type LiveModel, OtherModel } from '../model.ts';
import { LEAST_OUTPUT } from '../openai/responses-request.ts';
import type { Received } from '../protocol.ts';
import type { Author, Sender } from '../send.ts';
import { allowanceFor, costAt, fullAllowance, MOST_OUTPUT, type Wants } from './allowance.ts';
import { type CallEvent, type Chats, callIn, conversationIn, type Turn } from './chats.ts';
import type { Clock } from './clock.ts';
import type { Dialect } from './dialects.ts';
import { Guard } from './guard.ts';
import { Refusal, type Told } from './http.ts';
import { type Json, objectIn, objectsIn, stringIn } from './json.ts';
import { Relay, secretsOf } from './relay.ts';
import type { StoredResponses } from './stored.ts';

/** What a call needs of its trial. */
export interface Surroundings {
  live: LiveModel;
  senderFor(model: string, protocol: ProtocolName): Sender;
  chats: Chats;
  stored: StoredResponses;
  clock: Clock;
  /** Whether an earlier try at this trial had a reply cut off by a lowered allowance. */
  roomy: boolean;
  /** No call is sent once it has aborted. */
  over: AbortSignal;
  note(sentence: string): void;
}

/** A call that the trial may go on from: a reply, or a refusal that is the harness's own doing. */
export interface Ending {
  event: CallEvent;
  /** A reply's counts and served name, or the limit that the request passed. */
  answer?: Answer;
  billed?: Billed;
}

/** A reply used all of an allowance that the proxy had lowered. */
export class Cramped extends PetriError {
  constructor(allowance: number) {
    super('cap-reached', `A reply needed more than the ${allowance} tokens that were set aside for it.`);
  }
}

/** Local servers take -1 for no limit. */
const Limit = z
  .number()
  .nullish()
  .transform((limit) => (typeof limit === 'number' && limit >= 0 ? Math.floor(limit) : undefined));
const Asked = z.object({
  model: z.string().min(1).max(200),
  max_tokens: Limit,
  max_completion_tokens: Limit,
  max_output_tokens: Limit,
  stream: z.boolean().nullish(),
  n: z.int().min(1).max(128).nullish(),
});

/** The most tokens that a server makes of one image. GPT-4o mini counts many more, at a lower price. */
const imageTokens = (model: string): number => (model.includes('gpt-4o-mini') ? 50_000 : 16_384);

/** Every server takes this limit. It stands in for the proxy's own where that is refused in words that name no other. */
const MODEST_OUTPUT = 4096;

/** A command that gives up on a call after the proxy has kept it waiting this long is not to blame. */
const PATIENCE_MS = 5000;

const LEFT = new Error('The command has left.');

/** The body with a longer prompt, to see whether the server then counts more. A signature covers all turns but the last. */
function padded(body: Json, { turns }: Dialect, padding: string): Json {
  const items = objectsIn(body[turns]);
  const last = items.findLastIndex((item) => item.role === 'user' || item.role === 'tool' || 'output' in item);
  const signed = /"signature":"[^"]/.test(JSON.stringify(items));
  const first = signed ? last : items.findIndex(({ role }) => role === 'user');
  const longer = items.map((item, i) => {
    if (i !== first && i !== last) return item;
    const [field, text] = ['output' in item ? 'output' : 'content', i === first ? padding : NUDGE];
    const part = { type: turns === 'input' ? 'input_text' : 'text', text };
    const own = item[field];
    return { ...item, [field]: Array.isArray(own) ? [...own, part] : stringIn(own) + text };
  });
  return { ...body, [turns]: longer };
}

/** Petri's id for the model that a request names. */
export const modelIdOf = ({ name }: Dialect, named: string): string =>
  name === 'messages' ? wireName(named) : `openai:${wireName(named)}`;

export class Call {
  /** Petri's id for the model. */
  readonly model: string;
  readonly offersTools: boolean;
  readonly #around: Surroundings;
  readonly #dialect: Dialect;
  readonly #body: Json;
  readonly #headers: Record<string, string>;
  readonly #turn: Turn;
  readonly #wants: Wants;
  readonly #store: ((event: Json) => void) | undefined;
  /** The reply's tool calls of the kinds that only Responses has, by their ids. */
  readonly #otherCalls = new Map<unknown, Json>();
  #relay: Relay | undefined;

  /** Throws a `Refusal` for a request that is not passed on. */
  constructor(around: Surroundings, dialect: Dialect, body: Json, headers: Record<string, string>) {
    this.#store = dialect.name === 'responses' ? around.stored.resolve(body) : undefined;
    const guard = new Guard(body, dialect);
    for (const note of guard.notes) around.note(note);
    const { data, error } = Asked.safeParse(body);
    if (!data) throw new Refusal(`The request is not valid: ${oneLine(z.prettifyError(error), 200)}`);
    const limit = data.max_completion_tokens ?? data.max_tokens ?? data.max_output_tokens;
    const thinking = Limit.safeParse(objectIn(body.thinking).budget_tokens ?? objectIn(body.reasoning).max_tokens).data;
    // A command may pass on Petri's id, which no server knows.
    body.model = wireName(data.model);
    const model = modelIdOf(dialect, data.model);
    // No token is shorter than a byte.
    const size = Buffer.byteLength(JSON.stringify(body)) - guard.imageBytes + guard.media * imageTokens(model);

    this.model = model;
    this.#around = around;
    this.#dialect = dialect;
    this.#body = body;
    this.#headers = headers;
    this.#turn = around.chats.place(model, conversationIn(body), size);
    this.offersTools = this.#turn.conversation.tools !== undefined;
    this.#wants = {
      model,
      mostInput: this.#turn.mostInput,
      limit: limit !== undefined && dialect.name === 'responses' ? Math.max(limit, LEAST_OUTPUT) : limit,
      thinking: Math.min(thinking ?? 0, limit ?? MOST_OUTPUT, MOST_OUTPUT),
      choices: data.n ?? 1,
    };
  }

  /** What the command has been told so far. */
  get told(): (Told & { withheld?: string }) | undefined {
    const { begun, told, withheld } = this.#relay ?? {};
    return begun && told ? { ...told, ...(withheld && { withheld }) } : undefined;
  }

  /** Gives the command the end of the provider's answer, which `send` holds back. */
  release(): void {
    this.#relay?.release();
  }

  /**
   * Rejects when the fault is not the harness's. Gives nothing when the command left before the call was sent. `first`
   * says that the request is the task's own, which the harness has not yet made longer.
   */
  async send(response: ServerResponse, first: boolean): Promise<Ending | undefined> {
    const { live, senderFor, clock, over } = this.#around;
    const sender = senderFor(this.model, this.#dialect.name);
    clock.hold();
    try {
      if (live.commandModels?.has(this.model) === false) throw new OtherModel(this.model);
      await live.requirePrices([this.model]);
      const bought = await this.#buy(sender, response, first, over);
      if (!bought) return undefined;
      const { finished, billed, allowance, cramped } = bought;
      if (cramped && this.#around.roomy)
        throw new CapReached(live.cap, live.spent, costAt(this.#wants, fullAllowance(this.#wants), live));
      if (cramped) throw new Cramped(allowance);
      await this.#requireUncut(sender, finished);
      this.#turn.counted(finished.counts.input > 0 ? tokensOf(billed) : Number.POSITIVE_INFINITY);
      return this.#replied(finished, billed);
    } catch (error) {
      if (isRefusal(error)) return this.#refused(error);
      throw error;
    } finally {
      clock.resume();
    }
  }

  #asking(maxTokens: number): ModelCall {
    return { ...this.#turn.conversation, maxTokens };
  }

  #author(sender: Sender, body: Json, mostInput: number, tap?: Relay): Author {
    const { path, reader, quirks: known, finish } = this.#dialect;
    const unlimited = this.#wants.limit === undefined;
    const protocol = {
      path,
      reader,
      quirks: { ...known, 'modest-limit': /max_\w*tokens/ },
      request: (_: string, { maxTokens }: ModelCall, quirks: ReadonlySet<string>) => {
        const allowance = unlimited && quirks.has('modest-limit') ? Math.min(maxTokens, MODEST_OUTPUT) : maxTokens;
        return { body: finish(body, allowance, quirks, sender.endpoint.official), headers: this.#headers };
      },
    };
    const choices: Author['choices'] = ['temperature', 'effort', 'prefill', 'tools', 'form'];
    return { protocol: () => protocol, choices, mostInput, tap, whole: body.stream !== true };
  }

  #newRelay(sender: Sender, response: ServerResponse): Relay {
    const mend = this.#dialect.mender(this.#body);
    this.#otherCalls.clear();
    this.#relay = new Relay(response, secretsOf(sender.endpoint), (event) => {
      this.#store?.(event);
      for (const item of objectsIn(event.item ?? event.output))
        if (/^(?!function_).*_call$/.test(stringIn(item.type))) this.#otherCalls.set(item.call_id, item);
      return mend(event);
    });
    return this.#relay;
  }

  /** A call that has been sent is read to its end even if the command leaves, since only its end says what it cost. */
  async #buy(sender: Sender, response: ServerResponse, first: boolean, over: AbortSignal) {
    const { live, clock, roomy } = this.#around;
    const group = new AbortController();
    const leave = (): void => group.abort(LEFT);
    over.addEventListener('abort', leave);
    response.once('close', leave);
    if (over.aborted || response.destroyed) leave();

    const asked = performance.now();
    let allowance = 0;
    let failed: unknown;
    const order = {
      model: this.model,
      worst: () => {
        allowance = allowanceFor(this.#wants, live, roomy);
        return costAt(this.#wants, allowance, live);
      },
      mayRetry: () => !this.#relay?.begun,
      send: async () => {
        const sent = performance.now();
        clock.resume();
        try {
          return await this.#try(sender, this.#newRelay(sender, response), allowance, first);
        } catch (error) {
          failed = error;
          if (!isRefusal(error)) clock.refund(performance.now() - sent);
          throw error;
        } finally {
          clock.hold();
        }
      },
    };
    try {
      return await live.buy(order, { group });
    } catch (error) {
      if (error !== LEFT) throw error;
      // The command may have left because of a failure that another try would have mended.
      if (failed) throw failed;
      if (performance.now() - asked < PATIENCE_MS) return undefined;
      throw new PetriError(
        'network',
        'The command gave up on a call that was waiting for its turn under the cap. Raise the cap, or lower --concurrency.',
      );
    } finally {
      over.removeEventListener('abort', leave);
    }
  }

  async #try(sender: Sender, relay: Relay, allowance: number, first: boolean) {
    const call = this.#asking(allowance);
    const author = this.#author(sender, this.#body, this.#wants.mostInput, relay);
    const { received, facts, lost, billed: paid, ...taken } = await sender.untilTaken(call, author);
    if (relay.leaked) throw sender.failed({ unusable: 'unfinished', reason: 'it spelled out the key', billed: paid });
    if (facts) throw sender.refusal(call, first, facts, author.choices, paid);
    if (lost) throw sender.failed({ ...lost, billed: paid });
    // The reply is all there, but Anthropic's clients take a stream with no last event for a broken one.
    if (relay.open && this.#dialect.name === 'messages')
      throw sender.failed({ unusable: 'unfinished', reason: 'it has no message_stop event', billed: paid });

    // The older form of tool call has a finish of its own. Only the harness can have changed what thinking is bound to.
    const stopReason = received.stopReason === 'function_call' ? 'stop' : received.stopReason;
    // A request with no limit would have stopped at the model's own as well.
    const atModelsLimit = this.#wants.limit === undefined && taken.allowance === taken.mostOutput;
    const maxTokens = atModelsLimit ? taken.allowance : allowance;
    const finished = finishOf({ ...received, stopReason, dropped: undefined }, { ...taken, maxTokens, first });
    if ('unusable' in finished) throw sender.failed({ ...finished, billed: paid });
    const usedUp = finished.stopReason === 'max_tokens' || received.counts.output === allowance;
    const cramped = usedUp && !atModelsLimit && allowance < fullAllowance(this.#wants);
    const billed = paid ?? billedFor(call, received);
    return { answer: { finished, billed, allowance, cramped }, billed };
  }

  /** Settles any doubt about a reply's counts with a second request, which is the command's cost and not the trial's. */
  async #requireUncut(sender: Sender, reply: Received): Promise<void> {
    const { truncation, context_management: edits } = this.#body;
    if (truncation === 'auto' || JSON.stringify(edits ?? '').includes('clear_tool_uses')) return;
    const call = this.#asking(this.#wants.thinking + LEAST_OUTPUT);
    const doubt = sender.doubt(call, reply);
    if (!doubt) return;
    const { live } = this.#around;
    const mostInput = this.#wants.mostInput + Buffer.byteLength(doubt.padding);
    const author = this.#author(sender, padded(this.#body, this.#dialect, doubt.padding), mostInput);
    await live.buy({
      model: this.model,
      worst: () => costAt({ ...this.#wants, mostInput }, call.maxTokens, live),
      async send() {
        const again = await sender.untilTaken(call, author);
        const billed = again.billed ?? { inputTokens: 0, outputTokens: 0 };
        sender.settle(call, doubt, reply, again, billed);
        return { answer: undefined, billed };
      },
    });
  }

  #shown(text: string): string {
    return (this.#relay?.hide(text) ?? text).toWellFormed();
  }

  #replied({ text, calls, stopReason, served, counts }: Finished, billed: Billed): Ending {
    const { inputTokens, outputTokens } = billed;
    const toolCalls = [...calls, ...[...this.#otherCalls.values()].map(callIn)].map((made) => ({
      id: this.#shown(made.id),
      name: this.#shown(made.name),
      arguments: this.#shown(made.arguments),
    }));
    const said = { stopReason: stopReason === 'end_turn' && toolCalls.length > 0 ? 'tool_use' : stopReason };
    const counted = { ...said, inputTokens, outputTokens };
    return {
      event: {
        ...{ type: 'call', ...this.#turn.shown, reply: this.#shown(text), ...counted },
        ...(toolCalls.length > 0 && { toolCalls }),
      },
      answer: {
        ...{ text: '', ...counted },
        ...(counts.input === 0 && { estimated: true }),
        ...(served?.trim() && { served: oneLine(this.#shown(served), 128) }),
      },
      billed,
    };
  }

  #refused({ failure, tooLong }: ProviderError): Ending {
    const reply = this.#shown(failure.reason);
    this.#around.note(`${failure.server} refused a request: ${reply}`);
    const stopReason = tooLong ? 'request_too_long' : faultBehind(failure) === 'filter' ? 'refusal' : 'invalid_request';
    const { inputTokens = 0, outputTokens = 0 } = failure.billed ?? {};
    return {
      event: { type: 'call', ...this.#turn.shown, reply, stopReason, inputTokens, outputTokens },
      answer: tooLong ? tooLongAnswer(reply) : undefined,
      billed: failure.billed,
    };
  }
}
