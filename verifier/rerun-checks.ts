// Makes each of the host's standing checks again, to see whether the ledger says what really happens.

import { evaluate } from '../bench/evaluate/evaluate.ts';
import type { Sandbox } from '../sandbox/api.ts';
import { canonical } from '../schema/canonical.ts';
import { harnessId, shortId } from '../schema/ids.ts';
import type { NodeChecked } from '../schema/messages.ts';
import { type ObjectSource, readObject } from '../schema/objects.ts';
import { Bench } from '../schema/task.ts';
import { TreeTask } from '../schema/tree-task.ts';
import { recordingsOf } from '../tree/rules/commands.ts';
import type { TreeState } from '../tree/rules/state.ts';
import { termsOf } from '../tree/rules/terms.ts';
import { numberOf, scoreOf } from '../tree/rules/version.ts';
import { candidateIds, readCandidate } from './candidate.ts';
import { checkEntry, reportedSide } from './check-entry.ts';
import { evaluateRecorded } from './recorded-check.ts';
import { type ReplayBench, type Replayer, replayProblem, replayVersion, requireReplayer } from './replays.ts';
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

export interface Rechecked {
  checks: number;
  replications: number;
  /** A command tree's trials that ran again on their recorded replies. */
  replayed: number;
  problems: string[];
  /** The versions of which too few trials replayed, in sentences. That may be this machine's doing. */
  unreplayed: string[];
}

/**
 * `state` and `source` must have passed an audit. Each check is given the tapes that it had, and no later one. A command
 * tree needs `replayer`, since its checks only add up what was recorded.
 */
export async function rerunChecks(
  state: TreeState,
  source: ObjectSource,
  sandbox: Sandbox,
  progress?: (done: number, total: number) => void,
  replayer?: Replayer,
): Promise<Rechecked> {
  const { settings } = state;
  const bench = await readObject(source, settings.bench, Bench);
  const tasks = await Promise.all(bench.tasks.map(({ object }) => readObject(source, object, TreeTask)));
  const checked = state.versions.flatMap((version) => (version.check ? [{ version, check: version.check }] : []));
  const tapes = new TapeReader(source);
  await tapes.catchUp(replyTapes(state.tapes));
  const found = { checks: checked.length, replayed: 0 };
  const [problems, unreplayed]: [string[], string[]] = [[], []];
  for (const [i, { version, check }] of checked.entries()) {
    const candidate = await readCandidate(source, candidateIds(version));
    const plan = { candidate, screens: true };
    const recordings = recordingsOf(state, harnessId(candidate.harness), check.tapes);
    const evaluation = settings.commands
      ? await evaluateRecorded({ sandbox, settings, source, recordings }, plan)
      : await evaluate({ sandbox, settings, replies: (slots) => tapes.find(slots, check.tapes) }, plan, tasks);
    const baseline = await reportedSide(source, scoreOf(version.baseline)?.report);
    const { body } = checkEntry(check, evaluation, baseline, termsOf(settings, version));
    const why = difference(check, body);
    if (why)
      problems.push(`The host's check of ${numberOf(version)} (${shortId(version.id)}) does not reproduce: ${why}.`);
    if (settings.commands && check.outcome === 'ok' && !why) {
      const bench: ReplayBench = { tasks, evaluator: { sandbox, settings, replies: (slots) => tapes.find(slots) } };
      const record = { state, objects: source };
      const { replay } = await replayVersion(record, requireReplayer(state, replayer), bench, version);
      const problem = replayProblem(replay, version);
      if (problem) (replay.shows === 'differs' ? problems : unreplayed).push(problem);
      found.replayed += replay.counts.replayed;
    }
    progress?.(i + 1, checked.length);
  }
  const replicated = await rerunReplications(state, source, sandbox, tasks);
  return { ...replicated, ...found, unreplayed, problems: [...problems, ...replicated.problems] };
}
