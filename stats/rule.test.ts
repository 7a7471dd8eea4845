import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { runsOf } from './changes.ts';
import { expectedRuns, fewestTasks, likelyGainBp, tasksToShow } from './estimates.ts';
import { answerOf, compareRule, fixedRule, isCandidate, lookRule, nextRuns } from './rule.ts';
import { sum } from './statistics.ts';
import { SCORINGS, seeded, shuffled, simulate, times } from './testing/populations.ts';

const USUAL = { inputTokens: 1000, outputTokens: 100 };
const HALF = { inputTokens: 500, outputTokens: 50 };

/** A side's trials, written as "1101" or as scores in basis points. */
const trials = (scores, usage) =>
  [...scores].map((score) => ({ scoreBp: typeof score === 'string' ? 10_000 * Number(score) : score, ...usage }));

const tasksOf = (count, a, b, usageB = USUAL, usageA = USUAL) =>
  times(count, () => ({ a: trials(a, usageA), b: trials(b, usageB) }));

/** Runs the rounds on tasks whose sides repeat their trials for ever. Gives what each round asked for too. */
function play(rule, patterns) {
  const asked = [];
  let tasks = tasksOf(patterns.length, '', '');
  for (let runs = nextRuns(rule, tasks); runs; runs = nextRuns(rule, tasks)) {
    asked.push(runs);
    const repeat = (side, count) => times(count, (run) => side[run % side.length]);
    tasks = patterns.map(({ a, b }, i) => ({ a: repeat(a, runs[i]), b: repeat(b, runs[i]) }));
  }
  return { asked, tasks, ...answerOf(rule, tasks) };
}

const savingRule = (terms = {}) => lookRule(16, { aim: 'saving', ...terms });

/** Whether these are exactly the trials that the rule asks for, with none missing and none beyond its stop. */
function followsRounds(rule, tasks) {
  let seen = tasks.map(() => ({ a: [], b: [] }));
  for (let wanted = nextRuns(rule, seen); wanted; wanted = nextRuns(rule, seen)) {
    const runs = wanted;
    seen = tasks.map(({ a, b }, i) => ({ a: a.slice(0, runs[i]), b: b.slice(0, runs[i]) }));
    if (seen.some((task, i) => runsOf(task) !== runs[i])) return false;
  }
  return tasks.every(({ a, b }, i) => a.length === seen[i]?.a.length && b.length === seen[i]?.b.length);
}

describe('a gain', () => {
  test('is no win when 18 tasks gain one run of five and 4 lose every run', () => {
    const answer = answerOf(fixedRule(5), [...tasksOf(4, '11111', '00000'), ...tasksOf(18, '00000', '10000')]);
    expect(answer).toMatchObject({ verdict: 'undecided', gained: 18, lost: 4, changeBp: -182 });
    expect(isCandidate(answer, 'score')).toBe(false);
  });

  test('is no win when the tasks have unequal runs and B passes fewer of them in all', () => {
    const tasks = [...tasksOf(20, '0', '1'), ...tasksOf(1, '1'.repeat(30), '0'.repeat(30))];
    expect(answerOf(fixedRule(30), tasks)).toMatchObject({ verdict: 'undecided', p: 1 });
  });

  test('on two tasks has a wide interval, and says how many tasks would decide it', () => {
    const answer = answerOf(fixedRule(5), tasksOf(2, '00000', '11111'));
    expect(answer).toMatchObject({ verdict: 'undecided', changeBp: 10_000, pBp: 5000, tasksNeeded: 6 });
    expect(answer.intervalBp).toEqual([-10_000, 10_000]);
  });

  test('from one field of five to four, on every task, is better', () => {
    expect(play(compareRule(8), tasksOf(10, [2000], [8000]))).toMatchObject({ verdict: 'better', changeBp: 6000 });
  });

  test('is one number, the difference of the two scores that are shown', () => {
    const tasks = [...tasksOf(1, '100', '110'), ...tasksOf(6, '000', '100'), ...tasksOf(2, '111', '111')];
    expect(answerOf(fixedRule(3), tasks)).toMatchObject({ aBp: 2593, bBp: 5185, changeBp: 2592 });
  });

  test('that the tasks are too few to confirm is undecided, and is confirmed on as many as it asks for', () => {
    const fifth = (count) => times(count, (i) => tasksOf(1, '0', i % 5 ? '0' : '1')[0]);
    const { verdict, tasksNeeded } = play(lookRule(), fifth(20));
    expect(verdict).toBe('undecided');
    expect(tasksNeeded).toBeLessThan(80);
    expect(play(lookRule(), fifth(tasksNeeded)).verdict).toBe('better');
  });

  test('that rounds to nothing is no win, however sure', () => {
    const tasks = [...tasksOf(30, [5000], [5001]), ...tasksOf(200, [5000], [5000])];
    expect(answerOf(fixedRule(1), tasks)).toMatchObject({ verdict: 'same', changeBp: 0, p: 1 });
  });

  test('makes a candidate at a one-sided p of 0.4', () => {
    const isWorthALook = (gained, lost) =>
      isCandidate(answerOf(fixedRule(1), [...tasksOf(gained, '0', '1'), ...tasksOf(lost, '1', '0')]), 'score');
    expect([isWorthALook(1, 0), isWorthALook(2, 0), isWorthALook(3, 2), isWorthALook(4, 2)]).toEqual([
      false,
      true,
      false,
      true,
    ]);
  });
});

describe('tasks that all tie', () => {
  test('leave doubt when there are 20, and are the same on as many as the answer asks for', () => {
    const { verdict, intervalBp, tasksNeeded } = play(compareRule(8), tasksOf(20, '1', '1'));
    expect({ verdict, intervalBp }).toEqual({ verdict: 'undecided', intervalBp: [-1925, 1925] });
    expect(play(compareRule(8), tasksOf(tasksNeeded, '1', '1')).verdict).toBe('same');
    expect(play(compareRule(8), tasksOf(tasksNeeded - 1, '1', '1')).verdict).toBe('undecided');
  });

  test('are left out when a side has no trials, and no tasks at all decide nothing', () => {
    expect(answerOf(compareRule(8), tasksOf(50, '1', ''))).toEqual(answerOf(compareRule(8), []));
    expect(answerOf(compareRule(8), [])).toMatchObject({ verdict: 'undecided', intervalBp: [-10_000, 10_000], p: 1 });
  });
});

describe('cost', () => {
  const costOf = (usageB, usageA = USUAL) => answerOf(fixedRule(1), tasksOf(80, '1', '1', usageB, usageA));

  test('is money, so fewer tokens that miss the cache are dearer', () => {
    const answer = costOf({ inputTokens: 800, outputTokens: 90, cost: 640e6 }, { ...USUAL, cost: 180e6 });
    expect(answer).toMatchObject({
      saves: false,
      maySave: false,
      cost: { verdict: 'dearer', basis: 'money', changeBp: 25_555 },
    });
  });

  test('with no prices is undecided when input falls and output rises', () => {
    const answer = costOf({ inputTokens: 300, outputTokens: 400 });
    expect(answer).toMatchObject({ saves: false, maySave: false, cost: { verdict: 'undecided', pBp: 10_000 } });
  });

  test('is tokens when any trial lacks a price', () => {
    expect(costOf({ ...HALF, cost: 9e9 }).cost).toMatchObject({ verdict: 'cheaper', basis: 'tokens', changeBp: -5000 });
  });

  test('is the same when it does not move, even from nothing, and a rise from nothing is finite', () => {
    const free = { ...USUAL, cost: 0 };
    expect(costOf(USUAL).cost).toMatchObject({ verdict: 'same', changeBp: 0 });
    expect(costOf(free, free).cost).toMatchObject({ verdict: 'same', changeBp: 0 });
    expect(costOf({ ...USUAL, cost: 5 }, free).cost).toMatchObject({ verdict: 'dearer', changeBp: 10_000_000 });
  });

  test('that falls on one task by chance is not cheaper', () => {
    const tasks = [
      ...tasksOf(79, '1', '1'),
      ...tasksOf(1, '1', '1', USUAL, { inputTokens: 90_000, outputTokens: 100 }),
    ];
    expect(answerOf(fixedRule(1), tasks)).toMatchObject({ saves: false, cost: { verdict: 'undecided' } });
  });

  test('saves only from a fall of a tenth', () => {
    expect(costOf({ inputTokens: 891, outputTokens: 100 })).toMatchObject({
      saves: false,
      cost: { verdict: 'cheaper' },
    });
    expect(costOf({ inputTokens: 890, outputTokens: 100 }).saves).toBe(true);
  });
});

describe('a saving', () => {
  test.each([5, 10, 30, 300])(
    'that loses a third of the runs does not win on %i tasks, and is no candidate',
    (count) => {
      const tasks = times(count, (i) => tasksOf(1, '111', ['110', '101', '011'][i % 3], HALF)[0]);
      const open = answerOf(fixedRule(3), tasks);
      expect([play(savingRule(), tasks).saves, open.saves, isCandidate(open, 'saving')]).toEqual([false, false, false]);
    },
  );

  test('is a candidate on tasks that are too few to confirm it', () => {
    const answer = answerOf(fixedRule(3), tasksOf(5, '111', '111', HALF));
    expect([isCandidate(answer, 'saving'), isCandidate(answer, 'score'), answer.saves]).toEqual([true, false, false]);
  });

  test.each([500, 1, 0])(
    'with the same results needs only the tasks that a gain does, with %i bp to lose',
    (allowedLossBp) => {
      const rule = savingRule({ allowedLossBp });
      const { saves, asked } = play(rule, tasksOf(9, '1', '1', HALF));
      expect([saves, asked.at(-1)[0], fewestTasks(rule)]).toEqual([true, 4, 9]);
      expect(play(rule, tasksOf(8, '1', '1', HALF)).saves).toBe(false);
    },
  );

  test('must gain when less than nothing may be lost', () => {
    const rule = savingRule({ allowedLossBp: -100 });
    expect(play(rule, tasksOf(20, '1', '1', HALF)).saves).toBe(false);
    expect(play(rule, [...tasksOf(10, '1', '1', HALF), ...tasksOf(10, '0', '1', HALF)]).saves).toBe(true);
  });

  test('does not win on a loss of 5 points that could well be more, or when gains and losses only cancel', () => {
    const kept = tasksOf(19, '1', '1', HALF);
    const lost = tasksOf(1, '1', '0', HALF);
    expect(play(savingRule(), [...kept, ...lost]).saves).toBe(false);
    expect(play(savingRule(), [...kept, ...lost, ...tasksOf(1, '0', '1', HALF)]).saves).toBe(false);
  });

  test('cannot add its loss to those of earlier heads', () => {
    const tasks = [...tasksOf(388, '1', '1', HALF), ...tasksOf(12, '1', '0', HALF)];
    expect(play(savingRule(), tasks)).toMatchObject({ saves: true, changeBp: -300 });
    expect(play(savingRule({ allowedLossBp: 200 }), tasks).saves).toBe(false);
  });

  test('is given up early when the fall in cost is too small', () => {
    const { asked } = play(savingRule(), tasksOf(80, '10', '01', { inputTokens: 970, outputTokens: 100 }));
    expect(asked).toHaveLength(1);
  });
});

describe.each([
  ['one round', fixedRule(1, { maxPBp: 10_000 })],
  ['a look', lookRule(4, { maxPBp: 10_000 })],
  ['a look at a saving', savingRule({ maxPBp: 10_000 })],
])('with the test turned off, %s', (_, rule) => {
  test('takes any gain, loss or saving as it is, and keeps a wide interval', () => {
    expect(play(rule, tasksOf(1, '0', '1'))).toMatchObject({ verdict: 'better', intervalBp: [10, 10_000] });
    expect(play(rule, [...tasksOf(2, '1', '0'), ...tasksOf(1, '0', '1')]).verdict).toBe('worse');
    expect(play(rule, tasksOf(1, '1', '1', HALF))).toMatchObject({ verdict: 'undecided', saves: true });
    expect(play(rule, tasksOf(1, '1', '0', HALF)).saves).toBe(false);
  });

  test('needs one task', () => {
    expect([fewestTasks(rule), tasksToShow(rule, tasksOf(1, '0', '1', HALF))]).toEqual([1, 1]);
    expect(likelyGainBp(rule, 1)).toBeGreaterThan(0);
  });
});

describe('the rounds', () => {
  test.each([
    [1, [1]],
    [3, [1, 2, 3]],
    [8, [1, 2, 4, 8]],
    [20, [1, 2, 4, 8, 16, 20]],
  ])('double up to %i runs, and spend the whole level', (most, runs) => {
    for (const rule of [compareRule(most), lookRule(most), lookRule(most, { aim: 'saving' })]) {
      expect(rule.rounds.map((round) => round.runs)).toEqual(runs);
      expect(sum(rule.rounds.map((round) => round.shareBp))).toBe(10_000);
      expect(expectedRuns(rule).most).toBe(most);
    }
  });

  test.each([0, 1.5, Number.NaN])('cannot be %d runs', (runs) => {
    for (const make of [compareRule, fixedRule, lookRule]) expect(() => make(runs)).toThrow('whole number from 1 up');
  });

  const closeCall = [...tasksOf(1, '1', '1'), ...tasksOf(1, '10', '10'), ...tasksOf(6, '0', '1')];

  test('give no more runs after four to a task whose score has never varied', () => {
    const { asked, verdict } = play(compareRule(8), closeCall);
    expect(asked.map((runs) => runs.slice(0, 3))).toEqual([
      [1, 1, 1],
      [2, 2, 2],
      [4, 4, 4],
      [4, 8, 8],
    ]);
    expect(verdict).toBe('better');
  });

  test('stop at a clear gain, a clear loss, a clear tie and a hopeless comparison', () => {
    const stop = (tasks) => {
      const { verdict, asked } = play(compareRule(8), tasks);
      return [verdict, asked.length];
    };
    expect(stop(tasksOf(10, '0', '1'))).toEqual(['better', 1]);
    expect(stop(tasksOf(10, '1', '0'))).toEqual(['worse', 1]);
    expect(stop(tasksOf(500, '1', '1'))).toEqual(['same', 1]);
    expect(stop(tasksOf(10, '1', '1'))).toEqual(['undecided', 2]);
  });

  test('ask for the rest of a round that was interrupted', () => {
    expect(nextRuns(compareRule(8), [...tasksOf(30, '00', '11'), ...tasksOf(1, '00', '1')])).toEqual(
      times(31, () => 2),
    );
    expect(nextRuns(fixedRule(5), tasksOf(2, '1111', '1111'))).toEqual([5, 5]);
  });

  test('tell an auditor of a trial that is missing or was not asked for', () => {
    const rule = compareRule(8);
    const { tasks } = play(rule, closeCall);
    expect(followsRounds(rule, tasks)).toBe(true);
    expect(followsRounds(rule, tasks.with(0, tasksOf(1, '11111', '11111')[0]))).toBe(false);
    expect(followsRounds(rule, tasks.with(2, tasksOf(1, '0000', '1111')[0]))).toBe(false);
    expect(followsRounds(rule, tasksOf(10, '00', '11'))).toBe(false);
  });
});

describe('what a bench can show', () => {
  test.each([
    [6, compareRule(8)],
    [6, fixedRule(5)],
    [9, lookRule()],
    [10, lookRule(16, { looks: 20 })],
  ])('a perfect version wins on %i tasks and on no fewer', (fewest, rule) => {
    expect(fewestTasks(rule)).toBe(fewest);
    expect(play(rule, tasksOf(fewest, '0', '1')).verdict).toBe('better');
    expect(play(rule, tasksOf(fewest - 1, '0', '1')).verdict).toBe('undecided');
    expect(likelyGainBp(rule, fewest - 1)).toBeUndefined();
  });

  test('compare promises no gain that it may call the same', () => {
    expect([likelyGainBp(compareRule(8), 50_000), likelyGainBp(lookRule(), 50_000)]).toEqual([500, 100]);
  });

  test('no number of tasks shows a gain or a saving that is not there', () => {
    expect(tasksToShow(lookRule(), tasksOf(20, '1', '0'))).toBe(Infinity);
    expect(tasksToShow(savingRule(), tasksOf(20, '1', '1'))).toBe(Infinity);
    expect(tasksToShow(savingRule(), tasksOf(20, '1', '0', HALF))).toBe(Infinity);
    expect(tasksToShow(savingRule(), tasksOf(20, '1', '1', HALF))).toBe(9);
  });
});

describe('on any trials', () => {
  const RULES = [compareRule(8), compareRule(3), fixedRule(5), lookRule(), savingRule({ allowedLossBp: 2000 })];
  const cases = fc
    .record({
      rule: fc.constantFrom(...RULES),
      scoring: fc.constantFrom(...Object.values(SCORINGS)),
      count: fc.integer({ min: 1, max: 90 }),
      lift: fc.constantFrom(-1, -0.2, -0.02, 0, 0, 0.05, 0.2, 1),
      tokens: fc.constantFrom(500, 1000, 1200),
      seed: fc.nat(),
      isRagged: fc.boolean(),
    })
    .map(({ rule, scoring, count, lift, tokens, seed, isRagged }) => {
      const random = seeded(seed);
      const bench = times(count, () => {
        const rate = Math.round(random() * 4) / 4;
        return { a: { rate, tokens: 1000 }, b: { rate: Math.max(0, Math.min(1, rate + lift)), tokens } };
      });
      const cut = (side) => (isRagged ? side.slice(0, Math.ceil(random() * side.length)) : side);
      const tasks = simulate(rule, bench, random, scoring).tasks.map(({ a, b }) => ({ a: cut(a), b: cut(b) }));
      return { rule, tasks, isRagged, random, answer: answerOf(rule, tasks) };
    });
  const always = (check) => fc.assert(fc.property(cases, check), { seed: 20, numRuns: 200 });

  test('the verdict, the interval and p agree', () =>
    always(({ rule, answer: { verdict, intervalBp, changeBp, aBp, bBp, p, pBp, tasksNeeded }, tasks }) => {
      const [low, high] = intervalBp;
      expect(changeBp).toBe(bBp - aBp);
      expect(low < high && low <= changeBp && changeBp <= high && low >= -10_000 && high <= 10_000).toBe(true);
      const isWithin = Math.max(-low, high) <= rule.marginBp;
      expect(verdict).toBe(low > 0 ? 'better' : high < 0 ? 'worse' : isWithin ? 'same' : 'undecided');
      expect([p <= rule.level, pBp <= rule.level * 10_000]).toEqual(times(2, () => low > 0 || high < 0));
      expect(tasksNeeded > tasks.length).toBe(verdict === 'undecided');
    }));

  test('a win passes more runs, and a saving loses no more than is allowed', () =>
    always(({ rule, answer, tasks }) => {
      const pooled = (side) => {
        const scores = tasks.flatMap((task) => task[side].map(({ scoreBp }) => scoreBp));
        return sum(scores) / scores.length;
      };
      if (answer.verdict === 'better') expect(pooled('b')).toBeGreaterThan(pooled('a'));
      if (answer.saves) expect(answer.changeBp).toBeGreaterThanOrEqual(-rule.allowedLossBp);
    }));

  test('with equal runs, a score is the mean of all its trials, rounded', () =>
    always(({ rule, answer, tasks, isRagged }) => {
      const scores = tasks.flatMap(({ b }) => b.map(({ scoreBp }) => scoreBp));
      if (!isRagged && rule.rounds.length === 1) expect(answer.bBp).toBe(Math.round(sum(scores) / scores.length));
    }));

  test('swapping the sides mirrors the answer', () =>
    always(({ rule, answer, tasks }) => {
      const swapped = tasks.map(({ a, b }) => ({ a: b, b: a }));
      const other = answerOf(rule, swapped);
      const opposite = { better: 'worse', worse: 'better', cheaper: 'dearer', dearer: 'cheaper' };
      expect(other).toMatchObject({
        verdict: opposite[answer.verdict] ?? answer.verdict,
        aBp: answer.bBp,
        intervalBp: answer.intervalBp.map((bp) => 0 - bp).reverse(),
        p: answer.p,
        gained: answer.lost,
        cost: { pBp: answer.cost.pBp },
      });
      if (answer.cost.verdict in opposite) expect(other.cost.verdict).toBe(opposite[answer.cost.verdict]);
      if (rule.sides === 2) expect(nextRuns(rule, swapped)).toEqual(nextRuns(rule, tasks));
    }));

  test('the order of the tasks changes no bit', () =>
    always(({ rule, answer, tasks, random }) => {
      expect(answerOf(rule, shuffled(tasks, random))).toEqual(answer);
    }));

  test('an auditor finds the same rounds, and the answer survives JSON', () =>
    always(({ rule, answer, tasks, isRagged }) => {
      expect(isRagged || followsRounds(rule, tasks)).toBe(true);
      expect(JSON.parse(JSON.stringify(answer))).toEqual(answer);
    }));
});

test('answers that were signed do not change', () => {
  // Whole numbers alone make these trials, so they are the same on every runtime.
  const side = (task, lift, runs) =>
    times(runs, (run) => ({
      ...USUAL,
      scoreBp: Math.min(10_000, ((task * 7919 + run * 104_729 + lift * task * task) % 9973) + lift),
      cost: 1_000_000 + ((task * 15_485_863 + run * lift) % 900_001) - 400 * lift,
    }));
  const answers = [
    [compareRule(8), 40, 8],
    [savingRule(), 300, 16],
    [fixedRule(3), 1500, 3],
  ].map(([rule, count, runs]) => {
    const tasks = times(count, (task) => ({ a: side(task, 0, runs), b: side(task, 401, runs) }));
    return JSON.stringify(answerOf(rule, tasks));
  });
  expect(answers).toMatchInlineSnapshot(`
    [
      "{"verdict":"better","aBp":4900,"bBp":5538,"changeBp":638,"intervalBp":[10,1715],"p":0.040316185976345356,"pBp":404,"gainPBp":142,"gained":29,"lost":11,"cost":{"verdict":"cheaper","basis":"money","changeBp":-1112,"pBp":1},"saves":true,"maySave":true}",
      "{"verdict":"better","aBp":4976,"bBp":5366,"changeBp":390,"intervalBp":[10,762],"p":0.00047570341090136026,"pBp":5,"gainPBp":3,"gained":174,"lost":126,"cost":{"verdict":"cheaper","basis":"money","changeBp":-1106,"pBp":1},"saves":true,"maySave":true}",
      "{"verdict":"better","aBp":4996,"bBp":5407,"changeBp":411,"intervalBp":[288,534],"p":1.1096339905282356e-10,"pBp":1,"gainPBp":1,"gained":849,"lost":651,"cost":{"verdict":"cheaper","basis":"money","changeBp":-1105,"pBp":1},"saves":true,"maySave":true}",
    ]
  `);
});
