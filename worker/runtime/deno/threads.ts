import type { Sandbox } from '../../../sandbox/api.ts';
import { filesOf, type Isolate } from '../../../sandbox/engines.ts';
import { type Operation, routedSandbox } from '../../../sandbox/routed.ts';

export type Assets = Partial<Record<string, Uint8Array>>;

/** A thread may read no file, so its first message brings its part of the engine. */
export type ToThread = { assets: Assets } | { id: number; isolate: Isolate; operation: Operation; job: string };
export type FromThread = { id: number; result: string } | { id: number; error: string };

interface Pending {
  resolve(result: string): void;
  reject(error: Error): void;
}

/** A Web Worker with no permissions. It starts at the first call, and again at the first call after it has died. */
class Thread {
  readonly #module: URL;
  readonly #assets: () => Assets;
  readonly #pending = new Map<number, Pending>();
  #worker: Worker | undefined;
  #calls = 0;

  constructor(module: URL, assets: () => Assets) {
    this.#module = module;
    this.#assets = assets;
  }

  #start(): Worker {
    const first: ToThread = { assets: this.#assets() };
    const worker = new Worker(this.#module, { type: 'module', deno: { permissions: 'none' } });
    worker.onmessage = ({ data }: MessageEvent<FromThread>) => {
      const pending = this.#pending.get(data.id);
      this.#pending.delete(data.id);
      if ('result' in data) pending?.resolve(data.result);
      else pending?.reject(new Error(data.error));
    };
    worker.onerror = (event) => {
      // Left unhandled, a worker's error would end the whole server.
      event.preventDefault();
      worker.terminate();
      if (this.#worker !== worker) return;
      this.#worker = undefined;
      for (const { reject } of this.#pending.values()) reject(new Error(`The sandbox's thread died: ${event.message}`));
      this.#pending.clear();
    };
    worker.postMessage(first);
    return worker;
  }

  /** Jobs and results cross as JSON, as they do to a loaded worker, so that both runtimes see the same values. */
  async call<T>(isolate: Isolate, operation: Operation, job: unknown): Promise<T> {
    const message = { id: ++this.#calls, isolate, operation, job: JSON.stringify(job) } satisfies ToThread;
    this.#worker ??= this.#start();
    this.#worker.postMessage(message);
    return JSON.parse(await new Promise((resolve, reject) => this.#pending.set(message.id, { resolve, reject })));
  }
}

/** The sandbox off the serving thread. Each isolate has a thread of its own. */
export function threadSandbox(module: URL, read: (path: string) => Uint8Array): Sandbox {
  const threads = new Map<Isolate, Thread>();
  return routedSandbox((isolate, operation, job) => {
    const assets = (): Assets => Object.fromEntries(filesOf(isolate).map((path) => [path, read(path)]));
    const thread = threads.get(isolate) ?? new Thread(module, assets);
    threads.set(isolate, thread);
    return thread.call(isolate, operation, job);
  });
}
