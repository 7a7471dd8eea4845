import { declareLocals, meterFunction, payForBytes } from '../../build/meter-function.ts';
import { F32, F64, I32, I64, leb, OP } from '../../build/wasm-bytes.ts';
import { constant, get, getLocal, prefixed, setLocal, teeLocal, trapIf } from '../../build/wasm-code.ts';
import type { Instruction, WasmFunction } from '../../build/wasm-read.ts';
import { CARD_REACH, CARD_SHIFT, CARD_TABLE, STACK_LOW } from '../vm/layout.ts';

export interface Places {
  fuel: number;
  stackPointer: number;
  /** The index that a callee has in the new module. */
  indexOf(callee: number): number;
}

/** The type of the value that each store takes, from `i32.store` on. */
const STORED = [I32, I64, F32, F64, I32, I32, I64, I64, I64];

const FLOATS = [
  { type: F32, first: 0x8d, last: 0x97, converted: 0xb6, equal: 0x5b, nan: [0x43, 0, 0, 0xc0, 0x7f] },
  { type: F64, first: 0x9b, last: 0xa5, converted: 0xbb, equal: 0x61, nan: [0x44, 0, 0, 0, 0, 0, 0, 0xf8, 0x7f] },
];

/** By operator: the type of float that it computes. */
const COMPUTES = Array.from({ length: 256 }, (_, code) =>
  FLOATS.find(({ first, last, converted }) => (code >= first && code <= last) || code === converted),
);

const TO_CARD = [...constant(CARD_SHIFT), OP.shiftRight];
const MARK = [...TO_CARD, ...constant(1), OP.store8, 0, ...leb(CARD_TABLE)];

/** Meters one of CPython's functions, and makes its stores mark their cards. */
export function meterPython(fn: WasmFunction, { fuel, stackPointer, indexOf }: Places): Uint8Array {
  const locals = [...fn.locals];
  const added = new Map<string, number>();
  function local(use: string, type = I32): number {
    const index = added.get(use) ?? fn.params.length + locals.push(type) - 1;
    added.set(use, index);
    return index;
  }

  // The mark comes after the store, so a store into the table itself cannot hide that it was made.
  function store({ bytes, operand = 0 }: Instruction, type: number): number[] {
    const address = local('address');
    const value = local(`value ${type}`, type);
    const offset = operand < CARD_REACH ? [] : [...constant(operand), OP.add];
    const keep = [...setLocal(value), ...teeLocal(address), ...getLocal(value)];
    return [...keep, ...bytes, ...getLocal(address), ...offset, ...MARK];
  }

  function bulk({ bytes }: Instruction): number[] {
    const address = local('address');
    const source = local(`value ${I32}`);
    const length = local('length');
    const keep = [...setLocal(length), ...setLocal(source), ...teeLocal(address), ...getLocal(source)];
    const first = [...getLocal(address), ...TO_CARD];
    const last = [...getLocal(address), ...getLocal(length), OP.add, ...TO_CARD];
    const count = [...last, ...first, OP.sub, ...constant(1), OP.add];
    const mark = [...first, ...constant(CARD_TABLE), OP.add, ...constant(1), ...count, ...prefixed(OP.memoryFill), 0];
    return [...keep, ...getLocal(length), ...payForBytes(fuel, getLocal(length)), ...bytes, ...mark];
  }

  function replace(operator: Instruction): number[] | undefined {
    const { code, bytes, callee, operand } = operator;
    if (callee !== undefined) return [OP.call, ...leb(indexOf(callee))];
    const stored = code >= OP.store ? STORED[code - OP.store] : undefined;
    if (stored) return store(operator, stored);
    if (code === OP.memoryCopy || code === OP.memoryFill) return bulk(operator);
    // The stack lies above other data, so its overflow would not trap by itself.
    if (code === OP.globalSet && operand === stackPointer) {
      return [...bytes, ...trapIf([...get(stackPointer), ...constant(STACK_LOW), OP.lessUnsigned])];
    }
    // A reset does not cover the tables, and a throw would skip giving back the frames that it leaves.
    if (code === OP.tableSet || code === OP.throw) return [OP.unreachable];
    if (code === OP.tableGrow) return [OP.drop, OP.drop, ...constant(-1)];
    const float = COMPUTES[code];
    if (!float) return undefined;
    // A NaN's sign and payload depend on the processor, and Python can read them.
    const result = local(`value ${float.type}`, float.type);
    return [
      ...bytes,
      ...teeLocal(result),
      ...float.nan,
      ...getLocal(result),
      ...getLocal(result),
      float.equal,
      OP.select,
    ];
  }

  // Frames are charged to the C stack, so that CPython's own guards see them and raise RecursionError.
  const depthLeft = [...get(stackPointer), ...constant(STACK_LOW), OP.sub];
  const aligned = { ...fn, frame: (fn.frame + 15) & ~15 };
  const code = meterFunction(aligned, { fuel, depth: stackPointer, depthLeft, replace });
  return Buffer.concat([Buffer.from(declareLocals(locals)), code]);
}
