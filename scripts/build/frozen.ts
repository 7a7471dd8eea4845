import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';

const Manifest = z.object({ engine: z.int(), commit: z.string(), files: z.record(z.string(), z.string()) });

/** A released engine's files, by their paths in its folder. It throws unless each is what the manifest says. */
export function readFrozen(folder: string): Map<string, Uint8Array> {
  const { engine, files } = Manifest.parse(JSON.parse(readFileSync(join(folder, 'manifest.json'), 'utf8')));
  return new Map(
    Object.entries(files).map(([name, hash]) => {
      const bytes = readFileSync(join(folder, name));
      if (createHash('sha256').update(bytes).digest('hex') === hash) return [name, bytes];
      throw new Error(`${join(folder, name)} is not what engine ${engine} was released with. Restore it from git.`);
    }),
  );
}
