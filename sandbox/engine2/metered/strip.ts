import sucrase from 'metered:sucrase';
import type { SourceFile } from '../../../schema/fields.ts';
import { ENGINE_LIMITS } from '../limits.ts';
import { counted } from './work.ts';

export type Stripped = { files: SourceFile[] } | { error: string };

/** A harness as JavaScript, with every line where it was. */
export function stripTypes(harness: SourceFile[]): Stripped {
  let current = '';
  const result = counted(sucrase, ENGINE_LIMITS.stripWork, ({ transform }): Stripped => {
    try {
      const files = harness.map(({ path, contents }) => {
        current = path;
        if (!path.endsWith('.ts')) return { path, contents };
        return { path, contents: transform(contents, { transforms: ['typescript'], disableESTransforms: true }).code };
      });
      return { files };
    } catch (error) {
      // The host's own stack running out says nothing about the harness.
      if (error instanceof RangeError || !(error instanceof Error)) throw error;
      const why = error instanceof SyntaxError ? error.message : 'it has syntax that the engine does not support';
      return { error: `${current}: error: Its types cannot be removed: ${why}` };
    }
  });
  return 'value' in result ? result.value : { error: `${current}: error: It is too complex to parse. Nest it less.` };
}
