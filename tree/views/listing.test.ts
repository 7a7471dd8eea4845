import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { grownTree, SHAPES } from '../../worker/http/pages/testing/grown.ts';
import { listVersions, VERSIONS_A_PAGE } from './listing.ts';

const state = grownTree(SHAPES.search(200));
const list = (query) => listVersions(state, query, ({ index }) => index);

function walk(search, start, way) {
  const pages = [list({ ...search, ...start })];
  while (pages.at(-1)[way]) pages.push(list({ ...search, ...pages.at(-1)[way] }));
  return pages.map(({ versions }) => versions);
}

it('meets every match once on the way down, the newest first, and every match on the way up', async () => {
  const searches = fc.record({
    status: fc.constantFrom(undefined, 'rejected', 'blocked'),
    count: fc.integer({ min: 1, max: 120 }),
  });
  await fc.assert(
    fc.property(searches, ({ status, count }) => {
      const q = count % 2 === 0 ? `idea-${count % 10}` : '';
      const wanted = state.versions
        .filter((version) => (!status || version.status === status) && version.about.motif.includes(q))
        .map(({ index }) => index)
        .reverse();
      expect(walk({ q, status }, {}, 'older').flat()).toEqual(wanted);
      expect(new Set(walk({ q, status }, { from: 0 }, 'newer').flat())).toEqual(new Set(wanted));
    }),
    { numRuns: 40 },
  );
});

it.each([
  ['n008', [8]],
  [' N8 ', [8]],
  ['188', [188]],
  ['head', [160]],
  ['root', [0]],
  [state.versions[77].id.slice(0, 6).toUpperCase(), [77]],
  ['idea-89', [179, 89]],
  ['PASSES idea-89 179', [179]],
  ['.*', []],
])('finds %j', (q, found) => {
  expect(list({ q }).versions).toEqual(found);
});

it('starts after an entry, as the links of the first release do', () => {
  expect(list({ after: state.versions[49].seq }).versions.at(-1)).toBe(50);
});

it('reads only the versions that a plain page shows', () => {
  const read = new Set();
  const watched = (version) =>
    new Proxy(version, {
      get(target, field) {
        if (field !== 'index') read.add(target.index);
        return target[field];
      },
    });
  const lazy = { ...state, versions: state.versions.map(watched) };
  listVersions(lazy, { before: 100, after: 0 }, ({ id }) => id);
  expect([read.size, Math.max(...read)]).toEqual([VERSIONS_A_PAGE, 99]);
});
