import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { outsideCode } from '../print/testing/markdown.ts';
import { summaryMarkdown } from './summary.ts';

const scored = (text, count = 1) => ({
  ...{ target: text, against: 'n001', notes: [text], outcome: 'scored', passed: [0], tokensPerTask: 30 },
  ...{ scoreBp: 0, parentScoreBp: 10_000, deltaBp: -10_000, intervalBp: [-10_000, -10_000] },
  tasks: Array.from({ length: count }, (_, i) => ({
    task: text,
    outcomes: ['fail'],
    parentOutcomes: ['pass'],
    change: i % 2 ? 'gained' : 'lost',
  })),
  failures: [{ task: text, why: text }],
});

test("an author's text stays inside code, whatever it holds", async () => {
  const piece = fc.constantFrom('`', '```', '\n', '\r', '\n```\n', ' ', '|', '\\', '@zq', '<zq>', '[zq](zq)', '# zq');
  const text = fc.array(piece, { maxLength: 12 }).map((pieces) => pieces.join(''));
  const staysCode = (said) => {
    for (const summary of [scored(said), { ...scored(said), outcome: 'blocked', reason: said }])
      expect(outsideCode(summaryMarkdown(summary))).not.toMatch(/zq|`/);
  };
  await fc.assert(fc.property(text, staysCode), { seed: 14, numRuns: 300 });
  expect(summaryMarkdown(scored('@zq'))).toContain('- Task `@zq` passes 0 of 1, from 1: `@zq`');
});

test('a summary of many tasks with long names fits in a comment, and says what it left out', () => {
  const markdown = summaryMarkdown(scored('`'.repeat(5000), 2000));
  expect(markdown.length).toBeLessThan(65_536);
  expect(markdown).toContain('- And 975 more');
});

test('a lost task names the run that flipped, when its failure may be of a run that both sides fail', () => {
  const tasks = [{ task: 'a', outcomes: ['fail', 'fail'], parentOutcomes: ['fail', 'pass'], change: 'lost' }];
  expect(summaryMarkdown({ ...scored('a'), tasks })).toContain('- Task `a` passes 0 of 2, from 1, lost in run 2\n');
});
