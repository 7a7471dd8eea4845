import build from '../../../dist/engines.txt';
import type { Sandbox } from '../../../sandbox/api.ts';
import { type Isolate, STATIC_FOLDER } from '../../../sandbox/engines.ts';
import { routedSandbox } from '../../../sandbox/routed.ts';
import { ENGINE_MODULES } from './engine-files.ts';

type Modules = WorkerLoaderWorkerCode['modules'];

async function fetchStatic(staticFiles: Fetcher, path: string): Promise<ArrayBuffer> {
  const response = await staticFiles.fetch(`http://static${path.slice(STATIC_FOLDER.length)}`);
  if (!response.ok) throw new Error(`The static file ${path} was answered with status ${response.status}.`);
  return response.arrayBuffer();
}

/** The same as the host's own in wrangler.toml. Fuel is what limits a job, and without this it would get 30 seconds. */
const CPU_MS = 300_000;

/**
 * The isolate's script behind a fetch handler, with each asset as a module. A worker has one second to start, so the
 * script runs at the first request.
 */
async function modulesOf({ script, assets }: Isolate, staticFiles: Fetcher): Promise<Modules> {
  const modules: Modules = {};
  const imports: string[] = [];
  const fields: string[] = [];
  for (const [name, path] of Object.entries(assets ?? {})) {
    const file = ENGINE_MODULES[path] ?? (await fetchStatic(staticFiles, path));
    const isData = file instanceof ArrayBuffer && !path.endsWith('.wasm');
    modules[name] = isData ? { data: file } : { wasm: file };
    imports.push(`import ${name} from './${name}';`);
    fields.push(isData ? `${name}: new Uint8Array(${name})` : name);
  }
  const main = `${imports.join('')}
function load() {${ENGINE_MODULES[script]}
}
let service;
export default {
  async fetch(request) {
    service ??= load()${assets ? `.createRunner({ ${fields.join()} })` : ''};
    return Response.json(await service[new URL(request.url).pathname.slice(1)](await request.json()));
  },
};`;
  return { ...modules, 'main.js': main };
}

/** The outer wall: no network, no bindings and nothing of Node. */
export function walledWorker(modules: Modules): WorkerLoaderWorkerCode {
  return {
    compatibilityDate: '2026-12-01',
    compatibilityFlags: [
      'no_nodejs_compat',
      'no_nodejs_compat_v2',
      'disallow_eval_during_startup',
      'disallow_importable_env',
    ],
    limits: { cpuMs: CPU_MS },
    mainModule: 'main.js',
    // No flag removes `node:process`. At this date, though not at older ones, a module of the same name hides it.
    modules: { ...modules, 'node:process': { js: "throw new Error('No such module');" } },
    env: {},
    globalOutbound: null,
  };
}

/** The sandbox in loaded workers. Their ids are stable, because each new id is billed when hosted and leaks locally. */
export function loaderSandbox(loader: WorkerLoader, staticFiles: Fetcher): Sandbox {
  return routedSandbox(async (isolate, operation, job) => {
    const worker = loader.get(`petri-${isolate.name}-${build}`, async () =>
      walledWorker(await modulesOf(isolate, staticFiles)),
    );
    const response = await worker
      .getEntrypoint()
      .fetch(`http://sandbox/${operation}`, { method: 'POST', body: JSON.stringify(job) });
    if (!response.ok)
      throw new Error(`The isolate ${isolate.name} answered ${operation} with status ${response.status}.`);
    return response.json();
  });
}
