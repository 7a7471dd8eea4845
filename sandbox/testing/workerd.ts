import { join } from 'node:path';
import { build } from 'esbuild';
import { convertV4MiniflareOptions, Miniflare, Response } from 'miniflare';
import { ENGINE_FILES, STATIC_FOLDER } from '../engines.ts';
import { readAsset } from './direct.ts';

const TYPES = { txt: 'Text', bin: 'Data', wasm: 'CompiledWasm' };
const root = join(import.meta.dirname, '..', '..');

/** `loaderSandbox` in real workerd. Call `stop` when done. */
export async function workerdSandbox() {
  const { outputFiles } = await build({
    entryPoints: [join(import.meta.dirname, 'worker.ts')],
    bundle: true,
    write: false,
    format: 'esm',
    external: ['*.txt', '*.bin', '*.wasm'],
  });
  const assets = [...ENGINE_FILES, 'engines.txt'].map((name) => ({
    type: TYPES[name.split('.')[1]],
    path: join(root, 'dist', name),
    contents: readAsset(name),
  }));
  const miniflare = new Miniflare(
    convertV4MiniflareOptions({
      modulesRoot: root,
      modules: [
        { type: 'ESModule', path: join(root, 'worker/runtime/cloudflare/main.js'), contents: outputFiles[0].text },
        ...assets,
      ],
      compatibilityDate: '2026-12-01',
      workerLoaders: { LOADER: {} },
      serviceBindings: { STATIC_FILES: ({ url }) => new Response(readAsset(STATIC_FOLDER + new URL(url).pathname)) },
      bindings: { SECRET: 'of the outer worker' },
      cf: false,
    }),
  );
  await miniflare.ready;

  const operation = (name) => async (body) => {
    const response = await miniflare.dispatchFetch(`http://localhost/${name}`, {
      method: 'POST',
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  };
  return {
    ...Object.fromEntries(
      ['typecheck', 'solve', 'test', 'walled', 'code', 'ping'].map((name) => [name, operation(name)]),
    ),
    stop: () => miniflare.dispose(),
  };
}
