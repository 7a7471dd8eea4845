// The contract between a harness and Petri. A tree keeps the contract that its root shipped: no version may edit it.

export type TaskFormat = 'module' | 'script';

/** `timeout` is out of fuel. `crash` is out of memory or depth. */
export type Outcome = 'pass' | 'fail' | 'timeout' | 'crash' | 'harness-error';

export interface SourceFile {
  readonly path: string;
  readonly contents: string;
}

export interface SymbolSpec {
  readonly name: string;
  readonly signature: string;
}

/** All that a harness may know about a task. It never includes the tests. */
export interface TaskView {
  readonly taskId: string;
  readonly prompt: string;
  /** The path that the solution must be written to. */
  readonly entryFile: string;
  readonly exportedSymbols: readonly SymbolSpec[];
  readonly starterFiles: readonly SourceFile[];
  readonly constraints: readonly string[];
  /** `module` is an ES module. `script` is a sloppy-mode script that declares the symbols at its top level. */
  readonly format: TaskFormat;
}

export interface Solution {
  /** Laid over the task's starter files. */
  readonly files: readonly SourceFile[];
  readonly notes?: string;
}

export interface Message {
  readonly role: 'user' | 'assistant';
  readonly content: string;
}

export type Effort = 'low' | 'medium' | 'high' | 'xhigh' | 'max';

export interface ModelRequest {
  readonly messages: readonly Message[];
  readonly system?: string;
  /** Default 16,000. A model's thinking counts toward it. */
  readonly maxTokens?: number;
  /** From 0 to 1. Some models refuse any value. */
  readonly temperature?: number;
  readonly stopSequences?: readonly string[];
  readonly effort?: Effort;
  /** Names the call in the trace. It is not sent, and changing it needs no new recording. */
  readonly label?: string;
}

export interface ModelReply {
  readonly text: string;
  /** The provider's word, such as `end_turn`, `max_tokens`, `stop_sequence` or `refusal`. */
  readonly stopReason: string;
  readonly inputTokens: number;
  readonly outputTokens: number;
}

export interface SandboxRequest {
  /** The draft, laid over the task's starter files. */
  readonly files: readonly SourceFile[];
  /** A test in the task's format. A test that makes no assertion fails. */
  readonly test: string;
}

export interface SandboxResult {
  readonly outcome: Outcome;
  readonly output: string;
}

export interface BudgetState {
  readonly callsUsed: number;
  readonly callsLeft: number;
  readonly tokensUsed: number;
  readonly tokensLeft: number;
  readonly sandboxRunsUsed: number;
  readonly sandboxRunsLeft: number;
}

/** Fresh for each task. Past the budget, a call rejects with an error whose name is `BudgetExceededError`. */
export interface HarnessContext {
  /** Calls made at the same time are answered in the order that they were made. */
  readonly model: { complete(request: ModelRequest): Promise<ModelReply> };
  readonly sandbox: { run(request: SandboxRequest): Promise<SandboxResult> };
  readonly budget: { state(): BudgetState };
  readonly log: { event(kind: string, data?: unknown): void };
  /** A number from 0 up to 1, seeded from the tree, the task and the run. */
  rng(): number;
}

/** The type of `solve`, which `index.ts` must export. */
export type Solve = (task: TaskView, ctx: HarnessContext) => Promise<Solution>;
