// What a new reader comes to the pages for, in Chromium, on a real host.

import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { createTree } from '../../../client/owner.ts';
import { scratchCli } from '../../../tests/kits/cli.ts';
import { addReplies, addTask, addTasks, BODIES, keyNamed, plant, startHost } from '../../../tests/kits/host.ts';
import { asPredecessor, lessonsOf } from '../../../tree/rules/succession.ts';
import { commandTree } from '../../../tree/testing/command-tree.ts';
import { memoryTree } from '../../../tree/testing/memory-tree.ts';
import { FAIL, PASS, sealedTree } from '../../../tree/testing/sealed-tree.ts';
import { launchBrowser, openTab } from './testing/browser.ts';
import { DESKTOP, designFaults, PHONE } from './testing/design.ts';
import { grownTree, SHAPES } from './testing/grown.ts';
import { listHtml, traceHtml, treeHtml, versionHtml } from './testing/rendered.ts';
import { runAsStranger } from './testing/shell.ts';

const NO_LIMIT = '1000000';
const at = '/t/adder';

/** The tasks that pass in each run, on the first reply and on the second. Task 1 is lost in run 1 alone. */
const PASSING = [
  [[0, 1], [0], [0, 2, 3]],
  [
    [0, 2, 3],
    [0, 2, 3, 4],
    [0, 2, 3, 4],
  ],
];

function reply(n, run, repeat) {
  if (n === 1 && run === 0 && repeat === 1) return 'throw new Error("only this run");';
  return `function add(x) { return x + ${PASSING[repeat][run].includes(n) ? n : -1}; }`;
}

const { dir } = scratchCli();
let host;
let browser;
let page;
let kit;

beforeAll(async () => {
  const limits = ['WRITES_PER_KEY', 'WRITES_PER_ADDRESS', 'VERSIONS_PER_DAY'].map((name) => [
    `PETRI_${name}`,
    NO_LIMIT,
  ]);
  [host, browser] = await Promise.all([startHost(Object.fromEntries(limits)), launchBrowser()]);
  ({ page } = await openTab(browser));
  // Only the formats that take medians have a change that is not the gap between two scores.
  kit = await plant(host, { tree: 'adder', format: 2, solo: true, replies: addReplies({ text: reply }) });
  await kit.verify('root', ['first', 'second', 'third']);
  await kit.verify((await kit.propose(BODIES.win, { motif: 'ask-twice', hypothesis: 'A second draft is better.' })).id);
  await kit.propose("return done(await ask(task.taskId > 'add-3' ? 'Please: ' + task.prompt : task.prompt));");
  await kit.propose(BODIES.tie);
  // These are blocked before any sandbox starts.
  for (let n = 4; n < 28; n++) await kit.propose('', { motif: 'stray', files: [{ path: `${n}.ts`, contents: '' }] });
});
afterAll(() => Promise.all([browser?.close(), host?.stop()]));

const visit = (path) => page.goto(host.url + path);
const text = async (selector = 'main') => (await page.locator(selector).innerText()).replace(/\s+/g, ' ');
const rows = () => page.locator('.versions .idea code').allTextContents();

async function follow(name) {
  const before = page.url();
  await page.getByRole('link', { name }).first().click();
  await page.waitForURL((url) => url.href !== before);
}

/** Shows HTML as if the host had served it, so that it gets the real style sheet. */
async function show(html, query = '') {
  await page.route('**/shown*', (route) => route.fulfill({ contentType: 'text/html', body: html }), { times: 1 });
  await visit(`/shown${query}`);
}

describe('the figures', () => {
  it('say why a change is not the gap between two scores, and show the working', async () => {
    await visit(`${at}/versions?before=4`);
    expect(await text('#row-n001')).toMatch(
      /33\.3% → 66\.7% .* \+16\.7 points .* scores differ by \+33\.3 points, but .* run by run/,
    );
    expect(await text('#row-n003')).not.toContain('scores differ');
    await visit(`${at}/v/n001`);
    expect(await text('#by-run table')).toBe('Run 1 2 3 Median n000 2 1 3 2 n001 3 4 4 4 Difference +1 +3 +1 +1');
    const { stdout } = await runAsStranger(dir, `petri show n001 --url ${host.url} && petri tree --url ${host.url}`);
    expect(stdout).toMatch(
      /scores differ by \+33\.3 points.*lower than n000\n +add-1 +run 1\n.*need not equal the gap/s,
    );
  });

  it('call the head the best accepted, since a rejected version scores higher', async () => {
    for (const path of ['/', at]) {
      await visit(path);
      expect(await text('.figures')).toContain('Best accepted score 33.3%');
    }
    expect(await page.locator('#card-n001').textContent()).toMatch(/rejected.*66\.7%$/s);
  });
});

describe('the words', () => {
  it('of a rejected row are those of `dead-ends`', async () => {
    const { reason } = await host.client.version('adder', 'n001');
    await visit(`${at}/versions?status=rejected`);
    expect(await text('#row-n001')).toContain(reason);
  });

  it('are plain and true for a pending version, and for one with keys to spare', async () => {
    await visit(`${at}/v/n003`);
    expect(await text('#verdict')).toMatch(/has none\. .* will be rejected, for no clear gain\..* It needs 2 more\./);
    expect(await text()).not.toMatch(/WITHIN_NOISE|INSUFFICIENT/);
    await visit(`${at}/v/root`);
    expect(await text('#verdict')).toContain('Keys that agree 3 It needs 2, so that is enough.');
  });

  it('name the tasks that lack replies', async () => {
    await visit(`${at}/v/n002`);
    expect(await text('#verdict')).toContain('Tasks that lack replies add-4, add-5 Who acts next');
  });
});

it("casts one vote with a pending page's command, on a solo tree", async () => {
  await visit(`${at}/v/n003`);
  expect((await page.locator('[data-command]').allTextContents()).join()).not.toContain('--solo');
  expect(await runAsStranger(dir, await text('#verdict [data-command]'))).toMatchObject({ code: 0 });
  expect(await host.client.version('adder', 'n003')).toMatchObject({ counted: 1, status: 'pending' });
});

describe('the list of versions', () => {
  it('pages both ways from the newest, and marks the head', async () => {
    await visit(`${at}/versions`);
    const newest = await rows();
    expect([newest[0], newest.at(-1), await text('#count')]).toEqual([
      'n027',
      'n003',
      expect.stringMatching(/^1 to 25 of 28/),
    ]);
    await follow('Older');
    expect([await rows(), await page.locator('li:has(.pill.head)').getAttribute('id')]).toEqual([
      ['n002', 'n001', 'n000'],
      'row-n000',
    ]);
    await follow('Newer');
    expect(await rows()).toEqual(newest);
  });

  it("is searched from the tree's page by keyboard, by number, id, motif or words", async () => {
    const { id } = await host.client.version('adder', 'n001');
    await visit(at);
    for (const words of ['1', id.slice(0, 6), 'ask-twice', 'DRAFT second']) {
      await page.getByRole('searchbox').fill(words);
      await page.keyboard.press('Enter');
      await page.waitForURL((url) => url.searchParams.get('q') === words);
      expect(await rows(), words).toEqual(['n001']);
    }
  });
});

describe('a trace', () => {
  it("of a lost task starts at the run that flipped, beside the parent's", async () => {
    await visit(`${at}/v/n001`);
    expect(await text('#tasks-lost .why a')).toMatch(/^Side by side Error: only this run/);
    await page.locator('#tasks-lost .why a').click();
    await page.waitForURL(/trace/);
    expect(await text()).toMatch(/In run 1, n001 fails, where n000 passes\..* only this run/);
    const { stdout } = await runAsStranger(dir, await text('.ending [data-command]'));
    expect(stdout).toMatch(/^add-1 +pass /);
  });

  const MARKED = 'the line that fails';
  const js = `function add(x) { return x; }`;
  const module = {
    format: 'module',
    entry: 'solution.mjs',
    test: `import assert from 'node:assert';\nimport { add } from './solution.mjs';\nassert.equal(add(1), 0); // ${MARKED}\n`,
  };
  const jest = {
    format: 'jest',
    entry: 'add.js',
    testFile: 'add.spec.js',
    test: `import { add } from './add';\ntest('adds', () => {\n  expect(add(1)).toBe(0); // ${MARKED}\n});\n`,
  };
  const python = {
    format: 'python',
    entry: 'solution.py',
    test: `def test_add():\n    total = add(1)\n    assert total == 0  # ${MARKED}\n`,
  };
  const typescript = { ...module, entry: 'solution.ts', test: module.test.replace('.mjs', '.ts') };

  it.each([
    [1, [module], '1 in JavaScript'],
    [2, [module, jest, typescript, python], '2 in JavaScript, 1 in TypeScript, 1 in Python'],
  ])("shows the test's line in format %i", async (format, kinds, languages) => {
    const tasks = kinds.map((kind, n) => ({ ...addTask(n), ...kind }));
    const code = (n) => (kinds[n] === python ? 'def add(x): return x' : `export ${js}`);
    const replies = addReplies({ tasks: tasks.length, runs: 1, text: code });
    const { tree } = await plant(host, { format, tasks, runs: 1, replies });
    for (const { id } of tasks) {
      await visit(`/t/${tree}/v/root/trace?task=${id}`);
      expect(await page.locator('mark[data-line="3"]').allTextContents(), id).toEqual([
        expect.stringContaining(MARKED),
      ]);
    }
    await visit(`/t/${tree}`);
    expect(await text()).toMatch(RegExp(`Tasks ${languages}, .* Format ${format}, scored by engine ${format}`));
  });
});

describe('a wrong address', () => {
  it('asks which version is meant by digits that also start an id', async () => {
    const versions = await host.client.versions('adder');
    const other = versions.find(({ id }, index) => /^\d/.test(id) && Number(id[0]) !== index);
    await visit(`${at}/v/${other.id[0]}`);
    expect(await text('h1')).toBe('Which version?');
    await follow(`Open n00${other.id[0]}`);
    expect(page.url()).toBe(`${host.url}${at}/v/n00${other.id[0]}`);
  });

  it.each([
    ['/nope', 'All trees', '/'],
    ['/v/n003', 'Open n003 in adder', `${at}/v/n003`],
    ['/t/addre', 'Open adder', at],
    ['/t/Adder/v/n001', 'Open n001 in adder', `${at}/v/n001`],
    ['/v1/trees/adder/versions/n999', 'Back to adder', at],
  ])('such as %s is a page with a way back', async (path, name, to) => {
    expect((await visit(path)).status()).toBe(404);
    await follow(name);
    expect(page.url()).toBe(host.url + to);
  });

  it('is still JSON for a program, even one that would accept HTML from the API', async () => {
    for (const [path, accept] of [
      ['/nope', '*/*'],
      ['/v1/nope', 'text/html, */*'],
    ]) {
      expect(await (await fetch(host.url + path, { headers: { accept } })).json()).toMatchObject({ code: 'not-found' });
    }
  });
});

describe('on a phone and on a desktop, in light and in dark', () => {
  afterAll(() => page.setViewportSize(DESKTOP));

  it("a phone's first screen has a link to a tree, and a tree's has its search and its digest's URL to copy", async () => {
    const bottomOf = (locator) => locator.first().evaluate((element) => element.getBoundingClientRect().bottom);
    await page.setViewportSize(PHONE);
    await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
    await visit('/');
    expect(await bottomOf(page.locator('.trees h3 a'))).toBeLessThan(PHONE.height);
    await visit(at);
    const copy = page.getByRole('button', { name: "Copy the digest's URL" });
    for (const control of [copy, page.getByRole('searchbox')])
      expect(await bottomOf(control)).toBeLessThan(PHONE.height);
    await copy.click();
    await page.getByRole('status').filter({ hasText: 'Copied' }).waitFor();
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(`${host.url}/v1/trees/adder/digest`);
  });

  it.each(['/', at, `${at}/versions`, `${at}/v/n001`, `${at}/v/n002`, `${at}/v/n001/trace?task=add-1`, `${at}/v/n99`])(
    '%s fits, reads and can be tapped',
    async (path) => {
      await visit(path);
      expect(await designFaults(page)).toEqual([]);
    },
  );

  it('so does a tree of 200 versions', async () => {
    const state = grownTree(SHAPES.search(200));
    for (const html of [treeHtml(state), listHtml(state, { before: 170 })]) {
      await show(html);
      expect(await designFaults(page)).toEqual([]);
    }
    expect(await text('#count')).toBe('31 to 55 of 200 versions, the newest first. The head is n160.');
  });

  it("so does a command tree, with its verifiers' reports", async () => {
    const tree = await commandTree();
    const version = await tree.recorded(11, { motif: 'w'.repeat(48) });
    await tree.replay(version, 'first');
    await tree.replay(version, 'second', { ours: (task) => task === 10 && { score: 0 } });
    for (const html of [versionHtml(tree.state, version), treeHtml(tree.state)]) {
      await show(html);
      expect(await designFaults(page)).toEqual([]);
    }
    await page.setViewportSize(PHONE);
    const heights = await page.locator('#latest .idea code').evaluateAll((all) => all.map((one) => one.offsetHeight));
    expect(heights[0], 'a long motif splits its number').toBe(heights[1]);
  });

  it('a phone shows what a fold held as soon as it is opened', async () => {
    await page.setViewportSize(PHONE);
    await show(treeHtml(grownTree(SHAPES.search(200)), { from: 'n000', skip: 4 }), '?from=n000&skip=4#tree');
    const isInSight = () =>
      page
        .locator('.node')
        .nth(1)
        .evaluate((card) => {
          const { left, right, top, bottom } = card.getBoundingClientRect();
          return left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight + 1;
        });
    await expect.poll(isInSight).toBe(true);
  });

  it("a chart's points take the focus in order, show their own unit, and lead to their versions", async () => {
    const prices = [{ model: 'a-model', input: 3000, output: 15_000 }];
    const state = grownTree(SHAPES.chain(3), 500);
    for (const version of state.versions) version.found.costPerTask = 2e6 * (3 - version.index);
    await page.setViewportSize(PHONE);
    await show(treeHtml(state, {}, { tree: 'adder', prices }));
    await page.locator('#cost .skip').focus();
    const tips = [];
    for (const _ of state.versions) {
      await page.keyboard.press('Tab');
      tips.push(...(await page.locator('.tip:visible').allTextContents()));
    }
    expect(tips).toEqual(['n000', 'n001', 'n002'].map((number, i) => `${number}, accepted: $0.00${6 - 2 * i} a task`));
    expect(await page.locator('#score-n001 title').textContent()).toBe('n001, accepted: 40%');
    const places = await page
      .locator('#cost .point > svg')
      .evaluateAll((all) => all.map((one) => one.getAttribute('x')));
    expect(places).toEqual(['3.70%', '50.00%', '96.30%']);
    await page.keyboard.press('Enter');
    await page.waitForURL(`**${at}/v/n002`);
  });

  it('so do sealed tasks with their looks, a revealed key and a successor', async () => {
    const tree = await sealedTree({ solo: true });
    const [failed, passed] = [await tree.looked(FAIL), await tree.looked(PASS, 9)];
    const waiting = await tree.settle(12, { parent: passed });
    await show(versionHtml(tree.state, waiting));
    expect(await text('#verdict [data-command]')).toMatch(/^petri confirm n003 --url \S+ --tree test$/);
    await tree.send('owner', 'TreeSucceeded', { successor: { tree: 'next', genesis: failed.id } });
    await tree.reveal();

    await show(treeHtml(tree.state));
    expect(await text('#looks')).toMatch(
      /key is revealed.* Passed n002 against n000: 40% → 60% .* Failed n001 against n000 look 1/,
    );
    expect(await text()).toMatch(/Successor The work goes on in next\..* petri fsck --rerun/);
    expect(await designFaults(page)).toEqual([]);
    await show(versionHtml(tree.state, passed));
    expect(await text('#verdict')).toMatch(/Sealed score 60% From 40% at n000.* \+20 points 12 gained, 1 lost/);
    expect(await designFaults(page)).toEqual([]);
  });

  it('so do a predecessor, a baseline that is not the parent, a merge and a replication', async () => {
    const old = await memoryTree();
    const tree = await memoryTree({ predecessor: asPredecessor(old.state), stored: [lessonsOf(old.state)] });
    const [lost, won] = [await tree.settle(0), await tree.settle(15, { file: 'other' })];
    const merge = await tree.settle(16, { parent: lost, merges: won });
    const replication = {
      key: merge.author,
      model: 'other',
      state: 'ok',
      held: true,
      deltaBp: 500,
      gained: 2,
      lost: 1,
    };
    await show(versionHtml(tree.state, merge, { replications: [replication] }));
    expect(await text('#replications')).toContain('With other, the gain held: +5 points, 2 gained, 1 lost, cost 0%.');
    expect(await text('#experiment')).toMatch(/Parent n001 Baseline n002, .* Merges n002/);
    expect(await designFaults(page)).toEqual([]);
    await show(treeHtml(tree.state));
    expect(await text('#ledger')).toContain('Predecessor It carries on from test.');
    expect(await designFaults(page)).toEqual([]);
  });

  it("so do an agent's conversation, its models and the names that they were served as", async () => {
    const prices = ['a-model', 'small'].map((model) => ({ model, input: 3000, output: 15_000 }));
    const { state } = await memoryTree({ models: [{ role: 'cheap', model: 'small' }], prices });
    await show(treeHtml(state, {}, { served: [{ model: 'small', name: 'small-2026' }] }));
    expect(await text('#setup')).toMatch(/role cheap: small, \$3 in and \$15 out .* small was served as small-2026/);

    const call = { type: 'call', request: '', reply: 'Next.', stopReason: 'tool_use', inputTokens: 9, outputTokens: 1 };
    const events = [
      {
        ...call,
        request: 'Write it.',
        role: 'cheap',
        toolCalls: [{ id: 'a', name: 'write', arguments: '{"path":"a.js"}' }],
      },
      { ...call, results: [{ id: 'a', content: 'Saved.' }] },
      { type: 'check', workspace: true, outcome: 'fail', output: 'One test fails.' },
    ];
    await show(
      traceHtml(state, addTask(1), { outcome: 'fail', output: 'at test.js:1', files: [], events, diff: '+add' }),
    );
    expect(await designFaults(page)).toEqual([]);
    expect(await text()).toMatch(/\+add .*role cheap.* write path: a\.js Result Saved\..* on the workspace fail /);
  });

  it('would not if its text were faint, its links small or its body wide', async () => {
    await show('<body><p style="color:#aaa;width:2000px"><a href="/" style="color:inherit">a</a></p>');
    expect((await designFaults(page)).join()).toMatch(/too wide for 375.*contrast 2\.32.* px: a/);
  });
});

it('keeps the home page up to date, and says when the server has gone', async () => {
  await page.clock.install();
  await visit('/');
  const soon = (selector) =>
    expect.poll(() => page.clock.fastForward(2000).then(() => text(selector)), { timeout: 60_000 });
  await kit.propose('', { motif: 'stray', files: [{ path: 'last.ts', contents: '' }] });
  await createTree(host.client, await keyNamed('owner'), { tree: 'newcomer', tasks: addTasks(1) });
  await soon('#trees').toMatch(/29 versions.*newcomer/);

  await page.route('**/', (route) => route.fulfill({ status: 503 }));
  await soon('#connection').toContain('Not updating: the server answers with error 503.');
  await page.unroute('**/');
  await soon('#connection').toBe('');
  await host.stop();
  host = undefined;
  await soon('#connection').toMatch(/^Offline: the server does not answer\. This page is from \d/);
});
