/** The address of a boxed QuickJS value. Handles are rarely freed, because the next run overwrites all memory. */
export type Handle = number;

interface Counter {
  value: number;
}

/** What Petri uses of the metered `quickjs-wasi` module. The metering step adds the counters from `fuel` to `lowest`. */
export interface QuickJs {
  memory: WebAssembly.Memory;
  fuel: Counter;
  depth: Counter;
  pages: Counter;
  /** The lowest that the stack pointer has been. */
  lowest: Counter;
  __stack_pointer: Counter;
  _initialize(): void;
  wasm_malloc(bytes: number): number;
  wasm_free(address: number): void;
  qjs_init(): number;
  qjs_run_gc(): void;
  qjs_set_gc_threshold(bytes: number): void;
  qjs_set_module_loader(on: number): void;
  qjs_set_promise_rejection_handler(on: number): void;
  qjs_eval(source: number, length: number, name: number, flags: number): Handle;
  qjs_compile(source: number, length: number, name: number, flags: number, strip: number, outLength: number): number;
  qjs_eval_bytecode(bytecode: number, length: number): Handle;
  qjs_call(callee: Handle, self: Handle, count: number, args: number): Handle;
  qjs_new_host_function(name: number, length: number, arity: number): Handle;
  qjs_new_string(text: number, length: number): Handle;
  qjs_new_number(value: number): Handle;
  qjs_get_undefined(): Handle;
  qjs_get_prop_string(object: Handle, name: number): Handle;
  qjs_get_string_len(value: Handle, outLength: number): number;
  qjs_get_bool(value: Handle): number;
  qjs_get_class_id(value: Handle): number;
  qjs_get_value_ptr(value: Handle): number;
  qjs_get_exception(): Handle;
  qjs_is_exception(value: Handle): number;
  qjs_is_job_pending(): number;
  qjs_execute_pending_job(): number;
  qjs_throw(error: Handle): Handle;
  qjs_free_cstring(text: number): void;
  qjs_free_value(value: Handle): void;
}
