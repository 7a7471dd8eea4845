// A tree's pages, made from a state in memory, for states that would take a real host too long to reach.
import { buildDigest } from '../../../../tree/views/digest/digest.ts';
import { listVersions } from '../../../../tree/views/listing.ts';
import { overviewOf } from '../../../../tree/views/overview/overview.ts';
import { trustOf } from '../../../../tree/views/trust.ts';
import { treeView, versionView } from '../../../../tree/views/views.ts';
import { TracePage } from '../trace/page.tsx';
import { ListPage } from '../tree/list.tsx';
import { TreePage } from '../tree/page.tsx';
import { VersionPage } from '../version/page.tsx';

const site = { origin: 'http://127.0.0.1', readOnly: false, private: false };

const render = (Page, state, shown) => `<!doctype html>${Page({ site, tree: treeView(state), ...shown })}`;

export const treeHtml = (state, window = {}, more = {}) =>
  render(TreePage, state, {
    tree: { ...treeView(state), ...more },
    window,
    overview: overviewOf(state, window),
    digest: buildDigest(state),
    languages: [['javascript', state.tasks]],
  });

export const listHtml = (state, query = {}) =>
  render(ListPage, state, {
    search: { q: query.q, status: query.status },
    listing: listVersions(state, query, (version) => versionView(state, version)),
  });

export const versionHtml = (state, version, more = {}) =>
  render(VersionPage, state, {
    version: {
      ...versionView(state, version),
      tasks: [],
      failures: [],
      recordings: [],
      trust: trustOf(state),
      ...more,
    },
    overview: overviewOf(state, { from: version.id }),
    changes: [],
    whys: new Map(),
  });

/** One run of the root, or with a second run that beside the root's first child's. */
export function traceHtml(state, task, ...runs) {
  const [b, a] = runs
    .map((run, i) => ({
      version: versionView(state, state.versions[i]),
      runs: [{ tokens: 1000, ...run }],
      trace: { failures: [{ ...run, runs: [0] }] },
    }))
    .reverse();
  return render(TracePage, state, { task, a, b, run: 0 });
}
