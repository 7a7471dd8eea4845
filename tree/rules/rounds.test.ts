// Format 3's rule, through a tree's own admission and reducer.
import { describe, expect, test } from 'vitest';
import { memoryTree, sideOf } from '../testing/memory-tree.ts';
import { FAIL, PASS, sealedTree, TOTALS } from '../testing/sealed-tree.ts';
import { treeView } from '../views/views.ts';
import { fallOf, looksLeft } from './sealed.ts';
import { lessonsOf } from './succession.ts';
import { headOf, isExhausted } from './survey.ts';

const openTree = (options) => memoryTree({ format: 3, ...options });
const CHEAP = { metric: 'tokens' };

/** A side whose runs use what `use(task, run)` gives. */
const using = (passes, use, options) =>
  sideOf(passes, options).map(({ task, runs }, t) => ({
    task,
    runs: runs.map((run, r) => ({ ...run, ...use(t, r) })),
  }));

async function treeWithRoot(side, options) {
  const tree = await openTree({ root: false, tasks: side.length, ...options });
  await tree.score(await tree.submit({ parent: 'root', by: 'owner', code: 'root' }), side);
  return tree;
}

describe('on the public tasks', () => {
  test.each([
    [11, 'accepted', 'WIN'],
    [10, 'rejected', 'UNDECIDED'],
    [5, 'rejected', 'UNDECIDED'],
  ])('going from 5 of 20 tasks to %i is %s, %s', async (passes, status, code) => {
    expect(await (await openTree()).settle(passes)).toMatchObject({ status, code });
  });

  test('a loss beyond chance is a regression, and enough tasks with no change show that there is none', async () => {
    const tree = await openTree({ root: 100, tasks: 200 });
    expect((await tree.settle(90)).code).toBe('REGRESSION');
    expect((await tree.settle(100)).code).toBe('WITHIN_NOISE');
  });

  test('a version that loses 4 tasks in every run and gains 18 in one run each does not win', async () => {
    const tree = await openTree({ root: 4, tasks: 22 });
    const version = await tree.settle((task, run) => task >= 4 && run === task % 5);
    expect(tree.view(version)).toMatchObject({ status: 'rejected', gained: 18, lost: 4, deltaBp: -182 });
  });

  test('two tasks, both gained, give a wide interval, and say how many tasks would decide', async () => {
    const tree = await openTree({ root: 0, tasks: 2 });
    const { code, intervalBp, tasksNeeded, reason } = tree.view(await tree.settle(2));
    expect([code, intervalBp[0] <= 0, intervalBp[1]]).toEqual(['UNDECIDED', true, 10_000]);
    expect(tasksNeeded).toBeGreaterThanOrEqual(6);
    expect(reason).toContain(`About ${tasksNeeded} tasks would decide it.`);
  });

  test('a comparison has one gain and one change in cost', async () => {
    const options = { tasks: 7 };
    const tree = await treeWithRoot(
      using(
        (task, run) => task < run,
        (_, run) => ({ tokens: 100 + 50 * run * run }),
        options,
      ),
    );
    const view = tree.view(
      await tree.settle(
        using(
          (task, run) => task < [6, 1, 5, 3, 4][run],
          () => ({ tokens: 600 }),
          options,
        ),
      ),
    );
    const root = tree.view(tree.state.root);
    expect([view.scoreBp, view.parentScoreBp, root.scoreBp]).toEqual([5429, 2857, 2857]);
    expect(view.deltaBp).toBe(view.scoreBp - root.scoreBp);
    expect(view.intervalBp[0] < view.deltaBp && view.deltaBp < view.intervalBp[1]).toBe(true);
    expect([root.tokensPerTask, view.tokensPerTask, view.tokenDeltaBp]).toEqual([400, 600, 5000]);
    expect(tree.digest().text).not.toMatch(/median/);
  });

  test('an undecided version is not held against its idea, in this tree or the next', async () => {
    const tree = await openTree();
    const idea = { area: 'loop', motif: 'promising' };
    for (const passes of [7, 8, 9]) await tree.settle(passes, idea);
    expect(isExhausted(tree.state, idea)).toBe(false);
    const { text, areas } = tree.digest();
    expect(areas.find(({ area }) => area === 'loop').verdict).toBe('OPEN');
    expect(text).toMatch(/NOTABLE FAILURES.*\nnone\n+### UNDECIDED.*\nn003 rejected UNDECIDED/);
    expect(lessonsOf(tree.state).trees[0].failed).toEqual([]);
  });

  test('a check whose finding does not follow from its report is refused', async () => {
    const tree = await openTree();
    const honest = await tree.settle(6);
    const { finding } = honest.check;
    await expect(tree.vote(honest, 'third', { finding: { ...finding, verdict: 'better' } })).rejects.toThrow(
      'finding is',
    );
    const { type: _, outcome, ...check } = { ...honest.check, finding: undefined };
    const other = await tree.submit();
    await expect(tree.check(other, outcome, {}, { ...check, node: other.id })).rejects.toThrow('gives a `finding`');
  });
});

describe('a saving', () => {
  test('wins when it is steady and loses nothing', async () => {
    expect((await (await openTree()).settle(5, { ...CHEAP, tokens: 80 })).code).toBe('CHEAPER');
  });

  test.each([5, 30])('does not win on %i tasks if it loses a third of the runs', async (tasks) => {
    const tree = await openTree({ root: tasks, tasks });
    const version = await tree.settle((task, run) => (task + run) % 3 > 0, { ...CHEAP, tokens: 10 });
    expect([version.status, headOf(tree.state)]).toEqual(['rejected', tree.state.root]);
  });

  test('counts its loss from the best head, so losses cannot add up', async () => {
    const tree = await openTree({ root: 200, tasks: 200 });
    const codes = [];
    let parent = tree.state.root;
    for (const step of [1, 2, 3]) {
      // Each loses one run in five on a tenth of the tasks: two points.
      parent = await tree.settle((task, run) => run > 0 || task >= 20 * step, {
        ...CHEAP,
        parent,
        tokens: 100 - 20 * step,
      });
      codes.push(parent.code);
    }
    expect(codes).toEqual(['CHEAPER', 'CHEAPER', 'REGRESSION']);
  });

  test('does not win on a branch that the head has left far behind', async () => {
    const tree = await openTree();
    await tree.settle(15);
    const version = await tree.settle(5, { ...CHEAP, tokens: 50 });
    expect(version.status).toBe('rejected');
    expect(tree.view(version).reason).toContain('loses more than 5 points against the best head');
  });

  test('does not win by chance, where one task has a short reply', async () => {
    const tree = await openTree({ root: 5, tasks: 5 });
    const version = await tree.settle(
      using(5, (task) => ({ tokens: task === 0 ? 10 : 101 }), { tasks: 5 }),
      CHEAP,
    );
    expect([version.check.tokenDeltaBp < -1000, version.code]).toEqual([true, 'UNDECIDED']);
  });

  test('with no prices does not win by trading input for output', async () => {
    const tree = await treeWithRoot(using(5, () => ({ tokens: 1000, outputTokens: 50 })));
    expect(
      (
        await tree.settle(
          using(5, () => ({ tokens: 600, outputTokens: 500 })),
          CHEAP,
        )
      ).status,
    ).toBe('rejected');
    expect(
      (
        await tree.settle(
          using(5, () => ({ tokens: 600, outputTokens: 50 })),
          CHEAP,
        )
      ).code,
    ).toBe('CHEAPER');
  });
});

describe('on sealed tasks', () => {
  const sealed = (options) => sealedTree({ format: 3, ...options });

  test('a candidate needs a gain at p ≤ 0.4', async () => {
    const tree = await sealed();
    expect([(await tree.settle(6)).code, (await tree.settle(7)).code]).toEqual(['UNDECIDED', 'UNCONFIRMED']);
  });

  test('a look that confirms is given back, and one that fails or is abandoned is not', async () => {
    const tree = await sealed();
    await tree.looked(PASS);
    expect(looksLeft(tree.state.sealed)).toBe(3);
    await tree.looked(FAIL);
    await tree.abandon(await tree.looking());
    expect(looksLeft(tree.state.sealed)).toBe(1);
  });

  test('a look that its verifiers call undecided is spent, and says how many tasks would do', async () => {
    const tree = await sealed();
    const [modest, fitted] = [await tree.looked({ ...FAIL, undecided: true }, 7), await tree.looked(FAIL, 20)];
    expect([modest.code, fitted.code]).toEqual(['UNDECIDED', 'NOT_CONFIRMED']);
    expect(tree.view(modest).tasksNeeded).toBeGreaterThan(40);
    expect(looksLeft(tree.state.sealed)).toBe(1);
  });

  test("the digest shows the head's sealed score, and how far it has fallen is kept", async () => {
    const tree = await sealed();
    const passing = (headScoreBp, scoreBp) => ({ ...PASS, totals: { ...TOTALS, headScoreBp, scoreBp } });
    await tree.looked(passing(8000, 9000));
    await tree.looked(passing(9000, 8700));
    expect(fallOf(tree.state.sealed.looks)).toBe(300);
    expect(treeView(tree.state).sealed).toMatchObject({ scoreBp: 8700, liftBp: 700 });
    expect(tree.digest().text).toContain('On the sealed tasks the head scores 87%, a lift of +7 points.');
  });
});
