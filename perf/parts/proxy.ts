// What the proxy adds to a call, and what it keeps of a trial.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer, type RequestOptions, request, type Server } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { packagePath } from '../../cli/files/package.ts';
import { DEFAULT_CAP_TOKENS } from '../../model/cap.ts';
import { LiveModel } from '../../model/model.ts';
import { ModelProxy } from '../../model/proxy/proxy.ts';
import { connect } from '../../model/send.ts';
import { median } from '../../stats/statistics.ts';
import { duration, type Figure, round } from '../tools/figures.ts';
import type { Run } from '../tools/run.ts';

const CALLS = 40;
const RESULT_BYTES = 2000;

function textIn(folder: string, ending: string): string {
  const names = readdirSync(packagePath(folder)).filter((name) => name.endsWith(ending));
  return names.map((name) => readFileSync(join(packagePath(folder), name), 'utf8')).join('');
}

/** A trial in Claude Code's shape and size. Petri's docs stand in for its prompt and tools, and its source for what they read. */
function trialRequests(): string[] {
  const [docs, source] = [textIn('docs', '.md'), textIn('model', '.ts')];
  const tools = Array.from({ length: 20 }, (_, i) => ({
    name: `tool_${i}`,
    description: docs.slice(20_000 + 2000 * i, 22_000 + 2000 * i),
    input_schema: { type: 'object', properties: { path: { type: 'string' } }, required: ['path'] },
  }));
  const messages: object[] = [{ role: 'user', content: 'Fix the bug.' }];
  return Array.from({ length: CALLS }, (_, i) => {
    const system = [randomUUID(), docs.slice(0, 20_000)].map((text) => ({ type: 'text', text }));
    const body = JSON.stringify({ model: 'a-model', messages, system, tools, max_tokens: 64_000, stream: true });
    const [id, content] = [randomUUID(), source.slice(RESULT_BYTES * i, RESULT_BYTES * (i + 1))];
    messages.push(
      { role: 'assistant', content: [{ type: 'tool_use', id, name: 'tool_0', input: { path: `${i}.ts` } }] },
      { role: 'user', content: [{ type: 'tool_result', tool_use_id: id, content }] },
    );
    return body;
  });
}

/** It reads no request, so that its own work hides none of the proxy's. Its reply's end comes a moment after its start. */
function provider(): Server {
  const event = (data: { type: string; [more: string]: unknown }): string =>
    `event: ${data.type}\ndata: ${JSON.stringify(data)}\n\n`;
  return createServer(async (asked, response) => {
    const input_tokens = (await buffer(asked)).length >> 2;
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.write(event({ type: 'message_start', message: { model: 'a-model', usage: { input_tokens } } }));
    await sleep(5);
    for (let i = 0; i < 50; i++)
      response.write(event({ type: 'content_block_delta', index: 0, delta: { text: ` ${randomUUID().slice(0, 3)}` } }));
    response.write(event({ type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: { output_tokens: 50 } }));
    response.end(event({ type: 'message_stop' }));
  });
}

/** The client, the proxy and the provider share this thread, so its CPU time is what a call takes on an idle machine. */
function threadMs(): number {
  const { user, system } = process.threadCpuUsage();
  return (user + system) / 1000;
}

async function firstByteMs(now: () => number, to: RequestOptions, body: string): Promise<number> {
  const start = now();
  const [response] = await once(request({ ...to, method: 'POST', path: '/v1/messages' }).end(body), 'response');
  await once(response, 'readable');
  const ms = now() - start;
  await buffer(response);
  if (response.statusCode !== 200) throw new Error(`A call was answered ${response.statusCode}.`);
  return ms;
}

export async function proxy({ quick, cpu }: Run): Promise<Figure[]> {
  const now = cpu ? threadMs : () => performance.now();
  const server = provider();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const address = server.address();
  const port = typeof address === 'object' ? address?.port : undefined;
  const env = { ANTHROPIC_BASE_URL: `http://127.0.0.1:${port}`, ANTHROPIC_API_KEY: `sk-ant-${randomUUID()}` };
  const requests = trialRequests();
  const direct: number[] = [];
  const proxied: number[] = [];
  const closing: number[] = [];
  let kept = 0;
  try {
    for (let i = 0; i < (quick ? 2 : 10); i++) {
      const live = new LiveModel(connect(env), { cap: { tokens: DEFAULT_CAP_TOKENS } });
      const { record, done = 0 } = await new ModelProxy(live, { env }).trial({}, async ({ socket }) => {
        for (const body of requests) {
          direct.push(await firstByteMs(now, { host: '127.0.0.1', port }, body));
          proxied.push(await firstByteMs(now, { socketPath: socket }, body));
        }
        return performance.now();
      });
      closing.push(performance.now() - done);
      kept = record.length;
    }
  } finally {
    server.close().closeAllConnections();
  }
  const raw = requests.reduce((bytes, body) => bytes + Buffer.byteLength(body), 0);
  return [
    {
      name: "What the proxy adds to a call's first byte",
      value: median(proxied) - median(direct),
      unit: 'ms',
      target: { most: 5 },
      from: `${duration(median(proxied))} against ${duration(median(direct))} directly, over ${proxied.length} calls of ${round(raw / CALLS / 1000)} KB`,
    },
    {
      name: `The record of a trial of ${CALLS} calls`,
      value: kept / 1000,
      unit: 'KB',
      target: { most: 100 },
      from: `${round(raw / 1e6)} MB of requests; ready ${duration(median(closing))} after the last call`,
    },
  ];
}
