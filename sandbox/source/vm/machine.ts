import { ENGINE_LIMITS } from '../limits.ts';
import type { Handle, QuickJs } from './exports.ts';
import { type Image, PAGE_BYTES, STACK_TOP } from './layout.ts';

const encoder = new TextEncoder();
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
const scratch = new Uint8Array(PAGE_BYTES);
const WASI_NOT_SUPPORTED = 52;

/** A function that calls nothing may use the stack below the pointer without moving it. This is ample for that. */
const RED_ZONE = 16_384;

/** A limit that ended a run. Guest code cannot catch it. */
export interface Halt {
  outcome: 'timeout' | 'crash';
  reason: string;
}

class OutOfFuel extends Error {}

/** One wasm instance with its counters. It is reused for run after run: `restore` leaves nothing of the last. */
export class Machine {
  readonly wasm: QuickJs;
  /** Virtual milliseconds since the run began. */
  now = 0;
  // The memory has a fixed size, and the `pages` counter says how much is in use, so these views never detach.
  readonly #bytes: Uint8Array;
  readonly #words: DataView;
  #limit = 0;

  constructor(module: WebAssembly.Module, env: WebAssembly.ModuleImports) {
    const refuse = (): number => WASI_NOT_SUPPORTED;
    const { exports } = new WebAssembly.Instance(module, {
      env: { ...env, host_interrupt: () => 0, host_get_timezone_offset: () => 0 },
      wasi_snapshot_preview1: {
        clock_time_get: (_clock: number, _precision: bigint, out: number): number => {
          this.#words.setBigUint64(out, BigInt(ENGINE_LIMITS.epochMs + this.now) * 1_000_000n, true);
          return 0;
        },
        random_get: (out: number, length: number): number => {
          this.#bytes.fill(1, out, out + length);
          return 0;
        },
        fd_close: refuse,
        fd_fdstat_get: refuse,
        fd_seek: refuse,
        fd_write: refuse,
      },
    });
    // A module's exports have no static type, and the pinned hash of this one fixes them.
    this.wasm = exports as WebAssembly.Exports & QuickJs;
    this.#bytes = new Uint8Array(this.wasm.memory.buffer);
    this.#words = new DataView(this.wasm.memory.buffer);
  }

  restore(image: Image, fuel: number): void {
    this.#bytes.fill(0, Math.max(0, this.wasm.lowest.value - RED_ZONE), STACK_TOP).set(image.memory, STACK_TOP);
    this.wasm.lowest.value = STACK_TOP;
    this.wasm.pages.value = (STACK_TOP + image.memory.length) / PAGE_BYTES;
    this.wasm.__stack_pointer.value = STACK_TOP;
    this.wasm.depth.value = ENGINE_LIMITS.depth;
    this.wasm.fuel.value = fuel - image.fuel - ENGINE_LIMITS.startFuel;
    this.#limit = fuel;
    this.now = image.now;
  }

  /** `spare` is the memory of an image that is no longer needed. Writing over it saves an allocation. */
  capture(guest: Handle, spare?: Uint8Array): Image {
    const memory = spare?.length === this.memoryUsed ? spare : new Uint8Array(this.memoryUsed);
    memory.set(this.#bytes.subarray(STACK_TOP, STACK_TOP + memory.length));
    return { memory, guest, fuel: this.fuelUsed - ENGINE_LIMITS.startFuel, now: this.now };
  }

  get memoryUsed(): number {
    return this.wasm.pages.value * PAGE_BYTES - STACK_TOP;
  }

  get fuelUsed(): number {
    return this.#limit - Math.max(0, this.wasm.fuel.value);
  }

  /** Bills the run for work that the host does on its behalf. */
  charge(fuel: number): void {
    const left = Math.max(-1, this.wasm.fuel.value - fuel);
    this.wasm.fuel.value = left;
    if (left < 0) throw new OutOfFuel();
  }

  /** Does the work, and says which limit ended it, if one did. Any other error is a fault of the host. */
  meter(work: () => void): Halt | undefined {
    try {
      work();
      this.charge(0);
      return undefined;
    } catch (error) {
      if (!(error instanceof WebAssembly.RuntimeError || error instanceof OutOfFuel)) throw error;
      if (this.wasm.fuel.value < 0) return { outcome: 'timeout', reason: 'ran out of fuel' };
      if (this.wasm.pages.value * PAGE_BYTES > this.#bytes.length)
        return { outcome: 'crash', reason: 'ran out of memory' };
      return { outcome: 'crash', reason: 'ran out of stack' };
    }
  }

  /** Puts bytes on the guest's heap, with a zero after them. */
  copyIn(bytes: Uint8Array): number {
    const address = this.wasm.wasm_malloc(bytes.length + 1);
    this.#bytes.set(bytes, address);
    this.#bytes[address + bytes.length] = 0;
    return address;
  }

  copyOut(address: number, length: number): Uint8Array {
    return this.#bytes.slice(address, address + length);
  }

  /** Text crosses as UTF-8, and the run pays for its length. */
  write(text: string): { address: number; length: number } {
    this.charge(text.length);
    // Most texts are short, and for those `encode` spends its time allocating.
    const encoded =
      text.length * 3 > scratch.length
        ? encoder.encode(text)
        : scratch.subarray(0, encoder.encodeInto(text, scratch).written);
    return { address: this.copyIn(encoded), length: encoded.length };
  }

  read(address: number, length: number = this.#bytes.indexOf(0, address) - address): string {
    this.charge(length);
    return decoder.decode(this.#bytes.subarray(address, address + length));
  }

  newString(text: string): Handle {
    const { address, length } = this.write(text);
    const handle = this.wasm.qjs_new_string(address, length);
    this.wasm.wasm_free(address);
    return handle;
  }

  readString(handle: Handle): string {
    const outLength = this.wasm.wasm_malloc(4);
    const address = this.wasm.qjs_get_string_len(handle, outLength);
    const text = this.read(address, this.word(outLength));
    this.wasm.qjs_free_cstring(address);
    this.wasm.wasm_free(outLength);
    return text;
  }

  word(address: number): number {
    return this.#words.getUint32(address, true);
  }

  setWord(address: number, value: number): void {
    this.#words.setUint32(address, value, true);
  }
}
