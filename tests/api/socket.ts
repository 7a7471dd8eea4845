import { Agent, request } from 'node:http';

/**
 * A caller that keeps one connection open for as long as the server lets it, and never retries. A body that is a list
 * of pieces is sent without a length.
 */
export function keepAliveCaller({ url }) {
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  const send = (method, path, body) =>
    new Promise((resolve, reject) => {
      const call = request(url + path, { method, agent }, (response) => {
        const answer = (chunks) =>
          new Response(Buffer.concat(chunks), { status: response.statusCode, headers: response.headers });
        Array.fromAsync(response).then((chunks) => resolve(answer(chunks)), reject);
      });
      call.on('error', reject);
      if (Array.isArray(body)) for (const piece of body) call.write(piece);
      call.end(Array.isArray(body) ? undefined : body);
    });
  return { send, close: () => agent.destroy() };
}
