import { ENGINE_LIMITS } from '../../limits.ts';
import type { Halt } from '../../vm/machine.ts';
import { clockCalls, type PythonClock } from './clock.ts';
import type { Descriptors } from './descriptors.ts';
import { DiskRefusal } from './disk.ts';
import { fileCalls } from './file-calls.ts';
import type { Image } from './image.ts';
import type { CPython, HostCall } from './interface.ts';
import { STACK_LOW, STACK_TOP, TRAP } from './layout.ts';
import { PythonMemory, WildPointer } from './memory.ts';

/** Where a `bytes` object keeps its length and its contents. */
const BYTES = { length: 8, contents: 16 } as const;

export const BROKEN: Halt = { outcome: 'crash', reason: 'broke the interpreter' };
const OUT_OF_FUEL: Halt = { outcome: 'timeout', reason: 'ran out of fuel' };
export const OUT_OF_STACK: Halt = { outcome: 'crash', reason: 'ran out of stack' };

/** All that an interpreter can reach during one run. */
export interface World {
  clock: PythonClock;
  files: Descriptors;
  print(bytes: Uint8Array): void;
  changedFolder(path: string): void;
  random(length: number): Uint8Array;
  send(message: Uint8Array): Uint8Array;
  signal(message: Uint8Array): void;
}

/** One CPython instance with its counters. It is reused for run after run: `restore` leaves nothing of the last. */
export class PythonMachine {
  readonly wasm: CPython;
  readonly memory: PythonMemory;
  halt: Halt | undefined;
  #world: World | undefined;
  readonly #variables: WebAssembly.Global[];
  /** An error of the host's own, kept until the wasm has been left. */
  #fault: unknown;
  /** What was left when the machine last halted for another reason than fuel. */
  #fuelAtHalt = 0;

  constructor(module: WebAssembly.Module, memoryBytes: number) {
    const memory = new PythonMemory(memoryBytes);
    const world = (): World => {
      if (!this.#world) throw new Error('The machine has not been started.');
      return this.#world;
    };
    const calls: Record<string, HostCall> = {
      ...clockCalls(memory, () => world().clock),
      ...fileCalls(memory, {
        files: () => world().files,
        print: (bytes) => world().print(bytes),
        changedFolder: (path) => world().changedFolder(path),
        charge: (fuel) => this.charge(fuel),
      }),
      random_get: (out: number, length: number) => {
        this.charge(4 * memory.read(out, length).length);
        if (!this.halt) memory.write(out, world().random(length));
        return 0;
      },
      send: (_self: number, message: number) => this.#newBytes(world().send(this.#readBytes(message))),
      signal: (_self: number, message: number) => {
        world().signal(this.#readBytes(message));
        return this.#newBytes(new Uint8Array());
      },
    };
    const guarded = Object.entries(calls).map(([name, call]) => [name, this.#guard(name, call)]);
    const { exports } = new WebAssembly.Instance(module, {
      host: { ...Object.fromEntries(guarded), memory: memory.wasm },
    });
    // A module's exports have no static type. The build keeps exactly those that the interface lists.
    this.wasm = exports as WebAssembly.Exports & CPython;
    this.memory = memory;
    this.#variables = Object.entries(exports).flatMap(([name, it]) =>
      name.startsWith('global') && it instanceof WebAssembly.Global ? [it] : [],
    );
  }

  /** An import must not throw, because the wasm could catch that. It halts the machine, and the next check traps. */
  #guard(name: string, call: HostCall): HostCall {
    const nothing = name === '_mktime_js' ? 0n : 0;
    const errorSign = name.startsWith('__syscall') ? -1 : 1;
    return (...args) => {
      try {
        this.charge(ENGINE_LIMITS.hostCallFuel);
        return this.halt ? nothing : (call(...args) ?? 0);
      } catch (error) {
        if (error instanceof DiskRefusal) return errorSign * error.errno;
        this.#stopFor(error);
        return nothing;
      }
    };
  }

  /** Without an image, the memory stays as it is. */
  start(world: World, image?: Image): void {
    if (image) this.memory.restore(image);
    this.#world = world;
    this.halt = undefined;
    this.#fault = undefined;
    for (const variable of this.#variables) variable.value = 0;
    this.wasm.trap.value = 0;
    this.wasm.fuel.value = 1;
    this.wasm.__stack_pointer.value = STACK_TOP;
    this.wasm.emscripten_stack_set_limits(STACK_TOP, STACK_LOW);
  }

  /** Bills the run for work that the host does on its behalf. */
  charge(fuel: number): void {
    const left = this.wasm.fuel.value - fuel;
    this.wasm.fuel.value = Math.max(-1, left);
    if (left < 0) this.halt ??= OUT_OF_FUEL;
  }

  get fuelLeft(): number {
    if (!this.halt) return this.wasm.fuel.value;
    return this.halt.outcome === 'timeout' ? 0 : this.#fuelAtHalt;
  }

  stop(halt: Halt): void {
    if (!this.halt) this.#fuelAtHalt = Math.max(0, this.wasm.fuel.value);
    this.halt ??= halt;
    this.wasm.fuel.value = -1;
  }

  #stopFor(error: unknown): void {
    const { fuel, trap, __stack_pointer } = this.wasm;
    // Only code that has corrupted the stack pointer can use up the host's own stack.
    if (error instanceof RangeError) this.stop(OUT_OF_STACK);
    else if (!(error instanceof WebAssembly.RuntimeError || error instanceof WildPointer)) this.#fault ??= error;
    if (fuel.value < 0) this.stop(OUT_OF_FUEL);
    else if (trap.value === TRAP.memory) this.stop({ outcome: 'crash', reason: 'ran out of memory' });
    else if (trap.value === TRAP.exit) this.stop({ outcome: 'crash', reason: 'ended the process' });
    else this.stop(__stack_pointer.value < STACK_LOW ? OUT_OF_STACK : BROKEN);
  }

  /** Calls the Python function in a slot, with bytes and for bytes. The answer means nothing once `halt` is set. */
  call(slot: number, message: Uint8Array): Uint8Array {
    const { wasm } = this;
    try {
      const argument = this.#newBytes(message);
      const result = wasm.PyObject_CallOneArg(this.memory.word(slot), argument);
      if (result === 0) throw new WildPointer();
      const answer = this.#readBytes(result).slice();
      wasm.Py_DecRef(argument);
      wasm.Py_DecRef(result);
      this.charge(0);
      return answer;
    } catch (error) {
      this.#stopFor(error);
      if (this.#fault) throw this.#fault;
      return new Uint8Array();
    }
  }

  #newBytes(bytes: Uint8Array): number {
    const object = this.wasm.PyBytes_FromStringAndSize(0, bytes.length);
    this.memory.write(object + BYTES.contents, bytes);
    return object;
  }

  #readBytes(object: number): Uint8Array {
    const bytes = this.memory.read(object + BYTES.contents, this.memory.word(object + BYTES.length));
    this.charge(bytes.length >> 2);
    return bytes;
  }
}
