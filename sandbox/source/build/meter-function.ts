import { leb, OP } from './wasm-bytes.ts';
import { constant, get, give, take, trapIfNegative } from './wasm-code.ts';
import type { Instruction, WasmFunction } from './wasm-read.ts';

/** A bulk copy or fill costs one unit of fuel for every 2 ** 5 bytes. */
const BULK_SHIFT = 5;

/** What differs between the interpreters that are metered. */
export interface Meter {
  /** The global that counts fuel down. */
  fuel: number;
  /** The global that a call takes its frame from. */
  depth: number;
  /** Code that gives a negative number once the depth is used up. */
  depthLeft: number[];
  /** The code that stands for an operator, if it is to change. */
  replace(operator: Instruction): number[] | undefined;
}

const burn = (fuel: number, amount: number[]): number[] => [...take(fuel, amount), ...trapIfNegative(get(fuel))];

export const payForBytes = (fuel: number, length: number[]): number[] =>
  burn(fuel, [...length, ...constant(BULK_SHIFT), OP.shiftRight, ...constant(1), OP.add]);

export const declareLocals = (types: number[]): number[] => [...leb(types.length), ...types.flatMap((it) => [1, it])];

/** The code of a function, without its locals, that pays one unit of fuel for each call and each turn of a loop. */
export function meterFunction(fn: WasmFunction, { fuel, depth, depthLeft, replace }: Meter): Uint8Array {
  // A function that calls nothing cannot recurse, so it needs no depth, and the next check will see its fuel.
  const calls = fn.operators.some(({ code }) => code === OP.call || code === OP.callIndirect);
  const frame = constant(fn.frame);
  const enter = calls ? [...take(depth, frame), ...trapIfNegative([...get(fuel), ...depthLeft, OP.or])] : [];
  const leave = calls ? give(depth, frame) : [];
  const turn = burn(fuel, constant(1));

  // The old body becomes a block, so that a branch to the function's own label still passes through `leave`.
  const body = [...take(fuel, constant(1)), ...enter, OP.block, fn.result];
  for (const operator of fn.operators) {
    if (operator.code === OP.return) body.push(...leave);
    for (const byte of replace(operator) ?? operator.bytes) body.push(byte);
    if (operator.code === OP.loop) body.push(...turn);
  }
  body.push(...leave, OP.end);
  return Uint8Array.from(body);
}
