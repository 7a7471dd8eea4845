// A tree keeps its root for good, so the root is tried before the tree is made.
import { screen } from '../../bench/evaluate/evaluate.ts';
import type { Evaluator } from '../../bench/evaluate/evaluator.ts';
import { solveAll } from '../../bench/evaluate/solve.ts';
import { unrunnableTasks } from '../../bench/evaluate/validate.ts';
import type { AnyTask } from '../../bench/runners/command.ts';
import { PetriError } from '../../schema/errors.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { parseShape } from '../../schema/parse.ts';
import { oneLine } from '../../schema/text.ts';
import { type EngineTask, engineTask, isCode, type TreeTask } from '../../schema/tree-task.ts';
import { HarnessFiles } from '../../schema/version.ts';
import { plural } from '../../schema/words.ts';
import { note, warn } from '../print/output.ts';
import { entrantIn } from '../trials/in-tree.ts';
import type { Workshop } from '../trials/workshop.ts';
import { baselineHarness, screenBareHarness } from '../workspace/contract.ts';
import { withContract } from '../workspace/workspace.ts';

function refuse(what: string, evidence: string): never {
  throw new PetriError('refused', `The harness ${what}, so no tree was made. Fix this and run it again:\n${evidence}`);
}

/** The first task's error, if it throws on them all. A sound harness stops this at its first request. */
async function errorOnEveryTask(
  evaluator: Evaluator,
  harness: SourceFile[],
  tasks: readonly EngineTask[],
): Promise<string | undefined> {
  let first: string | undefined;
  let fuelLeft = evaluator.settings.policy.fuel;
  for (const task of tasks) {
    const { attempts, fuel } = await solveAll(evaluator, harness, task, [{ run: 0 }], fuelLeft);
    const solve = attempts[0]?.solve;
    if (solve?.end !== 'failed' || solve.outcome !== 'harness-error') return undefined;
    first ??= `${oneLine(task.id)}: ${solve.error}`;
    fuelLeft -= fuel;
    if (fuelLeft <= 0) break;
  }
  return first;
}

async function warnOfUnrunnable({ sandbox, settings }: Evaluator, tasks: readonly TreeTask[]): Promise<void> {
  const unrunnable = await unrunnableTasks(sandbox, tasks.filter(isCode), settings.engine);
  for (const [why, group] of Map.groupBy(unrunnable, (task) => task.why)) {
    const names = oneLine(group.map(({ taskId }) => taskId).join(', '), 200);
    warn(`No harness can pass ${plural(group.length, 'task')} (${names}). ${why}`);
  }
}

/** How many of the sealed tasks a harness could pass. The others are not named, since a log may be read by authors. */
export async function countRunnable(
  { sandbox, settings }: Omit<Evaluator, 'replies'>,
  sealed: readonly TreeTask[],
): Promise<number> {
  const { length } = await unrunnableTasks(sandbox, sealed.filter(isCode), settings.engine);
  if (length > 0) warn(`No harness can pass ${plural(length, 'sealed task')}. \`petri bench check\` says why.`);
  return sealed.length - length;
}

/** Gives the root's files, with its contract. */
export async function checkRoot(
  { sandbox, settings }: Omit<Evaluator, 'replies'>,
  files: readonly SourceFile[],
  tasks: readonly TreeTask[],
): Promise<SourceFile[]> {
  parseShape(HarnessFiles, withContract(files, await baselineHarness(settings.engine)), 'The harness');
  const evaluator = { sandbox, settings, replies: async () => [] };
  const { harness, fault, hint } = await screenBareHarness(evaluator, files);
  if (fault) refuse(`is blocked (${fault.blocked})`, hint ? `${fault.evidence}\n${hint}` : fault.evidence);
  const error = await errorOnEveryTask(evaluator, harness, tasks.map(engineTask));
  if (error !== undefined) refuse('throws on every task before it gets any reply', error);
  await warnOfUnrunnable(evaluator, tasks);
  return harness;
}

/** It runs on a few public tasks, as far as its first request. So this needs no key, and costs nothing. */
export async function checkCommandRoot(
  { sandbox, settings }: Omit<Evaluator, 'replies'>,
  files: readonly SourceFile[],
  [open, sealed]: [AnyTask[], AnyTask[]],
  shop: Workshop,
): Promise<void> {
  const fault = await screen({ sandbox, settings, replies: async () => [] }, { harness: [...files] });
  if (fault) refuse(`is blocked (${fault.blocked})`, fault.evidence);
  const entrant = entrantIn(settings, files, 'harness');
  await shop.requireFit(entrant, [...open, ...sealed]);
  await shop.requireStart(entrant, open, note, { needsKey: false });
}
