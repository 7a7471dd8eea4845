// What the stand-ins for model servers share: a loopback server whose answers the test chooses.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

/** A streamed text comes in two pieces. */
export const halves = (text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];

/** A 400, in the shape that most servers share. */
export const invalid = (message, more = {}) => ({ status: 400, body: { error: { message, ...more } } });

/** An answer that is a stream, given as its text. */
export const rawStream = (body) => ({ status: 200, headers: { 'content-type': 'text/event-stream' }, body });

/**
 * `protocol.refusal(request)` gives the answer of a server that would not take the request. Otherwise the test's
 * `answer(request)` gives a reply's text; or `{text, thinking, toolCalls, stopReason, usage, model}`, with `cut`, `stall`
 * or `streamError` to break its stream; or `{status, headers, body}` to be sent as it is. A tool call is
 * `{name, input}` or `{name, arguments}`, and may have an `id`. A request has `body`, `headers`, `prompt` (its last
 * turn's text), `results` (the texts of the tool results that it ends with), `allowance` (its limit on output) and
 * `tokens` (a quarter of the length of its chat). A stream waits for a reply's `pause`, a promise, after its second
 * piece. In place of a `body`, `pieces` are sent one at a time. A request that asks for no stream gets a whole reply.
 */
export async function startStandIn(protocol, answer) {
  const server = createServer(async (request, response) => {
    const body = await json(request);
    const allowance = body.max_tokens ?? body.max_completion_tokens ?? body.max_output_tokens;
    const tokens = JSON.stringify(body.messages ?? body.input).length >> 2;
    const seen = { path: request.url, headers: request.headers, body, allowance, tokens, ...protocol.lastTurn(body) };
    const refusal = protocol.refusal(seen);
    api.requests.push(seen);
    if (refusal) api.refused.push(refusal.body);
    const given = refusal ?? (await api.answer(seen));
    if (given.status) {
      response.writeHead(given.status, { 'content-type': 'application/json', 'retry-after': '0', ...given.headers });
      for (const piece of given.pieces ?? []) await sleep(2, response.write(piece));
      response.end(typeof given.body === 'string' ? given.body : JSON.stringify(given.body));
      return;
    }
    const reply = typeof given === 'string' ? { text: given } : given;
    const toolCalls = (reply.toolCalls ?? []).map(({ input = {}, ...call }) => ({
      id: `call_${++calls}`,
      arguments: JSON.stringify(input),
      ...call,
    }));
    api.billed.push(seen);
    const made = [body, { model: body.model, cut: reply.stall, ...reply, toolCalls }, request.headers];
    response.writeHead(200, {
      'content-type': body.stream ? 'text/event-stream' : 'application/json',
      'retry-after': '0',
    });
    const pieces = body.stream ? [...protocol.stream(...made)] : [JSON.stringify(protocol.whole(...made))];
    for (const [i, piece] of pieces.entries()) {
      if (i === 2 && reply.pause) await reply.pause;
      response.write(piece);
    }
    if (!reply.stall) response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  let calls = 0;
  const api = {
    url: `http://127.0.0.1:${server.address().port}`,
    requests: [],
    /** The requests that got a reply. */
    billed: [],
    /** The errors that the stand-in itself answered with. */
    refused: [],
    answer,
    /** Forgets the requests so far, and answers in a new way. */
    reset(next) {
      Object.assign(api, { requests: [], billed: [], refused: [], answer: next });
    },
    stop() {
      server.closeAllConnections();
      return new Promise((resolve) => server.close(resolve));
    },
  };
  return api;
}
