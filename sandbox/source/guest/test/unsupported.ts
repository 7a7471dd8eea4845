import { send } from '../host.ts';
import { framesOf } from '../world/errors.ts';

/** Node's globals that the engine lacks. They stay undefined, so that `typeof process` answers truthfully. */
const ABSENT = new Set(
  `AbortController AbortSignal Atomics Blob Event EventTarget File FormData Headers MessageChannel
  ReadableStream Request Response TransformStream WebAssembly WritableStream __dirname __filename
  crypto fetch navigator process require`.split(/\s+/),
);

let testFiles = '';

/** Takes the paths of the test's own files, one to a line. */
export function nameTestFiles(paths: string): void {
  testFiles = paths;
}

/** A frame holds only what follows a path's last space or bracket. */
const isInTest = (frame = ''): boolean =>
  testFiles.split('\n').some((path) => frame.startsWith(`${path.split(/[\s(]/).at(-1)}:`));

/** Fails the run even if the test catches the error. A solution that asks for the same only gets the error. */
export function unsupported(name: string): never {
  const error = new Error(`The engine does not have ${name}.`);
  const [caller] = framesOf(error);
  if (caller === undefined || isInTest(caller)) send('unsupported', name.slice(0, 100));
  throw error;
}

/** Members that exist in Node, and that fail the run here as soon as they are used. */
export function lacking(owner: string, names: string[]): Record<string, unknown> {
  const stub = (name: string): unknown => {
    const refuse = (): never => unsupported(`${owner}.${name}`);
    return new Proxy(class {}, { apply: refuse, construct: refuse, get: refuse });
  };
  return Object.fromEntries(names.map((name) => [name, stub(name)]));
}

/** Tells the host when an error means that the test itself reached for something that is not here. */
export function noticeUnsupported(error: unknown): void {
  if (error instanceof SyntaxError) {
    const [, name, module] = /^Could not find export '(\w+)' in module '(node:[\w/]+)'/.exec(error.message) ?? [];
    if (name) send('unsupported', `${module}.${name}`);
  } else if (error instanceof RangeError) {
    const what = /^The engine cannot format (.+)\.$/.exec(error.message)?.[1];
    if (what && isInTest(framesOf(error)[0])) send('unsupported', `the format for ${what.slice(0, 80)}`);
  } else if (error instanceof ReferenceError) {
    const name = /^(\w+) is not defined$/.exec(error.message)?.[1] ?? '';
    if (ABSENT.has(name) && isInTest(framesOf(error)[0])) send('unsupported', name);
  }
}
