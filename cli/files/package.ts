import { fileURLToPath } from 'node:url';

/** A path inside Petri's own package. This file and its bundle in dist/cli/ are both two folders down. */
export function packagePath(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}
