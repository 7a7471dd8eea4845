import { type BUILTIN_MODULES, send } from '../host.ts';
import { Buffer } from '../world/buffer.ts';
import { format, inspect } from '../world/inspect.ts';
import { TextDecoder, TextEncoder } from '../world/text.ts';
import { timers } from '../world/timers.ts';
import { URL } from '../world/url.ts';
import { URLSearchParams } from '../world/url-search.ts';
import { assert, strict } from './assert.ts';
import { testConsole } from './console.ts';
import { nodeCrypto } from './crypto.ts';
import { deepEqual } from './equal.ts';
import { nodeTest } from './runner.ts';
import { lacking } from './unsupported.ts';
import { waiting } from './waiting.ts';

export const builtins: Record<(typeof BUILTIN_MODULES)[number], object> = {
  'petri:helpers': { console: testConsole, waiting },
  'node:assert': assert,
  'node:assert/strict': strict,
  'node:buffer': { Buffer },
  'node:crypto': nodeCrypto,
  'node:url': { URL, URLSearchParams, ...lacking('node:url', ['fileURLToPath', 'format', 'parse', 'pathToFileURL']) },
  'node:test': nodeTest,
  'node:timers/promises': {
    setTimeout: (ms?: number, value?: unknown) => new Promise((resolve) => timers.setTimeout(resolve, ms, value)),
    setImmediate: (value?: unknown) => new Promise((resolve) => timers.setImmediate(resolve, value)),
    ...lacking('node:timers/promises', ['scheduler', 'setInterval']),
  },
  'node:util': {
    format,
    inspect,
    isDeepStrictEqual: (a: unknown, b: unknown) => deepEqual(a, b, 'strict'),
    TextDecoder,
    TextEncoder,
    ...lacking('node:util', ['callbackify', 'deprecate', 'inherits', 'parseArgs', 'promisify', 'styleText', 'types']),
  },
};

/** Gives the build an ES module for each. They read a global that `withdrawBuiltins` removes before any run. */
export function offerBuiltins(): void {
  Reflect.set(globalThis, 'builtins', builtins);
  for (const [name, members] of Object.entries(builtins)) {
    const source = `const all = builtins['${name}']; export default all; export const { ${Object.keys(members)} } = all;`;
    send('builtin', JSON.stringify([name, source]));
  }
}

export function withdrawBuiltins(): void {
  Reflect.deleteProperty(globalThis, 'builtins');
}
