import wasmparser, {
  type IExportEntry,
  type IFunctionEntry,
  type IFunctionInformation,
  type IMemoryType,
  type IOperatorInformation,
  type ITypeEntry,
} from 'wasmparser';
import { leb, NO_RESULT } from './wasm-bytes.ts';

// The package declares this as a const enum, which a file that is compiled alone may not read.
const State: Record<string, number> = Object(wasmparser).BinaryReaderState;

export interface WasmFunction {
  exportedAs: string | undefined;
  /** Parameters and locals. */
  variables: number;
  /** The block type that gives what the function returns. */
  result: number;
  /** The encoded declarations of its locals. */
  locals: number[];
  operators: { code: number; bytes: Uint8Array }[];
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
      const { locals } = result as IFunctionInformation;
      module.functions.push({
        exportedAs: names.get(module.functions.length),
        variables: locals.reduce((sum, { count }) => sum + count, params.length),
        result: returns[0] ? returns[0].code & 0x7f : NO_RESULT,
        locals: [...leb(locals.length), ...locals.flatMap(({ count, type }) => [...leb(count), type.code & 0x7f])],
        operators: [],
      });
    }
    if (state === State.CODE_OPERATOR) {
      const { code } = result as IOperatorInformation;
      module.functions.at(-1)?.operators.push({ code, bytes: wasm.subarray(start, reader.position) });
    }
  }
  return module;
}
