const KB = 1024;

/** Python's own limits. Each can change a result, so none may change while the engine keeps its number. */
export const PYTHON_LIMITS = {
  /** CPython itself takes about 12 MB of each. */
  solutionMemoryBytes: 44 * KB * KB,
  testMemoryBytes: 36 * KB * KB,
  /** For what the test and the solution write, together. */
  diskBytes: 2 * KB * KB,
  diskEntries: 256,
  openFiles: 64,
} as const;
