import type { BudgetState, ModelReply } from '../../../harness/contract.ts';
import type { SourceFile } from '../../../schema/fields.ts';
import { requestId, slotKey } from '../../../schema/slots.ts';
import type { ModelCall, Reply, Slot } from '../../../schema/tape.ts';
import { cutText } from '../../../schema/text.ts';
import type { MissingReply, SolveJob, SolveResult, TestResult } from '../../api.ts';
import type { Refusal, Signal } from '../guest/host.ts';
import { ENGINE_LIMITS } from '../limits.ts';
import type { Halt } from '../vm/machine.ts';
import type { Vm } from '../vm/vm.ts';
import { Events } from './events.ts';
import { filesProblem } from './solution.ts';

export interface Draft {
  files: SourceFile[];
  test: string;
}

/** What all the attempts of one job have in common. */
export interface Setting {
  job: SolveJob;
  replies: Map<string, Reply>;
  check(draft: Draft, seed: string): TestResult;
}

type Asked = { slot: Slot; call: ModelCall; label?: string; size: number };
type Ending = DistributiveOmit<SolveResult, 'fuel' | 'tokens' | 'used' | 'events'>;
type DistributiveOmit<T, K extends PropertyKey> = T extends unknown ? Omit<T, K> : never;

const failure = (error: string): Ending => ({ end: 'failed', outcome: 'harness-error', error });
const refuse = (name: Refusal['name'], message: string): string => JSON.stringify({ name, message } satisfies Refusal);
const overBudget = (limit: number, what: string): string =>
  refuse('BudgetExceededError', `The task's budget of ${limit} ${what} is used up.`);

/** The host's side of one harness run: the budget, the queue of requests and the trace. */
export class Attempt {
  ending: Ending | undefined;
  private readonly setting: Setting;
  private readonly attempt: SolveJob['attempts'][number];
  private readonly events = new Events();
  private readonly queue: (Asked | Draft)[] = [];
  private readonly asked: Slot[] = [];
  private readonly used: Slot[] = [];
  private tokens = 0;
  private checks = 0;
  private checksRun = 0;

  constructor(setting: Setting, attempt: SolveJob['attempts'][number]) {
    this.setting = setting;
    this.attempt = attempt;
  }

  hear(signal: Signal, text: string): string | undefined {
    if (signal === 'complete') return this.admitCall(text);
    if (signal === 'check') return this.admitCheck(text);
    if (signal === 'budget') return JSON.stringify(this.budget());
    if (signal === 'log') return this.events.log('console', JSON.stringify(text)) ? undefined : 'full';
    if (signal === 'event') {
      const [kind, data]: [string, string?] = JSON.parse(text);
      return this.events.log(kind, data) ? undefined : 'full';
    }
    if (signal === 'solved') this.finish(JSON.parse(text));
    if (signal === 'uncaught') this.fail(text);
    return undefined;
  }

  /** Answers the oldest request, and says whether there was one. */
  answerNext(vm: Vm): boolean {
    const next = this.queue[0];
    if (!next) return false;
    const answer = 'slot' in next ? this.replyTo(next) : this.runCheck(vm, next);
    if (!answer) return true;
    this.queue.shift();
    vm.call('answer', JSON.stringify(answer));
    return true;
  }

  fail(error: string): void {
    this.ending ??= failure(cutText(error, ENGINE_LIMITS.outputBytes));
  }

  result(halt: Halt | undefined, fuel: number): SolveResult {
    if (halt) this.ending ??= { end: 'failed', outcome: halt.outcome, error: `The harness ${halt.reason}.` };
    const ending = this.ending ?? failure('solve() waits for a promise that never settles.');
    return { ...ending, fuel, tokens: this.tokens, used: this.used, events: this.events.list() };
  }

  private budget(): BudgetState {
    const { calls, tokens, sandboxRuns } = this.setting.job.budget;
    return {
      callsUsed: this.asked.length,
      callsLeft: calls - this.asked.length,
      tokensUsed: this.tokens,
      tokensLeft: Math.max(0, tokens - this.tokens),
      sandboxRunsUsed: this.checks,
      sandboxRunsLeft: sandboxRuns - this.checks,
    };
  }

  private admitCall(text: string): string | undefined {
    const { budget, model } = this.setting.job;
    if (this.asked.length >= budget.calls) return overBudget(budget.calls, 'model calls');
    if (this.tokens >= budget.tokens) return overBudget(budget.tokens, 'tokens');
    // A miss returns every waiting request, so their sum is bounded too.
    if (this.queue.reduce((sum, it) => sum + ('size' in it ? it.size : 0), text.length) > ENGINE_LIMITS.requestBytes) {
      return refuse('TypeError', 'The requests that wait together are too large. Send them one after another.');
    }
    const { call, label }: Pick<Asked, 'call' | 'label'> = JSON.parse(text);
    const request = requestId(model, call);
    const slot = { request, run: this.attempt.run, repeat: this.asked.filter((it) => it.request === request).length };
    this.asked.push(slot);
    this.queue.push({ slot, call, label, size: text.length });
    return undefined;
  }

  private admitCheck(text: string): string | undefined {
    const { sandboxRuns } = this.setting.job.budget;
    if (this.checks >= sandboxRuns) return overBudget(sandboxRuns, 'sandbox runs');
    const draft: Draft = JSON.parse(text);
    const problem = filesProblem(draft.files);
    if (problem) return refuse('TypeError', `The draft is not valid: ${problem}.`);
    this.checks++;
    this.queue.push(draft);
    return undefined;
  }

  private recorded(slot: Slot): Reply | undefined {
    if (!this.attempt.empty) return this.setting.replies.get(slotKey(slot));
    return { ...slot, text: '', stopReason: 'end_turn', inputTokens: 0, outputTokens: 0 };
  }

  private replyTo({ slot, call, label }: Asked): ModelReply | undefined {
    const reply = this.recorded(slot);
    if (!reply) {
      const missing = this.queue.flatMap((it): MissingReply[] =>
        'slot' in it && !this.recorded(it.slot) ? [{ ...it.slot, call: it.call }] : [],
      );
      this.ending = { end: 'missing', missing };
      return undefined;
    }
    const { text, stopReason, inputTokens, outputTokens } = reply;
    this.tokens += inputTokens + outputTokens;
    this.used.push(slot);
    this.events.call(label, call, reply);
    return { text, stopReason, inputTokens, outputTokens };
  }

  private runCheck(vm: Vm, draft: Draft): Pick<TestResult, 'outcome' | 'output'> {
    const { outcome, output, fuel } = this.setting.check(draft, `${this.attempt.seed}/check/${this.checksRun++}`);
    this.events.add({ type: 'check', outcome, output });
    vm.machine.charge(fuel);
    return { outcome, output };
  }

  private finish({ files, notes }: { files: SourceFile[]; notes?: string }): void {
    const problem = filesProblem(files);
    if (problem) this.fail(`The solution is not valid: ${problem}.`);
    // A provider bills for a call whether or not the harness waits for its reply.
    for (const request of this.queue) if (!this.ending && 'slot' in request) this.replyTo(request);
    this.ending ??= {
      end: 'solved',
      files,
      ...(notes !== undefined && { notes: cutText(notes, ENGINE_LIMITS.notesBytes) }),
    };
  }
}
