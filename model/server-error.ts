// Reads an error's body. Each server has a shape of its own.
import { z } from 'zod';

/** What comes before an answer's body. */
export interface Head {
  status: number;
  headers: Record<string, string | string[] | undefined>;
}

/** An error that a server sent, with a status of its own or inside a 200. Its message is the whole of its text. */
export class ServerError extends Error {
  readonly status: number;
  readonly body: unknown;
  readonly headers: Head['headers'];

  constructor(body: unknown, text: string, { status = 200, headers = {} }: Partial<Head> = {}) {
    super(text);
    this.status = status;
    this.body = body;
    this.headers = headers;
  }
}

const lenient = <T>(field: z.ZodType<T>) => field.optional().catch(undefined);

const Body = z.object({
  message: lenient(z.string()),
  detail: lenient(z.string()),
  type: lenient(z.string()),
  code: lenient(z.union([z.string(), z.int()])),
  param: lenient(z.string()),
  details: lenient(z.object({ error_code: z.string() })),
  metadata: lenient(z.object({ reasons: lenient(z.array(z.unknown())), raw: lenient(z.string()) })),
});

/** Gemini says in the body how long to wait. */
const Waits = z.object({ details: z.array(z.object({ retryDelay: lenient(z.string()) })) });

/** An error inside a 200 may have only its code or its type to go by. */
const STATUS_OF_NAME = new Map([
  ['invalid_request_error', 400],
  ['context_length_exceeded', 400],
  ['authentication_error', 401],
  ['billing_error', 402],
  ['permission_error', 403],
  ['not_found_error', 404],
  ['request_too_large', 413],
  ['rate_limit_error', 429],
  ['rate_limit_exceeded', 429],
  ['insufficient_quota', 429],
  ['api_error', 500],
  ['server_error', 500],
  ['timeout_error', 504],
  ['overloaded_error', 529],
]);

export interface ErrorFacts {
  status: number;
  /** The status that an error inside a 200 stands for, if it shows one. Otherwise the same as `status`. */
  meaning: number;
  reason: string;
  /** The server's names for the cause, such as `overloaded_error`. */
  codes: string[];
  /** The part of the request that it objects to. */
  param?: string;
  retryAfterMs?: number;
}

function innermost(body: unknown): unknown {
  if (Array.isArray(body)) return innermost(body[0]);
  if (typeof body === 'string') return { message: body };
  return body && typeof body === 'object' && 'error' in body && body.error ? innermost(body.error) : body;
}

export const holdsError = (body: unknown): boolean => innermost(body) !== body;

function retryAfterMs(headers: Head['headers'], error: unknown): number | undefined {
  const after = String(headers['retry-after']);
  const inBody = Waits.safeParse(error).data?.details.find(({ retryDelay }) => retryDelay)?.retryDelay;
  const readings = [
    Number.parseFloat(inBody ?? '') * 1000,
    Number.parseFloat(String(headers['retry-after-ms'])),
    Number.parseFloat(after) * 1000,
    Date.parse(after) - Date.now(),
  ];
  return readings.find((ms) => ms >= 0);
}

export function factsOf({ status, body, message: whole, headers }: ServerError): ErrorFacts {
  const error = innermost(body);
  const { message, detail, type, code, param, details, metadata } = Body.safeParse(error).data ?? {};
  const named = STATUS_OF_NAME.get(String(code)) ?? STATUS_OF_NAME.get(type ?? '');
  const inner = Number(code) >= 400 && Number(code) < 600 ? Number(code) : named;
  const codes = [type, code, details?.error_code, metadata?.reasons && 'moderation'];
  return {
    status,
    meaning: status === 200 ? (inner ?? status) : status,
    // A gateway puts the provider's own error in `raw`.
    reason: [message ?? detail ?? whole, metadata?.raw].filter(Boolean).join(': '),
    codes: codes.filter((name) => typeof name === 'string'),
    param,
    retryAfterMs: retryAfterMs(headers, error),
  };
}
