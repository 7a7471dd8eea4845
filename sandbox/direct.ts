import type { Sandbox } from './api.ts';
import type { Isolate } from './engines.ts';
import { type CallIsolate, type Operation, routedSandbox } from './routed.ts';

/** Gives the bytes of one of the engines' files, by its path in dist/. */
export type ReadAsset = (path: string) => Uint8Array | Promise<Uint8Array>;

type Service = Record<Operation, <Result>(job: unknown) => Promise<Result>>;

async function load({ script, assets }: Isolate, read: ReadAsset): Promise<Service> {
  const bundle = new Function(`'use strict';${new TextDecoder().decode(await read(script))}`)();
  if (!assets) return bundle;
  const loaded: Record<string, unknown> = {};
  for (const [name, path] of Object.entries(assets)) {
    const bytes = await read(path);
    loaded[name] = path.endsWith('.wasm') ? await WebAssembly.compile(new Uint8Array(bytes)) : bytes;
  }
  return bundle.createRunner(loaded);
}

/** Runs the isolates' code on the caller's own thread. Each is read at its first call, and again if that failed. */
export function directCalls(read: ReadAsset): CallIsolate {
  const services = new Map<string, Promise<Service>>();
  return async (isolate, operation, job) => {
    const service = services.get(isolate.name) ?? load(isolate, read);
    services.set(isolate.name, service);
    service.catch(() => services.delete(isolate.name));
    return (await service)[operation](job);
  };
}

/** The sandbox for Node and Deno. It runs the same bundles as the loaded workers do, with the inner wall alone. */
export const directSandbox = (read: ReadAsset): Sandbox => routedSandbox(directCalls(read));
