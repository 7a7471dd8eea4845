import { request } from 'node:http';
import { PetriClient } from '../../client/client.ts';
import type { Call } from '../../client/connection.ts';
import type { LocalServer } from './state-folder.ts';

/** The whole answer is read here, so that a server which stops halfway counts as one that did not answer. */
function send({ url, token }: LocalServer, path: string, { method, headers, body }: Call): Promise<Response> {
  return new Promise((resolve, reject) => {
    const options = { method, headers: { ...headers, authorization: `Bearer ${token}` } };
    const outgoing = request(url + path, options, (incoming) => {
      const parts: Buffer[] = [];
      incoming.on('data', (part: Buffer) => parts.push(part)).on('error', reject);
      incoming.on('end', () => resolve(new Response(Buffer.concat(parts), { status: incoming.statusCode })));
    });
    outgoing.on('error', reject).end(body);
  });
}

/** A worker on this machine. If it is another command's and that command ends, this one takes over. */
export class LocalConnection {
  readonly client: PetriClient;
  readonly #open: () => Promise<LocalServer>;
  readonly #diagnose: () => void;
  #server: Promise<LocalServer> | undefined;
  #closed = false;

  /** `diagnose` is called when the worker fails, and throws if it finds the cause. */
  constructor(open: () => Promise<LocalServer>, diagnose = (): void => {}) {
    this.#open = open;
    this.#diagnose = diagnose;
    this.client = new PetriClient({ url: 'the local worker', send: (path, call) => this.#send(path, call) });
  }

  async #send(path: string, call: Call): Promise<Response> {
    for (let failed: { url: string; error: unknown } | undefined; ; ) {
      if (this.#closed) throw new Error('it has been stopped');
      this.#server ??= this.#open();
      const opening = this.#server;
      const server = await opening;
      // The same server is still there, so this was no takeover, and the client's own bounded retries apply.
      if (failed?.url === server.url) throw failed.error;
      const answer = await send(server, path, call).catch((error: unknown) => ({ error }));
      if ('error' in answer || answer.status >= 500) this.#diagnose();
      if (!('error' in answer)) return answer;
      failed = { url: server.url, error: answer.error };
      if (server.stop) await server.recover?.();
      else if (this.#server === opening) this.#server = undefined;
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    await (await this.#server?.catch(() => undefined))?.stop?.();
  }
}
