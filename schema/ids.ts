import { byteLength, compareUtf8, sha256Hex } from './bytes.ts';
import { canonical } from './canonical.ts';
import type { SourceFile } from './fields.ts';

export function contentId(value: unknown): string {
  return sha256Hex(canonical(value));
}

export function sortFiles(files: readonly SourceFile[]): SourceFile[] {
  return files.toSorted((a, b) => compareUtf8(a.path, b.path));
}

export function harnessId(files: readonly SourceFile[]): string {
  const parts = sortFiles(files).map(
    ({ path, contents }) => `path ${byteLength(path)}\n${path}\ndata ${byteLength(contents)}\n${contents}\n`,
  );
  return sha256Hex(`petri.harness.v1\ncount ${files.length}\n${parts.join('')}`);
}

export const shortId = (id: string): string => id.slice(0, 8);
