import { send } from '../host.ts';

const MAX_DELAY = 2 ** 31 - 1;

interface Entry {
  due: number;
  delay: number;
  repeats: boolean;
  keepsAlive: boolean;
  fire(): void;
}

/** Soonest last. Entries that are due together fire in the order that they were set. */
const queue: Entry[] = [];
const entries = new WeakMap<object, Entry>();
/** Only timers whose holder asked for a number, so that nobody can cancel another's timer by guessing. */
const numbered: Timer[] = [];
let now = 0;

function schedule(entry: Entry): void {
  entry.due = now + entry.delay;
  let low = 0;
  for (let high = queue.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if ((queue[middle]?.due ?? 0) > entry.due) low = middle + 1;
    else high = middle;
  }
  queue.splice(low, 0, entry);
}

function clear(timer: unknown): void {
  const entry = entries.get(Object(typeof timer === 'object' ? timer : numbered[Number(timer) - 1]));
  const at = entry ? queue.indexOf(entry) : -1;
  if (at >= 0) queue.splice(at, 1);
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
    if (entry) schedule(entry);
    return this;
  }

  [Symbol.toPrimitive](): number {
    return numbered.indexOf(this) + 1 || numbered.push(this);
  }
}

function start(callback: unknown, delay: number, args: unknown[], repeats: boolean): Timer {
  if (typeof callback !== 'function') throw new TypeError('A timer needs a function to call.');
  const timer = new Timer();
  const entry = { due: 0, delay, repeats, keepsAlive: true, fire: () => Reflect.apply(callback, timer, args) };
  entries.set(timer, entry);
  schedule(entry);
  return timer;
}

/** As in Node, a delay that is out of range means one millisecond. */
function delayOf(ms: unknown): number {
  const delay = Math.trunc(Number(ms));
  return delay >= 1 && delay <= MAX_DELAY ? delay : 1;
}

export const timers = {
  setTimeout: (callback: unknown, ms?: unknown, ...args: unknown[]): Timer => start(callback, delayOf(ms), args, false),
  setInterval: (callback: unknown, ms?: unknown, ...args: unknown[]): Timer => start(callback, delayOf(ms), args, true),
  setImmediate: (callback: unknown, ...args: unknown[]): Timer => start(callback, 0, args, false),
  clearTimeout: clear,
  clearInterval: clear,
  clearImmediate: clear,
};

/** Moves the clock to the next timer and fires it. Says whether there was one to wait for. */
export function nextTimer(): boolean {
  const entry = queue.findLast(({ keepsAlive }) => keepsAlive) && queue.pop();
  if (!entry) return false;
  if (entry.due > now) {
    now = entry.due;
    send('clock', String(now));
  }
  if (entry.repeats) schedule(entry);
  entry.fire();
  return true;
}
