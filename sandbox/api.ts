import type { TaskView } from '../harness/contract.ts';
import type { Outcome, SourceFile } from '../schema/fields.ts';
import type { Budget } from '../schema/settings.ts';
import type { ModelCall, Reply, Slot } from '../schema/tape.ts';
import type { Task } from '../schema/task.ts';
import type { TraceEvent } from '../schema/trace.ts';

/** The engine that this build has. A tree that names another cannot be evaluated here. */
export const ENGINE = 1;

/**
 * All that the rest of Petri asks of untrusted code. Every argument and result is JSON, and every result is a pure
 * function of its argument, so a call can cross any boundary and can be retried. A rejection is a fault of the host,
 * and never a verdict.
 */
export interface Sandbox {
  /** The syntax guards, the contract and the typecheck. Gives no `fault` when the harness may run. */
  check(job: CheckJob): Promise<CheckResult>;
  /** Runs a harness on one task, once for each attempt. */
  solve(job: SolveJob): Promise<SolveResult[]>;
  /** Runs each job's solutions against its test. */
  test(jobs: TestJob[]): Promise<TestResult[][]>;
}

export interface CheckJob {
  /** Paths look like `harness/prompt.ts`. */
  harness: SourceFile[];
}

export interface CheckResult {
  fault?: { blocked: 'sandbox-violation' | 'contract-violation' | 'typecheck-failed'; evidence: string };
}

export interface SolveJob {
  harness: SourceFile[];
  task: TaskView;
  model: string;
  budget: Budget;
  /** The replies that the caller has so far, for any run. */
  replies: Reply[];
  /** With `empty`, every reply is the empty text and costs no tokens. */
  attempts: { run: number; seed: string; empty?: boolean }[];
  /** Once the attempts have used more fuel than this, the rest are not run and get no result. */
  fuelLeft: number;
}

export interface MissingReply extends Slot {
  call: ModelCall;
}

export type SolveResult = {
  /** Includes the harness's own checks. */
  fuel: number;
  tokens: number;
  /** The slots that were answered, in order. */
  used: Slot[];
  events: TraceEvent[];
} & (
  | { end: 'solved'; files: SourceFile[]; notes?: string }
  /** `harness-error` when it threw or gave no valid solution; `timeout` or `crash` when it passed a limit. */
  | { end: 'failed'; outcome: 'harness-error' | 'timeout' | 'crash'; error: string }
  /** The run stopped, unseen by the harness, at calls that `replies` cannot answer. These are all it had made. */
  | { end: 'missing'; missing: MissingReply[] }
);

export interface TestJob {
  task: Pick<Task, 'format' | 'entry' | 'exports' | 'starter' | 'test' | 'fuel'>;
  /** `files` are laid over the starter files. `seed` is any text, and seeds `Math.random`. */
  solutions: { files: SourceFile[]; seed: string }[];
  /** Once the solutions have used more fuel than this, the rest are not run and get no result. */
  fuelLeft?: number;
}

export interface TestResult {
  outcome: Exclude<Outcome, 'harness-error'>;
  /** Failures first, then what was logged. Cut to a few KB. */
  output: string;
  /** The same whether the run was made or shared with an identical one. */
  fuel: number;
  /** How many tests the file registered. */
  tests: number;
  /** Set when the test used a module or an API that the engine lacks: its name. The outcome is then `fail`. */
  unsupported?: string;
}
