// A stand-in for the Messages API on loopback. It speaks the wire format, and the test chooses each answer.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const errorBody = (type, message) => ({ type: 'error', error: { type, message } });

/** An error answer that may be retried at once. */
export const failure = (status, type, message) => ({ status, body: errorBody(type, message) });

function* eventsOf(model, { text, thinking, stopReason = 'end_turn', usage, streamError, cut }) {
  const { output_tokens, ...input } = usage ?? {};
  const start = { id: 'msg_1', type: 'message', role: 'assistant', model, content: [], stop_reason: null };
  yield { type: 'message_start', message: { ...start, ...(usage && { usage: { ...input, output_tokens: 1 } }) } };
  yield { type: 'ping' };
  const blocks = Object.entries({ thinking, text }).flatMap(([type, parts = []]) =>
    [parts].flat().map((part) => [type, part]),
  );
  for (const [index, [type, part]] of blocks.entries()) {
    yield { type: 'content_block_start', index, content_block: { type, [type]: '' } };
    const half = part.length >> 1;
    for (const piece of [part.slice(0, half), part.slice(half)])
      yield { type: 'content_block_delta', index, delta: { type: `${type}_delta`, [type]: piece } };
    yield { type: 'content_block_stop', index };
  }
  if (streamError) yield errorBody(streamError, 'The stream failed.');
  if (streamError || cut) return;
  const totals = usage && { usage: { input_tokens: null, output_tokens } };
  yield { type: 'message_delta', delta: { stop_reason: stopReason, stop_sequence: null }, ...totals };
  yield { type: 'message_stop' };
}

/**
 * `answer({prompt, body, headers})` gives a reply's text; or `{text, thinking, stopReason, usage}`, with `cut`, `stall` or
 * `streamError` to break its stream; or `{status, headers, body}` to be sent as it is. It can be replaced at any time.
 */
export async function startMessagesApi(answer = () => 'Hello.') {
  const server = createServer(async (request, response) => {
    const body = await json(request);
    const seen = { path: request.url, headers: request.headers, body, prompt: body.messages.at(-1).content };
    api.requests.push(seen);
    const given =
      request.url === '/v1/messages' ? await api.answer(seen) : failure(404, 'not_found_error', 'No such route.');
    if (given.status) {
      response.writeHead(given.status, { 'content-type': 'application/json', 'retry-after': '0', ...given.headers });
      response.end(typeof given.body === 'string' ? given.body : JSON.stringify(given.body));
      return;
    }
    const reply = {
      usage: { input_tokens: 10, output_tokens: 20 },
      ...(typeof given === 'string' ? { text: given } : given),
    };
    api.billed.push(seen);
    response.writeHead(200, { 'content-type': 'text/event-stream', 'retry-after': '0' });
    for (const event of eventsOf(body.model, { cut: reply.stall, ...reply }))
      response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    if (!reply.stall) response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const api = {
    url: `http://127.0.0.1:${server.address().port}`,
    requests: [],
    /** The requests that got a reply. */
    billed: [],
    answer,
    /** Forgets the requests so far, and answers in a new way. */
    reset(next) {
      Object.assign(api, { requests: [], billed: [], answer: next });
    },
    stop() {
      server.closeAllConnections();
      return new Promise((resolve) => server.close(resolve));
    },
  };
  return api;
}
