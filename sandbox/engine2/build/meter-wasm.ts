import { MAX_PAGES } from '../vm/layout.ts';
import { declareLocals, meterFunction, payForBytes } from './meter-function.ts';
import { speedUp } from './speed-up.ts';
import { appended, I32, KIND, leb, mapSections, nameBytes, OP, SECTION, sized, vectorOf } from './wasm-bytes.ts';
import { constant, get, give, prefixed, set, trapIf } from './wasm-code.ts';
import { type Instruction, readWasm, type WasmFunction } from './wasm-read.ts';

const COUNTERS = ['fuel', 'depth', 'pages', 'scratch'] as const;
type Counters = Record<(typeof COUNTERS)[number], number>;

function replacements({ fuel, pages, scratch }: Counters): (operator: Instruction) => number[] | undefined {
  const payForLength = [...set(scratch), ...payForBytes(fuel, get(scratch)), ...get(scratch)];
  const inBytes = (count: number[]): number[] => [...count, ...constant(16), OP.shiftLeft];
  // Real memory cannot shrink, so growth only moves a counter and clears the new pages of an earlier run's data.
  const grow = [
    ...set(scratch),
    ...get(pages),
    ...inBytes(get(pages)),
    ...give(pages, get(scratch)),
    ...trapIf([...get(pages), ...constant(MAX_PAGES), OP.greaterUnsigned]),
    ...constant(0),
    ...inBytes(get(scratch)),
    ...payForLength,
    ...[...prefixed(OP.memoryFill), 0],
  ];
  return ({ code, bytes }) => {
    if (code === OP.memoryCopy || code === OP.memoryFill) return [...payForLength, ...bytes];
    if (code === OP.memorySize) return get(pages);
    return code === OP.memoryGrow ? grow : undefined;
  };
}

function meterQuickJs(fn: WasmFunction, counters: Counters): Uint8Array {
  const { fuel, depth, pages } = counters;
  const locals = Buffer.from(declareLocals(fn.locals));
  // Guest code could catch QuickJS's own error for a size that no allocator would take.
  if (fn.exportedAs === 'JS_ThrowOutOfMemory') {
    return Buffer.from([...locals, ...constant(MAX_PAGES + 1), ...set(pages), OP.unreachable, OP.end]);
  }
  const meter = { fuel, depth, depthLeft: get(depth), replace: replacements(counters) };
  return Buffer.concat([locals, meterFunction(fn, meter)]);
}

/** Adds exact counters for fuel, depth and memory to QuickJS. Passing any limit traps. */
export function meterWasm(wasm: Uint8Array): Uint8Array {
  const { functions, globals, initialPages } = readWasm(wasm);
  const first = globals.length;
  const counters = { fuel: first, depth: first + 1, pages: first + 2, scratch: first + 3 };
  const declared = COUNTERS.map((name) => [I32, 1, ...constant(name === 'pages' ? initialPages : 0), OP.end]);
  const exported = COUNTERS.map((name) => [...nameBytes(name), KIND.global, counters[name]]);

  return mapSections(wasm, (id, payload) => {
    if (id === SECTION.memory) return Buffer.from([1, 1, ...leb(MAX_PAGES), ...leb(MAX_PAGES)]);
    if (id === SECTION.global) return appended(payload, declared);
    if (id === SECTION.export) return appended(payload, exported);
    if (id !== SECTION.code) return payload;
    return vectorOf(speedUp(functions).map((fn) => sized(meterQuickJs(fn, counters))));
  });
}
