import { join } from 'node:path';
import { expect, it } from 'vitest';
import { PetriClient } from '../../client/client.ts';
import { createTree } from '../../client/owner.ts';
import { scratchCli } from '../../tests/kits/cli.ts';
import { baselineSample } from '../demo/baseline-sample.ts';
import { readBench } from '../files/folders.ts';
import { ensureIdentity } from '../files/home.ts';

const petri = scratchCli();
const { url } = await petri.open();
const page = async (path) => (await (await fetch(url + path)).text()).replace(/<[^>]+>/g, ' ').replace(/\s+/g, ' ');

it("builds the agent's tree, in which a cheaper role is confirmed and a fit to the public tasks is not, and shows its runs and prices", async () => {
  const { versions, digest, seq } = await petri.json(['demo', '--agent']);
  expect(versions.map(({ motif, status, code }) => `${motif} ${status} ${code}`)).toEqual([
    'baseline accepted ROOT_BASELINE',
    'cheap-model rejected UNDECIDED',
    'known-mistakes rejected NOT_CONFIRMED',
    'test-before-stop accepted CONFIRMED',
    'cheap-first accepted CONFIRMED',
  ]);
  expect(versions[2]).toMatchObject({ gained: 3, lost: 0 });
  expect(versions[4].costPerTask).toBeLessThan(0.9 * versions[3].costPerTask);
  expect((await petri.json(['demo', '--agent'])).seq).toBe(seq);

  const printed = async (...args) => (await petri.ok(args)).stdout;
  for (const text of [
    digest,
    await printed('tree'),
    await page('/t/petri-agent'),
    await page('/t/petri-agent/v/n004'),
  ]) {
    expect(text).toContain('role cheap: sample-small, $0.25 in and $1.25 out');
    expect(text).toContain('16 calls');
    expect(text).toMatch(/\$0\.01\d+/);
  }
  expect(await printed('show', 'head')).toMatch(/Cost +\$0\.01\d+ a task \(-/);
  expect(await printed('run', 'head', '--tasks', 'allocate')).toMatch(
    /role cheap.*Tool call: write.*Result.*Saved.*on the workspace: fail.*Tool call: edit.*diff.*Tests: pass/s,
  );
  expect(await page('/t/petri-agent/v/n003/trace?task=braces')).toMatch(
    /The change to the workspace.*\+export function expandBraces.* write solution\.mjs .*→ Saved solution\.mjs.*turn 5/,
  );
});

it('goes on with a sample tree that the first release began', async () => {
  const { signer } = await ensureIdentity('owner', join(petri.dir, 'state', 'demo', 'owner.json'));
  const { plan } = baselineSample(await readBench('bench/tasks'));
  await createTree(new PetriClient({ url }), signer, { ...plan, format: 1, solo: true });
  expect(await petri.json(['demo'])).toMatchObject({
    format: 1,
    totals: { accepted: 3, rejected: 3, pending: 2, blocked: 3 },
  });
});
