// Campaigns of 20 proposals through the real rules. Each task passes at the rate of its 20 published completions.
import { expect, test } from 'vitest';
import { defaultPolicy } from '../../schema/settings.ts';
import { sum } from '../../stats/statistics.ts';
import { corpusLines, describeCorpus } from '../../tests/kits/corpus.ts';
import { powerOf } from '../views/power.ts';
import { isCandidate, judgeLook } from './look-test.ts';

const CAMPAIGNS = 1000;
const PUBLIC_RUNS = 5;
const GAIN = 0.0656;

/** Mulberry32. */
function seeded(seed) {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let t = Math.imul(state ^ (state >>> 15), state | 1);
    t ^= t + Math.imul(t ^ (t >>> 7), t | 61);
    return ((t ^ (t >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** The share of campaigns with any false win, and with the real gain confirmed. */
function simulate(rates, { runs, gain = GAIN }) {
  const random = seeded(1);
  const passes = (rate, count) => {
    let passed = 0;
    for (let run = 0; run < count; run++) if (random() < rate) passed++;
    return passed;
  };
  const side = (tasks, count) => tasks.map((rate) => passes(rate, count));
  // The real gain: a failed run is sometimes noticed, and drawn again.
  const noticed = (gain * rates.length) / sum(rates.map((rate) => rate * (1 - rate)));
  const better = (tasks) => tasks.map((rate) => rate + noticed * rate * (1 - rate));
  const wins = { idle: 0, fitted: 0, real: 0 };

  for (let campaign = 0; campaign < CAMPAIGNS; campaign++) {
    const open = [...rates];
    const sealed = Array.from({ length: 107 }, () => open.splice(Math.floor(random() * open.length), 1)[0]);
    const terms = { policy: defaultPolicy(open.length, PUBLIC_RUNS), sealed: { tasks: 107, runs, looks: 20 } };
    // A tape is recorded once, so every look meets the same luck of the head's.
    const [baseline, head] = [sum(side(open, PUBLIC_RUNS)), side(sealed, runs)];
    const candidate = (onPublic) =>
      isCandidate({ runs: PUBLIC_RUNS, netPasses: sum(side(onPublic, PUBLIC_RUNS)) - baseline }, 'score', terms.policy);
    const confirmed = (onPublic, onSealed) =>
      candidate(onPublic) && judgeLook({ candidate: side(onSealed, runs), head, tokenDeltaBp: 0 }, 'score', terms);
    const anyOf19 = (onPublic) => Array.from({ length: 19 }).some(() => confirmed(onPublic, sealed));
    if (anyOf19(open)) wins.idle++;
    if (anyOf19(open.map(() => 1))) wins.fitted++;
    if (confirmed(better(open), better(sealed))) wins.real++;
  }
  return Object.fromEntries(Object.entries(wins).map(([kind, count]) => [kind, count / CAMPAIGNS]));
}

describeCorpus('campaigns on MultiPL-E with two thirds sealed', () => {
  const rates = () =>
    [...Map.groupBy(corpusLines('multipl-e-js/verdicts.jsonl'), (verdict) => verdict.task_id).values()].map(
      (verdicts) => verdicts.filter(({ passed }) => passed).length / verdicts.length,
    );

  test('give a false win in at most 5% even when every author fits the public tasks, and confirm 656bp in 80%', () => {
    const { idle, fitted, real } = simulate(rates(), { runs: 15 });
    expect(idle).toBeLessThanOrEqual(0.05);
    expect(fitted).toBeLessThanOrEqual(0.05);
    expect(real).toBeGreaterThanOrEqual(0.8);
  });

  test.each([5, 15])('confirm the gain that `init` names about four times in five, with %i runs', (runs) => {
    const { smallestGainBp } = powerOf({ policy: defaultPolicy(54, 5), sealed: { tasks: 107, runs, looks: 20 } });
    const { real } = simulate(rates(), { runs, gain: smallestGainBp / 10_000 });
    expect(real).toBeGreaterThan(0.7);
    expect(real).toBeLessThan(0.92);
  });
});
