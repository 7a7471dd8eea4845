// Which format a new tree gets, and what format 1 cannot hold.
import type { NewTree } from '../../client/owner.ts';
import { PetriError } from '../../schema/errors.ts';
import { Budget as Budget1 } from '../../schema/format1/messages.ts';
import { Task as Task1 } from '../../schema/format1/objects.ts';
import { type Format, formatOf, NEWEST_FORMAT } from '../../schema/formats.ts';
import { DEFAULT_BUDGET } from '../../schema/settings.ts';
import type { Task } from '../../schema/task.ts';
import { oneLine } from '../../schema/text.ts';
import { plural } from '../../schema/words.ts';

export interface FormatChoice extends Format {
  /** Why it is not the newest, when the user did not ask for that. */
  why?: string;
}

interface FormatFacts {
  asked?: number;
  /** That of a tree of this name which still has no root. */
  begun?: number;
  /** Those that the host knows. */
  hosted: readonly number[];
}

export function chooseFormat(tree: string, { asked, begun, hosted }: FormatFacts): FormatChoice {
  const newestHosted = Math.max(1, ...hosted.filter((number) => number <= NEWEST_FORMAT));
  const format = formatOf({ tree, format: asked ?? begun ?? newestHosted });
  if (!hosted.includes(format.number))
    throw new PetriError(
      'unknown-format',
      `The host lacks format ${format.number}. Upgrade it, or leave out --format.`,
    );
  if (asked !== undefined || format.number === NEWEST_FORMAT) return format;
  const why = begun ? `Tree ${tree} was begun in format ${begun}` : `The host lacks format ${NEWEST_FORMAT}`;
  return { ...format, why };
}

/** What a task uses that format 1 lacks. */
function newerParts(task: Task): string[] {
  return (Task1.safeParse(task).error?.issues ?? []).flatMap((issue) => {
    if (issue.code === 'unrecognized_keys') return issue.keys;
    return issue.path[0] === 'format' ? `the format ${task.format}` : `no ${issue.path.join('.')}`;
  });
}

function beyondFormat1({ models, prices, policy = {}, budget = DEFAULT_BUDGET, tasks, sealed }: NewTree): string[] {
  const { calls, sandboxRuns } = Budget1.shape;
  const newer = tasks.filter((task) => newerParts(task).length > 0);
  const [first] = newer;
  return [
    models && 'roles (--model ROLE=ID)',
    prices && '--price',
    sealed && '--sealed',
    policy.patchFiles !== undefined && '--max-files',
    policy.patchLines !== undefined && '--max-lines',
    !calls.safeParse(budget.calls).success && `--calls over ${calls.maxValue}`,
    !sandboxRuns.safeParse(budget.sandboxRuns).success && `--sandbox-runs over ${sandboxRuns.maxValue}`,
    first &&
      `${plural(newer.length, 'task')}, such as ${oneLine(first.id)}, which has ${newerParts(first).join(' and ')}`,
  ].filter((part) => typeof part === 'string');
}

export function requireFormatHolds({ number, why }: FormatChoice, plan: NewTree): void {
  const beyond = number === 1 ? beyondFormat1(plan) : [];
  if (beyond.length === 0) return;
  const cause = why ? `${why}, and a format 1 tree` : 'A format 1 tree';
  const advice = why ? 'Go without them.' : 'Go without them, or leave out --format 1.';
  throw new PetriError('bad-input', `${cause} cannot hold these. ${advice}\n  ${beyond.join('\n  ')}`);
}
