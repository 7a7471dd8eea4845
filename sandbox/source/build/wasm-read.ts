import wasmparser, {
  type IExportEntry,
  type IFunctionEntry,
  type IFunctionInformation,
  type IGlobalVariable,
  type IImportEntry,
  type IMemoryType,
  type IOperatorInformation,
  type ITypeEntry,
  type Type,
} from 'wasmparser';
import { KIND, NO_RESULT, OP } from './wasm-bytes.ts';

// The package declares this as a const enum, which a file that is compiled alone may not read.
const State: Record<string, number> = { ...Object(wasmparser).BinaryReaderState };

export interface Instruction {
  code: number;
  bytes: Uint8Array;
  /** For a call, the place of its target among the module's own functions. An import's is negative. */
  callee?: number;
  /** For a load or a store, what it adds to its address. For an operator on a global, the global. */
  operand?: number;
}

/** Types are given as their one-byte codes. */
export interface Signature {
  params: number[];
  result: number;
}

export interface WasmFunction extends Signature {
  exportedAs: string | undefined;
  /** The place of its signature among the module's types. */
  type: number;
  locals: number[];
  /** What a call takes from the depth budget: roughly the bytes of its native frame. */
  frame: number;
  operators: Instruction[];
}

export interface WasmModule {
  types: Signature[];
  /** `type` is that of a function. */
  imports: { module: string; name: string; kind: number; type: number }[];
  exports: { name: string; kind: number; index: number }[];
  /** The module's own functions and globals, without those that it imports. */
  functions: WasmFunction[];
  globals: { mutable: boolean }[];
  initialPages: number;
}

const decoder = new TextDecoder();
const typeCode = ({ code }: Type): number => code & 0x7f;

export function readWasm(file: Uint8Array): WasmModule {
  const wasm = new Uint8Array(file);
  const reader = new wasmparser.BinaryReader();
  reader.setData(wasm.buffer, 0, wasm.length);
  const module: WasmModule = { types: [], imports: [], exports: [], functions: [], globals: [], initialPages: 0 };
  const functionTypes: number[] = [];
  const names = new Map<number, string>();
  let importedFunctions = 0;
  let operators: Instruction[] = [];

  // The reader's state says which type its result has.
  for (let start = 0; reader.read(); start = reader.position) {
    const { state, result } = reader;
    if (state === State.CODE_OPERATOR) {
      const { code, funcIndex, memoryAddress, globalIndex } = result as IOperatorInformation;
      const callee = code === OP.call ? (funcIndex ?? 0) - importedFunctions : undefined;
      const bytes = wasm.subarray(start, reader.position);
      operators.push({ code, bytes, callee, operand: memoryAddress?.offset ?? globalIndex });
      continue;
    }
    if (state === State.ERROR) throw reader.error;
    if (state === State.TYPE_SECTION_ENTRY) {
      const { params = [], returns = [] } = result as ITypeEntry;
      module.types.push({ params: params.map(typeCode), result: returns[0] ? typeCode(returns[0]) : NO_RESULT });
    }
    if (state === State.IMPORT_SECTION_ENTRY) {
      const { module: from, field, kind, funcTypeIndex = 0 } = result as IImportEntry;
      module.imports.push({ module: decoder.decode(from), name: decoder.decode(field), kind, type: funcTypeIndex });
      if (kind === KIND.function) importedFunctions++;
    }
    if (state === State.FUNCTION_SECTION_ENTRY) functionTypes.push((result as IFunctionEntry).typeIndex);
    if (state === State.BEGIN_GLOBAL_SECTION_ENTRY) {
      module.globals.push({ mutable: (result as IGlobalVariable).type.mutability === 1 });
    }
    if (state === State.MEMORY_SECTION_ENTRY) module.initialPages = (result as IMemoryType).limits.initial;
    if (state === State.EXPORT_SECTION_ENTRY) {
      const { kind, index, field } = result as IExportEntry;
      module.exports.push({ name: decoder.decode(field), kind, index });
      if (kind === KIND.function) names.set(index - importedFunctions, decoder.decode(field));
    }
    if (state === State.BEGIN_FUNCTION_BODY) {
      const type = functionTypes[module.functions.length] ?? 0;
      const signature = module.types[type] ?? { params: [], result: NO_RESULT };
      const groups = (result as IFunctionInformation).locals;
      const locals = groups.flatMap((group) => Array.from({ length: group.count }, () => typeCode(group.type)));
      const frame = 96 + 8 * (signature.params.length + locals.length);
      operators = [];
      module.functions.push({
        ...signature,
        exportedAs: names.get(module.functions.length),
        type,
        locals,
        frame,
        operators,
      });
    }
  }
  return module;
}
