import sucrase from 'metered:sucrase';
import type { Transform } from 'sucrase';
import { ENGINE_LIMITS } from '../limits.ts';
import { counted, reused } from './work.ts';

const transpiler = reused(sucrase);

export type Transpiled = { work: number } & ({ code: string } | { error: string });

/** One file with its types removed, or its imports turned into `require`, and with every line where it was. */
export function transpile(
  source: string,
  transforms: Transform[],
  limit: number = ENGINE_LIMITS.stripWork,
): Transpiled {
  const result = counted(transpiler, limit, ({ transform }) => {
    try {
      return { code: transform(source, { transforms, disableESTransforms: true }).code };
    } catch (error) {
      // The host's own stack running out says nothing about the file.
      if (error instanceof RangeError || !(error instanceof Error)) throw error;
      return {
        error: error instanceof SyntaxError ? error.message : 'It has syntax that the engine does not support.',
      };
    }
  });
  return {
    work: result.work,
    ...('value' in result ? result.value : { error: 'It is too complex to parse. Nest it less.' }),
  };
}
