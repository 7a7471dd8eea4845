import { send } from '../host.ts';
import { delayOf, realClock, timers } from '../world/timers.ts';
import { describeFailure } from './failure.ts';

export type Body = (context: object, done?: (error?: unknown) => void) => unknown;
export type HookKind = 'before' | 'after' | 'beforeEach' | 'afterEach';

export interface Options {
  skip?: unknown;
  todo?: unknown;
  timeout?: number;
  plan?: number;
}

/** What the task says about how its tests run. */
export const settings = { runSkipped: false };

/** A timeout counts virtual time, which passes only while the test waits for timers. */
export function within(ms: number | undefined, work: Promise<unknown>): Promise<unknown> {
  if (ms === undefined || !Number.isFinite(ms)) return work;
  return new Promise((resolve, reject) => {
    const timer = realClock.start(() => reject(new Error(`The test timed out after ${ms} ms.`)), delayOf(ms));
    work.then(resolve, reject).finally(() => timers.clearTimeout(timer));
  });
}

/** Calls a test or a hook. One that takes a second parameter is finished when it calls that. */
export async function invoke(body: Body, context: object): Promise<void> {
  if (body.length < 2) await body.call(context, context);
  else {
    await new Promise<void>((resolve, reject) => {
      body.call(context, context, (error) => (error ? reject(error) : resolve()));
    });
  }
}

/** The file, a suite or a test: something that has hooks, and children that run one after another. */
export class Scope {
  readonly name: string;
  readonly fullName: string;
  readonly parent: Scope | undefined;
  readonly hooks: Record<HookKind, Body[]> = { before: [], after: [], beforeEach: [], afterEach: [] };
  /** A test that is marked as to do may fail. */
  todo: boolean;
  #last: Promise<unknown> | undefined;

  constructor(name: string, parent: Scope | undefined, options: Options) {
    this.name = name;
    this.parent = parent;
    this.fullName = parent?.fullName ? `${parent.fullName} > ${name}` : name;
    this.todo = Boolean(options.todo || parent?.todo);
  }

  /** Runs `work` after everything that was queued here before it. */
  enqueue(work: () => Promise<void>): Promise<void> {
    const queued = (this.#last ?? Promise.resolve()).then(work);
    this.#last = queued;
    return queued;
  }

  fail(error: unknown): void {
    const text = describeFailure(error);
    if (!this.todo) send('failure', `FAIL ${this.fullName.slice(0, 300) || 'a hook'}\n${text}`);
  }

  /** Does the work, and reports what it throws as this scope's failure. */
  async guard(work: () => unknown): Promise<void> {
    try {
      await work();
    } catch (error) {
      this.fail(error);
    }
  }

  /** The hooks that surround each test in this scope, in the order that they run. */
  around(kind: 'beforeEach' | 'afterEach'): Body[] {
    const outer = this.parent?.around(kind) ?? [];
    return kind === 'beforeEach' ? [...outer, ...this.hooks[kind]] : [...this.hooks[kind], ...outer];
  }

  /** Runs the `before` hooks that have not run yet. */
  async open(): Promise<void> {
    for (const hook of this.hooks.before.splice(0)) await this.guard(() => invoke(hook, { name: this.name }));
  }

  /** Waits for every child, even one that is queued meanwhile, and then runs the `after` hooks. */
  async close(context: object): Promise<void> {
    for (let awaited: unknown; awaited !== this.#last; ) {
      awaited = this.#last;
      await awaited;
    }
    if (this.hooks.before.length > 0) await this.open();
    for (const hook of this.hooks.after.splice(0)) await this.guard(() => invoke(hook, context));
  }
}
