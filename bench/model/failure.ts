import { type ErrorCode, PetriError } from '../../schema/errors.ts';
import type { Used } from './cap.ts';

/** What is known of a call that gave no reply. Its texts hold no key. */
export interface CallFailure {
  server: string;
  model: string;
  reason: string;
  /** Absent when no answer came. */
  status?: number;
  /** The provider's name for the error, such as `overloaded_error`. */
  type?: string;
  retryAfterMs?: number;
  /** What may have been billed all the same. */
  used?: Used;
}

/** An error inside a 200 has only its type to go by. */
const STATUS_OF_TYPE = new Map([
  ['invalid_request_error', 400],
  ['authentication_error', 401],
  ['billing_error', 402],
  ['permission_error', 403],
  ['not_found_error', 404],
  ['request_too_large', 413],
  ['rate_limit_error', 429],
]);

/** The provider reports an empty account as an invalid request, which must not be blamed on a version. */
const ACCOUNT = /credit balance|billing|usage limit|spend(ing)? limit|organization has been disabled/i;

function diagnose({ server, model, reason, status, type }: CallFailure): [ErrorCode, string, tries: number] {
  const kind = status === 200 ? STATUS_OF_TYPE.get(type ?? '') : status;
  const said = `${server} answered ${status}: ${reason.replace(/\.$/, '')}.`;
  if (status === undefined)
    return ['network', `No reply from ${server}: ${reason}. Check the network and ANTHROPIC_BASE_URL.`, 3];
  if (kind === 402 || (kind === 400 && ACCOUNT.test(reason)))
    return ['environment', `${said} Check the account's credit and limits.`, 1];
  if (kind === 400 || kind === 413 || kind === 422)
    return ['provider-refused', `The provider refused a request as invalid. ${said}`, 1];
  if (kind === 401 || kind === 403) return ['environment', `${said} Check ANTHROPIC_API_KEY.`, 1];
  if (kind === 404)
    return ['environment', `${said} Check that it has a model named ${model}, and check ANTHROPIC_BASE_URL.`, 1];
  if (kind === 429) return ['network', `${said} Try again later, or with a lower --concurrency.`, 6];
  if (kind === undefined) return ['network', `${said} That is no reply. Try again, and check ANTHROPIC_BASE_URL.`, 3];
  if (kind === 408 || kind === 409 || kind >= 500) return ['network', `${said} Try again later.`, 6];
  return ['environment', `${said} Check ANTHROPIC_BASE_URL.`, 1];
}

export class ProviderError extends PetriError {
  readonly failure: CallFailure;
  /** How many times in all a call that fails in this way is worth sending. */
  readonly tries: number;

  constructor(failure: CallFailure) {
    const [code, message, tries] = diagnose(failure);
    super(code, message);
    this.failure = failure;
    this.tries = tries;
  }
}

export function isRefusal(error: unknown): error is ProviderError {
  return error instanceof ProviderError && error.code === 'provider-refused';
}
