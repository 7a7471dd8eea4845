import { send } from '../host.ts';

const MAX_DELAY = 2 ** 31 - 1;

interface Entry {
  clock: Clock;
  due: number;
  delay: number;
  repeats: boolean;
  keepsAlive: boolean;
  fire(): void;
}

const entries = new WeakMap<object, Entry>();
/** Only timers whose holder asked for a number, so that nobody can cancel another's timer by guessing. */
const numbered: Timer[] = [];

/** Virtual time, and the timers that wait on it. A run has one, and a test's fake timers are a second. */
export class Clock {
  /** Soonest last. Entries that are due together fire in the order that they were set. */
  readonly queue: Entry[] = [];
  now = 0;
  /** How far `Date` is ahead of `now`. */
  offset = 0;

  start(callback: unknown, delay: number, args: unknown[] = [], repeats = false): Timer {
    if (typeof callback !== 'function') throw new TypeError('A timer needs a function to call.');
    const timer = new Timer();
    const fire = (): void => Reflect.apply(callback, timer, args);
    const entry = { clock: this, due: 0, delay, repeats, keepsAlive: true, fire };
    entries.set(timer, entry);
    this.schedule(entry);
    return timer;
  }

  schedule(entry: Entry): void {
    const { queue } = this;
    entry.due = this.now + entry.delay;
    let low = 0;
    for (let high = queue.length; low < high; ) {
      const middle = (low + high) >>> 1;
      if ((queue[middle]?.due ?? 0) > entry.due) low = middle + 1;
      else high = middle;
    }
    queue.splice(low, 0, entry);
  }

  moveTo(now: number): void {
    this.now = now;
    if (this === inUse.date) send('clock', String(Math.floor(now + this.offset)));
  }

  /** Moves to the next timer and fires it, if one is due by `limit`. */
  fireNext(limit = Number.POSITIVE_INFINITY): boolean {
    const entry = this.queue.at(-1);
    if (!entry || entry.due > limit) return false;
    this.queue.pop();
    if (entry.due > this.now) this.moveTo(entry.due);
    if (entry.repeats) this.schedule(entry);
    entry.fire();
    return true;
  }
}

export const realClock = new Clock();

/** The clock behind each global. */
export const inUse = { setTimeout: realClock, setInterval: realClock, setImmediate: realClock, date: realClock };

function clear(timer: unknown): void {
  const entry = entries.get(Object(typeof timer === 'object' ? timer : numbered[Number(timer) - 1]));
  const at = entry ? entry.clock.queue.indexOf(entry) : -1;
  if (at >= 0) entry?.clock.queue.splice(at, 1);
}

export class Timer {
  ref(): this {
    Object.assign(entries.get(this) ?? {}, { keepsAlive: true });
    return this;
  }

  unref(): this {
    Object.assign(entries.get(this) ?? {}, { keepsAlive: false });
    return this;
  }

  hasRef(): boolean {
    return entries.get(this)?.keepsAlive ?? false;
  }

  refresh(): this {
    const entry = entries.get(this);
    clear(this);
    entry?.clock.schedule(entry);
    return this;
  }

  [Symbol.toPrimitive](): number {
    return numbered.indexOf(this) + 1 || numbered.push(this);
  }
}

/** As in Node, a delay that is out of range means one millisecond. A fake clock, like Jest's, takes it as none. */
export function delayOf(ms: unknown, clock = realClock): number {
  const delay = Math.trunc(Number(ms));
  return delay >= 1 && delay <= MAX_DELAY ? delay : Number(clock === realClock);
}

export const timers = {
  setTimeout: (callback: unknown, ms?: unknown, ...args: unknown[]): Timer =>
    inUse.setTimeout.start(callback, delayOf(ms, inUse.setTimeout), args),
  setInterval: (callback: unknown, ms?: unknown, ...args: unknown[]): Timer =>
    inUse.setInterval.start(callback, delayOf(ms), args, true),
  setImmediate: (callback: unknown, ...args: unknown[]): Timer => inUse.setImmediate.start(callback, 0, args),
  clearTimeout: clear,
  clearInterval: clear,
  clearImmediate: clear,
};

/** Fires the next timer of the run's own clock. Says whether there was one to wait for. */
export function nextTimer(): boolean {
  return realClock.queue.findLast(({ keepsAlive }) => keepsAlive) !== undefined && realClock.fireNext();
}
