import { log } from '../world/console.ts';
import { assertions } from './assert.ts';
import { createMocks } from './mock.ts';
import type { Body, Scope } from './scope.ts';
import { lacking, unsupported } from './unsupported.ts';

const ABSENT_ASSERTIONS = lacking('t.assert', ['snapshot', 'fileSnapshot']);

/** What the runner needs to know of a test once its body has ended. */
export interface Progress {
  planned: number | undefined;
  /** Assertions made through `t.assert`, and subtests. */
  counted: number;
  mocks?: ReturnType<typeof createMocks>;
}

/** The `t` that a test gets. */
export class TestContext {
  readonly name: string;
  readonly fullName: string;
  /** Bound, because tests pass it around. */
  readonly test: (...args: unknown[]) => Promise<void>;
  readonly #scope: Scope;
  readonly #progress: Progress;

  constructor(scope: Scope, progress: Progress, subtest: (args: unknown[]) => Promise<void>) {
    this.name = scope.name;
    this.fullName = scope.fullName;
    this.#scope = scope;
    this.#progress = progress;
    this.test = (...args) => {
      progress.counted++;
      return subtest(args);
    };
  }

  get assert(): object {
    const counting = Object.entries(assertions).map(([name, assertion]) => [
      name,
      (...args: unknown[]): unknown => {
        this.#progress.counted++;
        return Reflect.apply(assertion, undefined, args);
      },
    ]);
    const value = { ...Object.fromEntries(counting), ...ABSENT_ASSERTIONS };
    Object.defineProperty(this, 'assert', { value });
    return value;
  }

  get mock(): object {
    this.#progress.mocks ??= createMocks();
    return this.#progress.mocks;
  }

  get signal(): never {
    return unsupported('t.signal');
  }

  waitFor(): never {
    return unsupported('t.waitFor');
  }

  plan(count: number): void {
    this.#progress.planned = count;
  }

  diagnostic(message: unknown): void {
    log(message);
  }

  /** As in Node, the body goes on, and still fails if it throws. */
  skip(): void {}

  runOnly(): void {}

  todo(): void {
    this.#scope.todo = true;
  }

  before(hook: Body): void {
    this.#scope.hooks.before.push(hook);
  }

  after(hook: Body): void {
    this.#scope.hooks.after.push(hook);
  }

  beforeEach(hook: Body): void {
    this.#scope.hooks.beforeEach.push(hook);
  }

  afterEach(hook: Body): void {
    this.#scope.hooks.afterEach.push(hook);
  }
}
