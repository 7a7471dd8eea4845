import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { addReplies, addTasks, BODIES, indexFile, plant, startHost } from '../../../tests/kits/host.ts';
import { launchBrowser, openTab, overflowOf } from './testing/browser.ts';

const TOKEN = 'read-token';
const PHONE = { width: 320, height: 640 };

let host;
let browser;
let kit;
const tabs = [];

// A private server, so that every page, asset and poll also shows that it gets by on the browser's password.
beforeAll(async () => {
  [host, browser] = await Promise.all([startHost({ PETRI_READ_TOKEN: TOKEN }), launchBrowser()]);
  kit = await plant(host, { title: 'Adder' });
  await kit.verify((await kit.propose(BODIES.win, { motif: 'ask-twice' })).id);
});
afterAll(() => Promise.all([browser?.close(), host?.stop()]));

async function visit(path, options) {
  const tab = await openTab(browser, { httpCredentials: { username: '', password: TOKEN }, ...options });
  tabs.push(tab);
  await tab.page.goto(host.url + path);
  return tab.page;
}

afterEach(async () => {
  for (const { page, complaints } of tabs.splice(0)) {
    await page.close();
    expect(complaints).toEqual([]);
  }
});

/** Presses Tab until the link has the focus, and then Enter. */
async function followByKeyboard(page, link) {
  const href = await link.getAttribute('href');
  for (let presses = 0; !(await link.evaluate((element) => element === document.activeElement)); presses++) {
    expect(presses).toBeLessThan(60);
    await page.keyboard.press('Tab');
  }
  await page.keyboard.press('Enter');
  await page.waitForURL(host.url + href);
}

it('goes from the list to a tree, a version and a trace by keyboard', async () => {
  const page = await visit('/');
  await followByKeyboard(page, page.getByRole('link', { name: 'Adder × sample' }));
  await followByKeyboard(page, page.getByRole('link', { name: 'n000 baseline: pending' }));
  await followByKeyboard(page, page.getByRole('link', { name: /^Trace .*Error/ }).first());
  expect(await page.locator('h1').textContent()).toBe('add-1');
  expect(await page.locator('main').innerText()).toContain('function add(x) { return x + 0; }');
});

it('goes the same way by mouse with no script, and still lets the reader choose an aim', async () => {
  const page = await visit('/', { javaScriptEnabled: false, colorScheme: 'dark' });
  await page.getByRole('link', { name: 'Adder × sample' }).click();
  await page.getByRole('link', { name: 'n001 ask-twice: accepted' }).click();
  const shown = () => page.locator('#fork [data-command]:visible').allTextContents();
  await page.getByLabel('accuracy').check();
  expect(await shown()).toEqual([expect.stringContaining('--metric score')]);
  await page.getByLabel('cost', { exact: true }).check();
  expect(await shown()).toEqual([expect.stringContaining('--metric tokens')]);
  expect(await page.locator('[data-copy]:visible').count()).toBe(0);
});

it('copies a command as it is shown', async () => {
  const page = await visit(`/t/${kit.tree}`, { permissions: ['clipboard-read', 'clipboard-write'] });
  await page.getByRole('button', { name: 'Copy the command' }).first().click();
  await expect
    .poll(() => page.evaluate(() => navigator.clipboard.readText()), { timeout: 60_000 })
    .toBe(`petri digest --url ${host.url} --tree ${kit.tree}`);
});

it('keeps what a private server serves out of shared caches', async () => {
  for (const path of ['/', `/t/${kit.tree}`, `/t/${kit.tree}/v/root`, '/assets/style.css', '/favicon.ico']) {
    expect((await fetch(host.url + path)).status).toBe(401);
    const { status, headers } = await fetch(host.url + path, { headers: { authorization: `Bearer ${TOKEN}` } });
    expect([status, headers.get('cache-control')]).toEqual([200, expect.stringMatching(/^(private|no-store)/)]);
  }
});

it("shows new entries without a reload, and keeps the reader's focus, place and choices", async () => {
  const [tree, version] = await Promise.all([visit(`/t/${kit.tree}`), visit(`/t/${kit.tree}/v/root`)]);
  await tree.locator('#card-n001').focus();
  await tree.locator('.digest').evaluate((digest) => digest.scrollTo(0, 100));
  await version.getByLabel('cost', { exact: true }).check();
  await version.locator('#tasks-failing summary').click();
  await version.locator('#file-0 summary').click();
  const place = () => version.locator('#file-0').evaluate((file) => file.getBoundingClientRect().top);
  const before = await place();

  await kit.verify('root');
  await kit.propose(BODIES.win, { motif: 'once-more' });
  await tree.locator('svg #card-n002', { hasText: 'repeats n001' }).waitFor();
  await version.locator('#row-n002').waitFor();

  expect(await tree.evaluate(() => [document.activeElement.id, document.querySelector('.digest').scrollTop])).toEqual([
    'card-n001',
    100,
  ]);
  expect(await tree.locator('.drawing .repeat').count()).toBe(1);
  expect(await version.locator('#verdict .badge').innerText()).toContain('Accepted');
  expect(Math.abs((await place()) - before)).toBeLessThan(2);
  const kept = await version.evaluate(() => {
    const [file, tasks, aim] = ['file-0', 'tasks-failing', 'aim-tokens'].map((id) => document.getElementById(id));
    return [file.open, file.contains(document.activeElement), tasks.open, aim.checked];
  });
  expect(kept).toEqual([true, true, false, true]);
  await tree.waitForResponse((response) => response.status() === 304);
});

describe('text from users', () => {
  const markup = `"'></title></pre></svg><img id=x src=x onerror=alert(1)><script>alert(2)</script>&amp;`;
  const hypothesis = `שלום עולם ${markup} ${'W'.repeat(400)}`;
  const task = `../${markup}?#`;
  let at;

  beforeAll(async () => {
    const tasks = addTasks(2).map((each, n) => (n === 1 ? { ...each, id: task } : each));
    const replies = addReplies({
      tasks: 2,
      text: () => `throw new Error(${JSON.stringify(markup + 'W'.repeat(300))});`,
    });
    const odd = await plant(host, { tree: 'w'.repeat(64), title: markup + 'W'.repeat(30), tasks, replies });
    const idea = { hypothesis, motif: 'w'.repeat(48), falsifiedIf: hypothesis, proposer: markup };
    await odd.propose(`// ${markup} \u202e ${'W'.repeat(300)}\n  ${BODIES.root}`, idea);
    await odd.propose('', { ...idea, files: [{ ...indexFile(''), path: `${markup}.ts` }] });
    at = `/t/${odd.tree}`;
  });

  it.each([
    ['the home page', () => '/', 'h3'],
    ["a tree's title", () => at, 'h1'],
    ['the drawing', () => at, '#card-n001 title'],
    ['the list', () => `${at}/versions`, '#row-n001'],
    ['a search', () => `${at}/versions?${new URLSearchParams({ q: `${markup}\u202e` })}`, '#count'],
    ['a hypothesis', () => `${at}/v/n001`, 'h1'],
    ['a diff', () => `${at}/v/n001`, 'ins'],
    ['the reason for a block', () => `${at}/v/n002`, '#verdict'],
    ['a trace', () => `${at}/v/n001/trace?${new URLSearchParams({ task })}`, '.ending.b pre'],
  ])('stays text in %s, and widens no page on a phone', async (_, path, selector) => {
    const page = await visit(path(), { viewport: PHONE });
    expect((await page.locator(selector).allTextContents()).join()).toContain(markup);
    expect(await page.locator('#x, body script').count()).toBe(0);
    expect(await page.content()).not.toContain('\u202e');
    expect(await overflowOf(page)).toBe(0);
  });
});
