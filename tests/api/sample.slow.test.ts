import { expect, test } from 'vitest';
import { resultsByMotif, SAMPLE_RESULTS } from '../../fixtures/testing/results.ts';
import { scratchCli } from '../kits/cli.ts';
import { sharingRuns } from '../kits/sample.ts';
import { RUNTIMES, useHost } from './runtimes.ts';

const host = useHost(RUNTIMES.Deno);
const petri = scratchCli(sharingRuns());

// The demo's verifiers run in workerd, so each of their reports compares the two runtimes as well.
test('Deno gives every version of the sample tree the results that workerd does', async () => {
  const { versions, totals } = await petri.json(['demo', '--url', host.url]);
  expect(resultsByMotif(versions)).toEqual(SAMPLE_RESULTS);
  expect(versions.filter(({ mismatched }) => mismatched > 0)).toEqual([]);
  expect(totals).toMatchObject({ accepted: 3, rejected: 3, pending: 2, blocked: 3 });
});
