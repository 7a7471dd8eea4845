import { sha256Hex } from '../../../../schema/bytes.ts';
import type { TestResult } from '../../../api.ts';
import { PythonClock } from '../vm/clock.ts';
import { Descriptors } from '../vm/descriptors.ts';
import { Disk, Scratch } from '../vm/disk.ts';
import type { Image } from '../vm/image.ts';
import { SLOT } from '../vm/layout.ts';
import { BROKEN, type PythonMachine, type World } from '../vm/machine.ts';
import { isPlainData, marshal, type Plain } from '../vm/marshal.ts';
import { PythonTally } from './tally.ts';

/** The native stack that the host's own frames take when one interpreter calls the other. */
const CROSSING_STACK_BYTES = 2048;

const LONGEST_SIGNAL = 20_000;
const NOTHING = new Uint8Array();
const decoder = new TextDecoder();

export interface Interpreters {
  image: Image;
  test: PythonMachine;
  solution: PythonMachine;
}

export type DiskFiles = [path: string, bytes: Uint8Array][];

/** One run: two interpreters that take turns, with one supply of fuel, one stack, one clock and one output. */
export class PythonRun {
  readonly tally = new PythonTally();
  drewRandom = false;
  readonly #interpreters: Interpreters;
  readonly #fuel: number;
  readonly #seed: string;
  readonly #clock = new PythonClock();
  readonly #scratch = new Scratch();
  #solutionFiles: Descriptors | undefined;

  constructor(interpreters: Interpreters, files: DiskFiles, fuel: number, seed: string) {
    this.#interpreters = interpreters;
    this.#fuel = fuel;
    this.#seed = seed;
    const { test, image } = interpreters;
    test.start(this.#world('test', files), image);
    test.wasm.fuel.value = fuel;
  }

  charge(fuel: number): void {
    this.#interpreters.test.charge(fuel);
  }

  startSolution(files: DiskFiles, message: Plain): void {
    const { test, solution, image } = this.#interpreters;
    const world = this.#world('solution', files);
    this.#solutionFiles = world.files;
    solution.start(world, image);
    this.#cross(test, solution, SLOT.start, marshal(message));
  }

  startTest(message: Plain): Uint8Array {
    const { test } = this.#interpreters;
    return test.halt ? NOTHING : test.call(SLOT.start, marshal(message));
  }

  get fuelUsed(): number {
    return this.#fuel - this.#interpreters.test.fuelLeft;
  }

  /** Whether the first thing to go wrong was that the native stack ran out. */
  get overflowed(): boolean {
    return this.tally.overflowed(this.#interpreters.test.halt);
  }

  result(): TestResult {
    return this.tally.result(this.#interpreters.test.halt, this.fuelUsed);
  }

  #world(side: 'test' | 'solution', files: DiskFiles): World {
    const { test, solution } = this.#interpreters;
    let draws = 0;
    return {
      clock: this.#clock,
      files: new Descriptors(new Disk(files, this.#scratch)),
      print: (bytes) => this.tally.print(bytes),
      // The solution follows the test, and cannot lead it to a folder of its own making.
      changedFolder: (path) => {
        if (side === 'test' && this.#solutionFiles) this.#solutionFiles.workingFolder = path;
      },
      random: (length) => {
        this.drewRandom = true;
        return randomBytes(`${side} ${draws++} ${this.#seed}`, length);
      },
      send: (message) =>
        side === 'test'
          ? this.#checked(this.#cross(test, solution, SLOT.serve, message), test)
          : this.#cross(solution, test, SLOT.serve, this.#checked(message, solution)),
      signal: (message) => {
        const text = decoder.decode(message.subarray(0, LONGEST_SIGNAL));
        const space = text.indexOf(' ');
        const name = text.slice(0, space);
        if (name === 'sleep') this.#clock.sleep(Number(text.slice(space)));
        else if (side === 'test') this.tally.hear(name, text.slice(space + 1));
      },
    };
  }

  /** Everything from the solution passes through here before the test reads it. */
  #checked(message: Uint8Array, running: PythonMachine): Uint8Array {
    if (!running.halt && !isPlainData(message)) running.stop(BROKEN);
    return message;
  }

  #cross(from: PythonMachine, to: PythonMachine, slot: number, message: Uint8Array): Uint8Array {
    if (from.halt) return NOTHING;
    const stack = to.wasm.__stack_pointer;
    const before = stack.value;
    // Both stacks have the same addresses, so going on from the lower one makes them share one limit.
    stack.value = (Math.min(before, from.wasm.__stack_pointer.value) - CROSSING_STACK_BYTES) & ~15;
    to.wasm.fuel.value = from.wasm.fuel.value;
    const answer = to.call(slot, message);
    stack.value = before;
    from.wasm.fuel.value = to.fuelLeft;
    if (to.halt) from.stop(to.halt);
    return answer;
  }
}

/** sfc32, started from a hash. */
function randomBytes(seed: string, length: number): Uint8Array {
  const hash = sha256Hex(seed);
  let [a = 0, b = 0, c = 0, d = 0] = [0, 8, 16, 24].map((at) => Number.parseInt(hash.slice(at, at + 8), 16));
  return Uint8Array.from({ length }, () => {
    const next = (a + b + d++) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + next) | 0;
    return next >>> 24;
  });
}
