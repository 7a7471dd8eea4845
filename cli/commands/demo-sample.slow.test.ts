import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { resultsByMotif, SAMPLE_RESULTS } from '../../fixtures/testing/results.ts';
import { scratchCli } from '../../tests/kits/cli.ts';
import { blocksOf } from '../../tests/kits/docs.ts';
import { copySampleTree } from '../../tests/kits/sample.ts';

describe('the sample tree', () => {
  const petri = scratchCli();
  let interrupted;
  let demo;
  const version = (motif) => demo.versions.find((candidate) => candidate.motif === motif);

  beforeAll(async () => {
    ({ interrupted, demo } = await copySampleTree(petri));
    await petri.open();
  });

  it('is finished by a second run after an interrupt, and shows every kind of ending', () => {
    expect(interrupted.code).toBe(130);
    expect(demo.versions.map(({ motif, status, code }) => `${motif} ${status} ${code}`)).toEqual([
      'baseline accepted ROOT_BASELINE',
      'one-pattern rejected REGRESSION',
      'load-check rejected UNDECIDED',
      'two-drafts accepted WIN',
      'stop-early accepted CHEAPER',
      'first-block rejected REGRESSION',
      'keep-last pending INSUFFICIENT_VERIFICATIONS',
      'repair-turn pending NOT_SCORED',
      'drafts-from-env blocked sandbox-violation',
      'prefer-exports blocked typecheck-failed',
      'show-tests blocked patch-out-of-bounds',
    ]);
    expect(version('first-block').repeatOf).toBe(version('one-pattern').id);
    const [first, second] = version('keep-last').verifications;
    expect([first.counted, second.counted, second.key]).toEqual([true, false, first.key]);
    expect(demo.versions.map(({ ignored }) => ignored).filter(Boolean)).toEqual([1]);
  });

  it('has the pinned results under workerd', () => {
    expect(resultsByMotif(demo.versions)).toEqual(SAMPLE_RESULTS);
  });

  it('is printed again, with no new entry and no key made for the user', async () => {
    const { stdout, stderr } = await petri.ok(['demo']);
    expect(stdout).toContain('budget/stop-early ← head');
    expect(stdout).toContain(demo.digest);
    for (const text of [stdout, stderr]) expect(text).toContain("model-written samples, not a provider's recording");
    expect(stdout).toContain('Self-verified');
    expect(existsSync(join(petri.dir, 'home-me', 'key.json'))).toBe(false);
  });

  it('lets a newcomer with no API key win by changing one number', async () => {
    const walk = blocksOf('README.md').at(-1).replaceAll('npm run -s petri --', 'petri');
    const { stdout } = await petri.shell(walk.replace('petri submit', 'petri check\npetri submit'));
    expect(stdout).toMatch(/Would be +WIN.*n011 \w+ +pending.*n011 \w+ +accepted WIN/s);
    expect((await petri.json(['show', 'head'])).number).toBe('n011');
  });
});
