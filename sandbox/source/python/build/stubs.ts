import { I32, leb, NO_RESULT, OP } from '../../build/wasm-bytes.ts';
import { constant, getLocal, give, prefixed, set, take } from '../../build/wasm-code.ts';
import type { Signature, WasmModule } from '../../build/wasm-read.ts';
import { TRAP } from '../vm/layout.ts';

const ENOSYS = 52;
const EXTERN = 0x6f;
const TRAMPOLINE_FRAME = 128;

/** These succeed and do nothing. */
const IGNORED = new Set([
  ...['environ_get', 'environ_sizes_get', 'fd_sync', '_emscripten_get_progname', '_tzset_js', '_setitimer_js'],
  ...['_Py_emscripten_runtime', '_Py_CheckEmscriptenSignals_Helper', '_try_fcntl64'],
  ...['emscripten_runtime_keepalive_push', 'emscripten_runtime_keepalive_pop'],
  ...['getuid32_js', 'umask_js', 'fcntl64', 'chmod', 'fchmod', 'utimensat'].map((name) => `__syscall_${name}`),
]);

/** The place among `types` of the function that takes this many pointers and gives one. */
export const pointerFunction = (types: Signature[], count: number): number =>
  types.findIndex(
    ({ params, result }) => result === I32 && params.length === count && params.every((it) => it === I32),
  );

/**
 * CPython calls C functions through pointers of the wrong type, which wasm refuses. Pyodide compiles a dispatch on the
 * real type at run time, and workerd forbids that.
 */
function trampoline(types: Signature[], stackPointer: number): number[] {
  const cases = [3, 2, 1, 0].flatMap((count) => {
    const type = pointerFunction(types, count);
    const matches = [...getLocal(0), OP.tableGet, 0, ...prefixed(OP.refTest), ...leb(type, true)];
    const call = [...[1, 2, 3].slice(0, count).flatMap(getLocal), ...getLocal(0), OP.callIndirect, ...leb(type), 0];
    return [...matches, OP.if, NO_RESULT, ...call, OP.branch, 1, OP.end];
  });
  const frame = constant(TRAMPOLINE_FRAME);
  return [...take(stackPointer, frame), OP.block, I32, ...cases, OP.unreachable, OP.end, ...give(stackPointer, frame)];
}

/** The code that stands for an import that the host does not give. Pyodide's bridge to JavaScript traps. */
export function stubCode(
  { module, name, type }: WasmModule['imports'][number],
  types: Signature[],
  globals: { stackPointer: number; trap: number },
): number[] {
  const result = (value: number): number[] => (types[type]?.result === NO_RESULT ? [] : constant(value));
  const trap = (reason: number): number[] => [...constant(reason), ...set(globals.trap), OP.unreachable];
  if (name === '_PyEM_TrampolineCall_JS') return trampoline(types, globals.stackPointer);
  if (name === 'emscripten_resize_heap') return trap(TRAP.memory);
  if (name === 'exit' || name === 'proc_exit') return trap(TRAP.exit);
  if (name === '__hiwire_deduplicate_new' || name === '_maybe_poll_async') return [OP.refNull, EXTERN];
  if (IGNORED.has(name)) return result(0);
  if (name.startsWith('__syscall_')) return result(-ENOSYS);
  return module.startsWith('wasi') ? result(ENOSYS) : [OP.unreachable];
}
