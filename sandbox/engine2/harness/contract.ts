// The contract between a harness and Petri. A tree keeps the contract that its root shipped: no version may edit it.

export type TaskFormat = 'module' | 'script' | 'jest' | 'python';

export type Language = 'javascript' | 'typescript' | 'python';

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
  /**
   * `module` is an ES module. `script` is a sloppy-mode script that declares the symbols at its top level. `jest` is an
   * ES or CommonJS module, and `python` a Python one.
   */
  readonly format: TaskFormat;
  readonly language: Language;
  /** The files that a solution may write. The first is `entryFile`. */
  readonly solutionFiles: readonly string[];
  /** How many times `workspace.test()` may be called. */
  readonly feedback: number;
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
  /** One of the tree's roles. Without it, the tree's default model answers. */
  readonly model?: string;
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

export interface Tool {
  /** Up to 64 letters, digits, hyphens or underscores. */
  readonly name: string;
  readonly description: string;
  /** A JSON Schema of the type `object`. */
  readonly inputSchema: object;
}

export interface ToolCall {
  readonly id: string;
  readonly name: string;
  readonly input: unknown;
  /** When the arguments are not JSON, this holds their text and `input` is undefined. */
  readonly malformed?: string;
}

export interface ToolResult {
  readonly id: string;
  readonly content: string;
  readonly isError?: boolean;
}

export interface ChatReply extends ModelReply {
  readonly toolCalls: readonly ToolCall[];
}

export type Turn =
  | { readonly role: 'user'; readonly content: string | readonly ToolResult[] }
  | { readonly role: 'assistant'; readonly content: string; readonly toolCalls?: readonly ToolCall[] };

export interface ChatOptions extends Omit<ModelRequest, 'messages'> {
  readonly tools?: readonly Tool[];
  /** Turns to start from, for compaction or a branch. The first is the user's. */
  readonly history?: readonly Turn[];
}

export interface Chat {
  /** One turn at a time. After a reply with tool calls, the next turn is a result for each of them. */
  send(turn: string | readonly ToolResult[]): Promise<ChatReply>;
  /** The history, and each turn that was answered with its answer. */
  readonly turns: readonly Turn[];
}

/** Starts as the task's starter files. Paths are relative to the task's folder, such as `lib/a.mjs`. */
export interface Workspace {
  list(): string[];
  read(path: string): string | undefined;
  /** Throws a `TypeError` for a path outside the folder, or past 64 files or 256 KB. */
  write(path: string, contents: string): void;
  remove(path: string): void;
  files(): SourceFile[];
  /** Runs the task's own tests on the workspace, and gives their output but never their source. */
  test(): Promise<SandboxResult>;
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
  /**
   * Calls made at the same time are answered in the order that they were made. One that the provider refuses as too
   * long rejects with an error whose name is `RequestTooLongError`.
   */
  readonly model: {
    complete(request: ModelRequest): Promise<ModelReply>;
    chat(options?: ChatOptions): Chat;
  };
  readonly workspace: Workspace;
  readonly sandbox: { run(request: SandboxRequest): Promise<SandboxResult> };
  readonly budget: { state(): BudgetState };
  readonly log: { event(kind: string, data?: unknown): void };
  /** A number from 0 up to 1, seeded from the tree, the task and the run. */
  rng(): number;
}

/** The type of `solve`, which `index.ts` must export. */
export type Solve = (task: TaskView, ctx: HarnessContext) => Promise<Solution>;
