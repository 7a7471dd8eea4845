// What a harness's runs of one task used, as a provider bills it. An engine counts only their tokens.
import type { Sandbox } from '../../sandbox/api.ts';
import { charge, modelFor } from '../../schema/derived.ts';
import { slotKey } from '../../schema/slots.ts';
import type { Reply, Slot } from '../../schema/tape.ts';
import { sum } from '../../stats/statistics.ts';
import type { Usage } from '../trial.ts';
import type { Evaluator } from './evaluator.ts';

/** Gives an evaluator for one task, and follows the replies that each run takes through it. */
export function metered(evaluator: Evaluator): { evaluator: Evaluator; usageOf(run: number): Usage } {
  const { sandbox, settings } = evaluator;
  const roles = new Map<string, string | undefined>();
  const given = new Map<string, Reply>();
  const used = new Map<number, Slot[]>();

  const replies: Evaluator['replies'] = (missing) => {
    for (const { request, role } of missing) roles.set(request, role);
    return evaluator.replies(missing);
  };
  const solve: Sandbox['solve'] = async (job) => {
    for (const reply of job.replies) given.set(slotKey(reply), reply);
    const results = await sandbox.solve(job);
    for (const [i, { run, empty, resume }] of job.attempts.entries()) {
      // A run that is not resumed has started again.
      if (!empty) used.set(run, [...((resume && used.get(run)) || []), ...(results[i]?.used ?? [])]);
    }
    return results;
  };

  function usageOf(run: number): Usage {
    const taken = (used.get(run) ?? []).flatMap((slot) => given.get(slotKey(slot)) ?? []);
    const priceOf = ({ request }: Reply) =>
      settings.prices?.find(({ model }) => model === modelFor(settings, roles.get(request))) ?? { input: 0, output: 0 };
    const cost = sum(taken.map((reply) => charge(reply, priceOf(reply))));
    return {
      inputTokens: sum(taken.map((reply) => reply.inputTokens)),
      outputTokens: sum(taken.map((reply) => reply.outputTokens)),
      ...(settings.prices && { cost: Math.min(cost, Number.MAX_SAFE_INTEGER) }),
    };
  }
  return { evaluator: { ...evaluator, replies, sandbox: { ...sandbox, solve } }, usageOf };
}
