import type { Entry } from '../../schema/envelope.ts';
import type { TreeState } from '../../tree/rules/state.ts';
import { dropIndex, replicationKey } from '../db/replies.ts';
import { noteSuccessor } from '../db/successors.ts';
import { dropWork } from '../db/work.ts';
import type { Database, Statement } from '../platform/database.ts';

/** The other tables' changes that must commit together with an entry. `state` has it folded in. */
export function effectsOf(db: Database, state: TreeState, { envelope: { body, pub } }: Entry): Statement[] {
  if (body.type === 'TreeCreated' && body.predecessor)
    return [noteSuccessor(db, pub, body.predecessor.genesis, { tree: body.tree, genesis: state.origin })];
  if (body.type === 'NodeChecked') return [dropWork(db, body, body.outcome === 'ok')];
  if (body.type === 'StatusChanged') return [dropWork(db, { ...body, tapes: state.tapes.length })];
  if (body.type === 'ReplicationChecked') {
    const { tree, replication } = body;
    return [...dropIndex(db, replicationKey(tree, replication)), dropWork(db, { tree, node: replication, tapes: 0 })];
  }
  return [];
}
