// The one place that talks to a model: one try of one call.

import { z } from 'zod';
import type { Billed } from '../schema/derived.ts';
import { messageOf } from '../schema/errors.ts';
import type { ModelCall } from '../schema/tape.ts';
import { oneLine } from '../schema/text.ts';
import { type Answer, answerOf, billedFor, hasBegun } from './answer.ts';
import { worstCase } from './cap.ts';
import { CutPrompts } from './cut-prompts.ts';
import { type Endpoint, type Environment, endpointFor, requireProvider, withoutKey } from './endpoint.ts';
import { type CallFailure, ProviderError } from './failure.ts';
import { jsonIn } from './history.ts';
import { type Client, type Opened, type Received, type ReplyReader, ServerError } from './protocol.ts';
import { factsOf, holdsError } from './server-error.ts';
import { fetchUntilSilent, isSilence, SILENCE_MS } from './silence.ts';

export interface Sent {
  answer: Answer;
  billed: Billed;
}

export type Send = (model: string, call: ModelCall, role?: string) => Promise<Sent>;

/** An SDK is loaded only by a command that calls a model with it. */
const CLIENTS = {
  anthropic: () => import('./anthropic/client.ts'),
  openai: () => import('./openai/client.ts'),
};

async function readStream(events: Opened['data'], reader: ReplyReader): Promise<void> {
  for await (const event of events) {
    reader.readEvent(event);
    // What a gateway adds after the end need not be JSON.
    if (reader.ended) break;
  }
  if (!reader.received.stopReason) throw new Error('the reply broke off before its end');
}

/** Some servers and proxies ignore `stream`, and some of those report an error with status 200. */
async function readWhole(response: Response, reader: ReplyReader): Promise<void> {
  const text = await response.text();
  const body = jsonIn(text);
  const noReply = new ServerError({ error: body, message: text || 'an empty body', headers: response.headers });
  if (holdsError(body)) throw noReply;
  try {
    reader.readWhole(body);
  } catch (error) {
    throw error instanceof ServerError ? error : noReply;
  }
}

/** Thinking can be hidden, so a reply that had begun, or whose end nobody saw, counts for the most that it could. */
function billedForBroken(call: ModelCall, received: Received, serverEndedIt: boolean): Billed {
  const billed = billedFor(call, received);
  if (serverEndedIt && !hasBegun(received)) return billed;
  return { ...billed, inputTokens: received.counts.input || worstCase(call).inputTokens, outputTokens: call.maxTokens };
}

function causeOf(error: unknown): Pick<CallFailure, 'reason' | 'status' | 'meaning'> {
  if (error instanceof z.ZodError || error instanceof SyntaxError)
    return { status: 200, meaning: 200, reason: 'a malformed stream' };
  if (error instanceof Error && error.cause instanceof Error && error.cause.message) return causeOf(error.cause);
  return { reason: messageOf(error).replace(/\.$/, '') };
}

function senderWith(client: Client, { url, key, official, variables }: Endpoint): Send {
  const cutPrompts = new CutPrompts();
  return async (model, call) => {
    const reader = client.reader(call);
    const failed = (known: Pick<CallFailure, 'reason'> & Partial<CallFailure>): ProviderError =>
      new ProviderError({
        ...{ server: new URL(url).host, variables, model, maxTokens: call.maxTokens, ...known },
        codes: known.codes?.map((code) => withoutKey(code, key)),
        reason: oneLine(withoutKey(known.reason, key).toWellFormed(), 500) || 'no reason',
      });

    let answered = false;
    let streaming = false;
    try {
      const { data, response } = await client.open(model, call);
      answered = true;
      streaming = /event-stream/i.test(response.headers.get('content-type') ?? '');
      await (streaming ? readStream(data, reader) : readWhole(response, reader));
    } catch (error) {
      const sent = error instanceof ServerError ? error : client.serverError(error);
      const billable = streaming || (answered && !sent) || isSilence(error);
      const billed = billable ? billedForBroken(call, reader.received, sent !== undefined) : undefined;
      // A connection that is lost after the finish reason has lost nothing of the reply.
      if (sent || !reader.received.stopReason) throw failed({ ...(sent ? factsOf(sent) : causeOf(error)), billed });
    }

    const { received } = reader;
    const billed = billedFor(call, received);
    const cut = official ? undefined : cutPrompts.evidence(call, received.counts.input);
    if (cut) throw failed({ unusable: 'prompt-cut', reason: cut, billed });
    const answer = answerOf(model, call, received, key);
    if (!answer) throw failed({ unusable: 'reply-too-long', reason: 'The reply is too long for a tape', billed });
    return { answer, billed };
  };
}

/** Reaches each model at its role's endpoint. An endpoint is read at its first call, so one that is not used needs no key. */
export function connect(env: Environment, silenceMs = SILENCE_MS): Send {
  const senders = new Map<string, Promise<Send>>();
  async function senderTo(endpoint: Endpoint): Promise<Send> {
    const { clientAt } = await CLIENTS[endpoint.protocol]();
    return senderWith(clientAt(endpoint, fetchUntilSilent(silenceMs)), endpoint);
  }
  return async (model, call, role) => {
    requireProvider(model);
    const name = `${model} ${role ?? ''}`;
    const sender = senders.get(name) ?? senderTo(endpointFor(model, role, env));
    senders.set(name, sender);
    return (await sender)(model, call);
  };
}
