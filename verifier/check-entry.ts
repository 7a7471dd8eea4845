import type { Evaluation } from '../bench/evaluate/scoring.ts';
import { contentId } from '../schema/ids.ts';
import type { NodeChecked, ReplicationChecked } from '../schema/messages.ts';
import { type ObjectSource, type PetriObject, readObject } from '../schema/objects.ts';
import type { Side } from '../schema/report.ts';
import { type Evidence, Report } from '../schema/report.ts';
import { cutText } from '../schema/text.ts';
import { buildReport, netPasses, readSide } from '../tree/rules/measure.ts';
import { inRounds, type Terms } from '../tree/rules/terms.ts';

const EVIDENCE_BYTES = 16 * 1024;

function evidenceOf(node: string, evaluation: Evaluation): Evidence {
  const about = { protocol: 'petri/evidence/1', node } as const;
  if (evaluation.end === 'blocked') return { ...about, detail: cutText(evaluation.evidence, EVIDENCE_BYTES) };
  if (evaluation.end === 'not-scored') return { ...about, missing: evaluation.missing };
  return {
    ...about,
    failures: evaluation.failures,
    passes: evaluation.passes,
    repeats: evaluation.repeats,
    refusedCalls: evaluation.refusedCalls,
  };
}

/** A scored harness always gives the same results, so a check reads its baseline's side back from that version's report. */
export async function reportedSide(source: ObjectSource, report: string | undefined): Promise<Side> {
  return report === undefined ? [] : readSide(source, (await readObject(source, report, Report)).candidate);
}

/** The host's message for an evaluation, with the objects that it names, all but the traces. */
export function checkEntry(
  { tree, node, tapes, genesis }: Pick<NodeChecked, 'tree' | 'node' | 'tapes' | 'genesis'>,
  evaluation: Evaluation,
  baseline: Side,
  terms: Terms,
): { body: NodeChecked; objects: PetriObject[] } {
  const evidence = evidenceOf(node, evaluation);
  const about = { type: 'NodeChecked', tree, genesis, node, tapes, evidence: contentId(evidence) } as const;
  if (evaluation.end !== 'scored') {
    return {
      body: { ...about, outcome: evaluation.end === 'blocked' ? evaluation.blocked : 'not-scored' },
      objects: [evidence],
    };
  }
  const { measurement, report, objects } = buildReport(terms, node, evaluation.side, baseline);
  const net = terms.sealed && !inRounds(terms) && { netPasses: netPasses(evaluation.side, baseline) };
  return { body: { ...about, outcome: 'ok', report, ...measurement, ...net }, objects: [evidence, ...objects] };
}

/** The host's message for a replication's two sides, with the objects that it names. */
export function replicationEntry(
  { tree, genesis, replication }: Pick<ReplicationChecked, 'tree' | 'genesis' | 'replication'>,
  node: string,
  [ours, theirs]: readonly Evaluation[],
  terms: Terms,
): { body: ReplicationChecked; objects: PetriObject[] } {
  const about = { type: 'ReplicationChecked', tree, genesis, replication } as const;
  if (ours?.end !== 'scored' || theirs?.end !== 'scored') {
    const blocked = ours?.end === 'blocked' || theirs?.end === 'blocked';
    return { body: { ...about, outcome: blocked ? 'too-costly' : 'not-scored' }, objects: [] };
  }
  const { measurement, report, objects } = buildReport(terms, node, ours.side, theirs.side);
  const score = { report, netPasses: netPasses(ours.side, theirs.side), ...measurement };
  return { body: { ...about, outcome: 'ok', score }, objects };
}
