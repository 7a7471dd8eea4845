import { ENGINE_LIMITS } from '../limits.ts';
import { encodeImage } from '../vm/layout.ts';
import { Vm } from '../vm/vm.ts';
import { bundle } from './bundle.ts';

const BUILD_FUEL = 1e9;
const STRIP_SOURCE_AND_LINES = (1 << 4) | (1 << 5);

/** Small runs end before their first collection, which would walk every intrinsic. */
const FIRST_COLLECTION_BYTES = 2 * 1024 * 1024;

function newVm(module: WebAssembly.Module): Vm {
  const vm = new Vm(module);
  const { wasm } = vm.machine;
  wasm.fuel.value = BUILD_FUEL;
  wasm.depth.value = ENGINE_LIMITS.depth;
  wasm._initialize();
  wasm.qjs_init();
  return vm;
}

/**
 * With no source or line numbers, a prelude looks native. It is compiled in a VM of its own, because the parser's
 * garbage would make the image larger, and every run copies the image.
 */
function compile(vm: Vm, prelude: string): Uint8Array | undefined {
  return vm.compile('script', 'native', `(function (host) { 'use strict'; ${prelude} })`, STRIP_SOURCE_AND_LINES);
}

/** Runs a prelude, and gives the handle of its exports. */
function boot(vm: Vm, bytecode: Uint8Array | undefined): number {
  const { machine } = vm;
  const { wasm } = machine;
  const main = bytecode && vm.execute(bytecode);
  if (!main) throw new Error('QuickJS cannot compile the prelude.');
  const cell = wasm.wasm_malloc(4);
  const name = machine.write('host');
  machine.setWord(cell, wasm.qjs_new_host_function(name.address, name.length, 0));
  const guest = wasm.qjs_call(main, wasm.qjs_get_undefined(), 1, cell);
  if (!wasm.qjs_is_exception(guest)) return guest;
  throw new Error(`The prelude threw ${machine.readString(wasm.qjs_get_exception())}`);
}

/** The image that runs start from: QuickJS with a prelude and its built-in modules loaded, and then locked down. */
export async function buildImage(module: WebAssembly.Module, role: 'test' | 'jest' | 'harness'): Promise<Uint8Array> {
  const prelude = await bundle({ entryPoints: [`sandbox/source/guest/${role}/main.ts`] });
  const vm = newVm(module);
  const { wasm } = vm.machine;
  wasm.qjs_set_module_loader(1);
  // A harness may leave a rejected call unread, as when it races two of them.
  wasm.qjs_set_promise_rejection_handler(role === 'harness' ? 0 : 1);

  const builtins: [name: string, source: string][] = [];
  vm.start(vm.machine.capture(boot(vm, compile(newVm(module), prelude))), {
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
  wasm.qjs_set_gc_threshold(FIRST_COLLECTION_BYTES);
  return encodeImage(vm.capture());
}
