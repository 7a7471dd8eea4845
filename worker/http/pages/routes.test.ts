import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { createTree, submitRoot } from '../../../client/owner.ts';
import { scratchCli } from '../../../tests/kits/cli.ts';
import { addTasks, BODIES, CONTRACT, indexFile, keyNamed, plant, startHost } from '../../../tests/kits/host.ts';
import { commandsIn, linksIn, textOf } from './testing/scrape.ts';
import { runAsStranger } from './testing/shell.ts';

const { dir } = scratchCli();
let host;
let empty;
const get = (path, headers) => fetch(host.url + path, { headers, redirect: 'manual' });
const page = async (path) => (await get(path)).text();
const verbs = (html) => [...new Set(commandsIn(html).map((line) => /petri (\w+)/.exec(line)[1]))].sort();

beforeAll(async () => {
  host = await startHost();
  empty = await page('/');
});
afterAll(() => host.stop());

describe('the home page', () => {
  it('says so when there are no trees, and points agents to their ways in', async () => {
    expect(textOf(empty)).toContain('no trees yet');
    expect(linksIn(empty)).toEqual(expect.arrayContaining(['/llms.txt', '/openapi.json']));
    expect(empty).toContain(`${host.url}/mcp`);
    for (const line of commandsIn(empty)) expect((await runAsStranger(dir, line)).code, line).toBe(0);
  });

  it('reaches every tree through its pages, and goes back a page', async () => {
    const names = Array.from({ length: 14 }, (_, n) => `listed-${n}`);
    for (const tree of names) await createTree(host.client, await keyNamed('owner'), { tree, tasks: addTasks(1) });
    const first = linksIn(await page('/'));
    const second = linksIn(await page(first.find((link) => link.startsWith('/?after='))));
    expect([...first, ...second]).toEqual(expect.arrayContaining(names.map((name) => `/t/${name}`)));
    expect([first.includes('/#trees'), second.includes('/#trees')]).toEqual([false, true]);
    expect(linksIn(await page('/?after=listed-9'))).toContain('/?after=listed-1#trees');
  });
});

describe('a tree with versions', () => {
  let kit;
  let at;
  beforeAll(async () => {
    kit = await plant(host, { title: 'Adder' });
    at = `/t/${kit.tree}`;
    await kit.propose(BODIES.win, { falsifiedIf: 'No task is gained.' });
    await kit.verify('n001', ['first', 'first', 'second']);
    await kit.propose(BODIES.typeError);
    await kit.propose(BODIES.notScored);
  });

  it('has a strict policy and the caveat about samples on every page, and no inline style or script', async () => {
    const { trust } = await host.client.tree(kit.tree);
    for (const path of ['/?after=m', at, `${at}/versions`, `${at}/v/n001`, `${at}/v/root/trace?task=add-1`]) {
      const response = await get(path);
      const html = await response.text();
      expect(response.headers.get('content-security-policy')).toMatch(/^default-src 'none'; (?!.*unsafe)/);
      expect(html).not.toMatch(/ style=|<style|<script(?![^>]* src="\/)|undefined|NaN/);
      const isWhole = [at, `${at}/v/n001`].includes(path);
      for (const line of isWhole ? trust : trust.slice(0, 1)) expect(textOf(html), path).toContain(line);
    }
  });

  it("gives a version's facts", async () => {
    const text = textOf(await page(`${at}/v/head`));
    const { verifications, reason } = await host.client.version(kit.tree, 'n001');
    for (const fact of [
      reason,
      'Wrong if No task is gained.',
      'Aim accuracy',
      'Area loop Motif an-idea Parent n000',
      'Score 100% From 16.7% at n000. The mean of runs that pass 6, 6, 6 of 6 tasks.',
      '+83.3 points 5 gained, 0 lost · p = 0.0625',
      'Cost 40 tokens a task +100% on its parent',
      `Key ${kit.owner.pub.slice(0, 8)} added 36 replies written as samples`,
      `counted Key ${verifications[0].key.slice(0, 8)} Parent 16.7% → this 100%`,
      'Gained: scores higher than n000 5',
      '+ await ask();',
      'No fork can win on accuracy',
    ]) {
      expect(text).toContain(fact);
    }
    expect(text).toMatch(/95% interval \+[\d.]+ to \+[\d.]+/);
  });

  it('puts the tasks that flipped, p and the interval beside a verdict in a list', async () => {
    for (const path of [at, `${at}/versions?status=accepted`, `${at}/v/root`]) {
      expect(textOf(await page(path))).toMatch(
        /accepted scores higher .* 5 gained, 0 lost · p = 0.0625 95% interval \+[\d.]+/,
      );
    }
  });

  it('offers only the commands that can work for a version', async () => {
    expect(verbs(await page(`${at}/v/n001`))).toEqual(['digest', 'evals', 'fsck', 'propose', 'run', 'verify']);
    const blocked = await page(`${at}/v/n002`);
    expect(verbs(blocked)).toEqual(['digest', 'fsck']);
    expect(textOf(blocked)).toMatch(/blocked typecheck failed Why .*TS2345/);
    expect(verbs(await page(`${at}/v/n003`))).toEqual(['digest', 'fsck', 'run']);
  });

  it('tells a recorder how to record, where the model has a provider', async () => {
    const real = await plant(host, { model: 'a-model' });
    await real.propose(BODIES.notScored);
    expect(commandsIn(await page(`/t/${real.tree}/v/n001`))).toContain(
      `petri record n001 --url ${host.url} --tree ${real.tree}`,
    );
  });

  it('answers 304 until the ledger moves', async () => {
    const paths = [at, `${at}/versions`, `${at}/v/n001`];
    const tags = await Promise.all(paths.map(async (path) => (await get(path)).headers.get('etag')));
    const statuses = () =>
      Promise.all(paths.map(async (path, i) => (await get(path, { 'if-none-match': tags[i] })).status));
    expect(await statuses()).toEqual([304, 304, 304]);
    await kit.verify('root', ['first']);
    expect(await statuses()).toEqual([200, 200, 200]);
  });

  it('refuses a wrong address with a page that says where to go', async () => {
    const { id } = await host.client.version(kit.tree, 'n001');
    for (const [path, status, words, link] of [
      [`${at}/v/${id.slice(0, 7)}x`, 404, `Did you mean ${id.slice(0, 8)} (n001)?`, `${at}/v/n001`],
      [`${at}/v/haed`, 404, 'Did you mean head?', `${at}/v/head`],
      [`${at}?from=n999`, 404, 'Its versions are n000 to n003', at],
      [`${at}/versions?status=fine`, 400, 'status', at],
      ['/t/nowhere', 404, 'There is no tree named "nowhere"', '/'],
      ['/t/nowhere/v/head', 404, 'There is no tree named "nowhere"', '/'],
      [`${at}/elsewhere`, 404, 'There is no page', '/'],
    ]) {
      const response = await get(path);
      const html = await response.text();
      expect([response.status, response.headers.get('content-type')], path).toEqual([
        status,
        'text/html; charset=utf-8',
      ]);
      expect(textOf(html)).toContain(words);
      expect(linksIn(html)).toContain(link);
    }
    expect((await get(`${at}/`)).headers.get('location')).toBe(at);
  });

  it('makes no command out of text in an address', async () => {
    const html = await page(`${at}/v/${encodeURIComponent('`petri id show --secret`')}`);
    expect(commandsIn(html)).toEqual([`petri tree --url ${host.url} --tree ${kit.tree}`]);
  });
});

it('explains a tree with no root, and one whose root has no score', async () => {
  const owner = await keyNamed('owner');
  const settings = await createTree(host.client, owner, { tree: 'young', tasks: addTasks(2) });
  expect(textOf(await page('/t/young'))).toContain('no root yet');
  await host.client.checked(
    'young',
    await submitRoot(host.client, owner, settings, [CONTRACT, indexFile(BODIES.root)]),
  );
  expect(textOf(await page('/t/young'))).toContain('Nothing can grow until the root has a score');
  expect(verbs(await page('/t/young/v/root'))).not.toContain('propose');
});

it('gives a fork command that is refused until it is filled in, and then admitted in a saturated area', async () => {
  // With so wide a margin six tasks show that a comment changes nothing.
  const kit = await plant(host, { policy: { marginBp: 9000 } });
  const idea = { contradicts: 'Another comment.' };
  for (const n of [1, 2, 3]) await kit.verify((await kit.propose(`// ${n}\n  ${BODIES.root}`, idea)).id);
  const [accuracy, cost] = commandsIn(await page(`/t/${kit.tree}/v/root`)).filter((line) => line.includes('propose'));
  expect(accuracy).toContain('--why-not-untested');
  expect(cost).not.toContain('--why-not-untested');
  const submit = (line) =>
    runAsStranger(dir, `${line} --dir work && echo >> work/harness/index.ts && petri submit work --url ${host.url}`);
  expect(await submit(accuracy)).toMatchObject({ code: 1, stderr: expect.stringContaining('Fill in') });
  const { code, stdout, stderr } = await submit(
    accuracy.replace('name-your-idea', 'mine').replaceAll('...', 'I say so.'),
  );
  expect([code, stdout], stderr).toEqual([0, expect.stringContaining('n004')]);
});

it('offers a stranger an unsigned check where only listed keys may sign', async () => {
  const { tree } = await plant(host, { keys: { verifiers: [(await keyNamed('first')).pub] } });
  const line = commandsIn(await page(`/t/${tree}/v/root`)).find((command) => command.includes('--show'));
  expect(await runAsStranger(dir, line)).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('Nothing was signed'),
  });
});
