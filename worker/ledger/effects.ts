import type { Entry } from '../../schema/envelope.ts';
import { replicationId } from '../../tree/rules/replication.ts';
import type { TreeState } from '../../tree/rules/state.ts';
import { dropReplies, indexTape, replicationKey } from '../db/replies.ts';
import { noteSuccessor } from '../db/successors.ts';
import { finishWork } from '../db/work.ts';
import type { Database, Statement } from '../platform/database.ts';

/** The other tables' changes that must commit together with an entry. `state` has it folded in. */
export function effectsOf(db: Database, state: TreeState, { envelope: { body, pub } }: Entry): Statement[] {
  if (body.type === 'TreeCreated' && body.predecessor)
    return [noteSuccessor(db, pub, body.predecessor.genesis, { tree: body.tree, genesis: state.origin })];
  if (body.type === 'TapeRecorded') return [indexTape(db, body.tree, body.tape, state.tapes.length)];
  if (body.type === 'NodeChecked') return finishWork(db, body, body.outcome === 'ok');
  if (body.type === 'StatusChanged') return finishWork(db, { ...body, tapes: state.tapes.length }, false);
  if (body.type === 'ReplicationRecorded')
    return [indexTape(db, replicationKey(body.tree, replicationId(body.node, pub, body.model)), body.tape, 0)];
  if (body.type === 'ReplicationChecked') {
    const { tree, replication } = body;
    const check = { tree, node: replication, tapes: 0 };
    return [dropReplies(db, replicationKey(tree, replication)), ...finishWork(db, check, false)];
  }
  return [];
}
