import { ENGINE_LIMITS } from '../../limits.ts';
import type { CLOCK_CALLS, HostCall } from './interface.ts';
import type { PythonMemory } from './memory.ts';

const DAY_MS = 86_400_000;
const REAL_TIME = 0;

/** A virtual clock. Each reading is a millisecond after the last, so that a loop that waits for a time ends. */
export class PythonClock {
  #elapsedMs = 0;

  read(): number {
    return ++this.#elapsedMs;
  }

  sleep(ms: number): void {
    if (ms > 0) this.#elapsedMs += Math.min(Math.ceil(ms), 1000 * DAY_MS);
  }
}

/** The zone is UTC. */
export function clockCalls(
  memory: PythonMemory,
  clock: () => PythonClock,
): Record<(typeof CLOCK_CALLS)[number], HostCall> {
  function breakDown(seconds: bigint | number, out: number): number {
    const at = new Date(Number(seconds) * 1000);
    const year = at.getUTCFullYear();
    const dayOfYear = Math.floor((at.getTime() - new Date(0).setUTCFullYear(year)) / DAY_MS);
    const time = [at.getUTCSeconds(), at.getUTCMinutes(), at.getUTCHours()];
    memory.setWords(out, ...time, at.getUTCDate(), at.getUTCMonth(), year - 1900, at.getUTCDay(), dayOfYear, 0, 0);
    return Number.isNaN(year) ? 1 : 0;
  }

  return {
    clock_time_get(id: number, _precision: bigint, out: number) {
      memory.setLong(out, BigInt((id === REAL_TIME ? ENGINE_LIMITS.epochMs : 0) + clock().read()) * 1_000_000n);
      return 0;
    },
    clock_res_get(_id: number, out: number) {
      memory.setLong(out, 1_000_000n);
      return 0;
    },
    emscripten_date_now: () => ENGINE_LIMITS.epochMs + clock().read(),
    emscripten_get_now: () => clock().read(),
    _gmtime_js: breakDown,
    _localtime_js: breakDown,
    _mktime_js(fields: number) {
      const field = (index: number): number => memory.word(fields + 4 * index);
      const day = new Date(0).setUTCFullYear(field(5) + 1900, field(4), field(3));
      const seconds = day / 1000 + field(2) * 3600 + field(1) * 60 + field(0);
      return breakDown(seconds, fields) === 0 ? BigInt(seconds) : -1n;
    },
  };
}
