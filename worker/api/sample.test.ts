import { expect, test } from 'vitest';
import { desk } from '../../cli/testing/cli.ts';
import { RUNTIMES, useHost } from './testing/runtimes.ts';

const runs = Object.values(RUNTIMES).map((start) => ({ host: useHost(start), petri: desk() }));

test('workerd and Deno give every version of the sample tree the same results and the same verdict', async () => {
  const [workerd, deno] = await Promise.all(
    runs.map(async ({ host, petri }) => {
      const { versions } = await petri.json(['demo', '--url', host.url]);
      return versions.map(({ motif, code, results, mismatched }) => ({ motif, code, results, mismatched }));
    }),
  );
  expect(deno).toEqual(workerd);
  expect(new Set(deno.map(({ results }) => results)).size).toBeGreaterThan(5);
  expect(deno.filter(({ mismatched }) => mismatched > 0)).toEqual([]);
});
