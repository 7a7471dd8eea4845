import type { SolveResult, TestResult } from '../../sandbox/api.ts';
import type { Outcome, SourceFile } from '../../schema/fields.ts';
import { type Reply, slotKey } from '../../schema/tape.ts';
import type { Task } from '../../schema/task.ts';
import { sum } from '../../tree/rules/statistics.ts';
import { type Lab, type PosedTask, seedOf, viewOf } from './evaluator.ts';

/** With `empty`, every reply is empty: a harness that still passes knew the answer. */
export interface Attempt {
  run: number;
  empty?: boolean;
}

export interface Played extends Attempt {
  solve: SolveResult;
  /** Absent when the harness gave no solution. */
  test?: TestResult;
}

export interface Play {
  /** Incomplete when `fuel` is over what was left. */
  attempts: Played[];
  fuel: number;
  replies: Reply[];
}

export function outcomeOf({ solve, test }: Played): Outcome | undefined {
  return solve.end === 'failed' ? solve.outcome : test?.outcome;
}

/**
 * The sandbox keeps no state, so a harness that stops at a missing reply is run again from the start once the reply is
 * found. Only its last, longest run is charged.
 */
export async function solveAll(
  lab: Lab,
  harness: SourceFile[],
  task: PosedTask,
  attempts: Attempt[],
  fuelLeft: number,
): Promise<Play> {
  const { tree, model, budget, runs } = lab.settings;
  const replies = new Map<string, Reply>();
  const results = new Map<Attempt, SolveResult>();
  const spent = (): number => sum([...results.values()].map((result) => result.fuel));
  // One run finds the requests that the others are likely to send, and so spares them a false start.
  const scout = attempts.find((attempt) => !attempt.empty);
  let open = attempts.filter((attempt) => attempt.empty || attempt === scout);

  while (open.length > 0) {
    for (const attempt of open) results.delete(attempt);
    const round = await lab.sandbox.solve({
      harness,
      task: viewOf(task),
      model,
      budget,
      replies: [...replies.values()].filter((reply) => open.some((attempt) => attempt.run === reply.run)),
      attempts: open.map((attempt) => ({ ...attempt, seed: seedOf(tree, task.id, attempt.run) })),
      fuelLeft: fuelLeft - spent(),
    });
    for (const [i, attempt] of open.entries()) if (round[i]) results.set(attempt, round[i]);
    if (spent() > fuelLeft) break;
    if (round.length !== open.length) throw new Error('The sandbox left out a result.');

    const missing = round.flatMap((result) => (result.end === 'missing' ? result.missing : []));
    const found = new Set<string>();
    for (const reply of missing.length > 0 ? await lab.replies(missing) : []) {
      if (replies.has(slotKey(reply)) || reply.run >= runs || reply.repeat >= budget.calls) continue;
      replies.set(slotKey(reply), reply);
      found.add(slotKey(reply));
    }
    open = attempts.filter((attempt) => {
      const result = results.get(attempt);
      return !result || (result.end === 'missing' && result.missing.some((slot) => found.has(slotKey(slot))));
    });
  }
  const played = attempts.flatMap((attempt) => {
    const solve = results.get(attempt);
    return solve ? [{ ...attempt, solve }] : [];
  });
  return { attempts: played, fuel: spent(), replies: [...replies.values()] };
}

/** Runs a harness on one task, once for each attempt, and tests each solution. */
export async function playTask(
  lab: Lab,
  harness: SourceFile[],
  task: Task,
  attempts: Attempt[],
  fuelLeft = Number.MAX_SAFE_INTEGER,
): Promise<Play> {
  const play = await solveAll(lab, harness, task, attempts, fuelLeft);
  const solved = play.attempts.filter(({ solve }) => solve.end === 'solved');
  if (play.fuel > fuelLeft || solved.length === 0) return play;

  const { format, entry, exports, starter, test, fuel } = task;
  const solutions = solved.map(({ solve, run }) => ({
    files: solve.end === 'solved' ? solve.files : [],
    seed: seedOf(lab.settings.tree, task.id, run),
  }));
  const job = { task: { format, entry, exports, starter, test, fuel }, solutions, fuelLeft: fuelLeft - play.fuel };
  const [tests = []] = await lab.sandbox.test([job]);
  for (const [i, played] of solved.entries()) played.test = tests[i];
  play.fuel += sum(tests.map((result) => result.fuel));
  if (tests.length !== solved.length && play.fuel <= fuelLeft) throw new Error('The sandbox left out a result.');
  return play;
}

export const everyRun = (lab: Lab): Attempt[] => Array.from({ length: lab.settings.runs }, (_, run) => ({ run }));
