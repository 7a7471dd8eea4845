import { PetriError } from '../../schema/errors.ts';
import { listTrees } from '../db/entries.ts';
import { ask } from '../ledger/remote.ts';
import { logError } from '../platform/log.ts';
import type { AppContext } from './request/context.ts';

/** Makes a real read, of the database and of one ledger. It needs no token, so its answer names no tree and no cause. */
export async function health(c: AppContext): Promise<Response> {
  const { platform } = c.env;
  try {
    const [first] = await listTrees(platform.db, '', 1);
    if (first) await ask(platform, first.tree, 'tree');
  } catch (error) {
    logError('health-failed', error);
    throw new PetriError('unavailable', 'The server cannot read its trees. Its operator runs `petri doctor`.');
  }
  return c.json({ ok: true });
}
