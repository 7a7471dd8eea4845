import { rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { type BuildOptions, build, type Plugin } from 'esbuild';
import { DIST, ROOT } from './stale.ts';

/** The engine's files stay modules of their own, so that starting the worker does not parse them. */
const engineAssets: Plugin = {
  name: 'engine-assets',
  setup(plugins) {
    plugins.onResolve({ filter: /dist\/engine.*\.(txt|bin|wasm)$/ }, ({ path }) => ({
      path: path.replace(/^.*dist\//, './'),
      external: true,
    }));
  },
};

/** So does the Hedera SDK, which is several times the size of the worker. */
const hederaSdk: Plugin = {
  name: 'hedera-sdk',
  setup(plugins) {
    plugins.onResolve({ filter: /^\.\/sdk\.ts$/ }, ({ resolveDir }) =>
      basename(resolveDir) === 'hedera' ? { path: './hedera-sdk.js', external: true } : undefined,
    );
  },
};

/** zod's messages in other languages are most of its size, and every start would parse them. */
export const englishZod: Plugin = {
  name: 'english-zod',
  setup(plugins) {
    plugins.onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({
      contents: "export { default as en } from './en.js';",
    }));
  },
};

/** How the app is bundled for any runtime. */
export const APP_BUNDLE: BuildOptions = {
  absWorkingDir: ROOT,
  bundle: true,
  format: 'esm',
  define: { 'window.crypto': 'globalThis.crypto' },
  loader: { '.sql': 'text' },
  logLevel: 'warning',
};

/** The worker that the CLI runs in Miniflare. wrangler makes its own bundle of the same source. */
export async function buildWorker(): Promise<void> {
  await build({
    ...APP_BUNDLE,
    entryPoints: { worker: 'worker/runtime/cloudflare/index.ts', 'hedera-sdk': 'worker/jobs/hedera/sdk.ts' },
    outdir: DIST,
    minify: true,
    conditions: ['workerd', 'worker', 'browser'],
    external: ['cloudflare:*', 'node:*'],
    plugins: [engineAssets, hederaSdk, englishZod],
  });
}

export async function buildCli(): Promise<void> {
  rmSync(join(DIST, 'cli'), { recursive: true, force: true });
  await build({
    absWorkingDir: ROOT,
    entryPoints: ['cli/main.ts'],
    outdir: join(DIST, 'cli'),
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    external: ['miniflare'],
    // Its main file loads its parts in a way that no bundler can follow.
    alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
    minifyWhitespace: true,
    plugins: [englishZod],
    // Bundled CommonJS packages require Node's own modules.
    banner: {
      js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
    },
    logLevel: 'warning',
  });
}

/** The package's exports. They share chunks, so that both throw the same `PetriError`. */
export async function buildExports(): Promise<void> {
  rmSync(join(DIST, 'lib'), { recursive: true, force: true });
  await build({
    absWorkingDir: ROOT,
    entryPoints: ['cli/exports/*.ts'],
    outdir: join(DIST, 'lib'),
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    mainFields: ['module', 'main'],
    external: ['zod', 'miniflare'],
    // web.js shares these chunks, and lru-cache's build for Node imports a module of Node's.
    alias: { 'lru-cache': './node_modules/lru-cache/dist/esm/browser/index.min.js' },
    logLevel: 'warning',
  });
}
