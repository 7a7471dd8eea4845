import type { z } from 'zod';
import type { SourceFile } from '../schema/fields.ts';
import type { ChatMessage, MissingReply, Slot } from '../schema/tape.ts';
import type { TraceEvent } from '../schema/trace.ts';
import type * as jobs from './jobs.ts';

/**
 * All that the rest of Petri asks of untrusted code. Every job names its engine. Every argument and result is JSON, and
 * no outcome depends on an earlier call, so a call can cross any boundary and can be retried. A rejection is a fault
 * of the host, and never a verdict.
 */
export interface Sandbox {
  /** The syntax guards, the contract and the types. Gives no `fault` when the harness may run. */
  typecheck(job: TypecheckJob): Promise<TypecheckResult>;
  /** Runs a harness on one task, once for each attempt. */
  solve(job: SolveJob): Promise<SolveResult[]>;
  /** Runs each job's solutions against its test. */
  test(jobs: TestJob[]): Promise<TestResult[][]>;
}

export type TypecheckJob = z.infer<typeof jobs.TypecheckJob>;
export type PosedView = z.infer<typeof jobs.PosedView>;
export type Attempt = z.infer<typeof jobs.Attempt>;
export type SolveJob = z.infer<typeof jobs.SolveJob>;
export type TestJob = z.infer<typeof jobs.TestJob>;
export type TestResult = z.infer<typeof jobs.TestResult>;

export interface TypecheckResult {
  fault?: { blocked: 'sandbox-violation' | 'contract-violation' | 'typecheck-failed'; evidence: string };
}

export type { MissingReply };

/** A chat's later turn. It names the reply that it follows, and the caller rebuilds the whole request. */
export interface NextTurn extends Slot, Pick<MissingReply, 'role'> {
  after: Slot;
  turn: Extract<ChatMessage, { role: 'user' }>;
}

export type Wanted = MissingReply | NextTurn;

/** Files to run against a test that the harness wrote, or with no `test` against the task's own. */
export interface TestAsk {
  files: SourceFile[];
  test?: string;
}

export type FinalEnding =
  | { end: 'solved'; files: SourceFile[]; notes?: string }
  /** `harness-error` when it threw or gave no valid solution; `timeout` or `crash` when it passed a limit. */
  | { end: 'failed'; outcome: 'harness-error' | 'timeout' | 'crash'; error: string };

/** A run stops, unseen by the harness, at a request that the job cannot answer. Engine 1 stops only for replies. */
export type Ending =
  | FinalEnding
  | { end: 'missing'; missing: Wanted[] }
  | { end: 'testing'; tests: TestAsk[] }
  /** The run that `resume` named is no longer kept. Start it again, with every answer so far. */
  | { end: 'evicted' };

/** After a `resume`, `used` and `events` hold only what is new. The counts are always of the whole run. */
export interface RunUsage {
  fuel: number;
  /** The part of `fuel` that earlier calls had already worked through. */
  fuelBefore?: number;
  tokens: number;
  /** The slots that were answered, in order. */
  used: Slot[];
  events: TraceEvent[];
  /** The workspace at the end, if the harness changed it. */
  workspace?: SourceFile[];
  /** Names the stopped run, for an attempt that goes on with it. */
  resume?: string;
}

export type SolveResult = RunUsage & Ending;
