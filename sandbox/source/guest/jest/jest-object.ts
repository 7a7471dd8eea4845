// `jest`, which Vitest calls `vi`.
import {
  advanceBy,
  advancePending,
  advanceTo,
  fakeClock,
  finish,
  isFaking,
  setTime,
  startFaking,
  stopFaking,
} from '../test/fake-timers.ts';
import { lacking, unsupported } from '../test/unsupported.ts';
import { allMocks, type Implementation, mockFunction, recordOf } from './mock-function.ts';
import { defaults, promisesRun } from './runner.ts';
import { spyOn } from './spies.ts';

const MOST_TIMERS = 100_000;

function* advanceAll(): Generator<void> {
  for (let fired = 0; fakeClock().fireNext(); fired++) {
    if (fired === MOST_TIMERS) throw new Error(`Stopped after ${MOST_TIMERS} timers, which seem to have no end.`);
    yield;
  }
}

function* advanceToNext(steps: unknown = 1): Generator<void> {
  for (let i = 0; i < Number(steps); i++) yield* advanceTo(fakeClock().queue.at(-1)?.due ?? fakeClock().now);
}

const ADVANCES = {
  advanceTimersByTime: advanceBy,
  advanceTimersToNextTimer: advanceToNext,
  runAllTimers: advanceAll,
  runOnlyPendingTimers: advancePending,
};

interface FakeOptions {
  now?: unknown;
  doNotFake?: string[];
  toFake?: string[];
  advanceTimers?: unknown;
  shouldAdvanceTime?: unknown;
}

/** These give `jest`, so that calls can be chained. */
const CHAINED: Record<string, (argument: never) => void> = {
  clearAllMocks: allMocks.clear,
  resetAllMocks: allMocks.reset,
  restoreAllMocks: allMocks.restore,
  useRealTimers: stopFaking,
  useFakeTimers({ now = Date.now(), doNotFake, toFake, ...rest }: FakeOptions = {}) {
    if (rest.advanceTimers || rest.shouldAdvanceTime) unsupported('fake timers that advance by themselves');
    startFaking(now, (api) => (toFake?.includes(api) ?? true) && !doNotFake?.includes(api));
  },
  setSystemTime(time: unknown) {
    if (isFaking()) setTime(time);
    else startFaking(time, (api) => api === 'Date');
  },
  clearAllTimers: () => isFaking() && fakeClock().queue.splice(0),
  setTimeout: (timeout: number) => Object.assign(defaults, { timeout }),
};

export const jest: Record<string, unknown> = {
  ...lacking('jest', [
    ...['mock', 'doMock', 'unmock', 'requireActual', 'importActual', 'resetModules', 'isolateModules', 'hoisted'],
    ...['replaceProperty', 'retryTimes', 'runAllTicks', 'stubEnv', 'stubGlobal', 'waitFor'],
  ]),
  fn: (implementation?: Implementation) => mockFunction(implementation),
  spyOn,
  mocked: (value: unknown) => value,
  isMockFunction: (value: unknown) => recordOf(value) !== undefined,
  isFakeTimers: isFaking,
  getTimerCount: () => fakeClock().queue.length,
  now: Date.now,
};

for (const [name, act] of Object.entries(CHAINED)) {
  jest[name] = (...args: unknown[]) => {
    Reflect.apply(act, undefined, args);
    return jest;
  };
}

for (const [name, advance] of Object.entries(ADVANCES)) {
  // Jest only warns when the timers are real, and tests call these in `afterEach` either way.
  jest[name] = (amount: unknown) => void (isFaking() && finish(advance(amount)));
  jest[`${name}Async`] = async (amount: unknown) => {
    await promisesRun();
    if (isFaking()) for (const _ of advance(amount)) await promisesRun();
  };
}
