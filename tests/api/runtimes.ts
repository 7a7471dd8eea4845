import { afterAll, beforeAll, expect } from 'vitest';
import { startDeno } from '../../worker/runtime/deno/testing/server.ts';
import { startHost } from '../kits/host.ts';

/** Cloudflare's edge sets this header. Deno is told to believe it too, so that one test can play many callers. */
export const ADDRESS_HEADER = 'cf-connecting-ip';

export const RUNTIMES = {
  workerd: startHost,
  Deno: (settings, options) => startDeno(settings, { ...options, args: ['--address-header', ADDRESS_HEADER] }),
};

/** A server for the enclosing block, filled in before its first test. It must log no error. */
export function useHost(start, settings) {
  const host = {};
  beforeAll(async () => void Object.assign(host, await start(settings)));
  afterAll(async () => {
    await host.stop?.();
    expect(host.logs?.filter((line) => line.includes('"level":"error"'))).toEqual([]);
  });
  return host;
}
