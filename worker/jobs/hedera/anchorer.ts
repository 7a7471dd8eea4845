import { PetriError } from '../../../schema/errors.ts';
import type { Signer } from '../../../schema/keys.ts';
import type { TreeView } from '../../../schema/views.ts';
import { hostSigner } from '../../db/host-key.ts';
import { requireWritable } from '../../ledger/admission.ts';
import type { Database } from '../../platform/database.ts';
import type { Platform } from '../../platform/platform.ts';
import { type Operator, readOperator } from './settings.ts';

/** A server that may anchor, and one of its trees as it stood when the work began. */
export interface Anchorer {
  db: Database;
  operator: Operator;
  host: Signer;
  view: TreeView;
}

/** Throws unless this server may write to Hedera for the tree. */
export async function anchorerOf(platform: Platform, view: TreeView): Promise<Anchorer> {
  requireWritable(platform.config);
  const host = await hostSigner(platform);
  if (view.keys.host !== host.pub)
    throw new PetriError('forbidden', `This is a copy of ${view.tree}. Only its host anchors it.`);
  const operator = readOperator(platform.config.env);
  if (operator) return { db: platform.db, operator, host, view };
  throw new PetriError(
    'environment',
    'The server has no Hedera operator. Start it with HEDERA_NETWORK, HEDERA_OPERATOR_ID and HEDERA_OPERATOR_KEY set.',
  );
}
