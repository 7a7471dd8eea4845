// What the views say of a tree's states, from trees in memory.

import { describe, expect, it } from 'vitest';
import { OWN_MODEL } from '../../../schema/settings.ts';
import { draftVersion } from '../../../tree/rules/submission.ts';
import { lessonsOf } from '../../../tree/rules/succession.ts';
import { commandTree } from '../../../tree/testing/command-tree.ts';
import { memoryTree, sideOf } from '../../../tree/testing/memory-tree.ts';
import { PASS, sealedTree, TOTALS } from '../../../tree/testing/sealed-tree.ts';
import { overviewOf } from '../../../tree/views/overview/overview.ts';
import { caveatsOf, trustOf } from '../../../tree/views/trust.ts';
import { grownTree } from './testing/grown.ts';
import { listHtml, treeHtml, versionHtml } from './testing/rendered.ts';
import { commandsIn, linksIn, textOf } from './testing/scrape.ts';
import { CARD, layOutTree } from './tree/layout.ts';

/** The text of the section, card or row with this id. */
const part = (html, id) => textOf(RegExp(`<(\\w+) id="${id}".*?</\\1>`, 's').exec(html)[0]).trim();

describe('a merge whose second side is the better', async () => {
  const tree = await memoryTree();
  const [first, second] = [await tree.settle(11), await tree.settle(15, { file: 'other' })];
  const merge = await tree.settle(20, { parent: first, merges: second });

  it('does not say that its accepted parent is no win', () => {
    expect(first.status).toBe('accepted');
    expect(tree.view(merge).reason).toContain('measured against n002, the best win on the two sides that it merges.');
    expect(tree.view(merge).reason).not.toContain('no win');
  });

  it("is on its second parent's page", () => {
    expect(part(versionHtml(tree.state, second), 'merged')).toMatch(/^Merged into n003 .* merges n002/);
    expect(versionHtml(tree.state, first)).not.toContain('Merged into');
  });

  it('shows no basis points anywhere, and its answer before any caveat', () => {
    const pages = [treeHtml(tree.state), listHtml(tree.state), versionHtml(tree.state, merge)].map(textOf);
    for (const text of [...pages, tree.digest().text]) expect(text).not.toMatch(/\d ?bp\b|basis point/i);
    for (const text of pages) expect(text.indexOf('No tasks are sealed')).toBeGreaterThan(text.indexOf('100%'));
  });
});

it("draws a merge's line round the cards between its ends", () => {
  const parents = [0, 1, 2, 0, 4, 0, 6, 3];
  for (const merged of [0, 1, 4, 6]) {
    const state = grownTree(parents.map((parent) => [parent, 'accepted']));
    state.versions[8].merges = state.versions[merged];
    const { cards, merges } = layOutTree(overviewOf(state, {}).branch);
    const [from, lane, to] = /([\d.]+) ([\d.]+)H([\d.]+)/.exec(merges[0]).slice(1).map(Number);
    const passed = cards.filter(({ x, width }) => x < to && x + width > from);
    expect(passed.length).toBeGreaterThan(1);
    for (const { y } of passed) expect(Math.abs(y - lane)).toBeGreaterThan(CARD.height / 2);
  }
});

describe('a sealed tree', () => {
  it('asks for no keys after an abandoned look, and says of a candidate that no look is left', async () => {
    const tree = await sealedTree({ looks: 1 });
    const [dropped, waiting] = [await tree.submit(), await tree.submit()];
    for (const version of [dropped, waiting]) await tree.score(version, 12);
    expect(part(versionHtml(tree.state, waiting), 'verdict')).toContain('waiting for the sealed tasks');
    await tree.open(dropped);
    await tree.abandon(dropped);
    expect(part(versionHtml(tree.state, dropped), 'verdict')).toMatch(/^rejected (?!.*It needs)/);
    expect(part(versionHtml(tree.state, waiting), 'verdict')).toMatch(/^pending no look is left for it (?!.*wait)/);
  });

  it('says why it takes no looks once it has a successor', async () => {
    const tree = await sealedTree();
    await tree.send('owner', 'TreeSucceeded', { successor: { tree: 'next', genesis: tree.state.root.id } });
    const html = treeHtml(tree.state);
    expect(part(html, 'looks')).toMatch(/no more looks, since it has a successor\. No version had a look in this tree/);
    expect(html).not.toContain('0 of 3');
  });

  it('says that a head won on cost, with one saving and one p in its verdict, and its score on its card', async () => {
    const tree = await sealedTree();
    const totals = { ...TOTALS, scoreBp: 4000, gained: 0, lost: 0, tokenDeltaBp: -3000 };
    const head = await tree.looked({ ...PASS, totals }, 5, { metric: 'tokens', tokens: 75 });
    const html = versionHtml(tree.state, head);
    const verdict = part(html, 'verdict');
    expect(verdict).toMatch(
      /^accepted costs less on the sealed tasks .* p = 0\.0003 against a loss as large as the margin/,
    );
    expect([verdict.includes('-30%'), verdict.includes('25% on'), html.includes('p = 1')]).toEqual([
      true,
      false,
      false,
    ]);
    expect(part(html, 'public')).toContain('-25% on its parent');
    expect(part(treeHtml(tree.state), 'card-n001')).toMatch(/-25% cost n001 accepted 25%/);
  });
});

it("gives the head's cost as its steps multiplied, where medians would give another figure", async () => {
  const tree = await memoryTree();
  const side = sideOf(12, { tokens: 150 });
  for (const task of side) task.runs[0].tokens = 400;
  const step = await tree.settle(side);
  const head = await tree.settle(20, { parent: step, tokens: 300 });
  expect([step, head].map((version) => tree.view(version).tokenDeltaBp)).toEqual([10_000, 5000]);
  expect(textOf(treeHtml(tree.state))).toContain('+200% on the root');
  const uneven = sideOf(20, { tokens: 100 });
  for (const task of uneven) task.runs[0].tokens = 350;
  await tree.settle(uneven, { parent: head, metric: 'tokens' });
  expect(textOf(treeHtml(tree.state))).toContain('Cost of the head 100 tokens a task +50% on the root, over all runs');
});

it('gives the versions that tie one row of the frontier, so that the cheapest is shown', async () => {
  const tree = await memoryTree({ tasks: 10 });
  for (let n = 0; n < 7; n++) await tree.score(await tree.submit(), 9, { tokens: 500 });
  for (let n = 1; n < 8; n++) await tree.score(await tree.submit(), n, { tokens: 10 * n });
  const frontier = part(treeHtml(tree.state), 'frontier');
  expect(frontier).toMatch(/6 of 8, .* n001 \S+ 6 more the same .* n008 .* 10 tokens a task$/);
  expect(frontier).not.toContain('n002');
  expect(tree.digest().text).toMatch(/FRONTIER.*\nn001 pending \| 90% \| 500 tok\/task \| 6 more the same\nn014/);
});

describe('a search', () => {
  const fates = ['accepted', 'rejected', 'blocked'];
  const state = grownTree(fates.map((fate) => [0, fate]));

  it.each([
    ['rejected', ['n002']],
    ['typecheck', ['n003']],
    ['"idea-2"', ['n002']],
    ['“idea-1”', ['n001']],
    ['"number 3 passes"', ['n003']],
    ['"passes number"', []],
    ['recovery / idea-2', ['n002']],
  ])('for %s finds %j', (q, found) => {
    expect([...listHtml(state, { q }).matchAll(/id="row-(\w+)"/g)].map(([, number]) => number)).toEqual(found);
  });

  it('keeps its words when it offers the other statuses', () => {
    const empty = /<div class="empty.*?<\/div>/s.exec(listHtml(state, { q: 'idea-2', status: 'blocked' }))[0];
    expect(linksIn(empty)[0]).toBe('/t/grown/versions?q=idea-2');
  });
});

it('holds a caveat back from an answer that it does not bear on', async () => {
  const tree = await memoryTree({ solo: true });
  await tree.tape('provider');
  const openings = (claim) => caveatsOf(trustOf(tree.state), claim).map((line) => line.split(':')[0]);
  expect(openings('score')).toEqual([]);
  expect(openings('verdict')).toEqual(['No tasks are sealed', 'Self-verified']);
  expect(openings('hosted verdict').at(-1)).toBe('Not anchored');
  await tree.tape('imported');
  await tree.tape('sample');
  expect(openings('score')).toEqual([expect.stringContaining('model-written samples'), 'The recorders say']);
});

const ONLY_WASM =
  /TypeScript|typecheck|contract|sandbox run|ctx\.|on tape|from the tape|host's numbers|120000 tokens|by the host alone|Scored at once/;

describe('a command tree', async () => {
  const tree = await commandTree();
  const { state } = tree;
  const [won, doubted, astray] = [await tree.recorded(15), await tree.recorded(11), await tree.recorded(16)];
  const [contested, waiting] = [await tree.recorded(17), await tree.submit()];
  await tree.check(waiting, 'not-scored', { missing: { count: 100, slots: [] } });
  await tree.replay(won, 'first', { ours: (task, run) => task === 0 && run < 3 && { replayed: undefined } });
  await tree.replay(won, 'second');
  await tree.replay(doubted, 'first');
  await tree.replay(doubted, 'second', { ours: (task) => task === 10 && { score: 0 } });
  await tree.replay(astray, 'first', { ours: (task) => task < 3 && { replayed: undefined } });
  await tree.replay(contested, 'first', { ours: (task) => task < 2 && { score: 0 } });
  const verdict = (version) => part(versionHtml(state, version), 'verdict');
  const reports = (version) => part(versionHtml(state, version), 'keys');

  it('says what each verdict rests on', () => {
    const grounds = [state.root, won, astray, waiting].map((version) => tree.view(version).restsOn);
    expect(grounds).toEqual(['unverified', 'replayed', 'scored-again', undefined]);
    expect(verdict(state.root)).toContain("Rests on The recorder's word. The host ran nothing");
    expect(verdict(won)).toContain('Rests on Replayed on the recorded replies.');
    expect(verdict(astray)).toContain('Rests on Scored again');
    expect(part(listHtml(state), 'row-n003')).toContain('scored again');
    expect(tree.digest().text).toContain('The host runs nothing here');
  });

  it('gives each report its own numbers, its count of trials replayed, and why it did not count', () => {
    expect(tree.view(won).verifications).toMatchObject([
      { counted: true, mismatch: false, holds: true, trials: 100, replayed: 97 },
      { replayed: 100 },
    ]);
    expect(reports(astray)).toMatch(/ignored .* replayed 85 of 100 trials \(baseline: 100\).* counts only if 90%/);
    expect(reports(contested)).toMatch(/this 75% ?, .* 10 \(baseline: 0\) differed .* more than 5% .* contests/);
  });

  it('says whose numbers a win did not hold on, and does not count it as a failed idea', () => {
    const { key, ...report } = tree.view(doubted).verifications[1];
    expect(report).toMatchObject({ counted: true, mismatch: false, holds: false, scoreBp: 5000 });
    expect(verdict(doubted)).toContain(
      `It wins as recorded (+30 points), but not on the numbers of verifier ${key.slice(0, 8)}`,
    );
    expect(tree.digest().text).toMatch(
      /0 rejected \| 1 undecided.*NOTABLE FAILURES[^\n]*\nnone.*UNDECIDED[^\n]*\nn002/s,
    );
    expect(lessonsOf(state).trees[0].failed).toEqual([]);
  });

  it('says nothing that is true only of wasm, and offers no stranger a vote', () => {
    const pages = [treeHtml(state), listHtml(state), ...state.versions.map((version) => versionHtml(state, version))];
    for (const html of pages) expect(textOf(html)).not.toMatch(ONLY_WASM);
    expect(verdict(waiting)).toMatch(/waiting for its trials .* 100 trials are not recorded.* petri record n005/);
    const verbs = commandsIn(versionHtml(state, won)).map((line) => line.replace(/ --(url|parent).*/, ''));
    expect(verbs.filter((line) => /verify|run|evals/.test(line))).toEqual([
      'petri run n001',
      'petri evals n001',
      'petri verify n001 --show --no-sign',
    ]);
    expect(textOf(treeHtml(state, {}, { model: OWN_MODEL }))).toContain("Model each command's own model");
  });
});

it('does not count an undecided version among the rejected in a digest', async () => {
  const tree = await memoryTree({ format: 3 });
  const version = await tree.settle(7, { motif: 'small-gain' });
  const { text, areas } = tree.digest();
  expect(version.code).toBe('UNDECIDED');
  expect(text).toMatch(/\| 0 rejected \| 1 undecided .*\nloop +1 +0 +0 +1 .*small-gain: won 0 of 1: n001 undecided/s);
  expect(areas.find(({ area }) => area === 'loop')).toMatchObject({ verdict: 'OPEN', undecided: 1 });
});

it('calls a verdict replicated only if listed keys other than its author all bear it out on its own model', async () => {
  const tree = await memoryTree({ format: 3, verifiers: ['first', 'second'] });
  const [won, lost] = [await tree.settle(15), await tree.settle(0)];
  const [first, second] = tree.state.keys.verifiers;
  const replication = (key, { check }, model = 'a-model') => ({
    id: key,
    key,
    model,
    version: won,
    check: { outcome: 'ok', score: check },
  });
  const groundsWith = (...replications) => tree.view(Object.assign(won, { replications })).restsOn;
  expect(groundsWith(replication(won.id, won), replication(first, won, 'other'))).toBe('replayed');
  expect(groundsWith(replication(first, won), replication(second, lost))).toBe('replayed');
  expect(groundsWith(replication(first, won), replication(won.id, lost))).toBe('replicated');
  expect(tree.digest().text).toMatch(/n001 accepted WIN .* \| replicated \|/);
  expect(part(treeHtml(tree.state), 'card-n001')).toContain('head, replicated');
});

it("words a prompt tree's digest and pages for a prompt", async () => {
  const tree = await memoryTree({ format: 3, root: false });
  const place = { tree: 'test', bench: tree.state.settings.bench, parent: 'root', author: tree.state.owner };
  const idea = { area: 'other', motif: 'baseline', hypothesis: 'The prompt as it stands.' };
  const { body, objects } = draftVersion(place, idea, [{ path: 'harness/prompt.md', contents: 'Be brief.' }]);
  await tree.append('owner', body, objects);
  await tree.score(tree.state.root, 5);
  expect(tree.view(tree.state.root).kind).toBe('prompt');
  expect(tree.digest().text).toContain('A version is one text file, which is sent as the system prompt.');
  for (const html of [treeHtml(tree.state), versionHtml(tree.state, tree.state.root)])
    expect(textOf(html)).not.toMatch(/TypeScript|typecheck|contract|sandbox run|ctx\.|Scored at once/);
});
