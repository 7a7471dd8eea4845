import { join } from 'node:path';
import { type BuildOptions, build } from 'esbuild';

export const ROOT: string = join(import.meta.dirname, '..', '..', '..');

/** For any runtime. No tsconfig is read, and a linked node_modules leaves no path of the machine. */
export const PORTABLE: BuildOptions = {
  absWorkingDir: ROOT,
  bundle: true,
  write: false,
  platform: 'neutral',
  mainFields: ['module', 'main'],
  target: 'es2024',
  tsconfigRaw: '{}',
  preserveSymlinks: true,
  legalComments: 'none',
  logLevel: 'error',
};

/** Bundles a module into statements that end by returning its exports. No comment or path is left in the text. */
export async function bundle(options: BuildOptions): Promise<string> {
  const { outputFiles } = await build({
    ...PORTABLE,
    format: 'iife',
    globalName: 'bundled',
    minifyWhitespace: true,
    ...options,
  });
  return `${outputFiles?.[0]?.text}return bundled;`;
}
