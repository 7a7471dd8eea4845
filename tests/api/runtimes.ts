import { afterAll, beforeAll, expect } from 'vitest';
import { startDeno } from '../../worker/runtime/deno/testing/server.ts';
import { startHost } from '../kits/host.ts';

/** Cloudflare's edge sets this header. Deno is told to believe it too, so that one test can play many callers. */
export const ADDRESS_HEADER = 'cf-connecting-ip';

/** Each starts a public host. With `PETRI_PUBLIC: ''` it is a local one, which has no proxy. */
export const RUNTIMES = {
  workerd: (settings, options) => startHost({ PETRI_PUBLIC: '1', ...settings }, options),
  Deno(settings, options) {
    const args = settings?.PETRI_PUBLIC === '' ? [] : ['--address-header', ADDRESS_HEADER];
    return startDeno({ PETRI_PUBLIC: '1', ...settings }, { ...options, args });
  },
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
