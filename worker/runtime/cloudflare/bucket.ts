import { pause } from '../../../schema/concurrent.ts';
import { messageOf } from '../../../schema/errors.ts';
import type { Bucket } from '../../platform/object-store.ts';

/** R2's code for a second write to a key within a second. */
const TOO_SOON = /\b10058\b/;
const SECOND_MS = 1100;

export function r2Bucket(r2: R2Bucket): Bucket {
  return {
    async get(key) {
      const object = await r2.get(key);
      return object ? new Uint8Array(await object.arrayBuffer()) : undefined;
    },
    async put(key, bytes) {
      // R2 refuses a body that does not match, so nothing is damaged on the way.
      const options = { sha256: await crypto.subtle.digest('SHA-256', bytes) };
      try {
        await r2.put(key, bytes, options);
      } catch (error) {
        if (!TOO_SOON.test(messageOf(error))) throw error;
        await pause(SECOND_MS);
        await r2.put(key, bytes, options);
      }
    },
    has: async (key) => (await r2.head(key)) !== null,
  };
}
