// The one place that talks to a model: one try of one call.

import { z } from 'zod';
import type { Billed } from '../schema/derived.ts';
import { messageOf } from '../schema/errors.ts';
import type { ModelCall } from '../schema/tape.ts';
import { oneLine } from '../schema/text.ts';
import { type Answer, answerOf, billedFor, filteredAnswer } from './answer.ts';
import { MESSAGES } from './anthropic/request.ts';
import { tokensOf, worstCase } from './cap.ts';
import { CutPrompts, type Doubt } from './cut-prompts.ts';
import {
  type Endpoint,
  type Environment,
  endpointFor,
  type ProtocolName,
  requireProvider,
  withoutKey,
} from './endpoint.ts';
import { type Exchanged, exchange, SILENCE_MS, type Tap } from './exchange.ts';
import { type CallFailure, type Choice, choicesIn, faultIn, isInvalid, ProviderError } from './failure.ts';
import { finishOf, writtenIn } from './finish.ts';
import { CHAT } from './openai/chat-request.ts';
import { RESPONSES } from './openai/responses-request.ts';
import type { Protocol, Received } from './protocol.ts';
import { type ErrorFacts, factsOf, ServerError } from './server-error.ts';
import { lengthsIn, limitPassed, lowerAllowance, mostOutputIn, withLimit } from './too-long.ts';

export interface Sent {
  answer: Answer;
  /** It is more than the answer's counts when a second request was needed to trust them. */
  billed: Billed;
}

/** `first` says that the harness has had no reply yet in this trial. Without it, a chat with no reply in it is first. */
export type Send = (model: string, call: ModelCall, role?: string, first?: boolean) => Promise<Sent>;

const PROTOCOLS: Record<ProtocolName, Protocol> = { messages: MESSAGES, chat: CHAT, responses: RESPONSES };

/** Whoever writes a call's request: Petri, or a command behind the proxy. */
export interface Author {
  protocol(name: ProtocolName): Protocol;
  /** What in the request is the harness's own choice. */
  choices: Choice[];
  /** The most input tokens that the request can have. */
  mostInput: number;
  /** It asks for no stream, so the server is silent until the whole reply is written. */
  whole?: boolean;
  tap?: Tap | undefined;
}

const writtenByPetri = (call: ModelCall): Author => ({
  protocol: (name) => PROTOCOLS[name],
  choices: choicesIn(call),
  mostInput: worstCase(call).inputTokens,
});

/** A whole reply may take this many times as long as a stream may be silent. */
const PATIENCE_FOR_WHOLE = 3;

/** The form of request that a server takes, as far as its refusals have shown. */
interface Manner {
  protocols: Endpoint['protocols'];
  quirks: ReadonlySet<string>;
  mostOutput: number;
}

/** A request as it is sent. */
interface Attempt extends Manner {
  allowance: number;
}

/** How a request ended. It has `facts` when the server sent an error, and `lost` when its answer could not be read. */
interface Outcome {
  received: Received;
  facts?: ErrorFacts;
  lost?: Pick<CallFailure, 'reason' | 'status' | 'meaning'>;
  billed?: Billed;
}

function causeOf(error: unknown): Outcome['lost'] {
  if (error instanceof z.ZodError || error instanceof SyntaxError)
    return { status: 200, meaning: 200, reason: 'a malformed stream' };
  // A name with several addresses fails once for each.
  if (error instanceof AggregateError) return causeOf(error.errors[0]);
  return { reason: messageOf(error) };
}

function outcomeOf(call: ModelCall, mostInput: number, received: Received, exchanged: Exchanged): Outcome {
  const { error, began, closed } = exchanged;
  const counted = received.stopReason !== undefined && received.counts.output > 0;
  const billed = billedFor(call, received);
  // Thinking can be hidden, so a reply whose count never came is taken to have used the most that it could.
  const inputTokens = received.counts.input || mostInput;
  const most = counted ? billed : { ...billed, inputTokens, outputTokens: call.maxTokens };
  if (error instanceof ServerError) {
    const facts = factsOf(error);
    if (counted || received.turn || writtenIn(received)) return { received, facts, billed: most };
    return { received, facts, billed: began && !isInvalid(facts) ? billed : undefined };
  }
  // A connection that is lost after the finish reason and the count has lost nothing.
  if (error && !counted) return { received, lost: causeOf(error), billed: began ? most : undefined };
  if (received.stopReason) return { received, billed };
  if (closed) return { received, billed: received.counts.output > 1 ? billed : most };
  return { received, lost: { reason: 'the reply broke off before its end' }, billed: most };
}

/** Whether a refusal says that the server wants its other protocol. */
function wantsOther([protocol]: Manner['protocols'], facts: ErrorFacts): boolean {
  if (protocol === 'chat') return /v1\/responses|responses api/i.test(facts.reason);
  const noSuchThing = isInvalid(facts) && /model (is )?not supported|operation is unsupported/i.test(facts.reason);
  return noSuchThing || [404, 405, 501].includes(facts.status);
}

function sumOf(a: Billed, b: Billed | undefined): Billed {
  const total = (field: keyof Billed): number => (a[field] ?? 0) + (b?.[field] ?? 0);
  return {
    inputTokens: total('inputTokens'),
    outputTokens: total('outputTokens'),
    cacheRead: total('cacheRead'),
    cacheWritten: total('cacheWritten'),
  };
}

/** One model at one server. */
export class Sender {
  readonly endpoint: Endpoint;
  readonly #model: string;
  readonly #silenceMs: number;
  readonly #cutPrompts = new CutPrompts();
  #manner: Manner;

  constructor(model: string, endpoint: Endpoint, silenceMs: number) {
    this.#model = model;
    this.endpoint = endpoint;
    this.#silenceMs = silenceMs;
    this.#manner = { protocols: endpoint.protocols, quirks: new Set(), mostOutput: Number.POSITIVE_INFINITY };
  }

  async send(call: ModelCall, first: boolean): Promise<Sent> {
    const { received, facts, lost, billed: paid, allowance } = await this.untilTaken(call);
    if (facts && faultIn(facts) === 'filter') {
      const answer = filteredAnswer(this.#shown(facts.reason));
      return { answer, billed: paid ?? answer };
    }
    if (facts) throw this.refusal(call, first, facts, choicesIn(call), paid);
    if (lost) throw this.failed({ ...lost, billed: paid });

    const finished = finishOf(received, { ...call, allowance, first });
    if ('unusable' in finished) throw this.failed({ ...finished, billed: paid });
    const billed = await this.#requireUncut(call, received);
    const answer = answerOf(this.#model, call, finished, this.endpoint.key);
    if (!answer) throw this.failed({ unusable: 'reply-too-long', reason: 'The reply is too long for a tape', billed });
    return { answer, billed };
  }

  #request(call: ModelCall, author: Author, attempt: Attempt): ReturnType<Protocol['request']> {
    const { protocols, quirks, allowance } = attempt;
    return author.protocol(protocols[0]).request(this.#model, { ...call, maxTokens: allowance }, quirks);
  }

  /** Sends a call again for as long as each refusal shows a form that the server may take. Refusals cost nothing. */
  async untilTaken(call: ModelCall, author = writtenByPetri(call)): Promise<Outcome & Attempt> {
    const silenceMs = this.#silenceMs * (author.whole ? PATIENCE_FOR_WHOLE : 1);
    const { url, headers: own } = this.endpoint;
    let attempt: Attempt = { ...this.#manner, allowance: Math.min(call.maxTokens, this.#manner.mostOutput) };
    for (;;) {
      const { allowance, ...manner } = attempt;
      const protocol = author.protocol(manner.protocols[0]);
      const reader = protocol.reader();
      const { body, headers } = this.#request(call, author, attempt);
      const posted = { url: url + protocol.path, headers: { ...headers, ...own }, body };
      const exchanged = await exchange(posted, reader, silenceMs, author.tap);
      const outcome = outcomeOf({ ...call, maxTokens: allowance }, author.mostInput, reader.received, exchanged);
      const free = !outcome.billed && !author.tap?.begun;
      const next = outcome.facts && free && this.#mended(call, author, attempt, outcome.facts);
      if (!exchanged.error) this.#manner = manner;
      if (!next) return { ...outcome, ...attempt };
      attempt = next;
    }
  }

  #mended(call: ModelCall, author: Author, attempt: Attempt, facts: ErrorFacts): Attempt | undefined {
    const { protocols, quirks, allowance } = attempt;
    if (protocols[1] && wantsOther(protocols, facts))
      return { ...attempt, protocols: [protocols[1]], quirks: new Set() };
    const fault = faultIn(facts, author.choices);
    if (fault === 'too-long') {
      const lower = lowerAllowance(lengthsIn(facts.reason), allowance);
      return lower ? { ...attempt, allowance: lower } : undefined;
    }
    if (fault || !isInvalid(facts)) return undefined;
    const mostOutput = mostOutputIn(facts.reason);
    if (mostOutput && mostOutput < allowance) return { ...attempt, mostOutput, allowance: mostOutput };
    const sent = JSON.stringify(this.#request(call, author, attempt));
    return Object.entries(author.protocol(protocols[0]).quirks)
      .filter(([, words]) => words.test(`${facts.param ?? ''} ${facts.reason}`))
      .map(([quirk]) => ({ ...attempt, quirks: new Set([...quirks, quirk]) }))
      .find((other) => JSON.stringify(this.#request(call, author, other)) !== sent);
  }

  /** The error for what a server refused. It tells a harness's overflow from a context that is too small. */
  refusal(call: ModelCall, first: boolean, facts: ErrorFacts, choices: Choice[], billed?: Billed): ProviderError {
    const limit = faultIn(facts) === 'too-long' && !billed && limitPassed(lengthsIn(facts.reason), call);
    if (!limit) return this.failed({ ...facts, choices, billed });
    if (first) return this.failed({ ...facts, unusable: 'first-too-long' });
    return this.failed({ ...facts, unusable: 'overflow', reason: withLimit(limit, facts.reason) });
  }

  /** Whether a reply's counts suggest that its prompt was cut. */
  doubt(call: ModelCall, reply: Received): Doubt | undefined {
    return this.endpoint.official ? undefined : this.#cutPrompts.doubt(call, reply);
  }

  /** Settles any doubt about a reply's counts with a second request, and gives what the two cost. */
  async #requireUncut(call: ModelCall, reply: Received): Promise<Billed> {
    const paid = billedFor(call, reply);
    const doubt = this.doubt(call, reply);
    if (!doubt) return paid;
    // The cap has set aside the call's worst case and no more. Output costs at least as much as input.
    const spare = tokensOf(worstCase(call)) - tokensOf(paid);
    if (spare < doubt.mostTokens) {
      const reason = `it counted ${paid.inputTokens} input tokens, which looks like its limit`;
      if (doubt.ofPrompt) throw this.failed({ unusable: 'prompt-cut', reason, billed: paid });
      return paid;
    }
    const again = await this.untilTaken(doubt.longer);
    const billed = sumOf(paid, again.billed);
    this.settle(call, doubt, reply, again, billed);
    return billed;
  }

  /** Throws unless the answer to the longer request shows that the prompt was read whole. */
  settle(call: ModelCall, doubt: Doubt, reply: Received, { received, facts, lost }: Outcome, billed: Billed): void {
    // A server that refuses what does not fit cuts nothing.
    if (facts && faultIn(facts) === 'too-long') return;
    const failure = facts ?? lost;
    if (failure) throw this.failed({ ...failure, billed });
    if (received.counts.input === 0)
      throw this.failed({ unusable: 'unfinished', reason: 'it has no count of tokens', billed });
    const reason = this.#cutPrompts.evidence(call, doubt, reply.counts, received.counts.input);
    if (reason) throw this.failed({ unusable: 'prompt-cut', reason, billed });
  }

  #shown(words: string): string {
    return oneLine(withoutKey(words, this.endpoint.key).toWellFormed(), 500) || 'no reason';
  }

  failed(known: Pick<CallFailure, 'reason'> & Partial<CallFailure>): ProviderError {
    const { url, variables } = this.endpoint;
    return new ProviderError({
      ...{ server: new URL(url).host, variables, model: this.#model, ...known },
      codes: known.codes?.map((code) => this.#shown(code)),
      param: known.param && this.#shown(known.param),
      reason: this.#shown(known.reason),
    });
  }
}

/** Reaches each model at its role's endpoint. An endpoint is read at its first call, so one that is not used needs no key. */
export function connect(env: Environment, silenceMs = SILENCE_MS): Send {
  const senders = new Map<string, Sender>();
  return async (model, call, role, first = call.messages.every((turn) => turn.role === 'user')) => {
    requireProvider(model);
    const name = `${model} ${role ?? ''}`;
    const sender = senders.get(name) ?? new Sender(model, endpointFor(model, role, env), silenceMs);
    senders.set(name, sender);
    return sender.send(call, first);
  };
}
