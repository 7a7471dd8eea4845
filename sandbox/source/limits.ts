const KB = 1024;

/** The engine's own limits. Each can change a result, so none may change while the engine keeps its number. */
export const ENGINE_LIMITS = {
  /** For one run of a harness with the default budget. The tests that it asks for have the task's own fuel. */
  harnessFuel: 1e8,
  /** What a larger budget adds for each call and each token, up to `mostHarnessFuel` in all. */
  callFuel: 4e6,
  tokenFuel: 80,
  mostHarnessFuel: 1.5e9,
  /** Pays for restoring a VM. */
  startFuel: 5000,
  /** Pays for one call from the guest to the host, besides one unit for each byte that crosses. */
  hostCallFuel: 50,
  /** Roughly bytes of native stack. It has to run out before the host's stack of about 1 MB does. */
  depth: 640_000,
  memoryBytes: 32 * KB * KB,
  /** Jest tests run in an isolate of their own, with no harness's VM beside them. */
  jestMemoryBytes: 64 * KB * KB,
  outputBytes: 4 * KB,
  logBytes: 16 * KB,
  /** For a model request or a sandbox request, as JSON. */
  requestBytes: KB * KB,
  /** For all the requests that wait together. */
  waitingBytes: 8 * KB * KB,
  solutionBytes: 256 * KB,
  solutionFiles: 64,
  notesBytes: 4 * KB,
  /** Steps of TypeScript. A harness of 256 KB takes about two thirds of this. */
  typecheckWork: 3e7,
  /** Steps of the type stripper, whose parser can backtrack for ever over nested arrow functions. */
  stripWork: 2e7,
  /** Nested calls in either. This many of their frames fill under half of the host's stack. */
  libraryDepth: 1500,
  /** The clock starts here, and only timers move it. */
  epochMs: Date.UTC(2026, 0, 1),
} as const;
