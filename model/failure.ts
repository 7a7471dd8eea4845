// Whose fault a failed call is, and whether it is worth another try.
import type { Billed } from '../schema/derived.ts';
import { type ErrorCode, PetriError } from '../schema/errors.ts';
import { type Endpoint, wireName } from './endpoint.ts';
import type { ErrorFacts } from './server-error.ts';

/** What is known of a call that gave no reply. Its texts hold no key. It has no status when no answer came. */
export interface CallFailure extends Partial<ErrorFacts> {
  server: string;
  variables: Endpoint['variables'];
  model: string;
  maxTokens: number;
  reason: string;
  /** Set when a server answered, but its answer cannot be used. */
  unusable?: 'prompt-cut' | 'reply-too-long';
  /** What may have been billed all the same. */
  billed?: Billed;
}

/** These come as a 400 or a 429, and are neither a version's fault nor a rate limit. */
const ACCOUNT_CODE =
  /^(claude_code|cmek|inference_geo|organization|parent_organization|workspace|billing)_|spend_limit|^insufficient_quota$/;

/** The same, from servers that give no code. */
const ACCOUNT_WORDS = /credit balance|billing|usage limit|spend(ing)? limit|organization has been disabled/i;
const KEY_WORDS = /api key not valid|api key expired|valid api key|incorrect api key/i;
const MODEL_WORDS = /not a valid model|invalid model|unknown model/i;

const TOO_LONG_CODE = /^(context_length_exceeded|exceed_context_size_error|request_too_large|string_above_max_length)$/;
const TOO_LONG_WORDS =
  /(prompt|input) is too long|maximum (context|model) length|exceeds? .{0,30}context (size|window|limit|length)|input token count.* exceeds/i;

function isTooLong({ meaning, codes = [], reason, maxTokens }: CallFailure): boolean {
  // When `maxTokens` alone fills the context no prompt could fit, and to tape that would fail every task for good.
  const context = /maximum context length is (\d+)/i.exec(reason)?.[1];
  if (context && maxTokens >= Number(context)) return false;
  return meaning === 413 || codes.some((code) => TOO_LONG_CODE.test(code)) || TOO_LONG_WORDS.test(reason);
}

interface Diagnosis {
  code: ErrorCode;
  message: string;
  tries: number;
  tooLong?: boolean;
}

/** What the user must change, when the fault lies with the account or the server's settings. */
function remedyFor({ meaning, codes = [], reason, variables, model }: CallFailure): string | undefined {
  const invalid = meaning === 400;
  if (invalid && reason.includes('anthropic-workspace-id')) return 'Set ANTHROPIC_WORKSPACE_ID.';
  const byCode = (invalid || meaning === 429) && codes.some((code) => ACCOUNT_CODE.test(code));
  const overRate = meaning === 413 && codes.includes('rate_limit_exceeded');
  if (meaning === 402 || byCode || overRate || (invalid && ACCOUNT_WORDS.test(reason)))
    return "Check the account's credit and limits.";
  if (meaning === 401 || (meaning === 403 && !codes.includes('moderation')) || (invalid && KEY_WORDS.test(reason)))
    return `Check ${variables.key}.`;
  if (meaning === 404 || codes.includes('model_not_found') || (invalid && MODEL_WORDS.test(reason)))
    return `Check that it has a model named ${wireName(model)}, and check ${variables.url}.`;
  return /--enable-auto-tool-choice|--jinja/.test(reason) ? 'Start the server with that option.' : undefined;
}

const WITHHELD = 'its words are withheld, since they could quote a sealed task';

function diagnose(failure: CallFailure, reason: string): Diagnosis {
  const { server, variables, status, meaning, unusable } = failure;
  const said = `${server} answered ${status}: ${reason.replace(/\.$/, '')}.`;
  const stop = (code: ErrorCode, message: string): Diagnosis => ({ code, message, tries: 1 });
  const retry = (tries: number, message: string): Diagnosis => ({ code: 'network', message, tries });
  if (unusable === 'reply-too-long') return stop('provider-refused', `${reason}. Lower the request's maxTokens.`);
  if (unusable === 'prompt-cut') {
    const remedy = 'Give it a larger context: for Ollama, set OLLAMA_CONTEXT_LENGTH.';
    return stop('environment', `${server} seems to cut prompts: ${reason}. That reply was not kept. ${remedy}`);
  }
  if (meaning === undefined)
    return retry(3, `No reply from ${server}: ${reason}. Check the network and ${variables.url}.`);
  const remedy = remedyFor(failure);
  if (remedy) return stop('environment', `${said} ${remedy}`);
  if ([400, 403, 413, 422].includes(meaning)) {
    const refused = stop('provider-refused', `The provider refused a request as invalid. ${said}`);
    return { ...refused, tooLong: isTooLong(failure) };
  }
  if (meaning === 429) return retry(6, `${said} Try again later, or with a lower --concurrency.`);
  if (meaning === 200) return retry(3, `${said} That is no reply. Try again, and check ${variables.url}.`);
  if (meaning === 408 || meaning === 409 || meaning >= 500) return retry(6, `${said} Try again later.`);
  return stop('environment', `${said} Check ${variables.url}.`);
}

export class ProviderError extends PetriError {
  readonly failure: CallFailure;
  /** How many times in all a call that fails in this way is worth sending. */
  readonly tries: number;
  /** Whether the request was refused for its length alone. */
  readonly tooLong: boolean;

  /** With `confidential`, what the server said decides the error and is then dropped. */
  constructor(failure: CallFailure, confidential = false) {
    const shown = confidential && failure.meaning !== undefined ? { ...failure, reason: WITHHELD } : failure;
    const { code, message, tries, tooLong = false } = diagnose(failure, shown.reason);
    super(code, message);
    this.failure = shown;
    this.tries = tries;
    this.tooLong = tooLong;
  }
}

export function isRefusal(error: unknown): error is ProviderError {
  return error instanceof ProviderError && error.code === 'provider-refused';
}
