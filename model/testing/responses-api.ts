// A stand-in for OpenAI's server and its Responses API. It refuses what that server is documented or reported to refuse.
import { createHash } from 'node:crypto';
import { halves, startStandIn } from './stand-in.ts';

const refuse = (message, param = null, code = null, status = 400) => ({
  status,
  body: { error: { message, type: 'invalid_request_error', param, code } },
});

const FIELDS =
  /^(model|instructions|input|tools|max_output_tokens|temperature|reasoning|include|prompt_cache_options|store|stream|tool_choice|text)$/;

/** Only the account that paid for reasoning can read it again. */
const encrypted = ({ authorization }, thought) =>
  `${createHash('sha256').update(`${authorization} ${thought}`).digest('hex')}:${thought}`;

function* faultsOfReasoning(item, next, headers) {
  if ('status' in item) yield refuse("Unknown parameter: 'input[].status'.", 'input[].status', 'unknown_parameter');
  if (!item.summary) yield refuse("Missing required parameter: 'input[].summary'.");
  if (!item.encrypted_content)
    yield refuse(
      `Item with id '${item.id}' not found. Items are not persisted when store is false.`,
      'input',
      null,
      404,
    );
  if (item.encrypted_content !== encrypted(headers, item.encrypted_content.slice(65)))
    yield refuse('The encrypted content could not be verified.', null, 'invalid_encrypted_content');
  if (!next?.type || next.type === 'function_call_output' || Boolean(item.id) !== Boolean(next.id))
    yield refuse(`Item '${item.id}' of type 'reasoning' was provided without its required following item.`);
}

function* faultsOfInput(input, headers) {
  const ids = input.flatMap(({ id }) => id ?? []);
  if (new Set(ids).size < ids.length) yield refuse('Duplicate item found.');
  const unanswered = new Set();
  for (const [i, item] of input.entries()) {
    const { type = 'message', role, call_id: id } = item;
    const stray = Object.keys(item).find((field) => /^(tool_call|reasoning_|extra_)/.test(field));
    if (type === 'item_reference') yield refuse(`Item with id '${item.id}' not found.`, 'input', null, 404);
    if (stray) yield refuse(`Unknown parameter: 'input[${i}].${stray}'.`);
    if (type === 'reasoning') yield* faultsOfReasoning(item, input[i + 1], headers);
    if (type === 'message' && (role === 'tool' || !item.content)) yield refuse(`Invalid value: 'input[${i}]'.`);
    if (type === 'function_call_output' && !unanswered.delete(id)) yield refuse(`No tool call found for ${id}.`);
    if (type !== 'function_call') continue;
    if (!id || id.length > 64 || !/^[\w-]+$/.test(item.name)) yield refuse(`Invalid 'input[${i}]'.`);
    unanswered.add(id);
  }
  for (const id of unanswered) yield refuse(`No tool output found for function call ${id}.`);
}

function* faultsOf({ path, body, headers }) {
  if (path.endsWith('/v1/chat/completions') && body.tools) {
    const message =
      'Function tools with reasoning_effort are not supported in /v1/chat/completions. Use /v1/responses.';
    yield refuse(message, 'reasoning_effort');
  }
  if (!path.endsWith('/v1/responses')) yield refuse('No such route.', null, null, 404);
  for (const field of Object.keys(body))
    if (!FIELDS.test(field)) yield refuse(`Unknown parameter: '${field}'.`, field, 'unknown_parameter');
  // The real server would take this, and keep the chat.
  if (body.store !== false) yield refuse('This stand-in stores nothing.');
  if (body.max_output_tokens < 16)
    yield refuse('Expected a value >= 16.', 'max_output_tokens', 'integer_below_min_value');
  const older = body.model.startsWith('gpt-4');
  if (older && body.include) yield refuse('Encrypted content is not supported with this model.', 'include');
  if (older && body.prompt_cache_options) yield refuse('It is not supported on this model.', 'prompt_cache_options');
  for (const { name, parameters, strict = true } of body.tools?.filter(({ type }) => type !== 'custom') ?? []) {
    if (!name) yield refuse("Missing required parameter: 'tools[0].name'.");
    if (parameters?.type !== 'object' || (strict && parameters.additionalProperties !== false))
      yield refuse(`Invalid schema for function '${name}'.`, 'tools[0].parameters');
  }
  yield* faultsOfInput(body.input, headers);
}

const INCOMPLETE = { max_tokens: 'max_output_tokens', refusal: 'content_filter' };
let made = 0;

function outputOf({ text = [], thinking = [], phase, toolCalls }, headers) {
  const said = [text].flat().map((part) => ({ type: 'output_text', text: part, annotations: [] }));
  return [
    ...[thinking].flat().map((thought) => ({
      type: 'reasoning',
      id: `rs_${++made}`,
      summary: [],
      status: 'completed',
      encrypted_content: encrypted(headers, thought),
    })),
    ...(said.length > 0 ? [{ type: 'message', id: `msg_${++made}`, role: 'assistant', phase, content: said }] : []),
    ...toolCalls.map(({ id, ...call }) => ({ type: 'function_call', ...call, id: `fc_${++made}`, call_id: id })),
  ];
}

function* eventsOf(reply, headers) {
  const { model, stopReason = 'end_turn', usage = { input_tokens: 10, output_tokens: 20 }, streamError, cut } = reply;
  const output = outputOf(reply, headers);
  const named = { id: `resp_${++made}`, object: 'response', model };
  yield {
    type: 'response.created',
    response: { ...named, status: 'in_progress', output: [], error: null, usage: null },
  };
  for (const [output_index, item] of output.entries()) {
    const begun = { ...item, encrypted_content: item.encrypted_content?.slice(0, 9), content: [], arguments: '' };
    yield { type: 'response.output_item.added', output_index, item: begun };
    for (const delta of item.arguments ? halves(item.arguments) : [])
      yield { type: 'response.function_call_arguments.delta', output_index, delta };
    if (!streamError && !cut) yield { type: 'response.output_item.done', output_index, item };
  }
  if (streamError) yield { type: 'error', code: streamError, message: 'The stream failed.', param: null };
  if (streamError || cut) return;
  const complete = stopReason === 'end_turn' || stopReason === 'tool_use';
  const status = reply.error ? 'failed' : complete ? 'completed' : 'incomplete';
  const incomplete_details = complete ? null : { reason: INCOMPLETE[stopReason] ?? stopReason };
  const ending = reply.error ? { error: reply.error, usage: null } : { error: null, usage };
  yield { type: `response.${status}`, response: { ...named, status, incomplete_details, output, ...ending } };
}

const RESPONSES = {
  lastTurn({ input = [] }) {
    const results = input.slice(input.findLastIndex(({ type }) => type !== 'function_call_output') + 1);
    return { prompt: input.at(-1)?.content ?? '', results: results.map(({ output }) => output) };
  },
  refusal: (request) => faultsOf(request).next().value,
  whole: (_, reply, headers) => [...eventsOf(reply, headers)].at(-1).response,
  *stream(_, reply, headers) {
    for (const event of eventsOf(reply, headers)) yield `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`;
  },
};

/** A reply may also have a `phase`, or an `error` that it fails with. A model named `gpt-4…` has no reasoning. */
export const startResponsesApi = (answer = () => 'Hello.') => startStandIn(RESPONSES, answer);
