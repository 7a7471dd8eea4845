import { contentId } from '../../schema/ids.ts';
import type { NodeChecked } from '../../schema/messages.ts';
import { type ObjectSource, type PetriObject, readObject } from '../../schema/objects.ts';
import { type Evidence, Report } from '../../schema/report.ts';
import { cutText } from '../../schema/text.ts';
import { buildReport, readSide, type Side } from '../../tree/rules/measure.ts';
import type { CheckKey } from '../../worker/platform/check-key.ts';
import type { Evaluation } from './evaluate.ts';

const EVIDENCE_BYTES = 16 * 1024;

function evidenceOf(node: string, evaluation: Evaluation): Evidence {
  const about = { protocol: 'petri/evidence/1', node } as const;
  if (evaluation.end === 'blocked') return { ...about, detail: cutText(evaluation.evidence, EVIDENCE_BYTES) };
  if (evaluation.end === 'not-scored') return { ...about, missing: evaluation.missing };
  return { ...about, failures: evaluation.failures, repeats: evaluation.repeats };
}

/** A scored harness always gives the same results, so a check reads its parent's side back from the parent's report. */
export async function reportedSide(source: ObjectSource, report: string | undefined): Promise<Side> {
  return report === undefined ? [] : readSide(source, (await readObject(source, report, Report)).candidate);
}

/** The host's message for an evaluation, with the objects that it names, all but the traces. */
export function checkEntry(
  { tree, node, tapes }: CheckKey,
  evaluation: Evaluation,
  parent: Side,
): { body: NodeChecked; objects: PetriObject[] } {
  const evidence = evidenceOf(node, evaluation);
  const about = { type: 'NodeChecked', tree, node, tapes, evidence: contentId(evidence) } as const;
  if (evaluation.end !== 'scored') {
    return {
      body: { ...about, outcome: evaluation.end === 'blocked' ? evaluation.blocked : 'not-scored' },
      objects: [evidence],
    };
  }
  const { measurement, report, objects } = buildReport(tree, node, evaluation.side, parent);
  return { body: { ...about, outcome: 'ok', report, ...measurement }, objects: [evidence, ...objects] };
}
