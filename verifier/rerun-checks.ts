// Makes each of the host's standing checks again, to see whether the ledger says what really happens.

import { evaluate } from '../bench/evaluate/evaluate.ts';
import type { Sandbox } from '../sandbox/api.ts';
import { canonical } from '../schema/canonical.ts';
import { shortId } from '../schema/ids.ts';
import type { NodeChecked } from '../schema/messages.ts';
import { type ObjectSource, readObject } from '../schema/objects.ts';
import { Bench } from '../schema/task.ts';
import { TreeTask } from '../schema/tree-task.ts';
import type { TreeState } from '../tree/rules/state.ts';
import { termsOf } from '../tree/rules/terms.ts';
import { numberOf, scoreOf } from '../tree/rules/version.ts';
import { candidateIds, readCandidate } from './candidate.ts';
import { checkEntry, reportedSide } from './check-entry.ts';
import { rerunReplications } from './rerun-replications.ts';
import { replyTapes, TapeReader } from './tape-reader.ts';

function difference(claimed: NodeChecked, found: NodeChecked): string | undefined {
  if (claimed.outcome !== found.outcome) return `the host says ${claimed.outcome}, and here it is ${found.outcome}`;
  const theirs = new Map(Object.entries(claimed));
  const fields = Object.entries(found).flatMap(([field, value]) =>
    canonical(theirs.get(field) ?? '') === canonical(value ?? '') ? [] : [field],
  );
  return fields.length > 0 ? `here it differs in ${fields.join(', ')}` : undefined;
}

/** `state` and `source` must have passed an audit. Each check is given the tapes that it had, and no later one. */
export async function rerunChecks(
  state: TreeState,
  source: ObjectSource,
  sandbox: Sandbox,
  progress?: (done: number, total: number) => void,
): Promise<{ checks: number; replications: number; problems: string[] }> {
  const { settings } = state;
  const bench = await readObject(source, settings.bench, Bench);
  const tasks = await Promise.all(bench.tasks.map(({ object }) => readObject(source, object, TreeTask)));
  const checked = state.versions.flatMap((version) => (version.check ? [{ version, check: version.check }] : []));
  const tapes = new TapeReader(source);
  await tapes.catchUp(replyTapes(state.tapes));
  const problems: string[] = [];
  for (const [i, { version, check }] of checked.entries()) {
    const candidate = await readCandidate(source, candidateIds(version));
    const evaluation = await evaluate(
      { sandbox, settings, replies: (slots) => tapes.find(slots, check.tapes) },
      { candidate, screens: true },
      tasks,
    );
    const baseline = await reportedSide(source, scoreOf(version.baseline)?.report);
    const { body } = checkEntry(check, evaluation, baseline, termsOf(settings, version));
    const why = difference(check, body);
    if (why)
      problems.push(`The host's check of ${numberOf(version)} (${shortId(version.id)}) does not reproduce: ${why}.`);
    progress?.(i + 1, checked.length);
  }
  const replicated = await rerunReplications(state, source, sandbox, tasks);
  return { ...replicated, checks: checked.length, problems: [...problems, ...replicated.problems] };
}
