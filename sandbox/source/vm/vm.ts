import { sha256Hex } from '../../../schema/bytes.ts';
import type { GuestEntry, Resolved, Signal } from '../guest/host.ts';
import { ENGINE_LIMITS } from '../limits.ts';
import type { Handle } from './exports.ts';
import type { Image } from './layout.ts';
import { Machine } from './machine.ts';
import { Rejections } from './rejections.ts';

const EVAL_FLAGS = { script: 0, module: 1 } as const;

export interface Modules {
  /** Names the module that an import means, or says why it is refused. */
  resolve(importer: string, specifier: string): Resolved;
  /** The source of a module that `resolve` named. */
  load(name: string): string;
}

/** The host's half of one run. */
export interface Run extends Modules {
  fuel: number;
  seed: string;
  /** Answers the prelude. Guest code has no way to send a signal of its own. */
  hear(signal: Signal, text: string): string | undefined;
}

/** The JavaScript side of a machine: evaluation, calls, modules and the job queue. */
export class Vm {
  readonly machine: Machine;
  /** Whether this run's result may depend on its seed. */
  drewRandom = false;
  #run: Run | undefined;
  #guest: Handle = 0;
  readonly #rejections = new Rejections();

  constructor(module: WebAssembly.Module) {
    this.machine = new Machine(module, {
      host_call: (_name: number, _length: number, _self: number, count: number, args: number) =>
        this.#serve(count, args),
      host_module_normalize: (importer: number, specifier: number) => this.#resolve(importer, specifier),
      host_module_load: (name: number, outLength: number) => {
        const { address, length } = this.machine.write(this.#run?.load(this.machine.read(name)) ?? '');
        this.machine.setWord(outLength, length);
        return address;
      },
      host_promise_rejection: (promise: Handle, reason: Handle, handled: number) => {
        this.machine.charge(ENGINE_LIMITS.hostCallFuel);
        this.#rejections.track(this.machine.wasm, promise, reason, handled !== 0);
      },
    });
  }

  start(image: Image, run: Run): void {
    this.machine.restore(image, run.fuel);
    this.#guest = image.guest;
    this.#run = run;
    this.drewRandom = false;
    this.#rejections.take();
  }

  capture(spare?: Uint8Array): Image {
    return this.machine.capture(this.#guest, spare);
  }

  /** Gives the script's value or the module's promise. An exception goes to the prelude, and gives undefined. */
  evaluate(kind: keyof typeof EVAL_FLAGS, name: string, source: string): Handle | undefined {
    const { machine } = this;
    const { address, length } = machine.write(source);
    return this.#checked(machine.wasm.qjs_eval(address, length, machine.write(name).address, EVAL_FLAGS[kind]));
  }

  /** The two halves of `evaluate`, so that one compiling can serve many runs. */
  compile(kind: keyof typeof EVAL_FLAGS, name: string, source: string, strip = 0): Uint8Array | undefined {
    const { machine } = this;
    const { address, length } = machine.write(source);
    const outLength = machine.wasm.wasm_malloc(4);
    const at = machine.wasm.qjs_compile(
      address,
      length,
      machine.write(name).address,
      EVAL_FLAGS[kind],
      strip,
      outLength,
    );
    if (at !== 0) return machine.copyOut(at, machine.word(outLength));
    this.call('uncaught', machine.wasm.qjs_get_exception());
    return undefined;
  }

  execute(bytecode: Uint8Array): Handle | undefined {
    const { wasm } = this.machine;
    const address = this.machine.copyIn(bytecode);
    const value = wasm.qjs_eval_bytecode(address, bytecode.length);
    wasm.wasm_free(address);
    return this.#checked(value);
  }

  /** Calls the prelude, and says whether it returned true. It takes over the handles that it is given. */
  call(entry: GuestEntry, ...args: (string | Handle)[]): boolean {
    const { wasm } = this.machine;
    const result = this.#invoke(entry, args);
    const threw = wasm.qjs_is_exception(result) !== 0;
    if (threw && entry !== 'uncaught') this.call('uncaught', wasm.qjs_get_exception());
    const answer = !threw && wasm.qjs_get_bool(result) !== 0;
    wasm.qjs_free_value(result);
    return answer;
  }

  /** Runs promise jobs until there are none, or until `over` says that the rest do not matter. */
  drain(over: () => boolean): void {
    const { wasm } = this.machine;
    while (!over() && wasm.qjs_is_job_pending()) {
      if (wasm.qjs_execute_pending_job() < 0) this.call('uncaught', wasm.qjs_get_exception());
    }
    const reason = this.#rejections.take();
    if (reason !== undefined && !over()) this.call('uncaught', reason);
  }

  #checked(value: Handle): Handle | undefined {
    if (!this.machine.wasm.qjs_is_exception(value)) return value;
    this.call('uncaught', this.machine.wasm.qjs_get_exception());
    return undefined;
  }

  #invoke(entry: GuestEntry, args: (string | Handle)[]): Handle {
    const { machine } = this;
    const { wasm } = machine;
    const name = machine.write(entry).address;
    const callee = wasm.qjs_get_prop_string(this.#guest, name);
    const handles = args.map((arg) => (typeof arg === 'string' ? machine.newString(arg) : arg));
    const list = wasm.wasm_malloc(4 * handles.length + 4);
    for (const [i, handle] of handles.entries()) machine.setWord(list + 4 * i, handle);
    const result = wasm.qjs_call(callee, this.#guest, handles.length, list);
    for (const handle of [callee, ...handles]) wasm.qjs_free_value(handle);
    wasm.wasm_free(list);
    wasm.wasm_free(name);
    return result;
  }

  /** The prelude's one native function. Its two forms differ in how many arguments they take. */
  #serve(count: number, args: number): Handle {
    const { machine } = this;
    machine.charge(ENGINE_LIMITS.hostCallFuel);
    if (count === 1) return machine.wasm.qjs_new_number(machine.wasm.qjs_get_class_id(machine.word(args)));
    const signal = machine.readString(machine.word(args)) as Signal;
    const answer = this.#answer(signal, machine.readString(machine.word(args + 4)));
    return answer === undefined ? machine.wasm.qjs_get_undefined() : machine.newString(answer);
  }

  #answer(signal: Signal, text: string): string | undefined {
    if (signal === 'seed') {
      this.drewRandom = true;
      return sha256Hex(this.#run?.seed ?? '');
    }
    if (signal !== 'clock') return this.#run?.hear(signal, text);
    this.machine.now = Number(text);
    return undefined;
  }

  #resolve(importer: number, specifier: number): number {
    const { machine } = this;
    machine.charge(ENGINE_LIMITS.hostCallFuel);
    const found = this.#run?.resolve(machine.read(importer), machine.read(specifier)) ?? { refusal: '' };
    if ('name' in found) return machine.write(found.name).address;
    machine.wasm.qjs_throw(this.#invoke('importError', [found.refusal]));
    return 0;
  }
}
