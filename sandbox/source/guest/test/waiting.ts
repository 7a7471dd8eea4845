import { send } from '../host.ts';

/** A promise of our own for the value, so that nothing a solution returns can settle one and not the other. */
function watch<T>(value: T | Promise<T>): Promise<T> {
  const watched = (async () => await value)();
  const settled = (): void => void send('waiting', '-1');
  send('waiting', '1');
  watched.then(settled, settled);
  return watched;
}

/** What a test without `node:test` waits for goes through these, so that the host knows when it is left waiting. */
export const waiting = {
  value: watch,

  /** Anything without a `then` is left to fail, or to be skipped by `?.`, as it would have. */
  thenable: (value: { then?: unknown } | undefined): unknown =>
    typeof value?.then === 'function' ? watch(value) : value,

  values(source: AsyncIterable<unknown> | Iterable<unknown>): AsyncIterable<unknown> {
    const items = (async function* () {
      yield* source;
    })();
    const next = (): Promise<IteratorResult<unknown>> => watch(items.next());
    return { [Symbol.asyncIterator]: () => ({ next, return: () => watch(items.return()) }) };
  },
};
