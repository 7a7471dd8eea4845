// A stand-in for the Messages API. It refuses what Anthropic's server is known to refuse.
import { createHash } from 'node:crypto';
import { halves, startStandIn } from './stand-in.ts';

const errorBody = (type, message, code) => ({
  type: 'error',
  error: { type, message, ...(code && { details: { error_code: code } }) },
});

/** An error answer that may be retried at once. */
export const failure = (status, type, message, code) => ({ status, body: errorBody(type, message, code) });

const FIELDS =
  /^(model|messages|system|tools|max_tokens|stop_sequences|temperature|output_config|cache_control|stream|tool_choice|thinking|metadata|context_management)$/;

const blocksOf = ({ content }) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content);
const ofType = (message, type) => (message ? blocksOf(message).filter((block) => block.type === type) : []);

/** It covers the model, the system prompt, the tools, the earlier turns and the thinking itself. */
function signatureOf({ model, system, tools }, earlier, thinking) {
  const signed = JSON.stringify([model, system, tools, earlier.map(blocksOf), thinking]);
  return createHash('sha256').update(signed).digest('base64');
}

function* faultsOfTurn(body, i, ids) {
  const [before, message] = [body.messages[i - 1], body.messages[i]];
  const blocks = blocksOf(message);
  const isPrefill = message.role === 'assistant' && i === body.messages.length - 1;
  if (blocks.length === 0 && !isPrefill) yield 'all messages must have non-empty content';
  if (blocks.at(-1)?.type === 'thinking') yield 'The final block in an assistant message cannot be `thinking`';
  for (const block of blocks) {
    if (block.type === 'text' && !block.text.trim()) yield 'text content blocks must contain non-whitespace text';
    if (block.type === 'thinking' && block.signature !== signatureOf(body, body.messages.slice(0, i), block.thinking))
      yield 'Invalid `signature` in `thinking` block';
    if (block.type === 'tool_result' && block.is_error && !block.content) yield 'content cannot be empty if is_error';
    if (block.type !== 'tool_use') continue;
    if (!/^[a-zA-Z0-9_-]+$/.test(block.id ?? '')) yield 'tool_use.id: String should match pattern';
    if (!/^[a-zA-Z0-9_-]{1,128}$/.test(block.name ?? '')) yield 'tool_use.name: String should match pattern';
    if (ids.has(block.id)) yield '`tool_use` ids must be unique';
    if (block.input?.constructor !== Object) yield 'tool_use.input: Input should be a valid dictionary';
    ids.add(block.id);
  }
  const asked = ofType(before, 'tool_use').map(({ id }) => id);
  const answered = blocks.slice(0, asked.length).map((block) => block.tool_use_id);
  if (!asked.every((id) => answered.includes(id))) yield '`tool_use` ids were found without `tool_result` blocks';
  if (ofType(message, 'tool_result').length > asked.length) yield 'unexpected `tool_use_id` in `tool_result` blocks';
}

function* faultsOf(body) {
  for (const field of Object.keys(body)) if (!FIELDS.test(field)) yield `${field}: Extra inputs are not permitted`;
  if (!(body.max_tokens >= 1)) yield 'max_tokens: Field required';
  if (body.thinking?.budget_tokens >= body.max_tokens)
    yield '`max_tokens` must be greater than `thinking.budget_tokens`';
  if (body.model === 'claude-sonnet-5' && (body.temperature ?? 1) !== 1) yield 'temperature is not supported';
  if (body.tools?.some((tool) => tool.input_schema?.type !== 'object')) yield 'tools: input_schema.type must be object';
  const ids = new Set();
  for (const i of body.messages.keys()) for (const fault of faultsOfTurn(body, i, ids)) yield `messages.${i}: ${fault}`;
}

/** Each is a block as it starts, and its deltas. */
function blocksToSend(body, { text = [], thinking = [], unsigned, redacted, toolCalls }) {
  const pieces = (type, field, whole) => halves(whole).map((piece) => ({ type, [field]: piece }));
  return [
    ...[thinking]
      .flat()
      .map((thought) => [
        { type: 'thinking', thinking: '', signature: '' },
        ...pieces('thinking_delta', 'thinking', thought),
        ...(unsigned ? [] : [{ type: 'signature_delta', signature: signatureOf(body, body.messages, thought) }]),
      ]),
    ...(redacted ? [[{ type: 'redacted_thinking', data: redacted }]] : []),
    ...[text].flat().map((part) => [{ type: 'text', text: '' }, ...pieces('text_delta', 'text', part)]),
    ...toolCalls.map(({ id, name, arguments: written }) => [
      { type: 'tool_use', id, name, input: {} },
      ...pieces('input_json_delta', 'partial_json', written),
    ]),
  ];
}

function* eventsOf(body, reply, headers) {
  const { model, toolCalls, usage = { input_tokens: 10, output_tokens: 20 }, closingUsage, streamError, cut } = reply;
  const { stopReason = toolCalls.length > 0 ? 'tool_use' : 'end_turn' } = reply;
  const { output_tokens, ...input } = usage ?? {};
  const start = { id: 'msg_1', type: 'message', role: 'assistant', model, content: [], stop_reason: null };
  if (headers['anthropic-beta']?.includes('thinking-binding-controls-2026-08-01')) {
    const dropped = { type: 'thinking_dropped', path: 'messages.1.content.0', reason: 'organization_binding_mismatch' };
    start.input_transformations = reply.otherAccount ? [dropped] : [];
  }
  yield { type: 'message_start', message: { ...start, ...(usage && { usage: { ...input, output_tokens: 1 } }) } };
  yield { type: 'ping' };
  for (const [index, [content_block, ...deltas]] of blocksToSend(body, reply).entries()) {
    yield { type: 'content_block_start', index, content_block };
    for (const delta of deltas) yield { type: 'content_block_delta', index, delta };
    yield { type: 'content_block_stop', index };
  }
  if (streamError) yield errorBody(streamError, 'The stream failed.');
  if (streamError || cut) return;
  const totals = usage && { usage: { input_tokens: null, output_tokens, ...closingUsage } };
  yield { type: 'message_delta', delta: { stop_reason: stopReason, stop_sequence: null }, ...totals };
  yield { type: 'message_stop' };
}

const MESSAGES = {
  lastTurn: ({ messages }) => ({
    prompt: ofType(messages.at(-1), 'text')
      .map(({ text }) => text)
      .join(''),
    results: ofType(messages.at(-1), 'tool_result').map(({ content }) => content),
  }),
  refusal({ path, body, headers }) {
    if (path !== '/v1/messages') return failure(404, 'not_found_error', 'No such route.');
    const [fault] = headers['anthropic-version'] ? faultsOf(body) : ['anthropic-version: header is required'];
    return fault && failure(400, 'invalid_request_error', fault);
  },
  whole(_, { model, text = [], toolCalls, usage = { input_tokens: 10, output_tokens: 20 }, stopReason }) {
    const content = [
      ...[text].flat().map((part) => ({ type: 'text', text: part })),
      ...toolCalls.map(({ id, name, arguments: input }) => ({ type: 'tool_use', id, name, input: JSON.parse(input) })),
    ];
    const stop_reason = stopReason ?? (toolCalls.length > 0 ? 'tool_use' : 'end_turn');
    return { id: 'msg_1', type: 'message', role: 'assistant', model, content, stop_reason, usage };
  },
  *stream(body, reply, headers) {
    for (const event of eventsOf(body, reply, headers))
      yield `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`;
    if (reply.trailer) yield reply.trailer;
  },
};

/**
 * A reply may also have `redacted` or `unsigned` thinking, a `closingUsage`, and a `trailer` of text after its last
 * event. With `otherAccount`, the chat's earlier thinking is dropped.
 */
export const startMessagesApi = (answer = () => 'Hello.') => startStandIn(MESSAGES, answer);
