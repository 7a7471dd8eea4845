import { PetriError } from '../schema/errors.ts';
import type { Sandbox, TestJob, TestResult } from './api.ts';
import { engineNumbered, type Isolate } from './engines.ts';

/** An isolate's methods. Engine 1 fixed their names. */
export type Operation = 'check' | 'solve' | 'test';

/** A runtime's way to call an isolate, which it starts when it is first needed. */
export type CallIsolate = <Result>(isolate: Isolate, operation: Operation, job: unknown) => Promise<Result>;

function testerFor({ engine, task: { format } }: TestJob): Isolate {
  const tester = engineNumbered(engine).testers[format];
  if (tester) return tester;
  throw new PetriError('bad-input', `Engine ${engine} cannot run tasks of the format ${format}.`);
}

/** Untrusted code can put half a surrogate pair in any text that it hands back, and canonical JSON cannot hold one. */
function wellFormed<T>(value: T): T {
  if (typeof value !== 'object' || value === null) return value;
  for (const [key, member] of Object.entries(value)) {
    if (typeof member !== 'string') wellFormed(member);
    else if (!member.isWellFormed()) Reflect.set(value, key, member.toWellFormed());
  }
  return value;
}

/** Sends each job to the isolate that its engine has for it. */
export function routedSandbox(callIsolate: CallIsolate): Sandbox {
  const call: CallIsolate = async (...args) => wellFormed(await callIsolate(...args));
  return {
    typecheck: async (job) => call(engineNumbered(job.engine).checker, 'check', job),
    solve: async (job) => call(engineNumbered(job.engine).solver, 'solve', job),
    async test(jobs) {
      const results = new Map<TestJob, TestResult[] | undefined>();
      for (const [tester, group] of Map.groupBy(jobs, testerFor)) {
        const tested = await call<TestResult[][]>(tester, 'test', group);
        for (const [i, job] of group.entries()) results.set(job, tested[i]);
      }
      return jobs.map((job) => results.get(job) ?? []);
    },
  };
}
