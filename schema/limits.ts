const KB = 1024;
const MB = 1024 * KB;

export const LIMITS = {
  bodyBytes: 8 * MB,
  /** Half of a hosted D1 row. */
  objectBytes: MB,
  jsonDepth: 32,
  /** Parsed, a value takes far more memory than its text does. The largest report holds about 206,000. */
  bodyValues: 400_000,
  /** A harness of formats 1 and 2. */
  harnessFiles: 32,
  harnessBytes: 256 * KB,
  /** From format 3 on, a harness may be a folder of prose, skills and scripts. */
  folderFiles: 256,
  folderBytes: 640 * KB,
  /** A piece of a file or of a trial. In base64 it fits an object. */
  blobBytes: 512 * KB,
  /** A compressed trial, so that one fits a request even when it is sealed. */
  trialBytes: 3 * MB,
  solutionBytes: 256 * KB,
  traceBytes: 16 * KB,
  benchTasks: 1000,
  /** How many missing replies a check lists. All of them must be recorded before a score is possible. */
  listedMissing: 2000,
  /** A task's traces, one for each run, fit one object. */
  runs: 25,
  /** The largest budget of a format 2 tree. */
  calls: 200,
  taskTokens: 10_000_000,
  sandboxRuns: 1000,
  /** A patch's limits, unless the tree sets its own. */
  patchFiles: 2,
  patchLines: 120,
  patchAddedBytes: 8 * KB,
  mostPatchLines: 4000,
  testFuel: 1e8,
  /** About ten seconds, for a task that raises its own limit. */
  maxTestFuel: 1e9,
} as const;

/** The period of the cron trigger in wrangler.toml. */
export const CRON_MS = 5 * 60_000;
