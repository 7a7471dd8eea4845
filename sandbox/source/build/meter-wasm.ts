import { PAGE_BYTES, STACK_TOP } from '../vm/layout.ts';
import { declareLocals, meterFunction, payForBytes } from './meter-function.ts';
import { speedUp } from './speed-up.ts';
import {
  appended,
  I32,
  KIND,
  leb,
  mapSections,
  NO_RESULT,
  nameBytes,
  OP,
  SECTION,
  sized,
  vectorOf,
} from './wasm-bytes.ts';
import { constant, get, give, prefixed, set, trapIf } from './wasm-code.ts';
import { type Instruction, readWasm, type WasmFunction } from './wasm-read.ts';

const COUNTERS = ['fuel', 'depth', 'pages', 'lowest', 'scratch'] as const;

/** The indexes of the counters and of the C stack's pointer, and the memory's size. */
type Counters = Record<(typeof COUNTERS)[number] | 'stackPointer' | 'maxPages', number>;

function replacements(counters: Counters): (operator: Instruction) => number[] | undefined {
  const { fuel, pages, lowest, scratch, stackPointer, maxPages } = counters;
  const payForLength = [...set(scratch), ...payForBytes(fuel, get(scratch)), ...get(scratch)];
  const inBytes = (count: number[]): number[] => [...count, ...constant(16), OP.shiftLeft];
  // Real memory cannot shrink, so growth only moves a counter and clears the new pages of an earlier run's data.
  const grow = [
    ...set(scratch),
    ...get(pages),
    ...inBytes(get(pages)),
    ...give(pages, get(scratch)),
    ...trapIf([...get(pages), ...constant(maxPages), OP.greaterUnsigned]),
    ...constant(0),
    ...inBytes(get(scratch)),
    ...payForLength,
    ...[...prefixed(OP.memoryFill), 0],
  ];
  // Knowing how far the stack has grown, the next run clears only that much of it.
  const noteLowest = [
    ...[...get(stackPointer), ...get(lowest), OP.lessSigned, OP.if, NO_RESULT],
    ...[...get(stackPointer), ...set(lowest), OP.end],
  ];
  return ({ code, bytes, operand }) => {
    if (code === OP.globalSet && operand === stackPointer) return [...bytes, ...noteLowest];
    if (code === OP.memoryCopy || code === OP.memoryFill) return [...payForLength, ...bytes];
    if (code === OP.memorySize) return get(pages);
    return code === OP.memoryGrow ? grow : undefined;
  };
}

function meterQuickJs(fn: WasmFunction, counters: Counters): Uint8Array {
  const { fuel, depth, pages, maxPages } = counters;
  const locals = Buffer.from(declareLocals(fn.locals));
  // Guest code could catch QuickJS's own error for a size that no allocator would take.
  if (fn.exportedAs === 'JS_ThrowOutOfMemory') {
    return Buffer.from([...locals, ...constant(maxPages + 1), ...set(pages), OP.unreachable, OP.end]);
  }
  const meter = { fuel, depth, depthLeft: get(depth), replace: replacements(counters) };
  return Buffer.concat([locals, meterFunction(fn, meter)]);
}

/** Adds exact counters for fuel, depth and memory to QuickJS. Passing any limit traps. */
export function meterWasm(wasm: Uint8Array, memoryBytes: number): Uint8Array {
  const { functions, globals, exports, initialPages } = readWasm(wasm);
  const stackPointer = exports.find(({ name }) => name === '__stack_pointer')?.index;
  if (stackPointer === undefined) throw new Error('QuickJS does not export its stack pointer.');
  const maxPages = (STACK_TOP + memoryBytes) / PAGE_BYTES;
  const first = globals.length;
  const counters = {
    fuel: first,
    depth: first + 1,
    pages: first + 2,
    lowest: first + 3,
    scratch: first + 4,
    stackPointer,
    maxPages,
  };
  const declared = COUNTERS.map((name) => [I32, 1, ...constant(name === 'pages' ? initialPages : 0), OP.end]);
  const exported = COUNTERS.map((name) => [...nameBytes(name), KIND.global, counters[name]]);

  return mapSections(wasm, (id, payload) => {
    if (id === SECTION.memory) return Buffer.from([1, 1, ...leb(maxPages), ...leb(maxPages)]);
    if (id === SECTION.global) return appended(payload, declared);
    if (id === SECTION.export) return appended(payload, exported);
    if (id !== SECTION.code) return payload;
    return vectorOf(speedUp(functions).map((fn) => sized(meterQuickJs(fn, counters))));
  });
}
