import type { Evaluation } from '../bench/evaluate/scoring.ts';
import type { ReplicationChecked } from '../schema/messages.ts';
import type { PetriObject } from '../schema/objects.ts';
import { buildReport, netPasses } from '../tree/rules/measure.ts';

/** The host's message for a replication's two sides, with the objects that it names. */
export function replicationEntry(
  { tree, genesis, replication }: Pick<ReplicationChecked, 'tree' | 'genesis' | 'replication'>,
  node: string,
  [ours, theirs]: readonly Evaluation[],
): { body: ReplicationChecked; objects: PetriObject[] } {
  const about = { type: 'ReplicationChecked', tree, genesis, replication } as const;
  if (ours?.end !== 'scored' || theirs?.end !== 'scored') {
    const blocked = ours?.end === 'blocked' || theirs?.end === 'blocked';
    return { body: { ...about, outcome: blocked ? 'too-costly' : 'not-scored' }, objects: [] };
  }
  const { measurement, report, objects } = buildReport(tree, node, ours.side, theirs.side);
  const score = { report, netPasses: netPasses(ours.side, theirs.side), ...measurement };
  return { body: { ...about, outcome: 'ok', score }, objects };
}
