import { Anthropic, APIConnectionError, APIError } from '@anthropic-ai/sdk';
import type { Endpoint } from '../endpoint.ts';
import { type Client, clientOptions, ServerError } from '../protocol.ts';
import { MessagesReader } from './reader.ts';
import { bodyOf } from './request.ts';

export function clientAt(endpoint: Endpoint, fetch: typeof globalThis.fetch): Client {
  const sdk = new Anthropic({ ...clientOptions(endpoint, fetch), streamIdleTimeout: null });
  return {
    // A payload's blocks go back untouched, and may be of types that this SDK has no name for.
    open: (model, call) =>
      sdk.post<AsyncIterable<unknown>>('/v1/messages', { body: bodyOf(model, call), stream: true }).withResponse(),
    reader: () => new MessagesReader(),
    serverError: (error) =>
      error instanceof APIError && !(error instanceof APIConnectionError) ? new ServerError(error) : undefined,
  };
}
