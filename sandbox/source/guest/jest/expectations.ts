// What `expect` has done in the test that is running.

interface Expectations {
  made: number;
  /** From `expect.assertions` and `expect.hasAssertions`. */
  planned?: number | 'some';
  /** An expectation that failed fails its test even if it is caught, since a solution may be what catches it. */
  failed: Set<unknown>;
  /** `resolves` and `rejects`. The test waits for them even if its body does not. */
  pending: Promise<unknown>[];
}

const fresh = (): Expectations => ({ made: 0, failed: new Set(), pending: [] });

export let expectations = fresh();

/** Gives the record so far, and starts another. What is still pending is carried over. */
export function takeExpectations(): Expectations {
  const taken = expectations;
  expectations = { ...fresh(), pending: taken.pending };
  return taken;
}

/** For a failure that the test itself expected, with `toThrow` or `rejects`. */
export const forgive = (error: unknown): void => void expectations.failed.delete(error);
