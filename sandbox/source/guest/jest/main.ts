// The prelude for Jest and Vitest tests: all of the plain one, and Jest's globals.
import { JEST_MODULES } from '../host.ts';
import { evaluate, provide, testGlobals } from '../test/commonjs.ts';
import { uncaught } from '../test/main.ts';
import { finishFile } from '../test/runner.ts';
import { installTestGlobals, lockTestWorld } from '../test/setup.ts';
import { lacking } from '../test/unsupported.ts';
import { isPromise } from '../world/kinds.ts';
import { nextTimer as fireTimer } from '../world/timers.ts';
import { Asymmetric } from './asymmetric.ts';
import { declarers } from './declare.ts';
import { EXTENDED, expect } from './expect.ts';
import { jest } from './jest-object.ts';
import { defaults, runTests } from './runner.ts';
import { allowSpies } from './spies.ts';

export { define, importError, offerBuiltins, open, uncaught } from '../test/main.ts';

const globals = { ...declarers, expect, jest, vi: jest };
let ended = false;

/** A solution's own `then` could skip the callback that holds the assertions, so it is put behind a real promise. */
function thenable(value: { then?: unknown } | undefined): unknown {
  const then = value?.then;
  if (typeof then !== 'function') return value;
  const isPlain =
    isPromise(value) && Object.getPrototypeOf(value) === Promise.prototype && Reflect.ownKeys(value).length === 0;
  return isPlain ? value : new Promise((resolve, reject) => Reflect.apply(then, value, [resolve, reject]));
}

export function lockDown(): void {
  const module = { ...globals, ...lacking('vitest', ['assert', 'bench', 'expectTypeOf', 'onTestFinished']) };
  for (const name of JEST_MODULES) {
    provide(name, () => {
      if (name === 'vitest') defaults.context = { expect };
      return module;
    });
  }
  Object.assign(testGlobals, globals, { $petriAwait: { thenable } });
  installTestGlobals();
  const replaceable = allowSpies();
  // The test's console is the global one here, so that a spy on it hears the solution.
  Object.assign(testGlobals, { console: Reflect.get(globalThis, 'console') });
  lockTestWorld([module, Asymmetric, ...replaceable, ...EXTENDED], EXTENDED);
}

export async function runJest(wrapper: Parameters<typeof evaluate>[1], name: string): Promise<void> {
  try {
    await evaluate(name, wrapper, 'test');
    await runTests();
    await finishFile();
    ended = true;
  } catch (error) {
    uncaught(error);
  }
}

/** As under Jest, timers that are left when the last test ends never fire. */
export const nextTimer = (): boolean => !ended && fireTimer();
