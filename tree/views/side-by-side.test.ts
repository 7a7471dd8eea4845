import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { cutText } from '../../schema/text.ts';
import { conversation } from './conversation.ts';
import { tellingRun } from './flips.ts';
import { areAlike, partingOf, rowsOf, stretchesOf } from './side-by-side.ts';

const said = (kind, text) => ({ kind, title: kind, text });
const turnsOf = (...replies) => replies.map((reply) => [said('reply', reply)]);

test.each([
  ['Linux at 2026-03-01T10:00:01.123Z', 'Linux at 2027-11-22T23:59:59.9Z'],
  ['-rw-r--r-- 1 app 61 Mar  1 10:01 a.py', '-rw-r--r-- 1 app 61 Dec 29 17:50 a.py'],
  ['Sun Mar  1 10:01:02 UTC', 'Tue Dec 29 17:50:00 UTC'],
  ["Today's date: Sun Mar 01 2026", "Today's date: Tue Dec 29 2026"],
  ['<current_date>2026-03-01<', '<current_date>2026-12-29<'],
  ['4 passed in 0.03s', '4 passed in 12.5s'],
  ['Chunk ID: 9f2c1a\nWall time: 0.1 seconds', 'Chunk ID: 031377\nWall time: 2.04 seconds'],
  ['rootdir: /tmp/pytest-of-app/pytest-0', 'rootdir: /tmp/tmpk2x9a_bq'],
  ['<Mean object at 0x7f3a2c001d30>', '<Mean object at 0x7f11aa00bb20>'],
  ['[main 3fa9c1e] Fix', '[main b07d2e4] Fix'],
  ['run 123e4567-e89b-12d3-a456-426614174000', 'run 00000000-1111-2222-3333-444444444444'],
  ['[result of toolu_01AbCdEfGh]', '[result of call_Zy9Xw8Vu7T]'],
])('an output of %j is no different from %j', (one, other) => {
  expect(areAlike(said('result', one), said('result', other))).toBe(true);
});

test.each([
  ['result', '4 passed in 0.03s', '3 passed in 0.03s'],
  ['result', "actual: '2100-02-28'", "actual: '2100-02-29'"],
  ['result', 'total 1234567', 'total 1234568'],
  ['result', 'wrote /app/a.py', 'wrote /app/b.py'],
  ['result', 'a decade effaced', 'a decade defaced'],
  ['reply', 'It was on 2024-01-01.', 'It was on 2024-01-02.'],
  ['reply', 'It takes 10:00:01', 'It takes 10:00:02'],
  ['tool', 'command: sleep 5s', 'command: sleep 50s'],
  ['tool', 'call_function()', 'call_something()'],
])('a %s of %j differs from %j', (kind, one, other) => {
  expect(areAlike(said(kind, one), said(kind, other))).toBe(false);
});

test('one text that two traces cut in different places is no difference', async () => {
  const text = 'It ran at 10:00:01 in /tmp/abc. '.repeat(40);
  const isAlike = (one, other) => areAlike(said('result', cutText(text, one)), said('result', cutText(text, other)));
  await fc.assert(fc.property(fc.integer({ min: 128, max: 1400 }), fc.integer({ min: 128, max: 1400 }), isAlike), {
    seed: 1,
  });
  expect(areAlike(said('result', cutText(`No. ${text}`, 200)), said('result', text))).toBe(false);
});

test('the rows hold every turn of both runs once, in order, and part where the runs first do', async () => {
  const replies = fc.array(fc.constantFrom('x', 'y', 'z'), { maxLength: 12 });
  const holds = (a, b) => {
    const rows = rowsOf(turnsOf(...a), turnsOf(...b));
    const side = (name) =>
      rows.flatMap((row) => row.shared ?? (row[name] ? [row[name]] : [])).map(([{ text }]) => text);
    expect([side('a'), side('b')]).toEqual([a, b]);
    const first = [...a, undefined].findIndex((reply, i) => reply !== b[i]);
    expect(partingOf(rows).differs?.turn).toBe(first < 0 ? undefined : first + 1);
  };
  await fc.assert(fc.property(replies, replies, holds), { seed: 1, numRuns: 300 });
});

test('a turn that only one run takes stands beside what the other did instead', () => {
  const rows = rowsOf(turnsOf('edit', 'done'), turnsOf('edit', 'test', 'done'));
  expect(rows.slice(1).map(({ a, b }) => [a?.[0].text, b?.[0].text])).toEqual([
    ['done', 'test'],
    [undefined, 'done'],
  ]);
});

test('a changed prompt differs at once, and the replies may part much later', () => {
  const run = (prompt, last) => [[said('request', prompt), said('reply', 'x')], ...turnsOf('y', 'z', last)];
  const rows = rowsOf(run('Be brief.', 'left'), run('Be exact.', 'right'));
  expect(rows.map((row) => row.shared?.length)).toEqual([undefined, 2, undefined]);
  expect(partingOf(rows)).toEqual({ differs: { row: 0, turn: 1 }, acts: { row: 2, turn: 4 } });
});

test('turns that both traces left out are not called the same, and end the count of turns', () => {
  const call = { type: 'call', request: 'Go.', reply: 'x', stopReason: 'end_turn', inputTokens: 1, outputTokens: 1 };
  const turns = conversation([call, { type: 'log', kind: '[9 events cut]' }, call]);
  expect(partingOf(rowsOf(turns, turns)).differs).toEqual({ row: 1, turn: undefined });
});

test('the marked lines are those that only one side has, and no line is lost', () => {
  const lines = Array.from({ length: 9 }, (_, n) => `Line ${n}, at 10:00:0${n}.`);
  const [one, other] = [lines.toSpliced(4, 0, 'New.').join('\n'), lines.join('\n').replaceAll('10:', '11:')];
  const stretches = stretchesOf(one, other, 'machine');
  expect(stretches.flatMap(({ lines }) => lines).join('\n')).toBe(one);
  expect(stretches.filter(({ differs }) => differs)).toEqual([{ lines: ['New.'], differs: true }]);
  expect(stretchesOf('One thing.\nAnd more.', 'Another.\nEntirely.', 'model')).toBeUndefined();
});

test('the run to read first is the one that moved the task, and else the lowest', () => {
  const run = (scoresBp, parentScoresBp) => tellingRun({ outcomes: [], parentOutcomes: [], scoresBp, parentScoresBp });
  expect(run([0, 10_000, 10_000], [10_000, 0, 0])).toBe(1);
  expect(run([10_000, 4000, 0], [0, 10_000, 10_000])).toBe(2);
  expect(run([10_000, 4000], [10_000, 4000])).toBe(1);
  expect(run([10_000, 10_000], [])).toBe(0);
});
