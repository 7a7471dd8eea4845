// One run of a harness, as its caller sees it across the sandbox's stops.
import type {
  Attempt,
  FinalEnding,
  MissingReply,
  RunUsage,
  SolveResult,
  TestAsk,
  TestResult,
} from '../../../sandbox/api.ts';
import type { Reply } from '../../../schema/tape.ts';
import { sum } from '../../../stats/statistics.ts';
import type { Transcript } from './transcript.ts';

/** With `empty`, every reply is empty: a harness that still passes knew the answer. */
export interface RunPlan {
  run: number;
  empty?: boolean;
}

/** A whole run, or as much of it as the replies allow. Its fuel includes the tests that the harness asked for. */
export type Solved = Pick<RunUsage, 'fuel' | 'tokens' | 'used' | 'events' | 'workspace'> &
  (FinalEnding | { end: 'missing'; missing: MissingReply[] });

export class DrivenRun {
  readonly plan: RunPlan;
  readonly seed: string;
  /** The results of all the tests that it has asked for. */
  readonly tested: TestResult[] = [];
  missing: MissingReply[] = [];
  readonly #transcript: Transcript;
  #last: SolveResult | undefined;
  #used: RunUsage['used'] = [];
  #events: RunUsage['events'] = [];
  #testsGiven = 0;

  constructor(plan: RunPlan, seed: string, transcript: Transcript) {
    this.plan = plan;
    this.seed = seed;
    this.#transcript = transcript;
  }

  get harnessFuel(): number {
    return this.#last?.fuel ?? 0;
  }

  get fuel(): number {
    return this.harnessFuel + sum(this.tested.map(({ fuel }) => fuel));
  }

  /** The tests that it waits for. */
  get tests(): TestAsk[] {
    return this.#last?.end === 'testing' ? this.#last.tests.slice(this.tested.length - this.#testsGiven) : [];
  }

  /** Whether the sandbox could take it further with what is known now. */
  get canGoOn(): boolean {
    const end = this.#last?.end;
    if (end === 'missing') return this.missing.some((slot) => this.#transcript.reply(slot));
    return end === 'testing' ? this.tests.length === 0 : end === undefined || end === 'evicted';
  }

  /** A run that is resumed needs only the answers that it stopped for. Any other starts again, and needs them all. */
  next(): { attempt: Attempt; replies: Reply[] } {
    const resume = this.#last?.resume;
    const tested = this.tested.slice(resume === undefined ? 0 : this.#testsGiven);
    const requests = resume === undefined ? undefined : new Set(this.missing.map((slot) => slot.request));
    const replies = this.plan.empty ? [] : this.#transcript.repliesTo(requests);
    return {
      attempt: { ...this.plan, seed: this.seed, resume, tested: tested.length > 0 ? tested : undefined },
      replies: replies.filter(({ run }) => run === this.plan.run),
    };
  }

  /** Takes the sandbox's answer to `next()`. */
  took(result: SolveResult): void {
    if (this.#last?.resume === undefined) {
      this.#used = [];
      this.#events = [];
    }
    this.#used.push(...result.used);
    this.#events.push(...result.events);
    this.#testsGiven = this.tested.length;
    this.missing = result.end === 'missing' ? result.missing.map((wanted) => this.#transcript.asked(wanted)) : [];
    this.#last = result;
  }

  /** Nothing if the fuel ran out while it could still have gone on. */
  get solved(): Solved | undefined {
    if (!this.#last) return undefined;
    const { resume: _, fuelBefore: __, ...last } = this.#last;
    const usage = { fuel: this.fuel, used: this.#used, events: this.#events };
    if (last.end === 'missing') return { ...last, ...usage, missing: this.missing };
    return last.end === 'solved' || last.end === 'failed' ? { ...last, ...usage } : undefined;
  }
}
