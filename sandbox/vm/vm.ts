import { sha256Hex } from '../../schema/bytes.ts';
import type { GuestEntry, Signal } from '../guest/host.ts';
import { ENGINE_LIMITS } from '../limits.ts';
import type { Handle } from './exports.ts';
import type { Image } from './layout.ts';
import { Machine } from './machine.ts';

const EVAL_FLAGS = { script: 0, module: 1 } as const;

/** The host's half of one run. */
export interface Run {
  fuel: number;
  seed: string;
  /** Answers the prelude. Guest code has no way to send a signal of its own. */
  hear(signal: Signal, text: string): string | undefined;
  /** Names the module that an import means, or says why it is refused. */
  resolve(importer: string, specifier: string): { name: string } | { refusal: string };
  /** The source of a module that `resolve` named. */
  load(name: string): string;
}

/** The JavaScript side of a machine: strings, calls, modules and the job queue. */
export class Vm {
  readonly machine: Machine;
  /** Whether this run's result may depend on its seed. */
  drewRandom = false;
  private run: Run | undefined;
  private guest: Handle = 0;
  /** Rejected promises that have no handler yet, by address. Holding one keeps its address from being reused. */
  private readonly unhandled = new Map<number, [promise: Handle, reason: Handle]>();

  constructor(module: WebAssembly.Module) {
    this.machine = new Machine(module, {
      host_call: (_name: number, _length: number, _self: number, count: number, args: number) =>
        this.serve(count, args),
      host_module_normalize: (importer: number, specifier: number) => this.resolve(importer, specifier),
      host_module_load: (name: number, outLength: number) => {
        const { address, length } = this.machine.write(this.run?.load(this.machine.read(name)) ?? '');
        this.machine.setWord(outLength, length);
        return address;
      },
      host_promise_rejection: (promise: Handle, reason: Handle, handled: number) =>
        this.track(promise, reason, handled),
    });
  }

  start(image: Image, run: Run): void {
    this.machine.restore(image, run.fuel);
    this.guest = image.guest;
    this.run = run;
    this.drewRandom = false;
    this.unhandled.clear();
  }

  capture(): Image {
    return this.machine.capture(this.guest);
  }

  /** Gives the script's value or the module's promise. An exception goes to the prelude, and gives undefined. */
  evaluate(kind: keyof typeof EVAL_FLAGS, name: string, source: string): Handle | undefined {
    const { machine } = this;
    const { address, length } = machine.write(source);
    const value = machine.wasm.qjs_eval(address, length, machine.write(name).address, EVAL_FLAGS[kind]);
    if (!machine.wasm.qjs_is_exception(value)) return value;
    this.call('uncaught', machine.wasm.qjs_get_exception());
    return undefined;
  }

  /** Calls the prelude, and says whether it returned true. It takes over the handles that it is given. */
  call(entry: GuestEntry, ...args: (string | Handle)[]): boolean {
    const { wasm } = this.machine;
    const result = this.invoke(entry, args);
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
    const [rejected] = this.unhandled.values();
    if (!rejected || over()) return;
    this.unhandled.clear();
    this.call('uncaught', rejected[1]);
  }

  private invoke(entry: GuestEntry, args: (string | Handle)[]): Handle {
    const { machine } = this;
    const { wasm } = machine;
    const name = machine.write(entry).address;
    const callee = wasm.qjs_get_prop_string(this.guest, name);
    const handles = args.map((arg) => (typeof arg === 'string' ? this.newString(arg) : arg));
    const list = wasm.wasm_malloc(4 * handles.length + 4);
    for (const [i, handle] of handles.entries()) machine.setWord(list + 4 * i, handle);
    const result = wasm.qjs_call(callee, this.guest, handles.length, list);
    for (const handle of [callee, ...handles]) wasm.qjs_free_value(handle);
    wasm.wasm_free(list);
    wasm.wasm_free(name);
    return result;
  }

  private newString(text: string): Handle {
    const { address, length } = this.machine.write(text);
    const handle = this.machine.wasm.qjs_new_string(address, length);
    this.machine.wasm.wasm_free(address);
    return handle;
  }

  private readString(handle: Handle): string {
    const { machine } = this;
    const outLength = machine.wasm.wasm_malloc(4);
    const address = machine.wasm.qjs_get_string_len(handle, outLength);
    const text = machine.read(address, machine.word(outLength));
    machine.wasm.qjs_free_cstring(address);
    machine.wasm.wasm_free(outLength);
    return text;
  }

  /** The prelude's one native function. Its two forms differ in how many arguments they take. */
  private serve(count: number, args: number): Handle {
    const { machine } = this;
    machine.charge(ENGINE_LIMITS.hostCallFuel);
    if (count === 1) return machine.wasm.qjs_new_number(machine.wasm.qjs_get_class_id(machine.word(args)));
    const signal = this.readString(machine.word(args)) as Signal;
    const answer = this.answer(signal, this.readString(machine.word(args + 4)));
    return answer === undefined ? machine.wasm.qjs_get_undefined() : this.newString(answer);
  }

  private answer(signal: Signal, text: string): string | undefined {
    if (signal === 'seed') {
      this.drewRandom = true;
      return sha256Hex(this.run?.seed ?? '');
    }
    if (signal !== 'clock') return this.run?.hear(signal, text);
    this.machine.now = Number(text);
    return undefined;
  }

  private resolve(importer: number, specifier: number): number {
    const { machine } = this;
    machine.charge(ENGINE_LIMITS.hostCallFuel);
    const found = this.run?.resolve(machine.read(importer), machine.read(specifier)) ?? { refusal: '' };
    if ('name' in found) return machine.write(found.name).address;
    machine.wasm.qjs_throw(this.invoke('importError', [found.refusal]));
    return 0;
  }

  private track(promise: Handle, reason: Handle, handled: number): void {
    const { wasm } = this.machine;
    this.machine.charge(ENGINE_LIMITS.hostCallFuel);
    const key = wasm.qjs_get_value_ptr(promise);
    if (handled) {
      for (const handle of [promise, reason, ...(this.unhandled.get(key) ?? [])]) wasm.qjs_free_value(handle);
      this.unhandled.delete(key);
    } else this.unhandled.set(key, [promise, reason]);
  }
}
