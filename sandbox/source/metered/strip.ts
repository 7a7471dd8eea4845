import type { SourceFile } from '../../../schema/fields.ts';
import { ENGINE_LIMITS } from '../limits.ts';
import { transpile } from './transpile.ts';

export type Stripped = { files: SourceFile[] } | { error: string };

/** A harness as JavaScript. Its files share one limit on work. */
export function stripTypes(harness: SourceFile[]): Stripped {
  const files: SourceFile[] = [];
  let workLeft: number = ENGINE_LIMITS.stripWork;
  for (const { path, contents } of harness) {
    const result = path.endsWith('.ts') ? transpile(contents, ['typescript'], workLeft) : { code: contents, work: 0 };
    if ('error' in result) return { error: `${path}: error: Its types cannot be removed: ${result.error}` };
    files.push({ path, contents: result.code });
    workLeft -= result.work;
  }
  return { files };
}
