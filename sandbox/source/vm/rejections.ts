import type { Handle, QuickJs } from './exports.ts';

/** The rejected promises that have no handler yet. Holding one keeps its address from being reused. */
export class Rejections {
  readonly #byAddress = new Map<number, [promise: Handle, reason: Handle]>();

  track(wasm: QuickJs, promise: Handle, reason: Handle, handled: boolean): void {
    const address = wasm.qjs_get_value_ptr(promise);
    if (!handled) {
      this.#byAddress.set(address, [promise, reason]);
      return;
    }
    for (const handle of [promise, reason, ...(this.#byAddress.get(address) ?? [])]) wasm.qjs_free_value(handle);
    this.#byAddress.delete(address);
  }

  /** The reason of the oldest. All are then forgotten. */
  take(): Handle | undefined {
    const [oldest] = this.#byAddress.values();
    this.#byAddress.clear();
    return oldest?.[1];
  }
}
