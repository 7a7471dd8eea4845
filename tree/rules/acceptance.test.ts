import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { BLOCKED_CLASSES } from '../../schema/fields.ts';
import { defaultPolicy } from '../../schema/settings.ts';
import { BY_SIGNS, memoryTree, pubs, sideOf } from '../testing/memory-tree.ts';
import { judge } from './acceptance.ts';
import { measure } from './measure.ts';

const verdict = ({ status, code }) => `${status} ${code}`;

async function scored(passes, options) {
  const tree = await memoryTree(options);
  const version = await tree.submit();
  await tree.score(version, passes);
  return { tree, version };
}

describe('a status', () => {
  test('is withdrawn when its author withdrew it before or while it was not scored', async () => {
    const tree = await memoryTree();
    const [unchecked, notScored] = [await tree.submit(), await tree.submit()];
    await tree.check(notScored, 'not-scored', { missing: { count: 1, slots: [] } });
    for (const version of [unchecked, notScored]) await tree.withdraw(version);
    expect([unchecked, notScored].map(verdict)).toEqual(['withdrawn WITHDRAWN', 'withdrawn WITHDRAWN']);
    expect(tree.view(unchecked).reason).toBe('Its author withdrew it before it was scored.');
    await expect(tree.score(unchecked, 20)).rejects.toThrow('was withdrawn');
  });

  test.each(BLOCKED_CLASSES)('is blocked as %s, and can then be neither withdrawn nor a parent', async (blocked) => {
    const tree = await memoryTree();
    const version = await tree.submit();
    await tree.check(version, blocked, { detail: 'The first line.\nThe second.' });
    expect(tree.view(version)).toMatchObject({
      status: 'blocked',
      code: blocked,
      reason: 'The first line.',
      actor: 'author',
    });
    await expect(tree.withdraw(version)).rejects.toThrow('already blocked');
    await expect(tree.submit({ parent: version })).rejects.toMatchObject({ code: 'parent-not-scored' });
  });

  test('is pending until the host checks it, and while replies are missing', async () => {
    const tree = await memoryTree();
    const version = await tree.submit();
    expect(tree.view(version)).toMatchObject({ status: 'pending', code: 'UNCHECKED', actor: 'host' });
    await tree.check(version, 'not-scored', { missing: { count: 7, slots: [] } });
    expect(tree.view(version)).toMatchObject({
      status: 'pending',
      code: 'NOT_SCORED',
      actor: 'recorder',
      missingReplies: 7,
    });
    expect(tree.view(version).reason).toMatch(/at least 7 replies are missing.*\(the owner\)/);
    expect(tree.view(version).scoreBp).toBeUndefined();
  });

  test("is contested from a listed verifier's other results until that verifier reports the host's", async () => {
    const { tree, version } = await scored(15, { verifiers: ['first', 'second', 'third'] });
    for (const name of ['first', 'second']) await tree.vote(version, name);
    await tree.vote(version, 'third', { passes: 6 });
    expect(verdict(version)).toBe('contested CONTESTED');
    expect(tree.digest().head.number).toBe('n000');
    await tree.vote(version, 'first');
    expect(verdict(version)).toBe('contested CONTESTED');
    await tree.vote(version, 'third');
    expect(verdict(version)).toBe('accepted WIN');
  });

  test('is pending with one report, and decided with two', async () => {
    const { tree, version } = await scored(10);
    await tree.vote(version, 'first');
    expect(verdict(version)).toBe('pending INSUFFICIENT_VERIFICATIONS');
    await tree.vote(version, 'second');
    expect(tree.view(version)).toMatchObject({
      status: 'accepted',
      code: 'WIN',
      deltaBp: 2500,
      gained: 5,
      lost: 0,
      pBp: 313,
    });
    await expect(tree.withdraw(version)).rejects.toThrow('already scored');
  });

  test('is the baseline for a verified root, even one that passes nothing', async () => {
    const tree = await memoryTree({ root: 0 });
    for (const name of ['first', 'second']) await tree.vote(tree.state.root, name);
    expect(verdict(tree.state.root)).toBe('accepted ROOT_BASELINE');
  });

  test.each([
    ['five tasks gained', 15, {}, 'accepted WIN', /\+25 points meets the margin of 10 points/],
    [
      'four tasks gained',
      14,
      {},
      'rejected WITHIN_NOISE',
      /^No clear difference: 4 gained and 0 lost does not pass the sign test/,
    ],
    [
      'six tasks gained in one run each',
      (task, run) => task < 10 || (task < 16 && run === 0),
      {},
      'rejected WITHIN_NOISE',
      /inside the margin of 10 points\. /,
    ],
    ['five tasks lost', 5, {}, 'rejected REGRESSION', /loss of 25 points is more than the margin of 10 points/],
    ['four tasks lost', 6, {}, 'rejected WITHIN_NOISE', /sign test/],
    [
      'a tenth fewer tokens, when that was the aim',
      10,
      { metric: 'tokens', tokens: 90 },
      'accepted CHEAPER',
      /10% fewer tokens/,
    ],
    ['a tenth fewer tokens, when it was not', 10, { tokens: 90 }, 'rejected WITHIN_NOISE', /margin/],
    [
      'too few tokens saved',
      10,
      { metric: 'tokens', tokens: 91 },
      'rejected WITHIN_NOISE',
      /moved -9%, where it needs to save 10%/,
    ],
    ['fewer tokens and a lower score', 9, { metric: 'tokens', tokens: 50 }, 'rejected WITHIN_NOISE', /a lower score/],
    [
      'fewer tokens and a task lost',
      (task, run) => task < 10 && task + run > 0,
      { metric: 'tokens', tokens: 50 },
      'rejected WITHIN_NOISE',
      /more tasks lost/,
    ],
    ['a gain where the aim was tokens', 15, { metric: 'tokens', tokens: 200 }, 'accepted WIN', /margin/],
  ])('follows from %s', async (_, passes, idea, expected, reason) => {
    const tree = await memoryTree({ root: 10 });
    const version = await tree.settle(passes, idea);
    expect(verdict(version)).toBe(expected);
    expect(tree.view(version).reason).toMatch(reason);
  });

  test('needs only the margin when p may be 1', async () => {
    const tree = await memoryTree({ root: 10, policy: { ...BY_SIGNS.policy, maxPBp: 10_000 } });
    expect([await tree.settle(12), await tree.settle(11), await tree.settle(8)].map(({ code }) => code)).toEqual([
      'WIN',
      'WITHIN_NOISE',
      'REGRESSION',
    ]);
  });

  test('stands, because a host cannot replace the check that it rests on', async () => {
    const tree = await memoryTree();
    const version = await tree.settle(15);
    await expect(tree.score(version, 16)).rejects.toThrow('never replaced');
    expect(tree.view(version)).toMatchObject({ status: 'accepted', counted: 2, mismatched: 0 });
  });
});

describe('a report is ignored, with its reason,', () => {
  const whys = (tree, version) =>
    tree.view(version).verifications.map(({ counted, why }) => (counted ? 'counted' : why));

  test("from the author, from any host past or present, and after a key's first", async () => {
    const { tree, version } = await scored(15);
    await tree.setKeys({ host: (await pubs(['new host']))[0] });
    for (const name of ['author', 'host', 'new host', 'first', 'first']) await tree.vote(version, name);
    expect(whys(tree, version)).toEqual(
      [/author/, /host never/, /host never/, /^counted$/, /already voted/].map((why) => expect.stringMatching(why)),
    );
    expect(version.status).toBe('pending');
  });

  test('from a key that was not listed when it reported, whatever the list says later', async () => {
    const { tree, version } = await scored(15, { verifiers: ['first'] });
    for (const name of ['first', 'second']) await tree.vote(version, name);
    await tree.setKeys({ verifiers: await pubs(['second']) });
    expect(whys(tree, version)).toEqual(['counted', expect.stringContaining('listed')]);
    await tree.vote(version, 'second');
    expect(version.status).toBe('accepted');
  });

  test("when its results or its parent differ from the host's, so spare keys can neither forge nor veto", async () => {
    const { tree, version } = await scored(15);
    await tree.vote(version, 'first', { passes: 20 });
    await tree.vote(version, 'second', { passes: 0 });
    await tree.vote(version, 'third', { parent: 'root' });
    expect(tree.view(version)).toMatchObject({ status: 'pending', counted: 0, mismatched: 3, scoreBp: 7500 });
    for (const name of ['first', 'second']) await tree.vote(version, name);
    expect(version.status).toBe('accepted');
  });
});

test('a verdict comes exactly when two distinct outside keys have agreed with the host, in any order', async () => {
  const report = fc.record({ by: fc.constantFrom('author', 'host', 'a', 'b', 'c'), honest: fc.boolean() });
  const holds = async (reports) => {
    const { tree, version } = await scored(6, { tasks: 6, root: 0 });
    for (const { by, honest } of reports) await tree.vote(version, by, honest ? {} : { passes: 1 });
    const agreed = new Set(reports.filter(({ by, honest }) => honest && by.length === 1).map(({ by }) => by));
    expect(version.status).toBe(agreed.size >= 2 ? 'accepted' : 'pending');
  };
  await fc.assert(fc.asyncProperty(fc.array(report, { maxLength: 8 }), holds), { numRuns: 40 });
});

test.each([
  ['a fresh reply in each run', 5],
  ['one reply repeated in all runs', 1],
])('a change with no effect on a noisy model is accepted in at most 5%% of trials, with %s', (_, distinct) => {
  let seed = 1;
  const random = () => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647;
  };
  const trials = Array.from({ length: 1000 }, () => {
    const chances = Array.from({ length: 20 }, random);
    const draw = () => {
      const replies = chances.map((chance) => Array.from({ length: distinct }, () => random() < chance));
      return sideOf((task, run) => replies[task][run % distinct]);
    };
    return measure(draw(), draw(), BY_SIGNS);
  });
  const wins = (policy) => trials.filter((numbers) => judge(numbers, 'score', policy).code === 'WIN').length;
  expect(wins(defaultPolicy(20, 5))).toBeLessThanOrEqual(50);
  expect(wins({ ...BY_SIGNS.policy, maxPBp: 10_000 })).toBeGreaterThan(100);
});
