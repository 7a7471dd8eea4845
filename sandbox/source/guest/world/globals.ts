import { structuredClone } from './clone.ts';
import { stringLocale } from './collation.ts';
import { console } from './console.ts';
import { dateLocale } from './date-format.ts';
import { arrayLocale } from './locales.ts';
import { math } from './math.ts';
import { numberLocale } from './number-format.ts';
import { random } from './random.ts';
import { arraySorts, typedArraySorts } from './sort.ts';
import { TextDecoder, TextEncoder } from './text.ts';
import { timers } from './timers.ts';

export function install(target: object, members: object): void {
  for (const [name, value] of Object.entries(members)) {
    Object.defineProperty(target, name, { value, writable: true, configurable: true, enumerable: false });
  }
}

/** Gives QuickJS what ordinary Node programs expect, and takes away what could show one party's code to another. */
export function installGlobals(): void {
  install(globalThis, { console, structuredClone, TextDecoder, TextEncoder, ...timers });
  install(Math, { ...math, random });
  install(Array.prototype, arraySorts);
  install(Object.getPrototypeOf(Uint8Array.prototype), typedArraySorts);
  install(String.prototype, stringLocale);
  install(Date.prototype, dateLocale);
  install(Array.prototype, arrayLocale);
  install(Object.getPrototypeOf(Uint8Array.prototype), arrayLocale);
  install(Number.prototype, numberLocale);
  install(BigInt.prototype, numberLocale);
  Reflect.deleteProperty(Error, 'prepareStackTrace');
  // Setting the limit is harmless and common, so it is ignored and not refused.
  Object.defineProperty(Error, 'stackTraceLimit', { get: () => 10, set: () => {} });
}
