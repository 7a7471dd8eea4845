import type { Context } from 'hono';
import type { Platform } from '../../platform/platform.ts';

export interface AppEnv {
  /** `address` is the caller's, as the runtime saw it. */
  Bindings: { platform: Platform; address: string };
}

export type AppContext = Context<AppEnv>;

/** One holder of IPv6 addresses usually has a whole /64, so that is what gets an allowance. */
export function callerOf(c: AppContext): string {
  const { address } = c.env;
  if (!address.includes(':') || address.includes('.')) return address;
  const [start = [], end = []] = address.split('::').map((part) => part.split(':').filter(Boolean));
  return [...start, ...Array.from({ length: 8 - start.length - end.length }, () => '0'), ...end].slice(0, 4).join(':');
}
