// Whose fault a failed call is, and whether it is worth another try. A version is blamed only for what is listed here.
import type { Billed } from '../schema/derived.ts';
import { type ErrorCode, PetriError } from '../schema/errors.ts';
import type { ModelCall } from '../schema/tape.ts';
import { type Endpoint, wireName } from './endpoint.ts';
import type { Flaw } from './finish.ts';
import type { ErrorFacts } from './server-error.ts';
import { mostOutputIn, saysTooLong } from './too-long.ts';

/** What is known of a call that gave no reply. Its texts hold no key. It has no status when no answer came. */
export interface CallFailure extends Partial<ErrorFacts> {
  server: string;
  variables: Endpoint['variables'];
  model: string;
  reason: string;
  /** Set when more is known than the server said. `overflow` is a prompt that the harness grew past the context. */
  unusable?: Flaw['unusable'] | 'overflow' | 'prompt-cut' | 'reply-too-long';
  /** What the harness chose for this call. It is not blamed for a setting that it left alone. */
  choices?: Choice[];
  /** What may have been billed all the same. */
  billed?: Billed;
}

const anyOf = (...patterns: string[]): RegExp => new RegExp(patterns.join('|'), 'i');

/** These come as a 400 or a 429, and are neither a version's fault nor a rate limit. */
const ACCOUNT_CODE = anyOf(
  '^(claude_code|cmek|inference_geo|organization|parent_organization|workspace|billing)_',
  'spend_limit|^insufficient_(quota|balance|credits)$|^exceeded_current_quota|^credit_balance|^arrearage$',
);
const NO_MONEY = anyOf(
  'credit balance|insufficient (account )?(balance|credit|funds)|balance is (too low|insufficient|not enough)',
  'credits? (are|is|have been) (depleted|exhausted)|(out of|no|all available) credits|recharge|余额不足',
);
/** A rate limit's message may use these words too, so they count only in a 400. */
const ACCOUNT_WORDS = /billing|usage limit|spend(ing)? limit|organization has been disabled/i;
const PLACE_WORDS = /location is not supported|(country|region|territory) (is )?not supported/i;
const KEY_WORDS = /api key not valid|api key expired|valid api key|incorrect api key/i;
const MODEL_WORDS = /not a valid model|invalid model|unknown model|model not exist/i;

const FILTER_CODE = /^(content_filter|content_policy_violation|moderation|data_inspection_failed|(bio|cyber)_policy)$/;
const FILTER_WORDS = /content (management|filtering) policy|content exists risk|flagged as potentially violating/i;

const objectsTo = (name: string): RegExp =>
  anyOf(
    `^(: )?[\\w.]*${name}: `,
    `${name}\\b.{0,60}(not support|unsupported|deprecated|must be|should be|may only|only the default|range)`,
    `(not support|unsupported|invalid).{0,40}${name}\\b`,
  );

/** The words for a request that is badly formed. Petri itself sets its limit, and what is counted and stored. */
const BAD_FORM = new RegExp(
  `^(?!(?!.*budget_tokens).*(max_\\w*tokens|stream_options|\\b(store|include)\\b[:'"\`])).*(${[
    '^[\\w.[\\]]+: ',
    '^: (messages|input|system|tools?|tool_choice|thinking|output_\\w+|context_management|metadata|stop\\w*)\\b\\S*: ',
    '(unknown|unrecognized|unsupported|missing required|invalid) (request )?(parameter|argument|value|type|schema)',
    "invalid '|extra inputs are not permitted|anthropic-beta|budget_tokens|roles must alternate",
    'no tool (call|output) found|duplicate item|without its required|role .tool. must|followed by tool messages',
    'reasoning_content|thought_signature|(invalid|unsupported|could not process) image|\\bstop\\b.{0,40}(not |un)support',
  ].join('|')})`,
  'is',
);

/** What a harness may choose that a model may not take, and the words in which servers object to each. */
const OBJECTIONS = {
  temperature: objectsTo('temperature'),
  effort: objectsTo('effort'),
  prefill: /prefill|must end with a user message|final assistant content|expected last role/i,
  tools:
    /invalid schema for function|tool names must be unique|\btools\b[\w.[\]]*\.(name|description|input_schema|parameters)/i,
  /** A command writes its whole request. */
  form: BAD_FORM,
};
export type Choice = keyof typeof OBJECTIONS;

export function choicesIn({ temperatureMilli, effort, messages, tools }: ModelCall): Choice[] {
  return [
    ...(temperatureMilli === undefined ? [] : (['temperature'] as const)),
    ...(effort ? (['effort'] as const) : []),
    ...(messages.at(-1)?.role === 'assistant' ? (['prefill'] as const) : []),
    ...(tools ? (['tools'] as const) : []),
  ];
}

/** The server's answer was about the request itself. */
export const isInvalid = ({ meaning }: Partial<ErrorFacts>): boolean => [400, 413, 422].includes(meaning ?? 0);

/** Who must act, by a server's error alone. A too-long request needs more evidence before anyone is blamed. */
export type Fault =
  'account' | 'place' | 'key' | 'model' | 'tools' | 'thinking' | 'workspace' | 'filter' | 'too-long' | 'harness';

function ownersFault(facts: ErrorFacts): Fault | undefined {
  const { meaning, codes, reason } = facts;
  const invalid = isInvalid(facts);
  if (invalid && reason.includes('anthropic-workspace-id')) return 'workspace';
  const unpaid = codes.some((code) => ACCOUNT_CODE.test(code)) || NO_MONEY.test(reason);
  const overRate = meaning === 413 && codes.includes('rate_limit_exceeded');
  if (meaning === 402 || overRate || (unpaid && meaning < 500) || (invalid && ACCOUNT_WORDS.test(reason)))
    return 'account';
  if ((invalid || meaning === 403) && PLACE_WORDS.test(reason)) return 'place';
  if (meaning === 401 || meaning === 403 || (invalid && KEY_WORDS.test(reason))) return 'key';
  if (meaning === 404 || codes.includes('model_not_found') || (invalid && MODEL_WORDS.test(reason))) return 'model';
  if (codes.includes('invalid_encrypted_content')) return 'thinking';
  return /--enable-auto-tool-choice|--jinja|does not support tools/.test(reason) ? 'tools' : undefined;
}

/** Nothing for an error that is not known, which may well pass. */
export function faultIn(facts: ErrorFacts, choices: readonly Choice[] = []): Fault | undefined {
  const { meaning, codes, reason, param = '' } = facts;
  // The model wrote a call that the server could not parse, and the message may quote anything.
  if (codes.includes('tool_use_failed')) return undefined;
  const filtered = codes.some((code) => FILTER_CODE.test(code)) || FILTER_WORDS.test(reason);
  if (filtered && [200, 400, 403, 422].includes(meaning)) return 'filter';
  const owners = ownersFault(facts);
  if (owners || !isInvalid(facts)) return owners;
  if (saysTooLong(reason, codes)) return 'too-long';
  return choices.some((choice) => OBJECTIONS[choice].test(`${param}: ${reason}`)) ? 'harness' : undefined;
}

/** The same, for a call that has failed. */
export function faultBehind(failure: CallFailure): Fault | undefined {
  const { status = 200, meaning, codes = [], choices } = failure;
  return meaning === undefined ? undefined : faultIn({ ...failure, status, meaning, codes }, choices);
}

/** Whether the server has no such model, or none for this account. */
export const lacksModel = (failure: CallFailure): boolean =>
  faultBehind(failure) === 'model' || (failure.codes ?? []).includes('model_not_found');

const LARGER_CONTEXT =
  'Give it a larger context: OLLAMA_CONTEXT_LENGTH for Ollama, -c for llama.cpp, --max-model-len for vLLM';

/** What the user must change. */
function remedyFor(fault: Exclude<Fault, 'filter' | 'harness'>, { variables, model }: CallFailure): string {
  return {
    account: "Check the account's credit and limits.",
    place: 'It does not serve this account from this place.',
    key: `Check ${variables.key}.`,
    model: `Check that it has a model named ${wireName(model)}, and check ${variables.url}.`,
    tools: 'Start the server with that option, or with a model that has tools.',
    thinking: `Reasoning is bound to the account that paid for it, so set ${variables.key} to a key of that account.`,
    workspace: 'Set ANTHROPIC_WORKSPACE_ID.',
    'too-long': `${LARGER_CONTEXT}. Or lower the harness's maxTokens.`,
  }[fault];
}

interface Diagnosis {
  code: ErrorCode;
  message: string;
  tries: number;
  ofRequest?: boolean;
}

const stop = (message: string): Diagnosis => ({ code: 'environment', message, tries: 1 });
const blame = (message: string): Diagnosis => ({ code: 'provider-refused', message, tries: 1 });
const retry = (tries: number, message: string): Diagnosis => ({ code: 'network', message, tries });
const ofRequest = (diagnosis: Diagnosis): Diagnosis => ({ ...diagnosis, ofRequest: true });

function diagnoseUnusable(
  unusable: NonNullable<CallFailure['unusable']>,
  failure: CallFailure,
  reason: string,
): Diagnosis {
  const { server, variables } = failure;
  switch (unusable) {
    case 'unfinished':
      return ofRequest(
        retry(
          3,
          `${server} sent a reply that is not finished: ${reason}. It was not kept. Try again later, and check the server that ${variables.url} names.`,
        ),
      );
    case 'cut-short':
      return ofRequest(
        stop(
          `${server} has too little room for replies: ${reason}. That reply was not kept. ${remedyFor('too-long', failure)}`,
        ),
      );
    case 'first-too-long':
      return ofRequest(
        stop(
          `A task's first request does not fit the context of ${server}: ${reason}. Nothing was kept for it. ${LARGER_CONTEXT}. Or shorten the prompt.`,
        ),
      );
    case 'prompt-cut':
      return ofRequest(stop(`${server} cuts prompts: ${reason}. That reply was not kept. ${LARGER_CONTEXT}.`));
    case 'thinking-dropped':
      return ofRequest(
        stop(
          `${server} hid earlier thinking from the model (${reason}), so that reply was not kept. ${remedyFor('thinking', failure)}`,
        ),
      );
    case 'overflow':
      return blame(`${server} refused a request as too long. ${reason}.`);
    case 'reply-too-long':
      return blame(`${reason}. Lower the request's maxTokens.`);
  }
}

/** `reason` is the failure's own, unless that must not be shown. */
function diagnose(failure: CallFailure, reason: string): Diagnosis {
  const { server, variables, status = 200, meaning, codes = [], unusable } = failure;
  if (unusable) return diagnoseUnusable(unusable, failure, reason);
  if (meaning === undefined)
    return retry(3, `No reply from ${server}: ${reason}. Check the network and ${variables.url}.`);

  const said = `${server} answered ${status}: ${reason}.`;
  const fault = faultBehind(failure);
  if (fault === 'harness' || fault === 'filter') return blame(`The provider refused a request as invalid. ${said}`);
  if (fault)
    return { ...stop(`${said} ${remedyFor(fault, failure)}`), ofRequest: fault === 'too-long' || fault === 'thinking' };
  if (meaning === 413) return ofRequest(stop(`${said} Raise the size of request that the server or its proxy takes.`));
  if (isInvalid(failure)) {
    if (!codes.includes('tool_use_failed') && (mostOutputIn(failure.reason) || /max_\w*tokens/.test(failure.reason)))
      return ofRequest(stop(`${said} Lower the harness's maxTokens.`));
    return ofRequest(
      retry(
        3,
        `${said} The cause is not known, so no version is blamed. Try again later, and check the server that ${variables.url} names.`,
      ),
    );
  }
  if (meaning === 429) return retry(6, `${said} Try again later, or with a lower --concurrency.`);
  if (meaning === 408 || meaning === 409 || meaning >= 500) return retry(6, `${said} Try again later.`);
  if (meaning >= 300 && meaning < 400) return stop(`${said} Set ${variables.url} to the address that it redirects to.`);
  return retry(3, `${said} That is no reply. Try again, and check ${variables.url}.`);
}

const WITHHELD = 'its words are withheld, since they could quote a sealed task';

export class ProviderError extends PetriError {
  readonly failure: CallFailure;
  /** How many times in all a call that fails in this way is worth sending. */
  readonly tries: number;
  /** Whether the harness grew its prompt past the context. The failure's `reason` is then fit for a tape. */
  readonly tooLong: boolean;
  /** Whether other requests may well succeed, though no version is blamed for this one. */
  readonly ofRequest: boolean;

  /** With `confidential`, what the server said decides the error and is then dropped. */
  constructor(failure: CallFailure, confidential = false) {
    const shown = confidential && failure.meaning !== undefined ? { ...failure, reason: WITHHELD } : failure;
    const { code, message, tries, ofRequest = false } = diagnose(failure, shown.reason.replace(/\.$/, ''));
    super(code, message);
    this.failure = shown;
    this.tries = tries;
    this.tooLong = failure.unusable === 'overflow';
    this.ofRequest = ofRequest;
  }
}

export function isRefusal(error: unknown): error is ProviderError {
  return error instanceof ProviderError && error.code === 'provider-refused';
}

/** Whether the server would not take the request itself, whoever is to blame for that. */
export const isTurnedDown = (error: unknown): boolean =>
  isRefusal(error) || (error instanceof ProviderError && error.ofRequest && isInvalid(error.failure));
