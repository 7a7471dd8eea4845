import wasmparser, {
  type IExportEntry,
  type IFunctionEntry,
  type IFunctionInformation,
  type IMemoryType,
  type IOperatorInformation,
  type ITypeEntry,
} from 'wasmparser';
import { NO_RESULT, OP } from './wasm-bytes.ts';

// The package declares this as a const enum, which a file that is compiled alone may not read.
const State: Record<string, number> = Object(wasmparser).BinaryReaderState;

export interface Instruction {
  code: number;
  bytes: Uint8Array;
  /** For a call, the place of its target among the module's own functions. An import's is negative. */
  callee?: number;
}

export interface WasmFunction {
  exportedAs: string | undefined;
  /** Types are given as their one-byte codes. */
  params: number[];
  locals: number[];
  result: number;
  /** What a call takes from the depth budget: roughly the bytes of its native frame. */
  frame: number;
  operators: Instruction[];
}

export interface WasmModule {
  functions: WasmFunction[];
  globals: number;
  initialPages: number;
}

/** What metering needs to know of a module that imports only functions. */
export function readWasm(wasm: Uint8Array): WasmModule {
  const reader = new wasmparser.BinaryReader();
  reader.setData(new Uint8Array(wasm).buffer, 0, wasm.length);
  const module: WasmModule = { functions: [], globals: 0, initialPages: 0 };
  const types: ITypeEntry[] = [];
  const signatures: (ITypeEntry | undefined)[] = [];
  const names = new Map<number, string>();
  let imports = 0;

  // The reader's state says which type its result has.
  for (let start = 0; reader.read(); start = reader.position) {
    const { state, result } = reader;
    if (state === State.ERROR) throw reader.error;
    if (state === State.TYPE_SECTION_ENTRY) types.push(result as ITypeEntry);
    if (state === State.IMPORT_SECTION_ENTRY) imports++;
    if (state === State.FUNCTION_SECTION_ENTRY) signatures.push(types[(result as IFunctionEntry).typeIndex]);
    if (state === State.BEGIN_GLOBAL_SECTION_ENTRY) module.globals++;
    if (state === State.MEMORY_SECTION_ENTRY) module.initialPages = (result as IMemoryType).limits.initial;
    if (state === State.EXPORT_SECTION_ENTRY) {
      const { kind, index, field } = result as IExportEntry;
      if (kind === 0) names.set(index - imports, new TextDecoder().decode(field));
    }
    if (state === State.BEGIN_FUNCTION_BODY) {
      const { params = [], returns = [] } = signatures[module.functions.length] ?? {};
      const groups = (result as IFunctionInformation).locals;
      const locals = groups.flatMap(({ count, type }) => Array.from({ length: count }, () => type.code & 0x7f));
      module.functions.push({
        exportedAs: names.get(module.functions.length),
        params: params.map(({ code }) => code & 0x7f),
        locals,
        result: returns[0] ? returns[0].code & 0x7f : NO_RESULT,
        frame: 96 + 8 * (params.length + locals.length),
        operators: [],
      });
    }
    if (state === State.CODE_OPERATOR) {
      const { code, funcIndex } = result as IOperatorInformation;
      const callee = code === OP.call ? (funcIndex ?? 0) - imports : undefined;
      module.functions.at(-1)?.operators.push({ code, bytes: wasm.subarray(start, reader.position), callee });
    }
  }
  return module;
}
