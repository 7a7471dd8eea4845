// A sealed tree of commands, from `init` to `checkout`, with verifiers on other machines who have no key. Everything
// about a sealed task carries a marker, which nothing public, nothing printed and nothing left on a disk may hold.
import { cpSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { unpackTrial } from '../../cli/files/command-objects.ts';
import { readRecord } from '../../model/proxy/record.ts';
import { AuditedTree } from '../../verifier/audited-tree.ts';
import { SealedTasks } from '../../verifier/sealed-tasks.ts';
import { agentFiles, commandDesk, historyTasks, stepId, stepTable, worksAtSkill } from '../kits/command-tree.ts';
import { keyNamed } from '../kits/host.ts';
import { filesUnder, MARKER, servedTexts } from '../kits/sealed.ts';

const desk = await commandDesk();
const { cli, client, model, far, paid } = desk;
const [PUBLIC, STEPS] = [4, 11];
const SEALED = STEPS - PUBLIC + 2;
const markOf = (n) => (n < PUBLIC ? 'open' : MARKER);

/** Skill 3 stands for a table of the public answers. */
const script = (request) =>
  worksAtSkill(
    JSON.parse(JSON.stringify(request).replaceAll('skill 3', `skill ${request.text.includes(MARKER) ? 1 : 4}`)),
  );
beforeEach(() => Object.assign(model, { script, requests: [] }));

const printed = [];
const temp = join(cli.dir, 'temp');
async function run(line, options = {}) {
  const result = await desk.run(line, { ...options, env: { TMPDIR: temp, ...options.env } });
  printed.push(result.stdout, result.stderr);
  return result;
}
async function json(line, options) {
  const { code, stdout, stderr } = await run(`${line} --json`, options);
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout);
}

/** A trial is compressed, so a search must open it: as an object, or as a kept file. */
function opened(text) {
  const end = text.indexOf('\n');
  const datas = text.startsWith('{"run":')
    ? [Buffer.from(text.slice(end + 1), 'latin1')]
    : [...text.matchAll(/"data":"([\w+/=]+)"[^{}]*"petri\/trial\/1"/g)].map(([, data]) => Buffer.from(data, 'base64'));
  const trials = datas.map((data) => unpackTrial({ run: 0, bills: [], data }));
  return [text, ...trials.map((trial) => JSON.stringify([{ ...trial, record: readRecord(trial.record) }]))];
}

const onDisks = () =>
  readdirSync(cli.dir)
    .filter((name) => /^(state|home|temp)/.test(name))
    .flatMap((name) => filesUnder(join(cli.dir, name)))
    .flatMap(opened);

const holding = (texts, word) => texts.filter((text) => text.includes(word)).map((text) => text.slice(0, 300));

test('a split seals the newest commits, and init refuses any other', { timeout: 120_000 }, async () => {
  mkdirSync(temp);
  cli.write(historyTasks('mined', STEPS, markOf, { setup: 'cat lib/* > /tmp/all; cp /tmp/all built' }));
  await json('bench split mined --out tasks --sealed sealed');
  expect(readdirSync(join(cli.dir, 'tasks')).sort()).toEqual([0, 1, 2, 3].map((n) => stepId(n)).sort());
  const wrongWay = await desk.run('init t --harness agent --bench sealed --sealed tasks');
  expect(wrongWay.stderr).toMatch(/would show the tests or the fix of a task that is to be sealed/);
});

test('init needs no key, and another tree may not publish a later commit', { timeout: 120_000 }, async () => {
  cli.write({ 'said.csv': stepTable([21, 22], markOf) });
  await json('bench import said.csv --out said --scorer judge');
  cpSync(join(cli.dir, 'said'), join(cli.dir, 'sealed'), { recursive: true });
  const options = '--harness agent --model openai:small --judge openai:judge --runs 1 --sealed-runs 1 --looks 2';
  const made = await json(`init t --bench tasks --sealed sealed ${options}`, { env: { OPENAI_API_KEY: undefined } });
  expect(made).toMatchObject({ tasks: PUBLIC, sealed: { tasks: SEALED } });
  await json(`keys add --verifier ${(await keyNamed('first')).pub} ${(await keyNamed('second')).pub}`);

  cli.write(
    Object.fromEntries(
      Object.entries(historyTasks('next', STEPS + 1, markOf)).filter(([path]) => path.includes(`${STEPS}-`)),
    ),
  );
  expect((await desk.run('init u --harness agent --bench next')).stderr).toMatch(/would show .* sealed in t/);
});

const verify = async (id) => {
  await json(`verify ${id} --run-commands`, far('first'));
  return json(`verify ${id} --run-commands`, far('second'));
};

test('a table of the public answers fails its look, which goes on from where it stopped', {
  timeout: 300_000,
}, async () => {
  await json('record root');
  expect(await verify('root')).toMatchObject({ status: 'accepted' });
  await json(`submit ${await desk.propose('t', 3)} --mode live`);
  expect(await verify('n001')).toMatchObject({ code: 'UNCONFIRMED' });
  expect(paid()).toBe(2 * PUBLIC);

  // A provider's errors may quote the request: one that passes, and then one that stops the command.
  const failures = [{ status: 500, error: MARKER }];
  model.script = (request) => {
    if (request.text.includes('Do step 6')) return { status: 401, error: MARKER };
    return failures.pop() || script(request);
  };
  const stopped = await run('confirm n001 --concurrency 1');
  expect([stopped.code > 0, stopped.stderr]).toEqual([
    true,
    expect.stringMatching(/A call failed.*The look stays open/s),
  ]);
  const kept = filesUnder(join(cli.dir, 'home-me/journals'));
  expect(kept.length).toBeGreaterThan(2);
  expect(holding(onDisks(), MARKER)).toEqual([]);

  const answered = model.requests.filter(({ body }) => body.messages.length > 2).length;
  Object.assign(model, { script, requests: [] });
  await json('confirm n001');
  expect(paid()).toBe(2 * SEALED - answered);
  expect(await verify('n001')).toMatchObject({ status: 'rejected' });
  expect(model.requests).toEqual([]);
});

test("a real gain is confirmed, on the head's trials as they stand", { timeout: 300_000 }, async () => {
  const dir = await desk.propose('t', 4);
  await json(`record ${dir}`);
  expect(await json(`submit ${dir}`)).toMatchObject({ code: 'UNCONFIRMED' });
  await verify('n002');
  expect(paid()).toBe(PUBLIC);
  await json('confirm n002');
  expect(paid()).toBe(SEALED);
  expect(await verify('n002')).toMatchObject({ status: 'accepted' });
  await json('checkout head winner', far('other'));
  expect(readFileSync(join(cli.dir, 'winner/harness/AGENTS.md'), 'utf8')).toContain('skill 4');
});

test('the marker is nowhere that an author could look, though the same search finds a public task', {
  timeout: 120_000,
}, async () => {
  await json('export all.jsonl', far('other'));
  for (const line of ['run root', 'evals head', 'compare root head', 'show n001', 'digest']) await run(line);
  const ids = (await client.versions('t')).map(({ id }) => id);
  const exported = readFileSync(join(cli.dir, 'all.jsonl'), 'utf8').replaceAll('\\"', '"').split('\n').flatMap(opened);
  const served = await servedTexts(desk.server.url, 't', ids, stepId(1));
  const places = { exported, served, printed, onDisks: onDisks() };
  for (const [place, texts] of Object.entries(places)) {
    expect(holding(texts, MARKER), place).toEqual([]);
    expect(holding(texts, 'a-guess-open'), place).not.toEqual([]);
  }
  for (const texts of [exported, places.onDisks])
    expect(holding(texts, '"path":"/v1/chat/completions"')).not.toEqual([]);
});

test('a successor keeps the sealed trials of its root, and after a reveal anyone can replay the looks', {
  timeout: 300_000,
}, async () => {
  await json('succeed t2 --tree t');
  const { state } = await AuditedTree.open(client, 't2');
  const sealed = await SealedTasks.open(state, client.objects, await keyNamed('me'));
  await sealed.readTrials();
  expect(sealed.bench.tasks.map(({ id }) => sealed.trial(state.root.id, id, 0)?.outcome)).toEqual(
    Array(SEALED).fill('pass'),
  );
  expect((await run('reveal --tree t')).code).toBeGreaterThan(0);
  await json('reveal --tree t --close --shared');
  await json('fsck --tree t --rerun --run-commands', far('other'));
  expect(model.requests).toEqual([]);
});

test("a look takes what compare paid for of the root, and nothing of the candidate's", {
  timeout: 300_000,
}, async () => {
  cli.write({
    'few.csv': stepTable([41, 42]),
    'many.csv': stepTable([45, 46, 47, 49, 50]),
    ...agentFiles('better', 4),
  });
  for (const table of ['few', 'many'])
    await json(`compare agent better --tasks ${table}.csv --model openai:small --runs 1`);
  paid();
  await desk.tree('v', '--bench few.csv --sealed many.csv --sealed-runs 1 --looks 1');
  await json('verify root --solo --tree v');
  expect(await desk.child('v', 4)).toMatchObject({ code: 'UNCONFIRMED' });
  expect(paid()).toBe(0);
  expect(await json('confirm n001 --solo --tree v')).toMatchObject({ status: 'accepted' });
  expect(model.requests.filter(({ text }) => !text.includes('skill 4'))).toEqual([]);
  expect(paid()).toBe(5);
});

test('a candidate that the provider refuses fails its look, and cannot keep it open', {
  timeout: 300_000,
}, async () => {
  cli.write({ 'other.csv': stepTable([61, 62, 63, 65, 66]) });
  await desk.tree('w', '--bench few.csv --sealed other.csv --sealed-runs 1 --looks 1');
  await json('verify root --solo --tree w');
  await desk.child('w', 4);
  const filtered = { status: 400, error: 'The prompt was filtered by the content management policy.' };
  model.script = (request) => (/skill 4.*step 63/.test(request.text) ? filtered : script(request));
  const { stdout, stderr } = await run('confirm n001 --solo --tree w --json');
  expect(JSON.parse(stdout), stderr).toMatchObject({ status: 'rejected' });
});
