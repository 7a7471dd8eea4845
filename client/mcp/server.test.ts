import { Client, InMemoryTransport } from '@modelcontextprotocol/client';
import { expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { createServer } from './server.ts';

test("progress keeps a client waiting through a call that is longer than the client's timeout", async () => {
  const call = () => new Promise((resolve) => setTimeout(resolve, 200_000, 'done'));
  const server = createServer([{ name: 'slow', description: '', input: z.object({}), writes: false, call }], {});
  const client = new Client({ name: 'test', version: '1' });
  const [ours, theirs] = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(ours), client.connect(theirs)]);

  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const options = { onprogress() {}, resetTimeoutOnProgress: true };
  const answer = client.callTool({ name: 'slow', arguments: {} }, options);
  await vi.advanceTimersByTimeAsync(201_000);
  expect((await answer).content).toEqual([{ type: 'text', text: 'done' }]);
  expect(vi.getTimerCount()).toBe(0);
});
