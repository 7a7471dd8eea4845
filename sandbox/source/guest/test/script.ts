import { provide, requireFrom } from './commonjs.ts';
import { testConsole } from './console.ts';
import { finishFile } from './runner.ts';
import { waiting } from './waiting.ts';

type Wrapper = (...args: unknown[]) => unknown;

const sourceOf = Function.prototype.toString;
/** The solution's names, as the test sees them. */
const scope: Record<string, unknown> = Object.create(null);
const solutionModule: { exports: unknown } = { exports: {} };
let solutionRequire: unknown;
let runTest: () => void;

export function prepareScript(wrapper: Wrapper, testName: string, entry: string): void {
  const module = { exports: {} };
  const require = Object.assign(requireFrom(testName), { main: module });
  solutionRequire = requireFrom(entry);
  provide(entry, () => {
    const { exports } = solutionModule;
    return typeof exports === 'function' ? exports : { ...scope, ...Object(exports) };
  });
  const body = wrapper.call(globalThis, scope, waiting, require, module, module.exports, testConsole);
  runTest = () => Reflect.apply(Object(body), module.exports, []);
}

/** A name that the solution declares stays live. One that it only puts on `module.exports` is taken from there. */
function expose(name: string, read: unknown): void {
  try {
    if (typeof read !== 'function') throw new TypeError('The solution returned early.');
    read();
    const set = (value: unknown): void => void Object.defineProperty(scope, name, { value, writable: true });
    Object.defineProperty(scope, name, { get: () => read(), set, enumerable: true, configurable: true });
  } catch {
    const exported = Object(solutionModule.exports);
    if (typeof exported === 'function' && exported.name === name) scope[name] = exported;
    else if (Object.hasOwn(exported, name)) scope[name] = exported[name];
  }
}

export function runScript(wrapper: unknown, text: string, names: string): void {
  const { exports } = solutionModule;
  const body = typeof wrapper === 'function' ? wrapper(solutionRequire, solutionModule, exports) : undefined;
  if (typeof body !== 'function' || sourceOf.call(body) !== text)
    throw new SyntaxError('The solution has unbalanced brackets.');
  const readers = Object(Reflect.apply(body, exports, []));
  for (const [i, name] of names.split(',').entries()) expose(name, readers[i]);
  // A call by a bare name makes `scope` the callee's `this`, and a new name in it would hide one of the test's.
  Object.preventExtensions(scope);
  runTest();
  void finishFile();
}
