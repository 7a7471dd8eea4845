// Tasks that are mined from one history give one another away: each starter holds the tests and the fixes of all the
// commits before it. This finds that from the files alone, so it holds for tasks that were renamed, moved or exported.
import type { CommandTask, Entry } from '../../schema/command-task.ts';

/** Less than this could be in any repository. */
const LEAST_CHARACTERS = 16;

const linesOf = (text: string): string[] => text.split('\n').map((line) => line.trim());
const textsOf = (entries: readonly Entry[]): string[] =>
  entries.flatMap((one) => (one.kind === 'text' ? one.text : []));

/** The lines that a task's tests, or its fix, add to its starter. */
interface Secret {
  task: CommandTask;
  characters: number;
}

async function secretsOf(tasks: readonly CommandTask[]): Promise<Map<string, Secret[]>> {
  const byLine = new Map<string, Secret[]>();
  for (const task of tasks) {
    const parts = await Promise.all([task.tests.read(), task.solution?.files.read() ?? []]);
    const added = parts.map((part) => new Set(textsOf(part).flatMap(linesOf)));
    for (const text of textsOf(await task.starter.read()))
      for (const line of linesOf(text)) for (const lines of added) lines.delete(line);
    for (const lines of added) {
      const secret = { task, characters: [...lines].join('').length };
      for (const line of lines) byLine.set(line, [...(byLine.get(line) ?? []), secret]);
    }
  }
  return byLine;
}

/** For each of `holders`, those of `tasks` of whose tests or fix its starter has more than half. */
export async function givenAwayBy(
  holders: readonly CommandTask[],
  tasks: readonly CommandTask[],
): Promise<Map<CommandTask, Set<CommandTask>>> {
  const secrets = await secretsOf(holders.length > 0 ? tasks : []);
  const held = new Map<CommandTask, Set<CommandTask>>();
  for (const holder of secrets.size > 0 ? holders : []) {
    const texts = textsOf(await holder.starter.read());
    const found = new Map<Secret, number>();
    for (const line of new Set(texts.flatMap((text) => linesOf(text).filter((one) => secrets.has(one)))))
      for (const secret of secrets.get(line) ?? []) found.set(secret, (found.get(secret) ?? 0) + line.length);
    const told = [...found].filter(([{ characters }, seen]) => seen >= LEAST_CHARACTERS && 2 * seen > characters);
    held.set(holder, new Set(told.map(([{ task }]) => task)));
  }
  return held;
}

/**
 * For each task, all that come before it in their history. A later commit may have rewritten an early one's lines, so
 * this goes by way of the commits between.
 */
export async function earlierThan(tasks: readonly CommandTask[]): Promise<Map<CommandTask, Set<CommandTask>>> {
  const earlier = await givenAwayBy(tasks, tasks);
  // A set grows as it is read.
  for (const before of earlier.values())
    for (const task of before) for (const one of earlier.get(task) ?? []) before.add(one);
  return earlier;
}

/** The tasks to seal: `first`, then the latest in their history up to `count`, and then any that would give one away. */
export function newestOf<Task>(
  inDrawnOrder: readonly Task[],
  count: number,
  earlier: ReadonlyMap<Task, readonly Task[]>,
  first: ReadonlySet<Task> = new Set(),
): Task[] {
  const rank = (task: Task): number => (first.has(task) ? inDrawnOrder.length + 1 : (earlier.get(task)?.length ?? 0));
  const drawn = new Set(inDrawnOrder.toSorted((a, b) => rank(b) - rank(a)).slice(0, count));
  return inDrawnOrder.filter((task) => drawn.has(task) || earlier.get(task)?.some((one) => drawn.has(one)));
}
