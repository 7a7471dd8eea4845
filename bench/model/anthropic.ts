// The one place that talks to a model: one try of one call, over the Messages API.
import type Anthropic from '@anthropic-ai/sdk';
import { z } from 'zod';
import { byteLength } from '../../schema/bytes.ts';
import { messageOf } from '../../schema/errors.ts';
import { LIMITS } from '../../schema/limits.ts';
import type { ModelCall } from '../../schema/tape.ts';
import { oneLine } from '../../schema/text.ts';
import { type Answer, AnswerReader } from './answer.ts';
import { type Endpoint, withoutKey } from './endpoint.ts';
import { type CallFailure, ProviderError } from './failure.ts';

export type Send = (model: string, call: ModelCall) => Promise<Answer>;

/** Just under the five minutes after which Node's own fetch gives up on a silent server. */
const SILENCE_MS = 290_000;

/** A tape must hold the reply and its slot. */
const LONGEST_REPLY_BYTES = LIMITS.objectBytes - 4096;

const ErrorBody = z.object({
  error: z.union([
    z.string().transform((message) => ({ message, type: undefined })),
    z.object({ type: z.string().optional(), message: z.string() }),
  ]),
});

/** Always a stream: a long reply that comes whole can outlast the connection, and be billed but never seen. */
function paramsOf(model: string, call: ModelCall): Anthropic.MessageCreateParamsStreaming {
  const { messages, system, maxTokens, temperatureMilli, stopSequences, effort } = call;
  return {
    model,
    messages,
    system,
    max_tokens: maxTokens,
    stop_sequences: stopSequences,
    stream: true,
    ...(temperatureMilli !== undefined && { temperature: temperatureMilli / 1000 }),
    ...(effort && { output_config: { effort } }),
  };
}

function retryAfterMs(headers: Headers | undefined): number | undefined {
  const after = headers?.get('retry-after') ?? '';
  const readings = [
    Number.parseFloat(headers?.get('retry-after-ms') ?? ''),
    Number.parseFloat(after) * 1000,
    Date.parse(after) - Date.now(),
  ];
  return readings.find((ms) => ms >= 0);
}

export async function connect({ url, key }: Endpoint, silenceMs = SILENCE_MS): Promise<Send> {
  const sdk = await import('@anthropic-ai/sdk');
  // The caller retries, so that it can count every try toward the cap and stop between tries.
  const client = new sdk.Anthropic({
    apiKey: key,
    baseURL: url,
    maxRetries: 0,
    timeout: silenceMs,
    streamIdleTimeout: silenceMs,
    logLevel: 'off',
  });

  async function read(model: string, call: ModelCall, reader: AnswerReader, onStart: () => void): Promise<Answer> {
    const { data: stream, response } = await client.messages.create(paramsOf(model, call)).withResponse();
    if (/event-stream/i.test(response.headers.get('content-type') ?? '')) {
      onStart();
      for await (const event of stream) reader.readEvent(event);
      return reader.answer();
    }
    // Some servers and proxies ignore `stream`, and some of those report an error with status 200.
    const timer = setTimeout(() => stream.controller.abort(), silenceMs);
    const body = await response.text().finally(() => clearTimeout(timer));
    let parsed: unknown;
    try {
      parsed = JSON.parse(body);
      if (!ErrorBody.safeParse(parsed).success) reader.readMessage(parsed);
      return reader.answer();
    } catch {
      throw new sdk.APIError(200, parsed ? Object(parsed) : undefined, body || 'an empty body', response.headers);
    }
  }

  function failureOf(error: unknown): Omit<CallFailure, 'server' | 'model'> {
    if (error instanceof z.ZodError || error instanceof SyntaxError)
      return { status: 200, reason: 'a malformed stream' };
    if (!(error instanceof sdk.APIError) || error instanceof sdk.APIConnectionError)
      return { reason: messageOf(error).replace(/\.$/, '') };
    const { type, message = error.message } = ErrorBody.safeParse(error.error).data?.error ?? {};
    return { status: error.status ?? 200, type, reason: message, retryAfterMs: retryAfterMs(error.headers) };
  }

  return async (model, call) => {
    const reader = new AnswerReader(call);
    const about = { server: new URL(url).host, model };
    let started = false;
    const answer = await read(model, call, reader, () => {
      started = true;
    }).catch((error: unknown) => {
      const { reason, ...failure } = failureOf(error);
      const billable = started || error instanceof sdk.APIConnectionTimeoutError;
      const used = billable ? reader.used() : undefined;
      throw new ProviderError({
        ...about,
        ...failure,
        used,
        reason: oneLine(withoutKey(reason, key), 500) || 'no reason',
      });
    });
    const text = withoutKey(answer.text, key);
    if (byteLength(JSON.stringify(text)) > LONGEST_REPLY_BYTES)
      throw new ProviderError({ ...about, status: 413, used: answer, reason: 'The reply is too long for a tape' });
    return { ...answer, text, stopReason: withoutKey(answer.stopReason, key) };
  };
}
