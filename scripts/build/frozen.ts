import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { ROOT } from './stale.ts';

/** The folders whose only use is to become the next engine. */
export const ENGINE_SOURCES: string[] = ['sandbox/source', 'bench/evaluate/source', 'harness'];

/** Engines up to this one have been released, and are never built again in place. */
export const LAST_RELEASED = 3;

const Manifest = z.object({
  engine: z.int(),
  commit: z.string(),
  node: z.string().optional().describe('The version of Node that built it'),
  sources: z.string().optional().describe('The hash of ENGINE_SOURCES at that commit'),
  files: z.record(z.string(), z.string()),
  shared: z
    .record(z.string(), z.int())
    .optional()
    .describe('The files that lie in the folder of an earlier engine, which has the same bytes, with its number'),
});
export type Manifest = z.infer<typeof Manifest>;

export const engineFolder = (engine: number): string => join(ROOT, 'sandbox', `engine${engine}`);

export const fileHash = (contents: string | Uint8Array): string => createHash('sha256').update(contents).digest('hex');

export const readManifest = (folder: string): Manifest =>
  Manifest.parse(JSON.parse(readFileSync(join(folder, 'manifest.json'), 'utf8')));

/** An engine's files, its shared ones among them, by their names. It throws unless each is what the manifest says. */
export function readFrozen(folder: string): Map<string, Uint8Array> {
  const { engine, files, shared = {} } = readManifest(folder);
  return new Map(
    Object.entries(files).map(([name, hash]) => {
      const owner = shared[name];
      const path = join(owner === undefined ? folder : engineFolder(owner), name);
      const bytes = readFileSync(path);
      if (fileHash(bytes) === hash) return [name, bytes];
      throw new Error(`${path} is not what engine ${engine} was released with. Restore it from git.`);
    }),
  );
}
