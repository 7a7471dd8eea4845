// What the proxy knows of each protocol: what a request may hold, what must be added to it, and what is mended in a stream.
// The lists allow and never forbid, so whatever a provider adds next stays out until someone has looked at it.
import { MESSAGES } from '../anthropic/request.ts';
import type { ProtocolName } from '../endpoint.ts';
import { repeats } from '../history.ts';
import { CHAT } from '../openai/chat-request.ts';
import { RESPONSES } from '../openai/responses-request.ts';
import { Fragment, ToolCalls } from '../openai/tool-calls.ts';
import type { Protocol } from '../protocol.ts';
import { type Json, objectIn, objectsIn, stringIn } from './json.ts';

/** Gives an event of one stream as the command is to get it: the same object, a changed copy, or nothing. */
export type Mend = (event: Json) => Json | undefined;

export interface Dialect extends Omit<Protocol, 'request'> {
  name: ProtocolName;
  /** The field that holds the conversation. */
  turns: 'messages' | 'input';
  /** The fields that limit a reply's tokens. */
  limits: string[];
  /** The other fields that are passed on. */
  fields: ReadonlySet<string>;
  headers: string[];
  /** Whether the command itself runs a tool. Any other is run by the provider. */
  isLocal(tool: Json): boolean;
  /** The body as it is sent: with a limit, with its usage counted, and with nothing stored. */
  finish(body: Json, allowance: number, quirks: ReadonlySet<string>, official: boolean): Json;
  mender(body: Json): Mend;
}

const words = (text: string): Set<string> => new Set(text.trim().split(/\s+/));
const typeOf = ({ type }: Json): string => stringIn(type);
const only = (quirks: Protocol['quirks'], names: string[]): Protocol['quirks'] =>
  Object.fromEntries(Object.entries(quirks).filter(([name]) => names.includes(name)));

const messages: Dialect = {
  ...MESSAGES,
  name: 'messages',
  turns: 'messages',
  limits: ['max_tokens'],
  fields: words(`model messages system tools tool_choice stream stop_sequences temperature top_k top_p thinking
    output_config output_format cache_control context_management metadata service_tier`),
  headers: ['anthropic-beta'],
  quirks: {},
  isLocal: (tool) =>
    tool.type ? /^(custom|(bash|text_editor|computer|memory)_\d+)$/.test(typeOf(tool)) : 'input_schema' in tool,
  finish: (body, allowance) => ({ ...body, max_tokens: allowance }),
  mender() {
    const written = new Map<unknown, string>();
    return (event) => {
      if (event.type === 'content_block_start') written.delete(event.index);
      const [sofar, fragment] = [written.get(event.index) ?? '', stringIn(objectIn(event.delta).partial_json)];
      if (repeats(sofar, fragment)) return undefined;
      written.set(event.index, sofar + fragment);
      return event;
    };
  },
};

const chat: Dialect = {
  ...CHAT,
  name: 'chat',
  turns: 'messages',
  limits: ['max_tokens', 'max_completion_tokens'],
  // The second half is for local servers and gateways.
  fields: words(`model messages tools tool_choice parallel_tool_calls functions function_call response_format stream
    stream_options stop temperature top_p n seed frequency_penalty presence_penalty logit_bias logprobs top_logprobs
    reasoning_effort verbosity prompt_cache_key prompt_cache_options safety_identifier user service_tier store metadata
    top_k min_p repetition_penalty repeat_penalty reasoning include_reasoning thinking enable_thinking
    chat_template_kwargs structured_outputs guided_json grammar json_schema cache_control provider usage`),
  headers: [],
  quirks: only(CHAT.quirks, ['newer-limit', 'no-stream-options']),
  isLocal: (tool) =>
    /^(function|custom)$/.test(typeOf(tool)) &&
    Object.keys(tool).every((key) => /^(type|function|custom|strict|cache_control)$/.test(key)),
  finish({ max_tokens: older, max_completion_tokens: newer, ...body }, allowance, quirks, official) {
    const needsNewer = quirks.has('newer-limit') || (official && !older);
    const counted = body.stream === true && !quirks.has('no-stream-options');
    return {
      ...body,
      // A server that does not know the newer name ignores it and has no limit, so only OpenAI's own is sent it unasked.
      [needsNewer || (official && newer) ? 'max_completion_tokens' : 'max_tokens']: allowance,
      stream_options: counted ? { ...objectIn(body.stream_options), include_usage: true } : undefined,
      // Other servers store nothing unasked, and some refuse the field. Metadata only labels what is stored.
      store: official ? false : undefined,
      metadata: undefined,
    };
  },
  mender({ stream_options: options, n }) {
    const calls = new ToolCalls();
    return (event) => {
      const [choice] = objectsIn(event.choices);
      // A client that did not ask for the usage expects a choice in every chunk.
      if (!choice) return event.usage && !objectIn(options).include_usage ? undefined : event;
      const delta = objectIn(choice.delta);
      const fragments = Number(n) > 1 ? [] : objectsIn(delta.tool_calls);
      const fresh = fragments.filter((fragment) => calls.add(Fragment.parse(fragment)));
      if (fresh.length === fragments.length) return event;
      return { ...event, choices: [{ ...choice, delta: { ...delta, tool_calls: fresh.length ? fresh : undefined } }] };
    };
  },
};

const ENCRYPTED = 'reasoning.encrypted_content';

const responses: Dialect = {
  ...RESPONSES,
  name: 'responses',
  turns: 'input',
  limits: ['max_output_tokens'],
  fields: words(`model input instructions tools tool_choice parallel_tool_calls text reasoning include stream
    stream_options temperature top_p top_logprobs truncation prompt_cache_key prompt_cache_options safety_identifier
    user service_tier store metadata client_metadata`),
  headers: ['openai-beta'],
  quirks: only(RESPONSES.quirks, ['no-reasoning']),
  isLocal(tool) {
    if (tool.type === 'shell') return !tool.environment || objectIn(tool.environment).type === 'local';
    if (tool.type === 'tool_search') return tool.execution === 'client';
    if (tool.type === 'namespace') return objectsIn(tool.tools).every(responses.isLocal);
    return /^(function|custom|local_shell|apply_patch|computer|computer_use_preview)$/.test(typeOf(tool));
  },
  finish(body, allowance, quirks) {
    const asked = Array.isArray(body.include) ? body.include.filter((part) => part !== ENCRYPTED) : [];
    // Reasoning that the provider does not store can only come back encrypted.
    const include = quirks.has('no-reasoning') ? asked : [...asked, ENCRYPTED];
    return { ...body, max_output_tokens: allowance, include: include.length > 0 ? include : undefined, store: false };
  },
  mender: () => (event) => event,
};

export const DIALECTS: ReadonlyMap<string, Dialect> = new Map([
  ['/messages', messages],
  ['/chat/completions', chat],
  ['/responses', responses],
]);

/** The path that a client asks for, without its `/v1` and its query. */
export const routeOf = (url: string): string =>
  url
    .replace(/\?.*/s, '')
    .replace(/\/+/g, '/')
    .replace(/^(\/v1)+|\/$/g, '');

export const dialectAt = (url: string): Dialect | undefined => DIALECTS.get(routeOf(url));
