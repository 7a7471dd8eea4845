// Comparing versions and reading runs, in Chromium, on a real host.
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { scratchCli } from '../../../../tests/kits/cli.ts';
import { addReplies, addTasks, BODIES, plant } from '../../../../tests/kits/host.ts';
import { sharedHost } from '../../../../tests/kits/shared-host.ts';
import { memoryTree } from '../../../../tree/testing/memory-tree.ts';
import { COMMAND_TASK, LOST_RUN, NEW_RULE, WON_RUN } from '../testing/agent-runs.ts';
import { launchBrowser, openTab } from '../testing/browser.ts';
import { DESKTOP, designFaults } from '../testing/design.ts';
import { traceHtml } from '../testing/rendered.ts';
import { linksIn, textOf } from '../testing/scrape.ts';
import { Patch } from '../version/diff.tsx';

const MARKUP = '</pre><img src=x onerror=alert(1)>';

const cli = scratchCli();
let host;
let browser;
let tab;
let page;
let tree;
let at;

/** The root passes task 0, and task 1 in run 2 alone. A second reply is right but for task 0 in run 3. */
function reply(n, run, repeat) {
  const isRight = repeat > 0 ? n > 0 || run < 2 : n === 0 || (n === 1 && run === 1);
  return `// ${MARKUP}\nfunction add(x) {\n  return x + ${isRight ? n : -1};\n}`;
}

beforeAll(async () => {
  [host, browser] = await Promise.all([sharedHost(), launchBrowser()]);
  // With no script, since none of this may need one.
  tab = await openTab(browser, { javaScriptEnabled: false });
  ({ page } = tab);
  const kit = await plant(host, { tasks: addTasks(8), replies: addReplies({ tasks: 8, text: reply }) });
  await kit.verify((await kit.propose(BODIES.win, { motif: 'ask-twice', hypothesis: `Ask twice. ${MARKUP}` })).id);
  await kit.propose(BODIES.tie, { motif: 'comment' });
  await kit.propose('', { motif: 'stray', files: [{ path: 'stray.ts', contents: '' }] });
  ({ tree } = kit);
  at = `/t/${tree}`;
});
afterEach(async () => {
  expect([tab.complaints.splice(0), await page.locator('main img').count()]).toEqual([[], 0]);
  await page.setViewportSize(DESKTOP);
});
afterAll(() => browser?.close());

const visit = (path) => page.goto(host.url + path);
const text = async (selector = 'main') => (await page.locator(selector).innerText()).replace(/\s+/g, ' ');

async function tabTo(control) {
  for (let presses = 0; !(await control.evaluate((element) => element === document.activeElement)); presses++) {
    expect(presses).toBeLessThan(60);
    await page.keyboard.press('Tab');
  }
}

async function press(control) {
  const before = page.url();
  await tabTo(control);
  await page.keyboard.press('Enter');
  await page.waitForURL((url) => url.href !== before);
}

/** Shows HTML as if the host had served it, so that it gets the real style sheet. */
async function show(html) {
  await page.route('**/shown', (route) => route.fulfill({ contentType: 'text/html', body: html }), { times: 1 });
  await visit('/shown');
}

describe('two versions', () => {
  it("open on the head against the root, with the answer first and the figures of the head's page", async () => {
    await visit(`${at}/compare`);
    expect(page.url()).toBe(`${host.url}${at}/compare/n000/n001`);
    const figures = await text('#answer');
    expect(await text('h1')).toBe('n001 scores higher than n000, and costs 100% more');
    expect(figures).toMatch(/16\.7% → 95\.8% .* 20 → 40 \+100% .* 7 gained, 1 lost A signed verdict\./);
    expect(await text('#diff')).toContain('+ await ask();');
    expect(await designFaults(page)).toEqual([]);

    const own = textOf(await (await fetch(`${host.url}${at}/v/n001`)).text());
    const shown = /Change (\S+ points) 95% interval (\S+ to \S+) (p = \S+)/.exec(figures).slice(1);
    for (const figure of shown) expect(own).toContain(figure);
    expect(await host.client.compare(tree, 'root', 'head')).toMatchObject({
      ...{ verdict: 'better', signed: true, deltaBp: (await host.client.version(tree, 'n001')).deltaBp },
      diff: await host.client.diff(tree, 'n001'),
    });
  });

  it('are picked by keyboard, and a task that moved opens their runs, of which another can be chosen', async () => {
    await visit(`${at}/compare/n000/n001`);
    await tabTo(page.getByLabel('From'));
    await page.keyboard.type('n002');
    await press(page.getByRole('button', { name: 'Compare' }));
    expect(page.url()).toBe(`${host.url}${at}/compare/n002/n001`);
    expect(await text('.standing')).toMatch(/^Not a signed verdict\. No key has signed/);

    await press(page.locator('#tasks-lost a'));
    expect(await text('.lead')).toMatch(/add-0 In run 3, n001 fails, where n002 passes\./);
    expect(await text('#turns')).toMatch(/first differ in turn 2\..* The first turn is the same .* n002 has ended/);
    await press(page.getByRole('link', { name: /^Run 1/ }));
    expect(await text('.lede')).toBe('In run 1, n001 passes, as n002 does.');
    expect(await text('.choice [aria-current=page]')).toMatch(/^Run 1/);
    await press(page.getByRole('link', { name: 'n001 against n002' }));
    expect(await text('h1')).toMatch(/^n001 scores higher than n002/);
  });

  it('show their diff when one has no score', async () => {
    await visit(`${at}/compare?b=n003`);
    expect(await text()).toMatch(/n003 has no score, so only the files can be compared .* stray\.ts/);
  });
});

describe('a run', () => {
  it("that won is where Gained leads, beside its parent's failure", async () => {
    await visit(`${at}/v/n001`);
    await page.locator('#tasks-gained a').first().click();
    await page.waitForURL(/trace/);
    expect(await text('.lede')).toBe('In run 1, n001 passes, where n000 fails.');
    expect(await text('.ending.a')).toMatch(/The tests say AssertionError.* test\.js, line 1/);
    expect(await page.locator('#work mark').allTextContents()).toEqual(['  return x + -1;\n', '  return x + 1;\n']);
    expect(await text('#work')).toContain(MARKUP);
    expect(await designFaults(page)).toEqual([]);
  });

  it('that passes is read by the command, and only a run that exists', async () => {
    const petri = (...words) => cli.run(['trace', ...words, '--url', host.url, '--tree', tree]);
    expect((await petri('n001', 'add-2')).stdout).toMatch(/^add-2 +pass +in runs 1, 2 and 3\n.*return x \+ 2;/s);
    expect((await petri('n001', 'add-0', '--run', '3')).stdout).toMatch(/^add-0 +fail +in run 3\n(?!.*pass)/s);
    expect(await petri('n001', 'add-0', '--run', '4')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('runs 1, 2 and 3'),
    });
    expect(await petri('n001', 'Add_2')).toMatchObject({ code: 2, stderr: expect.stringContaining('mean add-2') });
  });

  it('that passes in format 2 says why it has no steps, and how to see them', async () => {
    const old = await plant(host, { format: 2, tasks: addTasks(2), runs: 1 });
    expect((await visit(`/t/${old.tree}/v/root/trace?task=add-0`)).status()).toBe(200);
    expect(await text('.ending')).toMatch(
      /n000 .*passes .* format 1 or 2 keeps .* petri run n000 --tasks add-0 --run 1/,
    );
    await expect(host.client.taskTrace(old.tree, 'root', 'add-0')).rejects.toThrow(/format 1 or 2.*petri run n000/);
  });

  it.each([
    ['n001/trace?task=Add2', 404, 'no public task "Add2". Did you mean add-2', '/v/n001/trace?task=add-2'],
    ['n001/trace', 400, 'This address names no task', '/v/n001#tasks'],
    ['n001/trace?task=add-2&run=x', 404, 'A task has 3 runs here', '/v/n001/trace?task=add-2'],
    ['n003/trace?task=add-2', 404, 'n003 has no score', '/v/n003#tasks'],
  ])('at %s is refused in plain words, with a way back', async (path, status, words, link) => {
    const response = await fetch(`${host.url}${at}/v/${path}`);
    const html = await response.text();
    expect([response.status, textOf(html)]).toEqual([status, expect.stringContaining(words)]);
    expect(textOf(html)).not.toMatch(/The query|expected|undefined/);
    expect(linksIn(html)).toContain(at + link);
  });
});

describe("an agent's runs", () => {
  let state;
  beforeAll(async () => {
    const grown = await memoryTree({ format: 3 });
    await grown.settle(15);
    ({ state } = grown);
  });

  it('part at the line of the prompt that changed, and again at the first other command', async () => {
    await show(traceHtml(state, COMMAND_TASK, LOST_RUN, WON_RUN));
    expect(await text('#turns')).toMatch(
      /first differ in turn 1, and the model first replies differently in turn 4\..* 2 more turns are the same/,
    );
    expect(await page.locator('#turns .request mark').allTextContents()).toEqual([`${NEW_RULE}\n`]);
    expect(await text('#turns')).not.toContain('Rule 5:');
    expect(await text('#work')).toMatch(/stats\.py \+1 −0 .*return None.* stats\.py \+1 −0 .*return 0/);
    expect(await text('#work .b .only')).toContain('+ if not values: return 0');
    const [a, b] = await Promise.all(['.ending.a', '.ending.b'].map((side) => page.locator(side).boundingBox()));
    expect([a.y, a.x < b.x]).toEqual([b.y, true]);
    expect(await designFaults(page)).toEqual([]);
  });

  it('of 24 turns say why they ended, name each path while closed, and all open by keyboard', async () => {
    await show(traceHtml(state, COMMAND_TASK, LOST_RUN));
    expect(await text('.ending')).toMatch(/24 turns.* How it ended The harness used up its budget of 24 calls\./);
    expect(await text('#turns')).toMatch(/write stats\.py → Saved\..* read docs\/page-7\.md → Page 7 has/);
    const opened = () =>
      page.locator('#turns .tool > pre').evaluateAll((all) => all.map((one) => one.checkVisibility()));
    expect(await opened()).toContain(false);
    await tabTo(page.getByLabel('Open all'));
    await page.keyboard.press('Space');
    expect(await opened()).toEqual(Array(47).fill(true));
  });

  it("on a text task give what was expected, each answer, a partial score and the judge's reason", async () => {
    const task = { format: 'text', id: 'q1', prompt: 'Name two gases.', scorer: 'judge', expected: `O2, N2 ${MARKUP}` };
    const run = (answer, output, more) => ({ outcome: 'fail', answer, output, files: [], events: [], ...more });
    await show(traceHtml(state, task, run(MARKUP, 'It names none.'), run('Oxygen', 'One of two.', { scoreBp: 5000 })));
    expect(await text()).toMatch(
      /n001 scores 50%, where n000 fails\..* Expected O2, N2 <\/pre>.* Its answer <\/pre>.* Its answer Oxygen The judge's reason One of two\./,
    );
    expect(await designFaults(page)).toEqual([]);
  });
});

it('a diff marks the words that changed in a line, and reads a stored one that was cut', () => {
  const diff =
    '--- a/a.md\n+++ b/a.md\n@@ -1,2 +1,2 @@\n-Be brief and kind.\n+Be exact and kind.\n--- a/b.py\n+++ /dev/null\n@@ -1,9 +0,0 @@\n-x\n[cut]';
  const html = String(Patch({ diff }));
  expect(html).toContain('<del>-Be <b>brief</b> and kind.\n</del><ins>+Be <b>exact</b> and kind.\n</ins>');
  expect(textOf(html)).toMatch(/a\.md \+1 −1 .* b\.py \+0 −1 .* -x \[cut\]/);
});
