// Jest collects a whole file's tests first, and then runs them one at a time.
import { send } from '../host.ts';
import { describeFailure } from '../test/failure.ts';
import { type HookKind, settings, within } from '../test/scope.ts';
import { realClock } from '../world/timers.ts';
import { expectations, takeExpectations } from './expectations.ts';

export interface JestStep {
  body: (...args: unknown[]) => unknown;
  timeout: number | undefined;
}

/** How a test or a block was declared. `x` is a skip that is spelled `xtest`, `xit` or `xdescribe`. */
export type Marks = Partial<Record<'x' | 'skip' | 'todo' | 'only' | 'failing', boolean>>;

export interface Block {
  name: string;
  marks: Marks;
  hooks: Record<HookKind, JestStep[]>;
  children: (Block | Test)[];
}

export interface Test extends JestStep {
  name: string;
  marks: Marks;
}

export const newBlock = (name: string, marks: Marks): Block => ({
  name,
  marks,
  hooks: { before: [], after: [], beforeEach: [], afterEach: [] },
  children: [],
});

export const root = newBlock('', {});
/** A file that imports Vitest has a `context`, which a test is given where Jest gives `done`. */
export const defaults: { timeout: number; context?: object } = { timeout: 5000 };
/** The marks that occur anywhere in the file, and whether collecting is over. */
export const seen: Marks & { running?: true } = {};

/** A timer of the run's own clock fires only once every promise job has run. */
export const promisesRun = (): Promise<void> => new Promise((resolve) => realClock.start(resolve, 0));

/** Exercism marks with `x` the tests that a student turns on, and with `.skip` those that its own runner leaves out. */
function runs({ x, skip, todo, only }: Marks): boolean {
  if (todo) return false;
  return settings.runSkipped ? !(skip && seen.x) : !x && !skip && (only || !seen.only);
}

const hasWork = (node: Block | Test): boolean => ('children' in node ? node.children.some(hasWork) : runs(node.marks));

/** Calls a test or a hook, and gives a promise only if there is something to wait for. */
function start({ body, timeout = defaults.timeout }: JestStep, shared: object): Promise<unknown> | undefined {
  let result: unknown;
  if (body.length === 0 || defaults.context) result = body.call(shared, defaults.context);
  else {
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    const returned = body.call(shared, (error: unknown) => (error ? reject(error) : resolve()));
    result = Promise.all([returned, promise]);
  }
  if (result === undefined && expectations.pending.length === 0) return undefined;
  const finishing = async (): Promise<void> => {
    await result;
    while (expectations.pending.length > 0) await expectations.pending.shift();
  };
  return within(timeout, finishing());
}

/** Runs the steps until one throws. What it throws joins the failed expectations. */
async function attempt(steps: JestStep[], shared: object): Promise<void> {
  try {
    for (const step of steps) {
      const waiting = start(step, shared);
      if (waiting) await waiting;
    }
  } catch (error) {
    expectations.failed.add(error);
  }
}

function report(name: string, failing = false): void {
  const { made, planned, failed } = takeExpectations();
  if (planned === 'some' ? made === 0 : (planned ?? made) !== made)
    failed.add(new Error(`The test planned ${planned} assertions and made ${made}.`));
  const texts = [...failed].slice(0, 3).map(describeFailure);
  if (failing ? texts.length === 0 : texts.length > 0)
    send('failure', `FAIL ${name}\n${failing ? 'The test is marked as failing, and passed.' : texts.join('\n')}`);
}

async function runBlock(block: Block, before: JestStep[], after: JestStep[]): Promise<void> {
  const { hooks } = block;
  const beforeEach = [...before, ...hooks.beforeEach];
  const afterEach = [...hooks.afterEach, ...after];
  const runHooks = async (steps: JestStep[]): Promise<void> => {
    if (steps.length > 0 && hasWork(block)) await attempt(steps, {});
    report(block.name ? `a hook of ${block.name}` : 'a hook');
  };
  await runHooks(hooks.before);
  for (const child of block.children) {
    if ('children' in child) await runBlock(child, beforeEach, afterEach);
    else if (!runs(child.marks)) send('skipped');
    else {
      const shared = {};
      const name = child.name.slice(0, 300);
      send('registered');
      send('started', name);
      await attempt([...beforeEach, child], shared);
      for (const hook of afterEach) await attempt([hook], shared);
      report(name, child.marks.failing);
      send('finished');
    }
  }
  await runHooks(hooks.after);
}

export async function runTests(): Promise<void> {
  seen.running = true;
  await runBlock(root, [], []);
  // An expectation outside any test may still be waiting, or may fail in a promise job that is yet to run.
  await attempt([{ body: promisesRun, timeout: undefined }], {});
  report('outside any test');
}
