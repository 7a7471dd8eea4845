import { Agent, request } from 'node:http';

/**
 * A caller that keeps one connection open for as long as the server lets it, and never retries. A body that is a list
 * of pieces is sent without a length.
 */
export function keepAliveCaller({ url }) {
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  const send = (method, path, body, headers) =>
    new Promise((resolve, reject) => {
      const call = request(url + path, { method, agent, headers }, (response) => {
        const answer = (chunks) =>
          new Response(chunks.length > 0 ? Buffer.concat(chunks) : null, {
            status: response.statusCode,
            headers: response.headers,
          });
        Array.fromAsync(response).then((chunks) => resolve(answer(chunks)), reject);
      });
      call.on('error', reject);
      if (Array.isArray(body)) for (const piece of body) call.write(piece);
      call.end(Array.isArray(body) ? undefined : body);
    });
  return { send, close: () => agent.destroy() };
}

/** One request with exactly these headers. `fetch` would put its own `Host` in place of the one given. */
export function sendAs(server, headers, method = 'GET', path = '/v1/trees') {
  const { send, close } = keepAliveCaller(server);
  return send(method, path, method === 'POST' ? '{}' : undefined, headers).finally(close);
}
