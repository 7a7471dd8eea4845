import { ENGINE_LIMITS } from '../limits.ts';

/** Makes a private copy of a library, which calls `stop` once it has done `work` steps or is `depth` calls deep. */
export type Metered<Library> = (
  work: number,
  depth: number,
  stop: () => never,
) => { library: Library; workLeft(): number };

export type Counted<T> = { work: number } & ({ value: T } | { exceeded: 'work' | 'depth' });

/** Lets a library that runs on the host read untrusted text. It ends by a count, never by a clock or an overflow. */
export function counted<Library, T>(
  metered: Metered<Library>,
  limit: number,
  use: (library: Library) => T,
): Counted<T> {
  let stopped = false;
  const { library, workLeft } = metered(limit, ENGINE_LIMITS.libraryDepth, () => {
    stopped = true;
    throw new Error('Too much work.');
  });
  try {
    const value = use(library);
    if (!stopped) return { value, work: limit - workLeft() };
  } catch (error) {
    if (!stopped) throw error;
  }
  return { exceeded: workLeft() < 0 ? 'work' : 'depth', work: limit - Math.max(0, workLeft()) };
}
