// Format 3's published vectors are frozen. A program in Python made them, with none of Petri's code or libraries, and
// counted the permutations one by one.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { canonical } from '../../schema/canonical.ts';
import { contentId } from '../../schema/ids.ts';
import { objectId, PetriObject } from '../../schema/objects.ts';
import { outcomeOfScore } from '../../schema/report.ts';
import { defaultPolicy } from '../../schema/settings.ts';
import { answerOf, nextRuns } from '../../stats/rule.ts';
import { buildReplayReport, inspectRecording, readRecorded, replayShows } from './commands.ts';
import { measure } from './measure.ts';
import { ruleOfLook, termsOf } from './terms.ts';

const { recorded, measurements, replays } = JSON.parse(readFileSync('docs/vectors-3.json', 'utf8'));
const settings = { tree: 'example', format: 3, policy: defaultPolicy(10, 2) };
const terms = termsOf(settings);

const sideOf = (scores, more = () => ({})) =>
  scores.map((runs, task) => ({
    task: `t${task}`,
    runs: runs.map((given, run) => {
      const { score = given, ...rest } = more(task, run);
      return { ...outcomeOfScore(score), solution: '0'.repeat(64), tokens: 100, ...rest };
    }),
  }));

test("a command tree's objects have their ids, and its recordings add up to a side", async () => {
  const objects = [...recorded.objects, ...recorded.recordings];
  expect(objects.map(({ value }) => objectId(PetriObject.parse(value)))).toEqual(objects.map(({ id }) => id));
  const source = async (wanted) => canonical(objects.find(({ id }) => id === wanted).value);
  const recordings = recorded.recordings.map(({ value }) => value);
  for (const recording of recordings) await inspectRecording(recorded.settings, recording, source);
  expect((await readRecorded(recorded.settings, recordings, source)).side).toEqual(recorded.side);
});

test.each(measurements.cases)('measurement %# is reproduced', ({ candidate, parent, numbers }) => {
  expect(measure(sideOf(candidate), sideOf(parent), terms)).toMatchObject(numbers);
});

test.each(replays.cases)('$about', ({ numbers, shows, ...found }) => {
  const sides = (more) => ({
    candidate: sideOf(replays.recorded.candidate, more?.(found.candidate)),
    parent: sideOf(replays.recorded.parent, more?.(found.parent)),
  });
  const own = sides((list) => (task, run) => {
    const { score, astray, foreign, flaky } = list.find((one) => one.task === task && one.run === run) ?? {};
    return { score, foreign, flaky, replayed: !astray || undefined };
  });
  const { measurement } = buildReplayReport(terms, '0'.repeat(64), own, sides());
  expect(measurement).toMatchObject(numbers);
  expect(replayShows(measurement, true)).toBe(shows);
});

// `petri compare` shares this rule. To change it there, give format 3 a copy of it first.
test('the rule gives the findings and the looks that it gave when format 3 was released', () => {
  let seed = 3;
  const draw = (count) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % count;
  };
  const answers = Array.from({ length: 120 }, (_, i) => {
    const [metric, step, gain, saving] = [
      i % 3 ? 'score' : 'tokens',
      [10_000, 2500, 1][draw(3)],
      draw(60) - 15,
      draw(40),
    ];
    const rates = Array.from({ length: i === 0 ? 1000 : 5 + draw(80) }, () => draw(140) - 20);
    const trial = (rate, cut) => {
      const tokens = (100 + draw(100)) * (100 - cut);
      const scoreBp = draw(100) < rate ? 10_000 : step * draw(10_000 / step);
      return { scoreBp, inputTokens: 9 * tokens, outputTokens: tokens, ...(i % 2 && { cost: 7 * tokens }) };
    };
    const pairs = rates.map((rate) => ({
      a: Array.from({ length: 16 }, () => trial(rate, 0)),
      b: Array.from({ length: 16 }, () => trial(i === 0 ? rate : rate + gain, saving)),
    }));
    const sealed = { tasks: 53, runs: 16, looks: 10 };
    const own = termsOf({ ...settings, ...(i % 4 && { sealed }) }, { metric, allowedLossBp: 500 - draw(700) });
    const side = (which) =>
      pairs.map((pair, task) => ({
        task: `t${task}`,
        runs: pair[which].slice(0, 1 + (i % 5)).map(({ scoreBp, inputTokens, outputTokens, cost }) => ({
          ...outcomeOfScore(scoreBp),
          solution: '0'.repeat(64),
          tokens: inputTokens + outputTokens,
          outputTokens,
          cost,
        })),
      }));
    const rule = ruleOfLook(own, sealed);
    let seen = pairs.map(() => ({ a: [], b: [] }));
    for (let runs = nextRuns(rule, seen); runs; runs = nextRuns(rule, seen))
      seen = pairs.map(({ a, b }, task) => ({ a: a.slice(0, runs[task]), b: b.slice(0, runs[task]) }));
    const { p: _p, ...look } = answerOf(rule, seen);
    return { measured: measure(side('b'), side('a'), own), look, runs: seen.map(({ a }) => a.length) };
  });
  expect(new Set(answers.map(({ measured }) => measured.finding.verdict)).size).toBe(4);
  expect(new Set(answers.map(({ look }) => look.saves)).size).toBe(2);
  expect(contentId(answers)).toBe('bf13197a079b3c915babc85838bd85ecc65e15f27b0e025690e43bc092b6ea74');
});
