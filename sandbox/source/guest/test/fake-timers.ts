// The clock that `mock.timers` and Jest's fake timers drive. The globals stay the same functions, and change clocks.
import { ENGINE_LIMITS } from '../../limits.ts';
import { Clock, inUse, realClock } from '../world/timers.ts';
import { unsupported } from './unsupported.ts';

const { epochMs } = ENGINE_LIMITS;
const APIS = {
  setTimeout: 'setTimeout',
  setInterval: 'setInterval',
  setImmediate: 'setImmediate',
  Date: 'date',
} as const;

/** QuickJS reads the time as unsigned nanoseconds. */
const LATEST = Date.UTC(2500, 0);

let fake: Clock | undefined;

export const isFaking = (): boolean => fake !== undefined;

export function fakeClock(): Clock {
  if (!fake) throw new Error('Fake timers are not in use.');
  return fake;
}

export function setTime(time: unknown): void {
  const ms = typeof time === 'string' ? Date.parse(time) : Number(time);
  if (!(ms >= 0 && ms < LATEST)) unsupported('a fake time outside the years 1970 to 2499');
  const clock = fakeClock();
  clock.offset = ms - epochMs - clock.now;
  clock.moveTo(clock.now);
}

export function startFaking(time: unknown, fakes: (api: string) => boolean): void {
  stopFaking();
  fake = new Clock();
  for (const [api, use] of Object.entries(APIS)) if (fakes(api)) inUse[use] = fake;
  setTime(time);
}

export function stopFaking(): void {
  fake = undefined;
  for (const use of Object.values(APIS)) inUse[use] = realClock;
  realClock.moveTo(realClock.now);
}

/** Fires the timers that are due by `until`, and yields after each, so that an async caller can let promises run. */
export function* advanceTo(until: number): Generator<void> {
  const clock = fakeClock();
  if (!(until >= clock.now && until + clock.offset + epochMs < LATEST))
    throw new TypeError('Timers advance by a number of milliseconds that is not negative.');
  while (clock.fireNext(until)) yield;
  clock.moveTo(Math.max(until, clock.now));
}

export const advanceBy = (ms: unknown): Generator<void> => advanceTo(fakeClock().now + Number(ms));

/** As far as the last timer that is waiting now. */
export const advancePending = (): Generator<void> => advanceTo(fakeClock().queue[0]?.due ?? fakeClock().now);

export function finish(steps: Iterable<void>): void {
  for (const _ of steps);
}

export const mockTimers = {
  enable({ apis, now = 0 }: { apis?: string[]; now?: unknown } = {}): void {
    if (fake) throw new Error('Mock timers are already enabled.');
    startFaking(now, (api) => apis?.includes(api) ?? true);
  },
  tick: (ms: unknown = 1): void => finish(advanceBy(ms)),
  runAll: (): void => finish(advancePending()),
  setTime,
  reset: stopFaking,
};
