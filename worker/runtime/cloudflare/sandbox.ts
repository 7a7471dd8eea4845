import build from '../../../dist/engine/build.txt';
import checker from '../../../dist/engine/checker.txt';
import harnessImage from '../../../dist/engine/harness.bin';
import wasm from '../../../dist/engine/quickjs.wasm';
import runner from '../../../dist/engine/runner.txt';
import testImage from '../../../dist/engine/test.bin';
import { ENGINE, type Sandbox } from '../../../sandbox/api.ts';

type Modules = WorkerLoaderWorkerCode['modules'];

const serve = (service: string): string => `
const service = ${service};
export default {
  async fetch(request) {
    return Response.json(await service[new URL(request.url).pathname.slice(1)](await request.json()));
  },
};`;

const ISOLATES: Record<'checker' | 'runner', () => Modules> = {
  checker: () => ({ 'main.js': serve(`(function () {${checker}})()`) }),
  runner: () => ({
    'main.js': `import wasm from './quickjs.wasm'; import test from './test.bin'; import harness from './harness.bin';
      const assets = { wasm, testImage: new Uint8Array(test), harnessImage: new Uint8Array(harness) };
      ${serve(`(function () {${runner}})().createRunner(assets)`)}`,
    'quickjs.wasm': { wasm },
    'test.bin': { data: testImage },
    'harness.bin': { data: harnessImage },
  }),
};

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
    mainModule: 'main.js',
    // No flag removes `node:process`. At this date, though not at older ones, a module of the same name hides it.
    modules: { ...modules, 'node:process': { js: "throw new Error('No such module');" } },
    env: {},
    globalOutbound: null,
  };
}

/** The sandbox in two loaded workers. Their ids are stable, because each new id is billed when hosted and leaks locally. */
export function loaderSandbox(loader: WorkerLoader): Sandbox {
  async function call<T>(isolate: keyof typeof ISOLATES, operation: keyof Sandbox, job: unknown): Promise<T> {
    const worker = loader.get(`petri-engine${ENGINE}-${isolate}-${build}`, () => walledWorker(ISOLATES[isolate]()));
    const response = await worker
      .getEntrypoint()
      .fetch(`http://sandbox/${operation}`, { method: 'POST', body: JSON.stringify(job) });
    if (!response.ok) throw new Error(`The ${isolate} isolate answered ${operation} with status ${response.status}.`);
    return response.json<T>();
  }
  return {
    check: (job) => call('checker', 'check', job),
    solve: (job) => call('runner', 'solve', job),
    test: (jobs) => call('runner', 'test', jobs),
  };
}
