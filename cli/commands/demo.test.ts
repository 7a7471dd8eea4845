import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it, vi } from 'vitest';
import { desk } from '../testing/cli.ts';
import { blocksOf } from '../testing/docs.ts';

describe('the sample tree', () => {
  const petri = desk();
  let interrupted;
  let demo;
  let url;
  const version = (motif) => demo.versions.find((candidate) => candidate.motif === motif);
  const served = async () => (await (await fetch(`${url}/v1/trees/petri-main/versions`)).json()).versions ?? [];

  beforeAll(async () => {
    ({ url } = await petri.serve());
    const first = petri.start(['demo']);
    await vi.waitUntil(async () => (await served())[0]?.status === 'accepted', { timeout: 200_000, interval: 100 });
    interrupted = await first.stop('SIGINT');
    demo = await petri.json(['demo']);
  });

  it('is finished by a second run after an interrupt, and shows every kind of ending', () => {
    expect(interrupted.code).toBe(130);
    expect(demo.versions.map(({ motif, status, code }) => `${motif} ${status} ${code}`)).toEqual([
      'baseline accepted ROOT_BASELINE',
      'one-pattern rejected REGRESSION',
      'load-check rejected WITHIN_NOISE',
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

  // These change only when the engine, the built-in tasks, the baseline or the fixtures do.
  it('has the same results on every machine', () => {
    const scored = demo.versions.filter(({ results }) => results);
    expect(Object.fromEntries(scored.map(({ motif, results }) => [motif, results]))).toMatchInlineSnapshot(`
      {
        "baseline": "4ee377d11a9b71b9b5a078c58f0de2859ba2f3240ff93f31e9a2287d56f6f72b",
        "first-block": "507b727c45ba240493adfea9050beebe47ef7ddff5f3c65226b0266a5655e034",
        "keep-last": "ede4269138cac591bbca1eeafbf557ff1931d026cd224f5963448ee4c60da0fd",
        "load-check": "7c933a381a0e854a1b050bb4744ef590ec68e4af4b0470aa2d384669384142d2",
        "one-pattern": "507b727c45ba240493adfea9050beebe47ef7ddff5f3c65226b0266a5655e034",
        "stop-early": "ca84261baa903f839a0c4fdb779940f21632fa7303327c4dd3701a2edd1a994f",
        "two-drafts": "da73c8b1e19f9ef3258a8e7d4a59becad8af6a999d1aaccddadf685b731733ae",
      }
    `);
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
    const { stdout } = await petri.shell(blocksOf('docs/sample-tree.md').join('\n'));
    expect(stdout).toMatch(/Would be +WIN.*n011 \w+ +pending.*n011 \w+ +accepted WIN/s);
    expect((await petri.json(['show', 'head'])).number).toBe('n011');
  });
});
