/**
 * What a verifier has finished on one tree, as named lists of text. It is a cache in the verifier's own storage: with
 * all of it or none, the results are the same.
 */
export interface SavedWork {
  /** A list's values in order, up to the first that is missing. */
  read(list: string): AsyncIterable<string> | Iterable<string>;
  write(list: string, from: number, values: readonly string[]): Promise<void>;
  /** Throws if the work has to go on in another invocation. Call it only after a write, so that each makes progress. */
  pauseIfSpent(): void;
  /** Drops every list, and saves nothing more. */
  discard(): Promise<void>;
  /** One task may take half of an invocation's CPU, so a verifier that has a limit runs one at a time. */
  sidesAtOnce: 1 | 2;
}

/** For a process that runs until it is done. */
export const UNSAVED: SavedWork = {
  read: () => [],
  write: async () => {},
  pauseIfSpent: () => {},
  discard: async () => {},
  sidesAtOnce: 2,
};

/** How the names of the lists of task results start: those of one version, or of all. */
export const resultsOf = (version?: string): string => (version ? `results ${version} ` : 'results ');
