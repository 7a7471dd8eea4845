// A stand-in for a chat completions server. It refuses what any of the known servers refuses.
import { halves, startStandIn } from './stand-in.ts';

/** An error answer that may be retried at once. */
export const chatFailure = (status, code, message, more = {}) => ({
  status,
  body: { error: { message, type: 'invalid_request_error', param: null, code, ...more } },
});

/** A stream of these deltas. A part with `choices` or `error` is a whole chunk. */
export function chunks(...parts) {
  const chunkOf = ({ finish_reason = null, ...delta }) => ({ choices: [{ index: 0, delta, finish_reason }] });
  return parts.map((part) => `data: ${JSON.stringify(part.choices || part.error ? part : chunkOf(part))}\n\n`).join('');
}

const FIELDS =
  /^(model|messages|tools|max_tokens|max_completion_tokens|stop|temperature|reasoning_effort|stream|stream_options|tool_choice|response_format|n)$/;

function isJson(text) {
  try {
    return typeof text === 'string' && JSON.parse(text) !== undefined;
  } catch {
    return false;
  }
}

function* faultsOf(body) {
  for (const field of Object.keys(body)) if (!FIELDS.test(field)) yield `Unrecognized request argument: ${field}`;
  if (body.model.startsWith('openai:')) yield 'invalid model ID';
  if (body.stream_options && !body.stream) yield "The 'stream_options' parameter is only allowed with 'stream'";
  if (body.tools?.length === 0) yield "Invalid 'tools': empty array";
  if (body.tool_choice && !body.tools) yield "'tool_choice' is only allowed when 'tools' are specified";
  if ('max_tokens' in body && 'max_completion_tokens' in body) yield 'Only one limit on tokens may be set';
  if (body.stop?.length > 4 || body.stop?.length === 0) yield "Invalid 'stop': expected 1 to 4 sequences";
  if (body.tools?.some((tool) => tool.function?.parameters?.type !== 'object')) yield 'Invalid schema for function';
  const ids = new Set();
  let unanswered = [];
  for (const { role, content, tool_calls: calls, tool_call_id: answers } of body.messages) {
    if (role === 'tool') {
      if (!unanswered.includes(answers)) yield "A message with role 'tool' must answer a preceding tool call";
      unanswered = unanswered.filter((id) => id !== answers);
      continue;
    }
    if (unanswered.length > 0) break;
    if (!content && !calls) yield `A message of the ${role} must have content or tool_calls`;
    if (calls?.length === 0) yield "Invalid 'tool_calls': empty array";
    for (const { id, type, function: called } of calls ?? []) {
      if (!id || ids.has(id)) yield 'A tool call must have an id of its own';
      if (type !== 'function' || !/^[a-zA-Z0-9_-]+$/.test(called.name)) yield 'Invalid function name';
      ids.add(id);
      unanswered.push(id);
    }
  }
  if (unanswered.length > 0) yield "An assistant message with 'tool_calls' must be followed by tool messages";
}

function refusal({ path, body }) {
  if (!path.endsWith('/v1/chat/completions')) return chatFailure(404, null, 'No such route.');
  if (/^o\d/.test(body.model) && 'max_tokens' in body)
    return chatFailure(400, 'unsupported_parameter', "Use 'max_completion_tokens' instead.", { param: 'max_tokens' });
  const calls = body.messages.flatMap((message) => message.tool_calls ?? []);
  if (calls.some((call) => !isJson(call.function.arguments)))
    return chatFailure(500, 500, 'Failed to parse tool call arguments as JSON', { type: 'server_error' });
  const turns = body.messages.filter((message) => message.tool_calls);
  if (body.model.startsWith('deepseek') && turns.some((turn) => typeof turn.reasoning_content !== 'string'))
    return chatFailure(400, null, 'The `reasoning_content` in the thinking mode must be passed back to the API.');
  if (body.model.startsWith('gemini') && calls.some((call) => !call.extra_content?.google?.thought_signature))
    return { status: 400, body: [{ error: { code: 400, message: 'Function call is missing a thought_signature' } }] };
  const [fault] = faultsOf(body);
  return fault && chatFailure(400, null, fault);
}

const FINISH = { end_turn: 'stop', tool_use: 'tool_calls', max_tokens: 'length', refusal: 'content_filter' };

function* stream(body, reply) {
  const { model, text = [], thinking = [], toolCalls, streamError, cut } = reply;
  const { usage = { prompt_tokens: 10, completion_tokens: 20 } } = reply;
  const { stopReason = toolCalls.length > 0 ? 'tool_use' : 'end_turn' } = reply;
  const chunk = (delta, finish_reason = null) =>
    chunks({ model, choices: [{ index: 0, delta, finish_reason }], usage: null });
  yield ': PROCESSING\n\n';
  yield chunk({ role: 'assistant', content: null });
  for (const piece of [thinking].flat().flatMap(halves)) yield chunk({ reasoning_content: piece });
  for (const piece of [text].flat().flatMap(halves)) yield chunk({ content: piece });
  const signed = model.startsWith('gemini') && { extra_content: { google: { thought_signature: 'c2lnbmVk' } } };
  for (const [index, { id, name }] of toolCalls.entries())
    yield chunk({ tool_calls: [{ index, id, type: 'function', function: { name, arguments: '' }, ...signed }] });
  // The calls' fragments take turns, so only their indexes tell them apart.
  for (const half of [0, 1]) {
    for (const [index, call] of toolCalls.entries())
      yield chunk({ tool_calls: [{ index, function: { arguments: halves(call.arguments)[half] } }] });
  }
  if (streamError) yield chunks({ error: { message: 'The stream failed.', type: streamError } });
  if (streamError || cut) return;
  yield chunk({}, FINISH[stopReason] ?? stopReason);
  if (usage && body.stream_options?.include_usage) yield chunks({ model, choices: [], usage });
  yield 'data: [DONE]\n\n';
}

function whole(_, { model, text = [], toolCalls, usage = { prompt_tokens: 10, completion_tokens: 20 }, stopReason }) {
  const calls = toolCalls.map(({ id, ...called }) => ({ id, type: 'function', function: called }));
  const message = {
    role: 'assistant',
    content: [text].flat().join('') || null,
    ...(calls[0] && { tool_calls: calls }),
  };
  const finish_reason = FINISH[stopReason] ?? stopReason ?? (calls[0] ? 'tool_calls' : 'stop');
  return { object: 'chat.completion', model, choices: [{ index: 0, message, finish_reason }], usage };
}

function lastTurn({ messages = [] }) {
  const last = messages.at(-1) ?? {};
  const results = messages.slice(messages.findLastIndex(({ role }) => role !== 'tool') + 1);
  return { prompt: last.role === 'tool' ? '' : last.content, results: results.map(({ content }) => content) };
}

/** A model named `o1` or the like refuses `max_tokens`, `gemini…` signs its calls, and `deepseek…` wants its reasoning back. */
export const startChatApi = (answer = () => 'Hello.') => startStandIn({ lastTurn, refusal, stream, whole }, answer);
