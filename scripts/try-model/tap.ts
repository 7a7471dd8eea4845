// A proxy in front of the model server, which keeps each answer as it was sent.
import { once } from 'node:events';
import { createServer, request } from 'node:http';

export interface Tap {
  port: number;
  answers: { path: string; body: string }[];
  close(): void;
}

export async function listening(server = createServer()): Promise<{ port: number; close(): void }> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const address = server.address();
  if (typeof address !== 'object' || !address) throw new Error('The server has no port.');
  return { port: address.port, close: () => server.close() };
}

export async function startTap(port: number): Promise<Tap> {
  const answers: Tap['answers'] = [];
  const server = createServer((incoming, outgoing) => {
    const { method, url: path = '', headers } = incoming;
    const onward = request({ host: '127.0.0.1', port, method, path, headers, agent: false }, (answer) => {
      const kept = { path, body: '' };
      answers.push(kept);
      answer.setEncoding('utf8').on('data', (text) => {
        kept.body += text;
      });
      answer.pipe(outgoing.writeHead(answer.statusCode ?? 502, answer.headers));
    });
    incoming.pipe(onward.on('error', () => outgoing.destroy()));
  });
  return { ...(await listening(server)), answers };
}
