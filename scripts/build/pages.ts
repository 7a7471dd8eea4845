import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { DIST, ROOT } from './stale.ts';

const BROWSER = join(ROOT, 'worker', 'http', 'pages', 'browser');

async function bundle(name: string): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [join(BROWSER, name)],
    bundle: true,
    format: 'esm',
    minify: true,
    write: false,
    logLevel: 'warning',
  });
  return outputFiles.map((file) => file.text).join('');
}

/** What the pages serve to a browser, as JSON, which every bundler and runtime can import with no rule of its own. */
export async function buildPages(sources: string): Promise<void> {
  const [style, script] = await Promise.all([bundle('style.css'), bundle('script.ts')]);
  const icon = readFileSync(join(BROWSER, 'icon.svg'), 'utf8');
  writeFileSync(join(DIST, 'pages.json'), JSON.stringify({ id: sources.slice(0, 12), style, script, icon }));
}
