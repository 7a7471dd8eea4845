import type { Sandbox } from '../../../sandbox/api.ts';

export interface Limits {
  /** By the clock, which CPU time cannot outrun. */
  ms: number;
  queries: number;
  /** Calls to the upstream and to the sandbox. */
  subrequests: number;
}

/** An invocation has five minutes of CPU, 1,000 queries and 10,000 subrequests. The rest is for the step under way. */
export const PIECE: Limits = { ms: 60_000, queries: 600, subrequests: 5000 };

export const UNLIMITED: Limits = { ms: Infinity, queries: Infinity, subrequests: Infinity };

/** Thrown to end a piece whose work is saved. */
export class Paused extends Error {}

/** What one invocation has used. */
export class Budget {
  queries = 0;
  subrequests = 0;
  readonly #limits: Limits;
  readonly #startedAt = Date.now();

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  get isSpent(): boolean {
    const { ms, queries, subrequests } = this.#limits;
    return Date.now() - this.#startedAt >= ms || this.queries >= queries || this.subrequests >= subrequests;
  }

  /** Makes a call that counts as a subrequest. */
  call<T>(send: () => T): T {
    this.subrequests++;
    return send();
  }

  metered(sandbox: Sandbox): Sandbox {
    return {
      typecheck: (job) => this.call(() => sandbox.typecheck(job)),
      solve: (job) => this.call(() => sandbox.solve(job)),
      test: (jobs) => this.call(() => sandbox.test(jobs)),
    };
  }
}
