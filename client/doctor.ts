// Sandbox calls that `petri doctor` has a server make, all in one request.
import { z } from 'zod';
import type { Sandbox } from '../sandbox/api.ts';
import { SolveJob, TestJob, TypecheckJob } from '../sandbox/jobs.ts';
import { messageOf } from '../schema/errors.ts';

export const SandboxCall = z.discriminatedUnion('operation', [
  z.object({ operation: z.literal('typecheck'), job: TypecheckJob }),
  z.object({ operation: z.literal('solve'), job: SolveJob }),
  z.object({ operation: z.literal('test'), job: TestJob }),
]);
export type SandboxCall = z.infer<typeof SandboxCall>;

export const SandboxCalls = z.object({
  calls: z.array(SandboxCall).max(200),
  together: z.boolean().describe('All at once, and not one after another'),
});
export type SandboxCalls = z.infer<typeof SandboxCalls>;

export const CallResult = z.union([
  z.object({ result: z.string().describe('Its outcome, its fuel and its output, in a line') }),
  z.object({ error: z.string().describe('Why the sandbox gave no result') }),
]);
export type CallResult = z.infer<typeof CallResult>;

async function resultOf(sandbox: Sandbox, call: SandboxCall): Promise<string> {
  if (call.operation === 'typecheck') {
    const { fault } = await sandbox.typecheck(call.job);
    return fault ? `${fault.blocked}: ${fault.evidence}` : 'accepted';
  }
  if (call.operation === 'test') {
    const tested = (await sandbox.test([call.job])).flat();
    return tested.map(({ outcome, fuel, output }) => `${outcome} at ${fuel} fuel: ${output}`).join();
  }
  return (await sandbox.solve(call.job))
    .map((run) => `${run.end} at ${run.fuel} fuel: ${'notes' in run ? run.notes : 'error' in run ? run.error : ''}`)
    .join();
}

/** One after another, the calls stop at the first error. */
export async function makeCalls(sandbox: Sandbox, { calls, together }: SandboxCalls): Promise<CallResult[]> {
  const make = (call: SandboxCall): Promise<CallResult> =>
    resultOf(sandbox, call).then(
      (result) => ({ result }),
      (error: unknown) => ({ error: messageOf(error) }),
    );
  if (together) return Promise.all(calls.map(make));
  const results: CallResult[] = [];
  for (const call of calls) {
    const result = await make(call);
    results.push(result);
    if ('error' in result) break;
  }
  return results;
}
