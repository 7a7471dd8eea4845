import { ENGINE_LIMITS } from '../../../sandbox/limits.ts';
import { encodeImage } from '../../../sandbox/vm/layout.ts';
import { Vm } from '../../../sandbox/vm/vm.ts';
import { bundle } from './bundle.ts';

const BUILD_FUEL = 1e9;
const STRIP_SOURCE_AND_LINES = (1 << 4) | (1 << 5);

/** Runs a prelude in a new VM. Its source and line numbers are dropped, so it looks native and the image is small. */
function boot(vm: Vm, prelude: string): number {
  const { machine } = vm;
  const { wasm } = machine;
  const source = machine.write(`(function (host) { 'use strict'; ${prelude} })`);
  const cell = wasm.wasm_malloc(4);
  const name = machine.write('native').address;
  const bytecode = wasm.qjs_compile(source.address, source.length, name, 0, STRIP_SOURCE_AND_LINES, cell);
  wasm.wasm_free(source.address);
  const main = wasm.qjs_eval_bytecode(bytecode, machine.word(cell));
  wasm.wasm_free(bytecode);
  machine.setWord(cell, wasm.qjs_new_host_function(name, 'native'.length, 0));
  const guest = wasm.qjs_call(main, wasm.qjs_get_undefined(), 1, cell);
  if (!wasm.qjs_is_exception(guest)) return guest;
  throw new Error(`The prelude threw ${machine.read(wasm.qjs_get_string_len(wasm.qjs_get_exception(), cell))}`);
}

/** The image that runs start from: QuickJS with a prelude and its built-in modules loaded, and then locked down. */
export async function buildImage(module: WebAssembly.Module, role: 'test' | 'harness'): Promise<Uint8Array> {
  const prelude = await bundle({ entryPoints: [`sandbox/guest/${role}/main.ts`] });
  const vm = new Vm(module);
  const { wasm } = vm.machine;
  wasm.fuel.value = BUILD_FUEL;
  wasm.depth.value = ENGINE_LIMITS.depth;
  wasm._initialize();
  wasm.qjs_init();
  wasm.qjs_set_module_loader(1);
  // A harness may leave a rejected call unread, as when it races two of them.
  wasm.qjs_set_promise_rejection_handler(role === 'test' ? 1 : 0);

  const builtins: [name: string, source: string][] = [];
  vm.start(vm.machine.capture(boot(vm, prelude)), {
    fuel: BUILD_FUEL,
    seed: '',
    hear(signal, text) {
      if (signal !== 'builtin') throw new Error(`The ${role} prelude signalled ${signal}: ${text}`);
      builtins.push(JSON.parse(text));
      return undefined;
    },
    resolve: () => ({ refusal: 'A built-in module imports nothing.' }),
    load: () => '',
  });
  vm.call('offerBuiltins');
  for (const [name, source] of builtins) vm.evaluate('module', name, source);
  vm.drain(() => false);
  vm.call('lockDown');
  wasm.qjs_run_gc();
  return encodeImage(vm.capture());
}
