// Finds the steps that a check kept of a task's runs. It has public tasks alone: a look at the sealed ones keeps none.
import { PetriError } from '../../schema/errors.ts';
import { type ObjectSource, readObject } from '../../schema/objects.ts';
import { Evidence } from '../../schema/report.ts';
import { oneLine } from '../../schema/text.ts';
import { Trace } from '../../schema/trace.ts';
import type { VersionDetail, VersionView } from '../../schema/views.ts';
import { shellWord } from '../../schema/words.ts';

/** Runs that went the same way. */
export type KeptRuns = Trace['failures'][number];

export async function readEvidence(
  source: ObjectSource,
  { evidence }: Pick<VersionView, 'evidence'>,
): Promise<Required<Pick<Evidence, 'failures' | 'passes'>>> {
  const { failures = [], passes = [] } = evidence ? await readObject(source, evidence, Evidence) : {};
  return { failures, passes };
}

/** Nothing for a task that passes every run in a tree of format 1 or 2, which keeps failed runs alone. */
export async function readTrace(
  source: ObjectSource,
  version: Pick<VersionView, 'evidence'>,
  task: string,
): Promise<Trace | undefined> {
  const { failures, passes } = await readEvidence(source, version);
  const listed = [...failures, ...passes].find((one) => one.task === task);
  return listed && readObject(source, listed.trace, Trace);
}

export const keptRuns = ({ failures = [], passes = [] }: Partial<Trace> = {}): KeptRuns[] => [...failures, ...passes];

export const runIn = (trace: Trace | undefined, run: number | undefined): KeptRuns | undefined =>
  keptRuns(trace).find(({ runs }) => run !== undefined && runs.includes(run));

export const NO_PASSES = 'A tree of format 1 or 2 keeps the steps of failed runs alone';

export const unscored = ({ number }: Pick<VersionView, 'number'>): PetriError =>
  new PetriError('not-found', `${number} has no score, so it has no runs to show.`);

const letters = (id: string): string => id.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

function sharedStart(one: string, other: string): number {
  const end = [...one].findIndex((letter, i) => letter !== other[i]);
  return end < 0 ? one.length : end;
}

/** The ids that a mistyped one may have meant, the likeliest first. */
export function closeTasks(ids: readonly string[], typed: string): string[] {
  const wanted = letters(typed);
  const likeness = (id: string): number => (id.includes(wanted) ? wanted.length : sharedStart(id, wanted));
  const ranked = ids.map((id) => ({ id, shared: likeness(letters(id)) }));
  return ranked
    .filter(({ shared }) => shared > 0 && 2 * shared >= wanted.length)
    .sort((one, other) => other.shared - one.shared || one.id.length - other.id.length)
    .slice(0, 3)
    .map(({ id }) => id);
}

/** It is the same for a sealed task's id as for one that no task has. */
export function noSuchTask(tree: string, ids: readonly string[], typed: string): PetriError {
  const close = closeTasks(ids, typed);
  const hint = close.length > 0 ? `Did you mean ${close.join(' or ')}?` : `It has ${oneLine(ids.join(', '), 300)}`;
  return new PetriError('not-found', `Tree ${tree} has no public task ${JSON.stringify(oneLine(typed, 130))}. ${hint}`);
}

/** A task's trace, or a refusal that says why there is none. */
export async function requireTrace(source: ObjectSource, version: VersionDetail, task: string): Promise<Trace> {
  const { tree, number, tasks } = version;
  if (!version.report) throw unscored(version);
  const ids = tasks.map((row) => row.task);
  if (!ids.includes(task)) throw noSuchTask(tree, ids, task);
  const trace = await readTrace(source, version, task);
  if (trace) return trace;
  const replay = `petri run ${number} --tree ${tree} --tasks=${shellWord(task)}`;
  throw new PetriError('not-found', `${number} passes that task in every run. ${NO_PASSES}. To replay it: ${replay}`);
}
