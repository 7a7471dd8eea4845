import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { FATES, grownTree, SHAPES } from '../../../worker/http/pages/testing/grown.ts';
import { treeHtml } from '../../../worker/http/pages/testing/rendered.ts';
import { CARD, layOutTree } from '../../../worker/http/pages/tree/layout.ts';
import { headOf } from '../../rules/survey.ts';
import { numberOf } from '../../rules/version.ts';
import { overviewOf } from './overview.ts';

const flat = (branch) => [branch, ...branch.children.flatMap(flat)];
const drawn = (branch) => flat(branch).flatMap(({ version }) => version?.number ?? []);
const folds = (branch) => flat(branch).flatMap(({ fold }) => fold ?? []);

/** Every version that a reader meets by opening every fold. */
function reachable(state) {
  const [seen, windows] = [new Set(), new Map([['', {}]])];
  for (const window of windows.values()) {
    const { branch } = overviewOf(state, window);
    for (const number of drawn(branch)) seen.add(number);
    for (const { from, skip = 0 } of folds(branch)) windows.set(`${from}/${skip}`, { from, skip });
  }
  return seen;
}

/** A parent is one of the last `reach` scored versions, so a short reach gives chains and a long one bushes. */
const anyTree = fc
  .tuple(
    fc.integer({ min: 1, max: 60 }),
    fc.array(fc.tuple(fc.nat(), fc.constantFrom(...FATES)), { maxLength: 150, size: 'max' }),
  )
  .map(([reach, picks]) => {
    const scored = [0];
    const children = picks.map(([pick, fate], i) => {
      const parent = scored.at(-1 - (pick % Math.min(reach, scored.length)));
      if (fate !== 'blocked' && fate !== 'withdrawn') scored.push(i + 1);
      return [parent, fate];
    });
    return grownTree(children);
  });

describe('any tree', () => {
  async function holds(check) {
    await fc.assert(fc.property(anyTree, check), { numRuns: 60 });
  }

  it('is drawn with its root and its head, and each other version is drawn or counted in one fold', async () => {
    await holds((state) => {
      const { branch } = overviewOf(state, {});
      expect(drawn(branch)).toEqual(expect.arrayContaining(['n000', numberOf(headOf(state))]));
      expect(folds(branch).reduce((sum, fold) => sum + fold.versions, drawn(branch).length)).toBe(
        state.versions.length,
      );
    });
  });

  it('has every version within reach of its links', async () => {
    await holds((state) => reachable(state).size === state.versions.length);
  });

  it('is laid out with no card over another or outside the drawing', async () => {
    await holds((state) => {
      const { cards, width, height } = layOutTree(overviewOf(state, {}).branch);
      const overlap = (a, b) => a !== b && Math.abs(a.y - b.y) < CARD.height && a.x <= b.x && b.x < a.x + a.width;
      const outside = ({ x, y, width: w }) =>
        x < 0 || x + w > width || y < CARD.height / 2 || y > height - CARD.height / 2;
      expect(cards.filter((card) => outside(card) || cards.some((other) => overlap(card, other)))).toEqual([]);
    });
  });
});

it('draws a small tree whole', () => {
  const { branch } = overviewOf(grownTree(SHAPES.fan(40)), {});
  expect([drawn(branch).length, folds(branch)]).toEqual([40, []]);
});

it('folds dead branches before live ones', () => {
  const dead = Array.from({ length: 60 }, () => [0, 'rejected']);
  const { branch } = overviewOf(grownTree([[0, 'rejected'], [1, 'pending'], [0, 'contested'], ...dead]), {});
  expect(drawn(branch)).toEqual(expect.arrayContaining(['n002', 'n003']));
  expect(folds(branch)).toEqual([{ from: 'n000', skip: 4, versions: 58 }]);
});

describe.each(Object.keys(SHAPES))('a %s', (shape) => {
  it('of 1,000 versions fits one drawing, and keeps them all within reach', () => {
    const state = grownTree(SHAPES[shape](1000));
    const { width, height } = layOutTree(overviewOf(state, {}).branch);
    expect(Math.max(width, height)).toBeLessThan(1400);
    expect(reachable(state).size).toBe(1000);
    expect(treeHtml(state)).not.toMatch(/NaN|undefined|Infinity/);
  });

  it('of 10,000 versions has an overview of under 64 KB that still plots the root and the head', () => {
    const state = grownTree(SHAPES[shape](10_000), 1);
    const overview = overviewOf(state, {});
    expect(JSON.stringify(overview).length).toBeLessThan(64 * 1024);
    const { records, points } = overview.plot;
    expect([records[0].number, records.at(-1).number]).toEqual(['n000', numberOf(headOf(state))]);
    expect(points).toEqual(expect.arrayContaining(records));
  });
});

it('raises the best score only for an accepted version', () => {
  const state = grownTree(
    [
      [0, 'accepted'],
      [1, 'accepted'],
      [0, 'accepted'],
    ],
    100,
  );
  state.versions[2].status = 'pending';
  expect(overviewOf(state, {}).plot.records.map(({ number, scoreBp }) => [number, scoreBp])).toEqual([
    ['n000', 3100],
    ['n001', 3200],
  ]);
});
