import { APIConnectionError, APIError, BadRequestError, OpenAI } from 'openai';
import type { ModelCall } from '../../schema/tape.ts';
import type { Endpoint } from '../endpoint.ts';
import { type Client, clientOptions, type Opened, ServerError } from '../protocol.ts';
import { ChatReader } from './reader.ts';
import { bodyOf, type LimitField } from './request.ts';

function refusesOldLimit(error: unknown): boolean {
  if (!(error instanceof BadRequestError)) return false;
  const byCode = error.param === 'max_tokens' && error.code === 'unsupported_parameter';
  return byCode || /(unsupported|not supported).*max_completion_tokens/is.test(error.message);
}

export function clientAt(endpoint: Endpoint, fetch: typeof globalThis.fetch): Client {
  // The endpoint's headers name the account. These would be read from the environment, whatever the server.
  const sdk = new OpenAI({ ...clientOptions(endpoint, fetch), adminAPIKey: null, organization: null, project: null });
  const needNewLimit = new Set<string>();

  // Servers add fields of their own to a turn, which go back untouched and which this SDK has no names for.
  const post = (model: string, call: ModelCall, limitField: LimitField): Promise<Opened> =>
    sdk
      .post<AsyncIterable<unknown>>('/chat/completions', { body: bodyOf(model, call, limitField), stream: true })
      .withResponse();

  return {
    // A server that knows only `max_tokens` ignores the newer name and has no limit. One that needs the newer says so.
    async open(model, call) {
      if (endpoint.official || needNewLimit.has(model)) return post(model, call, 'max_completion_tokens');
      return post(model, call, 'max_tokens').catch((error: unknown) => {
        if (!refusesOldLimit(error)) throw error;
        needNewLimit.add(model);
        return post(model, call, 'max_completion_tokens');
      });
    },
    reader: (call) => new ChatReader(call),
    serverError: (error) =>
      error instanceof APIError && !(error instanceof APIConnectionError) ? new ServerError(error) : undefined,
  };
}
