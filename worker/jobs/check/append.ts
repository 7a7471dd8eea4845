import { seal } from '../../../schema/envelope.ts';
import type { Message } from '../../../schema/messages.ts';
import type { Packed } from '../../../schema/objects.ts';
import { hostSigner } from '../../db/host-key.ts';
import { ask } from '../../ledger/remote.ts';
import type { Platform } from '../../platform/platform.ts';

/** Signs a result with the host's key, and appends it. `savedBytes` is what its earlier chunks stored. */
export async function appendAsHost(
  platform: Platform,
  body: Message,
  objects: Packed[],
  savedBytes?: number,
): Promise<void> {
  const envelope = await seal(await hostSigner(platform), body);
  await ask(platform, body.tree, 'append', { envelope, objects, savedBytes });
}
