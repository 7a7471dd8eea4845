import { PYTHON_LIMITS } from '../limits.ts';
import { PythonClock } from '../vm/clock.ts';
import { Descriptors } from '../vm/descriptors.ts';
import { Disk, LIBRARY_PATH, Scratch } from '../vm/disk.ts';
import { CHANNELS } from '../vm/interface.ts';
import { PAGE_BYTES, STACK_LOW, STACK_TOP } from '../vm/layout.ts';
import { PythonMachine } from '../vm/machine.ts';

const BUILD_FUEL = 2 ** 31 - 1;
const ONE_ARGUMENT = 8;

/** CPython raises RecursionError this far above the place where the wasm traps. */
const STACK_RESERVE = PAGE_BYTES;

/** Built-in modules that read and write raw memory, or that call into JavaScript. */
const HIDDEN_MODULES = /^(_ctypes|_sqlite3|_test|_?xx|_remote_debugging|mmap|_pyodide)/;

const SETTINGS = {
  site_import: 0,
  use_hash_seed: 1,
  hash_seed: 0,
  utf8_mode: 1,
  buffered_stdio: 0,
  write_bytecode: 0,
  module_search_paths_set: 1,
};

export interface Booted {
  machine: PythonMachine;
  /** Runs Python source, and throws what it printed if it raises. */
  run(source: string): void;
  /** The address of an attribute of `sys`. */
  fromSys(name: string): number;
  signals: Uint8Array[];
}

function hideModules({ memory, wasm }: PythonMachine): void {
  let from = memory.word(wasm.PyImport_Inittab.value);
  for (let to = from, name = 1; name !== 0; from += 8) {
    name = memory.word(from);
    if (name !== 0 && HIDDEN_MODULES.test(memory.text(name) ?? '')) continue;
    memory.setWords(to, name, memory.word(from + 4));
    to += 8;
  }
}

/** Starts CPython through its C API. Pyodide's `main` never runs, so its bridge to JavaScript is never set up. */
export function boot(bootWasm: Uint8Array, files: [path: string, bytes: Uint8Array][]): Booted {
  const machine = new PythonMachine(
    new WebAssembly.Module(new Uint8Array(bootWasm)),
    PYTHON_LIMITS.solutionMemoryBytes,
  );
  const { wasm, memory } = machine;
  const printed: Uint8Array[] = [];
  const signals: Uint8Array[] = [];
  machine.start({
    clock: new PythonClock(),
    files: new Descriptors(new Disk(files, new Scratch())),
    print: (bytes) => printed.push(bytes.slice()),
    changedFolder() {},
    random: (length) => new Uint8Array(length),
    send: (message) => message,
    signal: (message) => signals.push(message.slice()),
  });

  function expectSuccess(status: number): void {
    if (status !== 0) throw new Error(`CPython failed in the build:\n${Buffer.concat(printed)}`);
  }
  function allocate(bytes: Uint8Array): number {
    const address = wasm.malloc(bytes.length);
    memory.write(address, bytes);
    return address;
  }
  const text = (value: string): number => allocate(Buffer.from(`${value}\0`));
  const words = (...values: number[]): number => allocate(new Uint8Array(Int32Array.from(values).buffer));

  wasm.fuel.value = BUILD_FUEL;
  memory.setWords(wasm.emscripten_get_sbrk_ptr(), STACK_TOP);
  wasm.__wasm_call_ctors();
  wasm.emscripten_stack_set_limits(STACK_TOP, STACK_LOW);
  hideModules(machine);

  const config = wasm.PyInitConfig_Create();
  for (const [name, value] of Object.entries(SETTINGS)) {
    expectSuccess(wasm.PyInitConfig_SetInt(config, text(name), BigInt(value)));
  }
  expectSuccess(wasm.PyInitConfig_SetStrList(config, text('module_search_paths'), 1, words(text(LIBRARY_PATH))));
  expectSuccess(wasm.PyInitConfig_SetStr(config, text('home'), text('/')));
  expectSuccess(wasm.Py_InitializeFromInitConfig(config));
  const guarded = STACK_LOW + STACK_RESERVE;
  expectSuccess(wasm.PyUnstable_ThreadState_SetStackProtection(wasm.PyThreadState_Get(), guarded, STACK_TOP - guarded));

  for (const [i, name] of CHANNELS.entries()) {
    const definition = words(text(name), wasm.firstChannel.value + i, ONE_ARGUMENT, 0);
    expectSuccess(wasm.PySys_SetObject(text(`petri_${name}`), wasm.PyCFunction_NewEx(definition, 0, 0)));
  }

  return {
    machine,
    signals,
    run: (source) => expectSuccess(wasm.PyRun_SimpleStringFlags(text(source), 0)),
    fromSys: (name) => wasm.PySys_GetObject(text(name)),
  };
}
