import { randomInt } from 'node:crypto';
import { relative, resolve, sep } from 'node:path';
import type { Command } from 'commander';
import type { AnyTask } from '../../bench/runners/command.ts';
import { PetriError } from '../../schema/errors.ts';
import { NEWEST_FORMAT } from '../../schema/formats.ts';
import { DEFAULT_LOOKS, DEFAULT_SEALED_RUNS } from '../../schema/sealed.ts';
import { DEFAULT_BUDGET, DEFAULT_RUNS, defaultPolicy } from '../../schema/settings.ts';
import { plural, shellWord } from '../../schema/words.ts';
import { powerOf, powerText } from '../../tree/views/power.ts';
import { requireEmpty } from '../files/folders.ts';
import { copyTaskFolders, taskFolders } from '../files/task-folders.ts';
import { keepFromGit } from '../init/git.ts';
import { isAmong } from '../init/known-tasks.ts';
import { earlierThan, newestOf } from '../init/leaks.ts';
import { SEALED_SHARE } from '../init/sealed.ts';
import { examples, integer, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';

interface Options {
  out: string;
  sealed: string;
  share?: number;
}

const isWithin = (outer: string, inner: string): boolean =>
  relative(resolve(outer), resolve(inner)).split(sep)[0] !== '..';

/** There is no seed: whoever knew it could work out which tasks are sealed. */
function draw<T>(items: readonly T[], count: number): T[] {
  const left = [...items];
  return Array.from({ length: count }).flatMap(() => left.splice(randomInt(left.length), 1));
}

async function split(session: Session, dir: string, { out, sealed, share }: Options): Promise<void> {
  const pairs = [
    [out, sealed],
    [sealed, out],
    [dir, out],
    [dir, sealed],
  ] as const;
  const [outer, inner] = pairs.find(([a, b]) => isWithin(a, b)) ?? [];
  if (outer !== undefined)
    throw new PetriError('bad-input', `${inner} is ${outer} or is inside it. Name three separate folders.`);
  const folders = await taskFolders(dir);
  if (folders.length < 2) throw new PetriError('bad-input', `${dir} holds one task, and a split needs at least two.`);
  await Promise.all([requireEmpty(out), requireEmpty(sealed)]);

  const wanted = Math.round(folders.length * (share === undefined ? SEALED_SHARE : share / 100));
  const tasks = folders.map(({ task }) => task);
  const earlier = await earlierThan(tasks.filter((task) => task.format === 'command'));
  const before = new Map<AnyTask, AnyTask[]>([...earlier].map(([task, held]) => [task, [...held]]));
  // A task that the bench holds twice is sealed both times.
  const isSealed = isAmong(
    newestOf(draw(tasks, tasks.length), Math.min(Math.max(wanted, 1), tasks.length - 1), before),
  );
  const chosen = folders.filter(({ task }) => isSealed(task));
  const rest = folders.filter(({ task }) => !isSealed(task));
  if (rest.length === 0)
    throw new PetriError('bad-input', `The tasks in ${dir} repeat each other, so none could be public.`);
  await copyTaskFolders(dir, chosen, sealed);
  await keepFromGit(
    chosen.map(({ task }) => task),
    [dir, sealed],
  );
  await copyTaskFolders(dir, rest, out);

  const terms = {
    tree: '',
    format: NEWEST_FORMAT,
    policy: defaultPolicy(rest.length, DEFAULT_RUNS),
    sealed: { tasks: chosen.length, runs: DEFAULT_SEALED_RUNS, looks: DEFAULT_LOOKS },
  };
  session.print({ dir: out, tasks: rest.length, sealedDir: sealed, sealed: chosen.length, ...powerOf(terms) }, () =>
    [
      `Wrote ${plural(rest.length, 'public task')} to ${out}, and ${plural(chosen.length, 'task')} to seal to ${sealed}. Git ignores the sealed ones, there and in ${dir}. Keep both folders from authors.`,
      powerText(terms, earlier.size > 0 ? undefined : DEFAULT_BUDGET.calls),
      `${chosen.length < powerOf(terms).fewestTasks ? 'With enough tasks to seal' : 'Next'}:\n  petri init NAME --harness HARNESS --model MODEL --bench ${shellWord(out)} --sealed ${shellWord(sealed)}`,
      "HARNESS is your prompt file or harness folder, and MODEL the model that it calls. A tree's root and model are fixed for its life.",
    ].join('\n'),
  );
}

export function benchSplitCommand(bench: Command): void {
  bench
    .command('split')
    .description(
      'split tasks into public ones and ones to seal, at random or for mined tasks by age, and say what they can show',
    )
    .argument('<dir>', 'a folder of task folders, which all stay in it')
    .requiredOption('--out <dir>', 'a new or empty folder, for the public tasks')
    .requiredOption('--sealed <dir>', 'a new or empty folder, for the tasks to seal')
    .option('--share <percent>', 'how many to seal (default: two thirds)', (text) =>
      integer(1, 99)(text.replace(/%$/, '')),
    )
    .addHelpText('after', examples('petri bench split all --out tasks --sealed sealed'))
    .action(withSession(split));
}
