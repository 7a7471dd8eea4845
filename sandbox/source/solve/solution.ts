import { byteLength } from '../../../schema/bytes.ts';
import type { SourceFile } from '../../../schema/fields.ts';
import { isOneLine } from '../../../schema/text.ts';
import { ENGINE_LIMITS } from '../limits.ts';
import { quoted } from '../test/paths.ts';

const { solutionBytes, solutionFiles } = ENGINE_LIMITS;

function isPlainPath(path: string): boolean {
  const plainSegments = path.split('/').every((segment) => segment !== '' && segment !== '.' && segment !== '..');
  return path.length <= 200 && plainSegments && isOneLine(path) && !/[\\:]/.test(path);
}

export function repeatedPath(files: SourceFile[]): string | undefined {
  const seen = new Set<string>();
  const repeated = files.find(({ path }) => seen.has(path) || !seen.add(path));
  return repeated && `it has two files called ${quoted(repeated.path)}`;
}

/** Why a harness's files cannot be a solution, if they cannot. */
export function filesProblem(files: SourceFile[]): string | undefined {
  if (files.length > solutionFiles) return `it has ${files.length} files, and the limit is ${solutionFiles}`;
  const paths = files.map(({ path }) => path);
  const odd = paths.find((path) => !isPlainPath(path));
  if (odd !== undefined) return `${quoted(odd)} is not a path inside the task's folder, such as 'lib/a.mjs'`;
  const bytes = files.reduce((sum, { contents }) => sum + byteLength(contents), 0);
  return bytes > solutionBytes
    ? `its files hold ${bytes} bytes, and the limit is ${solutionBytes}`
    : repeatedPath(files);
}
