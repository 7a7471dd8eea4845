import { type Resolved, send } from '../host.ts';
import { builtins } from './builtins.ts';
import { testConsole } from './console.ts';
import { waiting } from './waiting.ts';

type Wrapper = (...args: unknown[]) => () => unknown;

function exportedFunction(exports: object, name: string): unknown {
  const value = Reflect.get(exports, name);
  if (typeof value !== 'function') throw new TypeError(`The module does not export a function called ${name}.`);
  return value;
}

/** What the wrapper of one of the test's files is given. The Jest prelude adds to it. */
export const testGlobals = { $petriAwait: waiting, $petriExport: exportedFunction, console: testConsole };

/** Readers of each module's exports, by its name. */
const loaded = new Map<string, () => unknown>();
let defined: { wrapper: Wrapper; side: string } | undefined;

export const provide = (name: string, read: () => unknown): void => void loaded.set(name, read);

/** The host calls this while it answers `load`. */
export function define(wrapper: Wrapper, side: string): void {
  defined = { wrapper, side };
}

/** Runs a wrapped file, and gives what its body returns. */
export function evaluate(name: string, wrapper: Wrapper, side: string): unknown {
  const module = { exports: {} };
  provide(name, () => module.exports);
  try {
    const body = wrapper(requireFrom(name), module, module.exports, side === 'test' ? testGlobals : undefined);
    return Reflect.apply(body, module.exports, []);
  } catch (error) {
    loaded.delete(name);
    throw error;
  }
}

function load(name: string): void {
  const json = send('load', name);
  const file = defined;
  defined = undefined;
  if (json !== undefined) {
    const value: unknown = JSON.parse(json);
    provide(name, () => value);
  } else if (file) evaluate(name, file.wrapper, file.side);
  else throw new SyntaxError(`${name} does not compile.`);
}

/** The host decides what a file may load, by the name that its `require` was made for. */
export function requireFrom(importer: string): (specifier: unknown) => unknown {
  return (specifier) => {
    const asked = JSON.stringify([importer, String(specifier).slice(0, 1000)]);
    const found: Resolved = JSON.parse(send('resolve', asked) ?? '');
    if ('refusal' in found) throw new Error(found.refusal);
    if (Object.hasOwn(builtins, found.name)) return Reflect.get(builtins, found.name);
    if (!loaded.has(found.name)) load(found.name);
    return loaded.get(found.name)?.();
  };
}
