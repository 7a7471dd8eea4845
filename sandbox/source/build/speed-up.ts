// The package builds QuickJS for size, with its opcode tracer compiled in. These rewrites undo both in the
// interpreter's loop, where programs spend most of their time. None changes what QuickJS computes.
import { I32, I64, leb, NO_RESULT, OP } from './wasm-bytes.ts';
import type { Instruction, WasmFunction } from './wasm-read.ts';

/** `i32.load8_u offset=761; i32.const 128; i32.and`: the test of the runtime's trace flag, which nothing sets. */
const TRACE_TEST = '2d00f905 418001 71';
/** A boxed value has a reference count if it is at least this, unsigned: -9 << 32, in LEB128. */
const FIRST_COUNTED = [0x80, 0x80, 0x80, 0x80, 0xf0, 0x7e];
const INLINE_UP_TO = 12;

const CONTROL: number[] = [OP.unreachable, OP.block, OP.loop, OP.if, OP.branch, OP.branchIf, OP.branchTable, OP.return];
const LOCAL: number[] = [OP.localGet, OP.localSet, OP.localTee];

const op = (code: number, ...rest: number[]): Instruction => ({ code, bytes: Uint8Array.of(code, ...rest) });
const local = (code: number, index: number): Instruction => op(code, ...leb(index));
const hex = (operators: Instruction[]): string =>
  operators.map(({ bytes }) => Buffer.from(bytes).toString('hex')).join(' ');

function withoutTracing(operators: Instruction[]): Instruction[] {
  const kept: Instruction[] = [];
  for (const operator of operators) {
    kept.push(operator);
    if (operator.code !== OP.and || hex(kept.slice(-3)) !== TRACE_TEST) continue;
    kept.length -= kept.at(-4)?.code === OP.load ? 4 : 3;
    kept.push(op(OP.drop), op(OP.const, 0));
  }
  return kept;
}

/** `JS_FreeValueRT`, called only when the value's last reference goes. The count is the word before the object. */
function quickFree(call: Instruction, [runtime = 0, value = 0, address = 0]: number[]): Instruction[] {
  const count = [local(OP.localGet, address), op(OP.load, 2, 0)];
  return [
    ...[local(OP.localSet, value), local(OP.localSet, runtime)],
    ...[local(OP.localGet, value), op(OP.const64, ...FIRST_COUNTED), op(OP.atLeastUnsigned64), op(OP.if, NO_RESULT)],
    ...[local(OP.localGet, value), op(OP.wrap), op(OP.const, 4), op(OP.sub), local(OP.localSet, address)],
    ...[...count, op(OP.const, 1), op(OP.greaterUnsigned), op(OP.if, NO_RESULT)],
    ...[local(OP.localGet, address), ...count, op(OP.const, 1), op(OP.sub), op(OP.store, 2, 0)],
    ...[op(OP.else), local(OP.localGet, runtime), local(OP.localGet, value), call, op(OP.end)],
    op(OP.end),
  ];
}

/** Inlines the short helpers that have no branches, and the common cases of freeing a value. */
function inlineHelpers(fn: WasmFunction, functions: WasmFunction[]): WasmFunction {
  const base = fn.params.length + fn.locals.length;
  // Every local makes the native frame larger, so helpers share them. Only those of enclosing helpers are `busy`.
  const shared: number[] = [];
  function borrow(types: number[], busy: number[]): number[] {
    const taken: number[] = [];
    for (const type of types) {
      const free = shared.findIndex((it, i) => it === type && ![...busy, ...taken].includes(base + i));
      taken.push(base + (free < 0 ? shared.push(type) - 1 : free));
    }
    return taken;
  }

  function expand(operator: Instruction, busy: number[]): Instruction[] {
    const callee = functions[operator.callee ?? -1];
    if (callee?.exportedAs === 'JS_FreeValueRT') return quickFree(operator, borrow([I32, I64, I32], busy));
    if (
      !callee ||
      callee.operators.length > INLINE_UP_TO ||
      callee.operators.some(({ code }) => CONTROL.includes(code))
    ) {
      return [operator];
    }
    const slots = borrow([...callee.params, ...callee.locals], busy);
    const body = callee.operators.slice(0, -1);
    const relocate = (it: Instruction, at: number): Instruction[] => {
      if (LOCAL.includes(it.code)) return [local(it.code, slots[it.bytes[1] ?? 0] ?? 0)];
      return expand(it, at === body.length - 1 ? busy : [...busy, ...slots]);
    };
    const params = slots.slice(0, callee.params.length).map((slot) => local(OP.localSet, slot));
    return [...params.reverse(), ...body.flatMap(relocate)];
  }
  const operators = fn.operators.flatMap((operator) => expand(operator, []));
  return { ...fn, operators, locals: [...fn.locals, ...shared] };
}

export function speedUp(functions: WasmFunction[]): WasmFunction[] {
  const longest = Math.max(...functions.map(({ operators }) => operators.length));
  return functions.map((fn) => {
    if (fn.operators.length === longest)
      return inlineHelpers({ ...fn, operators: withoutTracing(fn.operators) }, functions);
    return fn.exportedAs === 'JS_FreeValue' ? inlineHelpers(fn, functions) : fn;
  });
}
