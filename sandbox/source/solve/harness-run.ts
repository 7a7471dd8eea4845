import type { BudgetState } from '../../../harness/contract.ts';
import type { SourceFile } from '../../../schema/fields.ts';
import type { Reply, Slot } from '../../../schema/tape.ts';
import { cutText } from '../../../schema/text.ts';
import type { Attempt, Ending, SolveJob, SolveResult, TestAsk, TestResult } from '../../api.ts';
import type { Answered, ModelAnswer, ModelAsk, TurnAsk } from '../guest/harness/wire.ts';
import type { Refusal, Signal } from '../guest/host.ts';
import { ENGINE_LIMITS } from '../limits.ts';
import { Calls, type PendingCall, slotOf } from './calls.ts';
import { Events } from './events.ts';
import { filesProblem, repeatedPath } from './solution.ts';
import { WorkspaceFiles } from './workspace.ts';

/** What the caller has brought to answer a run's requests with. */
export interface Answers {
  reply(slot: Slot): Reply | undefined;
  /** Takes the next one. */
  tested(): TestResult | undefined;
}

type Request = { size: number } & ({ call: PendingCall } | { test: TestAsk });

/** How many waiting tests are handed to the caller at once. */
const TESTS_AT_ONCE = 8;

const refuse = (name: Refusal['name'], message: string): string => JSON.stringify({ name, message } satisfies Refusal);
const overBudget = (limit: number, what: string): string =>
  refuse('BudgetExceededError', `The task's budget of ${limit} ${what} is used up.`);

/** The host's side of one harness run: the budget, the queue of requests, the workspace and the trace. */
export class HarnessRun {
  ending: Ending | undefined;
  /** About how much text it holds. */
  held = 0;
  readonly #job: Pick<SolveJob, 'model' | 'models' | 'budget'>;
  readonly #feedback: number;
  readonly #calls: Calls;
  readonly #workspace: WorkspaceFiles;
  readonly #charge: (fuel: number) => void;
  readonly #events = new Events();
  readonly #queue: Request[] = [];
  readonly #used: Slot[] = [];
  #tokens = 0;
  #drafts = 0;
  #workspaceTests = 0;

  /** `charge` bills the run for the host's work. */
  constructor({ model, models, budget, task }: SolveJob, { run }: Attempt, charge: (fuel: number) => void) {
    this.#job = { model, models, budget };
    this.#feedback = task.feedback ?? 0;
    this.#calls = new Calls(run);
    this.#workspace = new WorkspaceFiles(task.starterFiles);
    this.#charge = charge;
  }

  hear(signal: Signal, text: string): string | undefined {
    switch (signal) {
      case 'complete':
      case 'turn':
        return this.#admitCall(JSON.parse(text), text.length);
      case 'draft':
        return this.#admitDraft(JSON.parse(text), text.length);
      case 'test':
        return this.#admitWorkspaceTest();
      case 'budget':
        return JSON.stringify(this.#budget());
      case 'log':
        return this.#events.log('console', JSON.stringify(text)) ? undefined : 'full';
      case 'event': {
        const [kind, data]: [string, string?] = JSON.parse(text);
        return this.#events.log(kind, data) ? undefined : 'full';
      }
      case 'solved':
        this.#finish(JSON.parse(text));
        return undefined;
      case 'uncaught':
        this.fail(text);
        return undefined;
      default:
        return this.#useWorkspace(signal, text);
    }
  }

  readonly isOver = (): boolean => this.ending !== undefined;

  get isWaiting(): boolean {
    return this.#queue.length > 0;
  }

  /** Takes the oldest request off the queue and gives its answer, if the caller has brought one. */
  answerNext(answers: Answers): Answered<unknown> | undefined {
    const [next] = this.#queue;
    const answer = next && ('call' in next ? this.#replyTo(next.call, answers) : this.#resultOf(next.test, answers));
    if (answer) this.#queue.shift();
    return answer;
  }

  /** What the caller must bring before the oldest request can be answered. */
  needs(answers: Answers): Ending {
    const firstCall = this.#queue.findIndex((request) => 'call' in request);
    const leading = this.#queue.slice(0, Math.min(firstCall < 0 ? TESTS_AT_ONCE : firstCall, TESTS_AT_ONCE));
    const tests = leading.flatMap((request) => ('test' in request ? [request.test] : []));
    return tests.length > 0 ? { end: 'testing', tests } : this.#missing(answers);
  }

  /** A provider bills for a call whether or not the harness waits for its reply. */
  settle(answers: Answers): void {
    if (this.ending?.end !== 'solved') return;
    const missing = this.#missing(answers);
    if (missing.missing.length > 0) this.ending = missing;
    else for (const request of this.#queue) if ('call' in request) this.#replyTo(request.call, answers);
  }

  fail(error: string, outcome: 'harness-error' | 'timeout' | 'crash' = 'harness-error'): void {
    this.ending ??= { end: 'failed', outcome, error: cutText(error, ENGINE_LIMITS.outputBytes) };
  }

  /** It holds the slots and the events since the last result. */
  result(ending: Ending, fuel: number): SolveResult {
    const isFinal = ending.end === 'solved' || ending.end === 'failed';
    const workspace = isFinal && this.#workspace.touched && { workspace: this.#workspace.files() };
    return {
      ...ending,
      ...workspace,
      fuel,
      tokens: this.#tokens,
      used: this.#used.splice(0),
      events: this.#events.take(),
    };
  }

  #missing(answers: Answers): Extract<Ending, { end: 'missing' }> {
    const wanted = this.#queue.flatMap((request) => ('call' in request ? [request.call.wanted] : []));
    return { end: 'missing', missing: wanted.filter((slot) => !answers.reply(slot)) };
  }

  #budget(): BudgetState {
    const { calls, tokens, sandboxRuns } = this.#job.budget;
    return {
      callsUsed: this.#calls.count,
      callsLeft: calls - this.#calls.count,
      tokensUsed: this.#tokens,
      tokensLeft: Math.max(0, tokens - this.#tokens),
      sandboxRunsUsed: this.#drafts,
      sandboxRunsLeft: sandboxRuns - this.#drafts,
    };
  }

  #useWorkspace(signal: Signal, text: string): string | undefined {
    const workspace = this.#workspace;
    if (signal === 'read') return workspace.read(text);
    this.#charge(workspace.size);
    if (signal === 'list') return JSON.stringify(workspace.files().map(({ path }) => path));
    if (signal === 'remove') workspace.remove(text);
    const problem = signal === 'write' ? workspace.write(JSON.parse(text)) : undefined;
    return problem && refuse('TypeError', `The workspace cannot take that file: ${problem}.`);
  }

  #admitCall(ask: ModelAsk | TurnAsk, size: number): string | undefined {
    const { budget, model, models = [] } = this.#job;
    if (this.#calls.count >= budget.calls) return overBudget(budget.calls, 'model calls');
    if (this.#tokens >= budget.tokens) return overBudget(budget.tokens, 'tokens');
    // A miss returns every waiting request, so their sum is bounded too.
    if (this.#queue.reduce((sum, it) => sum + ('call' in it ? it.size : 0), size) > ENGINE_LIMITS.requestBytes) {
      return refuse('TypeError', 'The requests that wait together are too large. Send them one after another.');
    }
    const role = 'chat' in ask ? ask.opening?.role : ask.role;
    const named = role === undefined ? model : models.find((known) => known.role === role)?.model;
    if (named === undefined) {
      const roles = models.map((known) => known.role).join(', ') || 'none';
      return refuse(
        'TypeError',
        `The tree has no model with the role ${JSON.stringify(role?.slice(0, 40))}. Its roles: ${roles}.`,
      );
    }
    this.#queue.push({ size, call: 'chat' in ask ? this.#calls.turn(named, ask) : this.#calls.complete(named, ask) });
    return undefined;
  }

  #admitDraft(draft: TestAsk, size: number): string | undefined {
    const { sandboxRuns } = this.#job.budget;
    if (this.#drafts >= sandboxRuns) return overBudget(sandboxRuns, 'sandbox runs');
    const problem = filesProblem(this.#workspace.changed(draft.files));
    if (problem) return refuse('TypeError', `The draft is not valid: ${problem}.`);
    if (this.#queue.reduce((sum, it) => sum + it.size, size) > ENGINE_LIMITS.waitingBytes) {
      return refuse('TypeError', 'The drafts that wait together are too large. Run them one after another.');
    }
    this.#drafts++;
    this.#queue.push({ size, test: draft });
    return undefined;
  }

  #admitWorkspaceTest(): string | undefined {
    if (this.#workspaceTests >= this.#feedback) return overBudget(this.#feedback, 'runs of its own tests');
    this.#workspaceTests++;
    this.#queue.push({ size: 0, test: { files: this.#workspace.changed() } });
    return undefined;
  }

  #replyTo(call: PendingCall, answers: Answers): Answered<ModelAnswer> | undefined {
    const reply = answers.reply(call.wanted);
    if (!reply) return undefined;
    const { text, stopReason, inputTokens, outputTokens, toolCalls, tooLong } = reply;
    this.#tokens += inputTokens + outputTokens;
    this.held += text.length + (reply.payload?.length ?? 0);
    this.#used.push(slotOf(call.wanted));
    this.#events.call(call, reply);
    if (tooLong !== undefined) return { refusal: { name: 'RequestTooLongError', message: tooLong } };
    const calls = toolCalls?.map((made) => ({ id: made.id, name: made.name, arguments: made.arguments }));
    return {
      value: { text, stopReason, inputTokens, outputTokens, toolCalls: calls, said: this.#calls.answered(call, reply) },
    };
  }

  #resultOf({ test }: TestAsk, answers: Answers): Answered<unknown> | undefined {
    const tested = answers.tested();
    if (!tested) return undefined;
    const { outcome, output } = tested;
    this.#events.add({ type: 'check', outcome, output, ...(test === undefined && { workspace: true }) });
    return { value: { outcome, output } };
  }

  #finish({ files, notes }: { files: SourceFile[]; notes?: string }): void {
    const problem = filesProblem(this.#workspace.changed(files)) ?? repeatedPath(files);
    if (problem) this.fail(`The solution is not valid: ${problem}.`);
    this.ending ??= {
      end: 'solved',
      files,
      ...(notes !== undefined && { notes: cutText(notes, ENGINE_LIMITS.notesBytes) }),
    };
  }
}
