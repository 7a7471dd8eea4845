// A load generator that does as little as it can: requests are bytes made beforehand, and an answer is only measured.
import { once } from 'node:events';
import { connect } from 'node:net';

export function rawRequest(path: string, body?: unknown): Buffer {
  const text = body === undefined ? '' : JSON.stringify(body);
  const start = `${body === undefined ? 'GET' : 'POST'} ${path} HTTP/1.1\r\nhost: 127.0.0.1\r\n`;
  return Buffer.from(`${start}${text && `content-length: ${Buffer.byteLength(text)}\r\n`}\r\n${text}`);
}

function isWhole(answer: Buffer): boolean {
  const headerEnd = answer.indexOf('\r\n\r\n');
  if (headerEnd < 0) return false;
  const length = /content-length: (\d+)/i.exec(answer.toString('latin1', 0, headerEnd))?.[1];
  if (length) return answer.length >= headerEnd + 4 + Number(length);
  return answer.toString('latin1', answer.length - 7) === '\r\n0\r\n\r\n';
}

export interface Caller {
  /** Rejects unless the answer is a success. */
  send(request: Buffer): Promise<void>;
  close(): void;
}

/** One kept-alive connection, with one request under way at a time. */
export async function caller(url: string): Promise<Caller> {
  const socket = connect({ host: '127.0.0.1', port: Number(new URL(url).port), noDelay: true });
  await once(socket, 'connect');
  let waiting = Promise.withResolvers<void>();
  let answer: Buffer | undefined;
  socket.on('data', (part: Buffer) => {
    answer = answer ? Buffer.concat([answer, part]) : part;
    if (!isWhole(answer)) return;
    if (answer.toString('latin1', 0, 10) === 'HTTP/1.1 2') waiting.resolve();
    else waiting.reject(new Error(`The server answered ${answer}`));
    answer = undefined;
  });
  waiting.resolve();
  socket.on('error', (error) => waiting.reject(error));
  socket.on('close', () => waiting.reject(new Error('The server closed the connection.')));
  return {
    send(request) {
      waiting = Promise.withResolvers();
      socket.write(request);
      return waiting.promise;
    },
    close: () => socket.destroy(),
  };
}

export const CLIENTS = 64;

/** Sends every request once, shared among the clients. */
export async function sendAll(url: string, requests: readonly Buffer[]): Promise<void> {
  const queue = requests.values();
  const client = async (): Promise<void> => {
    const { send, close } = await caller(url);
    try {
      for (const request of queue) await send(request);
    } finally {
      close();
    }
  };
  await Promise.all(Array.from({ length: CLIENTS }, client));
}
