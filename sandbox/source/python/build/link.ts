import {
  I32,
  KIND,
  leb,
  mapSections,
  nameBytes,
  OP,
  readLeb,
  SECTION,
  sized,
  vectorOf,
} from '../../build/wasm-bytes.ts';
import { constant } from '../../build/wasm-code.ts';
import { readWasm, type WasmFunction } from '../../build/wasm-read.ts';
import { CHANNELS, EXPORTS, SYSTEM_CALLS } from '../vm/interface.ts';
import { MAX_PAGES } from '../vm/layout.ts';
import { meterPython } from './meter.ts';
import { pointerFunction, stubCode } from './stubs.ts';

const FUNCTION_REFERENCE = 0x70;

/** One segment, which fills the first table from index 1 on. */
const ELEMENTS_HEAD = [1, 0, ...constant(1), OP.end];

const variable = (value: number): number[] => [I32, 1, ...constant(value), OP.end];

function readElements(wasm: Uint8Array): number[] {
  const elements: number[] = [];
  mapSections(wasm, (id, payload) => {
    for (let at = ELEMENTS_HEAD.length; id === SECTION.element && at < payload.length; ) {
      const { value, end } = readLeb(payload, at);
      elements.push(value);
      at = end;
    }
    return undefined;
  });
  return elements.slice(1);
}

function reachable(functions: WasmFunction[], roots: number[]): Set<number> {
  const reached = new Set(roots);
  for (const index of reached) {
    for (const { callee } of functions[index]?.operators ?? []) if (callee !== undefined) reached.add(callee);
  }
  return reached;
}

/**
 * Turns Pyodide's wasm into a metered module that needs none of Pyodide's JavaScript. It imports a memory, a few system
 * calls and the channels. Every other import becomes a function or a global of its own.
 */
export function linkPython(wasm: Uint8Array): Uint8Array {
  const { types, imports, exports, functions, globals } = readWasm(wasm);
  const imported = imports.filter(({ kind }) => kind === KIND.function);
  const importedGlobals = imports.filter(({ kind }) => kind === KIND.global);
  const channels = CHANNELS.map((name) => ({ module: '', name, kind: KIND.function, type: pointerFunction(types, 2) }));
  const kept = [...channels, ...imported.filter(({ name }) => SYSTEM_CALLS.some((it) => it === name))];
  const stubs = imported.filter((it) => !kept.includes(it));
  const ahead = [...kept, ...stubs];
  const movedImports = imported.map((it) => ahead.indexOf(it));
  const indexOf = (callee: number): number => movedImports[imported.length + callee] ?? ahead.length + callee;

  const stackPointer = importedGlobals.length;
  const fuel = stackPointer + globals.length;
  const trap = fuel + 1;
  const elements = readElements(wasm).map((index) => index - imported.length);
  const table = [...elements.map(indexOf), ...channels.keys()];
  const wanted = exports.filter(({ name }) => EXPORTS.some((it) => it === name));
  const entries = wanted.filter(({ kind }) => kind === KIND.function).map(({ index }) => index - imported.length);
  const live = reachable(functions, [...elements, ...entries]);

  const exportedGlobals = {
    ...Object.fromEntries(globals.flatMap(({ mutable }, i) => (mutable ? [[`global${i}`, stackPointer + i]] : []))),
    fuel,
    trap,
    firstChannel: trap + 1,
  };
  const tableSize = leb(table.length + 1);

  return mapSections(wasm, (id, payload) => {
    switch (id) {
      case SECTION.custom:
      case SECTION.memory:
        return undefined;
      case SECTION.import:
        return vectorOf([
          ...kept.map(({ name, type }) => [...nameBytes('host'), ...nameBytes(name), KIND.function, ...leb(type)]),
          [...nameBytes('host'), ...nameBytes('memory'), KIND.memory, 1, ...leb(MAX_PAGES / 2), ...leb(MAX_PAGES)],
        ]);
      case SECTION.function:
        return vectorOf([...stubs, ...functions].map(({ type }) => leb(type)));
      case SECTION.table: {
        const others = payload.subarray(readLeb(payload, 3).end);
        return Buffer.from([payload[0] ?? 0, FUNCTION_REFERENCE, 1, ...tableSize, ...tableSize, ...others]);
      }
      case SECTION.global: {
        const added = [0, 0, elements.length + 1].map(variable);
        const count = leb(importedGlobals.length + globals.length + added.length);
        const own = payload.subarray(readLeb(payload, 0).end);
        return Buffer.from([...count, ...importedGlobals.flatMap(() => variable(0)), ...own, ...added.flat()]);
      }
      case SECTION.export:
        return vectorOf([
          ...wanted.map(({ name, kind, index }) => {
            return [
              ...nameBytes(name),
              kind,
              ...leb(kind === KIND.function ? indexOf(index - imported.length) : index),
            ];
          }),
          ...Object.entries(exportedGlobals).map(([name, index]) => [...nameBytes(name), KIND.global, ...leb(index)]),
        ]);
      case SECTION.element:
        return Buffer.concat([Buffer.from(ELEMENTS_HEAD), vectorOf(table.map((index) => leb(index)))]);
      case SECTION.code: {
        const plain = (code: number[]): Uint8Array => Buffer.from([0, ...code, OP.end]);
        const own = functions.map((fn, index) =>
          live.has(index) ? meterPython(fn, { fuel, stackPointer, indexOf }) : plain([OP.unreachable]),
        );
        return vectorOf([...stubs.map((it) => plain(stubCode(it, types, { stackPointer, trap }))), ...own].map(sized));
      }
      default:
        return payload;
    }
  });
}

/** The image holds the static data, so a module that starts from it needs none. */
export const withoutData = (wasm: Uint8Array): Uint8Array =>
  mapSections(wasm, (id, payload) => (id === SECTION.data || id === SECTION.dataCount ? undefined : payload));
