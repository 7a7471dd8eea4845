import { ENGINE_LIMITS } from '../limits.ts';

type Limits = [work: number, depth: number, stop: () => never];

/** Makes a private copy of a library, which calls `stop` once it has done `work` steps or is `depth` calls deep. */
export type Metered<Library> = (...limits: Limits) => {
  library: Library;
  workLeft(): number;
  reset(...limits: Limits): void;
};

/** For a library that keeps nothing between uses, so that one copy counts the same each time, and runs faster. */
export function reused<Library>(metered: Metered<Library>): Metered<Library> {
  let copy: ReturnType<Metered<Library>> | undefined;
  return (...limits) => {
    copy ??= metered(ENGINE_LIMITS.stripWork, ENGINE_LIMITS.libraryDepth, limits[2]);
    copy.reset(...limits);
    return copy;
  };
}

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
