// The bounds that docs/rule.md states, on tasks that behave as real agents' and real completions' do.
import { beforeEach, expect, test } from 'vitest';
import { describeCorpus } from '../tests/kits/corpus.ts';
import { expectedRuns } from './estimates.ts';
import { compareRule, fixedRule, lookRule } from './rule.ts';
import { studies } from './testing/studies.ts';

describeCorpus('the rule, in seeded simulations', () => {
  let all: ReturnType<typeof studies>;
  beforeEach(() => {
    all = studies(1);
  });
  const each = (group, check) => {
    for (const [name, study] of Object.entries(group)) check(study(), name);
  };

  test('with no effect, compare errs at most 5% of the time and takes at most half the runs', () => {
    const { typical, most } = expectedRuns(compareRule(8));
    each(all.noEffect, ({ differs, costDiffers, covers, runsOfTask }, name) => {
      expect(differs, name).toBeLessThanOrEqual(0.05);
      expect(costDiffers, name).toBeLessThanOrEqual(0.05);
      expect(covers, name).toBeGreaterThanOrEqual(0.93);
      expect(runsOfTask, name).toBeLessThanOrEqual(most / 2);
      expect(Math.abs(runsOfTask / typical - 1), name).toBeLessThan(0.25);
    });
  });

  test('with no effect, a look takes at most a third of the runs', () => {
    const { typical, most } = expectedRuns(lookRule());
    each(all.noEffectInALook, ({ better, runsOfTask }, name) => {
      expect(better, name).toBeLessThanOrEqual(0.02);
      expect(runsOfTask, name).toBeLessThanOrEqual(most / 3);
      expect(Math.abs(runsOfTask / typical - 1), name).toBeLessThan(0.35);
    });
  });

  test.each([5, 20])(
    'replies that only vary in length are cheaper at most one time in twenty, on %i tasks',
    (tasks) => {
      const { differs, cheaper, saves } = all.noEffectInOneRound(tasks);
      expect(differs).toBeLessThanOrEqual(0.05);
      expect(cheaper).toBeLessThanOrEqual(0.05);
      expect(saves).toBeLessThanOrEqual(0.025);
    },
  );

  test('the interval covers the truth at least 93% of the time', () => {
    each(all.coverage, ({ covers }, name) => expect(covers, name).toBeGreaterThanOrEqual(0.93));
  });

  test('compare finds a real gain of 14.5 points at least 95% of the time, in at most 300 runs a side', () => {
    const { better, runs } = all.realGain['compare, on its 80 tasks']();
    expect(better).toBeGreaterThanOrEqual(0.95);
    expect(runs).toBeLessThanOrEqual(300);
  });

  test('at most 5% of campaigns have any false win', () => {
    each(all.campaigns, ({ falseWin, gained }, name) => {
      expect(falseWin, name).toBeLessThanOrEqual(0.05);
      if (name.includes('real gain')) expect(gained, name).toBeGreaterThan(0.3);
    });
  });

  test('a real saving with no loss is mostly confirmed on 53 tasks', () => {
    expect(all.realSaving(53).saves).toBeGreaterThanOrEqual(0.7);
  });

  test('a saving that loses 5 points on every task passes at most 5% of the time', () => {
    expect(all.evenLoss().saves).toBeLessThanOrEqual(0.05);
  });

  test('a saving that wholly loses one task in ten passes only about as often as the bench holds none of them', () => {
    expect(all.rareLoss(20, 10).saves).toBeLessThanOrEqual(0.9 ** 20 + 0.05);
  });

  test.each([
    ['compare', 0.1, 0.2, compareRule(8)],
    ['a look', 0.1, 0.2, lookRule()],
    ['a look', 0.2, 0.5, lookRule()],
    ['a look', 0.5, 1, lookRule()],
    ['one round', 0.2, 0.5, fixedRule(5)],
  ])('%s confirms the gain that it promises four times in five, from %d to %d', (_, least, most, rule) => {
    expect(all.promisedGain(rule, least, most).better).toBeGreaterThanOrEqual(0.8);
  });

  test('a look at as many tasks as the public results ask for succeeds at least four times in five, and not always', () => {
    const { better } = all.askedTasks();
    expect(better).toBeGreaterThanOrEqual(0.8);
    expect(better).toBeLessThan(0.97);
  });
});
