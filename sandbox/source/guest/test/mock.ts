import { mockTimers } from './fake-timers.ts';
import { lacking, unsupported } from './unsupported.ts';

type Implementation = (...args: unknown[]) => unknown;

interface Call {
  arguments: unknown[];
  this: unknown;
  result: unknown;
  error: unknown;
}

const ABSENT = lacking('mock', ['getter', 'module', 'property', 'setter']);

/** The spies of `node:test`: `fn`, `method` and `timers`. */
export function createMocks(): { reset(): void } {
  const restorers: (() => void)[] = [];
  let fakedTimers = false;

  function spy(original: Implementation, first: Implementation, undo?: () => void): Implementation {
    let current = first;
    let calls: Call[] = [];
    const once = new Map<number, Implementation>();
    const mock = {
      get calls(): Call[] {
        return [...calls];
      },
      callCount: (): number => calls.length,
      mockImplementationOnce: (next: Implementation, onCall = calls.length): void => void once.set(onCall, next),
      mockImplementation(next: Implementation): void {
        current = next;
      },
      resetCalls(): void {
        calls = [];
      },
      restore(): void {
        current = original;
        undo?.();
      },
    };
    restorers.push(mock.restore);

    return new Proxy(original, {
      get: (target, key) => (key === 'mock' ? mock : Reflect.get(target, key)),
      apply(_target, self, args) {
        const call: Call = { arguments: args, this: self, result: undefined, error: undefined };
        const chosen = once.get(calls.length) ?? current;
        once.delete(calls.length);
        try {
          call.result = Reflect.apply(chosen, self, args);
          return call.result;
        } catch (error) {
          call.error = error;
          throw error;
        } finally {
          calls.push(call);
        }
      },
    });
  }

  const restoreAll = (): void => {
    for (const restore of restorers.toReversed()) restore();
  };
  const mocks = {
    ...ABSENT,
    fn(
      original: Implementation = () => {},
      implementation: Implementation = original,
      options?: unknown,
    ): Implementation {
      if (options !== undefined || typeof implementation !== 'function') unsupported('the options of mock.fn');
      return spy(original, implementation);
    },
    method(
      owner: Record<PropertyKey, Implementation>,
      name: PropertyKey,
      implementation?: Implementation,
    ): Implementation {
      const original = owner[name];
      if (typeof original !== 'function') throw new TypeError(`${String(name)} is not a method.`);
      const put = (value: Implementation): boolean =>
        Reflect.defineProperty(owner, name, { value, writable: true, configurable: true });
      const replacement = spy(original, implementation ?? original, () => put(original));
      return put(replacement) ? replacement : unsupported('mock.method on a frozen object');
    },
    restoreAll,
    timers: {
      ...mockTimers,
      enable(options?: object): void {
        mockTimers.enable(options);
        fakedTimers = true;
      },
    },
    reset(): void {
      restoreAll();
      if (fakedTimers) mockTimers.reset();
      fakedTimers = false;
    },
  };
  return mocks;
}
