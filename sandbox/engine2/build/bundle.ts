import { join } from 'node:path';
import { type BuildOptions, build } from 'esbuild';

export const ROOT: string = join(import.meta.dirname, '..', '..', '..');

/**
 * Bundles a module into statements that end by returning its exports. No comment or path is left in the text, and no
 * tsconfig is read, so the bytes depend on the code alone.
 */
export async function bundle(options: BuildOptions): Promise<string> {
  const { outputFiles } = await build({
    absWorkingDir: ROOT,
    bundle: true,
    write: false,
    format: 'iife',
    globalName: 'bundled',
    platform: 'neutral',
    mainFields: ['module', 'main'],
    target: 'es2024',
    tsconfigRaw: '{}',
    preserveSymlinks: true,
    minifyWhitespace: true,
    legalComments: 'none',
    logLevel: 'error',
    ...options,
  });
  return `${outputFiles?.[0]?.text}return bundled;`;
}
