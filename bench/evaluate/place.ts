// Replies that were made elsewhere come with no request. They are filed under the first one that a harness sends.

import type { SourceFile } from '../../schema/fields.ts';
import { slotKey } from '../../schema/slots.ts';
import { estimateInputTokens, estimateTokens, type Reply } from '../../schema/tape.ts';
import type { Task } from '../../schema/task.ts';
import type { Evaluator } from './evaluator.ts';
import { everyRun, solveAll } from './solve.ts';

export interface Placement {
  /**
   * For the slots that are free, highest repeats first. A version cannot be scored until its first repeats are on tape,
   * so it is never scored while only part of the replies have been posted.
   */
  replies: Reply[];
  /** Samples whose slot already has a reply, which stands. */
  filled: number;
  /** Samples past the last repeat that a task's budget of calls can reach. */
  surplus: number;
  /** Samples of a task for which the harness sends no request. */
  unasked: number;
}

/** Sample `s` of a task goes to run `s mod runs`, repeat `s div runs`. */
export async function placeSamples(
  evaluator: Evaluator,
  harness: SourceFile[],
  samples: ReadonlyMap<Task, readonly string[]>,
  onTask?: (done: number, total: number) => void,
): Promise<Placement> {
  const { budget, runs, policy } = evaluator.settings;
  const unrecorded = { ...evaluator, replies: async () => [] };
  const placement: Placement = { replies: [], filled: 0, surplus: 0, unasked: 0 };
  const taken = new Set<string>();
  let fuelLeft = policy.fuel;

  for (const [done, [task, texts]] of [...samples].entries()) {
    const started = fuelLeft > 0 ? await solveAll(unrecorded, harness, task, everyRun(evaluator), fuelLeft) : undefined;
    fuelLeft -= started?.fuel ?? 0;
    const firsts = (started?.attempts ?? []).map(({ solve }) =>
      solve.end === 'missing' ? solve.missing[0] : undefined,
    );
    for (const reply of await evaluator.replies(firsts.flatMap((first) => first ?? []))) taken.add(slotKey(reply));

    for (const [s, text] of texts.entries()) {
      const first = firsts[s % runs];
      const slot = { request: first?.request ?? '', run: s % runs, repeat: Math.floor(s / runs) };
      if (!first) placement.unasked++;
      else if (slot.repeat >= budget.calls) placement.surplus++;
      else if (taken.has(slotKey(slot))) placement.filled++;
      else {
        taken.add(slotKey(slot));
        const tokens = { inputTokens: estimateInputTokens(first.call), outputTokens: estimateTokens(text) };
        placement.replies.push({ ...slot, text, stopReason: 'end_turn', ...tokens, estimated: true });
      }
    }
    onTask?.(done + 1, samples.size);
  }
  placement.replies.sort((a, b) => b.repeat - a.repeat);
  return placement;
}
