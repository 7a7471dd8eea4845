import { MAX_PAGES } from '../vm/layout.ts';
import { speedUp } from './speed-up.ts';
import { appended, I32, leb, mapSections, NO_RESULT, OP, SECTION, sized } from './wasm-bytes.ts';
import { readWasm, type WasmFunction } from './wasm-read.ts';

const COUNTERS = ['fuel', 'depth', 'pages', 'scratch'] as const;
type Counters = Record<(typeof COUNTERS)[number], number>;

/** A bulk copy or fill costs one unit of fuel for every 2 ** 5 bytes. */
const BULK_SHIFT = 5;

const get = (global: number): number[] => [OP.globalGet, global];
const set = (global: number): number[] => [OP.globalSet, global];
const constant = (value: number): number[] => [OP.const, ...leb(value, true)];
const take = (global: number, amount: number[]): number[] => [...get(global), ...amount, OP.sub, ...set(global)];
const give = (global: number, amount: number[]): number[] => [...get(global), ...amount, OP.add, ...set(global)];
const trapIf = (condition: number[]): number[] => [...condition, OP.if, NO_RESULT, OP.unreachable, OP.end];
const trapIfNegative = (value: number[]): number[] => trapIf([...value, ...constant(0), OP.lessSigned]);

function replacements({ fuel, pages, scratch }: Counters): Map<number, (original: Uint8Array) => number[]> {
  const burn = (amount: number[]): number[] => [...take(fuel, amount), ...trapIfNegative(get(fuel))];
  const payForLength = [
    ...set(scratch),
    ...burn([...get(scratch), ...constant(BULK_SHIFT), OP.shiftRight, ...constant(1), OP.add]),
    ...get(scratch),
  ];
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
    ...[OP.memoryFill >> 8, OP.memoryFill & 0xff, 0],
  ];
  return new Map<number, (original: Uint8Array) => number[]>([
    [OP.loop, (original) => [...original, ...burn(constant(1))]],
    [OP.memoryCopy, (original) => [...payForLength, ...original]],
    [OP.memoryFill, (original) => [...payForLength, ...original]],
    [OP.memorySize, () => get(pages)],
    [OP.memoryGrow, () => grow],
  ]);
}

function meterFunction(fn: WasmFunction, counters: Counters): Uint8Array {
  const { fuel, depth, pages } = counters;
  const locals = [...leb(fn.locals.length), ...fn.locals.flatMap((type) => [1, type])];
  // Guest code could catch QuickJS's own error for a size that no allocator would take.
  if (fn.exportedAs === 'JS_ThrowOutOfMemory') {
    return Buffer.from([...locals, ...constant(MAX_PAGES + 1), ...set(pages), OP.unreachable, OP.end]);
  }

  // A function that calls nothing cannot recurse, so it needs no depth, and the next check will see its fuel.
  const calls = fn.operators.some(({ code }) => code === OP.call || code === OP.callIndirect);
  const frame = constant(fn.frame);
  const enter = calls ? [...take(depth, frame), ...trapIfNegative([...get(fuel), ...get(depth), OP.or])] : [];
  const leave = calls ? give(depth, frame) : [];
  const replace = replacements(counters).set(OP.return, () => [...leave, OP.return]);

  // The old body becomes a block, so that a branch to the function's own label still passes through `leave`.
  const body = [...locals, ...take(fuel, constant(1)), ...enter, OP.block, fn.result];
  for (const { code, bytes } of fn.operators) body.push(...(replace.get(code)?.(bytes) ?? bytes));
  return Buffer.from([...body, ...leave, OP.end]);
}

/** Adds exact counters for fuel, depth and memory to a module. Passing any limit traps. */
export function meterWasm(wasm: Uint8Array): Uint8Array {
  const { functions, globals, initialPages } = readWasm(wasm);
  const counters = { fuel: globals, depth: globals + 1, pages: globals + 2, scratch: globals + 3 };
  const declared = COUNTERS.map((name) => [I32, 1, ...constant(name === 'pages' ? initialPages : 0), OP.end]);
  const exported = COUNTERS.map((name) => [name.length, ...Buffer.from(name), 3, counters[name]]);

  return mapSections(wasm, (id, payload) => {
    if (id === SECTION.memory) return Buffer.from([1, 1, ...leb(MAX_PAGES), ...leb(MAX_PAGES)]);
    if (id === SECTION.global) return appended(payload, declared);
    if (id === SECTION.export) return appended(payload, exported);
    if (id !== SECTION.code) return payload;
    const bodies = speedUp(functions).map((fn) => sized(meterFunction(fn, counters)));
    return Buffer.concat([Buffer.from(leb(bodies.length)), ...bodies]);
  });
}
