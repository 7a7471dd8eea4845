// The host's check in a command tree. It starts no process: it applies the patch's guards, and adds up what the
// recorders signed. An audit makes the same check again.
import { screen } from '../bench/evaluate/evaluate.ts';
import type { Candidate, Evaluation } from '../bench/evaluate/scoring.ts';
import type { Sandbox } from '../sandbox/api.ts';
import { harnessId } from '../schema/ids.ts';
import type { TreeCreated } from '../schema/messages.ts';
import type { ObjectSource } from '../schema/objects.ts';
import { readRecorded, readRecordings } from '../tree/rules/commands.ts';

export interface RecordedCheck {
  sandbox: Sandbox;
  settings: TreeCreated;
  source: ObjectSource;
  /** The ids of the recordings that it may use, in order. */
  recordings: readonly string[];
}

/** `screens` says whether the harness has still to pass the guards. */
export async function evaluateRecorded(
  { sandbox, settings, source, recordings }: RecordedCheck,
  { candidate, screens }: { candidate: Candidate; screens?: boolean },
): Promise<Evaluation> {
  const fault = screens && (await screen({ sandbox, settings, replies: async () => [] }, candidate));
  if (fault) return { end: 'blocked', ...fault };
  const id = harnessId(candidate.harness);
  const own = (await readRecordings(source, recordings)).filter(({ harness }) => harness === id);
  const { missing, ...recorded } = await readRecorded(settings, own, source);
  if (missing.length > 0) return { end: 'not-scored', missing: { count: missing.length, slots: [] } };
  return { end: 'scored', ...recorded, repeats: undefined };
}
