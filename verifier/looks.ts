// A verifier's work on the sealed tasks, the same in the CLI, in a verifier's own worker and in an audit.

import type { Sandbox } from '../sandbox/api.ts';
import { shortId } from '../schema/ids.ts';
import type { Signer } from '../schema/keys.ts';
import type { ObjectSource } from '../schema/objects.ts';
import type { LookResult } from '../schema/sealed.ts';
import { barredFromLook, requireSealed } from '../tree/rules/admit-sealed.ts';
import { isSameResult, openLook } from '../tree/rules/sealed.ts';
import { type TreeState, tiedTo } from '../tree/rules/state.ts';
import { type Look, numberOf, type Version } from '../tree/rules/version.ts';
import type { AuditedTree } from './audited-tree.ts';
import { runLook } from './look-result.ts';
import { type Replayer, replayCommandLook, requireReplayer } from './replays.ts';
import type { Progress, SavedWork } from './saved-work.ts';
import { SealedTasks } from './sealed-tasks.ts';

interface TreeRecord {
  state: TreeState;
  objects: ObjectSource;
  saved?: SavedWork;
}

/** Runs a look from its sealed tapes. */
async function replayLook(
  { state, objects, saved }: TreeRecord,
  tasks: SealedTasks,
  sandbox: Sandbox,
  look: Look,
  onProgress: Progress | undefined,
  replayer: Replayer | undefined,
): Promise<LookResult> {
  if (state.settings.commands)
    return replayCommandLook({ state, sandbox, replayer: requireReplayer(state, replayer) }, tasks, look, onProgress);
  const evaluator = await tasks.evaluator(sandbox, look.tapes);
  return runLook({ state, objects, saved, evaluator, bench: tasks.bench, look }, { onProgress });
}

/** Whether the open look waits for this key's first report. */
export function lookAwaits(state: TreeState, version: Version, key: string): boolean {
  const look = openLook(state.sealed);
  return (
    look?.version === version && !barredFromLook(state, look, key) && !look.reports.some((report) => report.key === key)
  );
}

export interface LookRun {
  result: LookResult;
  /** Whether any key had something new to say. */
  signed: boolean;
  /** False when the look has ended with another result. */
  matches: boolean;
}

/** Runs a version's look, if it has one that any of these keys may report on, and signs with each of those. */
export async function verifyLook(
  tree: AuditedTree,
  sandbox: Sandbox,
  { look }: Version,
  signers: readonly Signer[],
  progress?: Progress,
  replayer?: Replayer,
): Promise<LookRun | undefined> {
  const able = (): Signer[] => signers.filter(({ pub }) => look && !barredFromLook(tree.state, look, pub));
  if (!look || able().length === 0) return undefined;
  const tasks = await SealedTasks.open(tree.state, tree.objects, able()[0], tree.saved);
  const result = await replayLook(tree, tasks, sandbox, look, progress, replayer);
  await tree.sync();
  let signed = false;
  for (const signer of able()) {
    const earlier = look.reports.filter(({ key }) => key === signer.pub);
    const last = earlier.at(-1);
    if (last && isSameResult(last.result, result)) continue;
    const about = { type: 'LookSigned', ...tiedTo(tree.state), node: look.version.id } as const;
    await tree.client.append(signer, { ...about, earlier: earlier.length, ...result });
    signed = true;
  }
  await tree.sync();
  return { result, signed, matches: typeof look.end !== 'object' || isSameResult(look.end, result) };
}

/** Runs every look that its verifiers ended. The key must have been revealed. */
export async function rerunLooks(
  record: TreeRecord,
  sandbox: Sandbox,
  progress?: Progress,
  replayer?: Replayer,
): Promise<{ looks: number; problems: string[] }> {
  const tasks = await SealedTasks.open(record.state, record.objects);
  const ended = requireSealed(record.state).looks.flatMap((look) =>
    typeof look.end === 'object' ? [{ look, end: look.end }] : [],
  );
  const problems: string[] = [];
  for (const [i, { look, end }] of ended.entries()) {
    const found = await replayLook(record, tasks, sandbox, look, undefined, replayer);
    const why = found.passed === end.passed ? 'its results differ' : `it ${found.passed ? 'passes' : 'fails'}`;
    if (!isSameResult(found, end))
      problems.push(
        `The look at ${numberOf(look.version)} (${shortId(look.version.id)}) does not reproduce: here ${why}.`,
      );
    progress?.(i + 1, ended.length);
  }
  return { looks: ended.length, problems };
}
