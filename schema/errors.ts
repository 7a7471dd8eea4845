/** Every error code, with the HTTP status and the exit code that it gets. */
const CODES = {
  'bad-input': [400, 1],
  'too-deep': [400, 1],
  'too-large': [413, 1],
  ambiguous: [400, 1],
  'missing-objects': [422, 1],
  'not-found': [404, 2],
  integrity: [422, 3],
  'bad-signature': [401, 4],
  unauthorized: [401, 4],
  forbidden: [403, 4],
  'read-only': [403, 4],
  conflict: [409, 4],
  refused: [422, 4],
  'empty-patch': [422, 4],
  'parent-not-scored': [422, 4],
  'area-saturated': [422, 4],
  'motif-exhausted': [422, 4],
  'cap-reached': [422, 4],
  'provider-refused': [422, 4],
  'rate-limited': [429, 4],
  'quota-exceeded': [429, 4],
  'unknown-engine': [422, 5],
  'unknown-format': [422, 5],
  environment: [409, 5],
  internal: [500, 5],
  network: [502, 6],
  unavailable: [503, 6],
  interrupted: [400, 130],
} as const;

export type ErrorCode = keyof typeof CODES;
export type ErrorStatus = (typeof CODES)[ErrorCode][0];

export const ERROR_CODES: string[] = Object.keys(CODES);

export function isErrorCode(code: unknown): code is ErrorCode {
  return typeof code === 'string' && Object.hasOwn(CODES, code);
}

/**
 * A failure that a user can act on. Its message names the cause and the next step.
 * @example
 * ```ts
 * import { PetriError } from 'petri';
 * await client.tree('no-such-tree').catch((error: unknown) => {
 *   if (!(error instanceof PetriError && error.code === 'not-found')) throw error;
 * });
 * ```
 */
export class PetriError extends Error {
  readonly code: ErrorCode;
  /** The seconds after which the same request can succeed, when that is known. */
  readonly retryAfter: number | undefined;

  constructor(code: ErrorCode, message: string, retryAfter?: number) {
    super(message);
    this.name = 'PetriError';
    this.code = code;
    this.retryAfter = retryAfter;
  }

  get status(): ErrorStatus {
    return CODES[this.code][0];
  }

  get exitCode(): number {
    return CODES[this.code][1];
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
