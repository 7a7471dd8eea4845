// One sealed tree's whole life, over the CLI. Each test goes on from the one before.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { sealedKeyOf } from '../../client/sealing.ts';
import { failure, startMessagesApi } from '../../model/testing/messages-api.ts';
import { AuditedTree } from '../../verifier/audited-tree.ts';
import { SealedTasks } from '../../verifier/sealed-tasks.ts';
import { scratchCli } from '../kits/cli.ts';
import { BODIES, hostAt, indexFile, keyNamed, requestFor } from '../kits/host.ts';
import { API_KEY, MODEL, wanted } from '../kits/live.ts';
import {
  FIRST_SEALED,
  filesUnder,
  giveKeys,
  MARKER,
  numbers,
  proposeTo,
  reply,
  servedTexts,
  taskFolders,
} from '../kits/sealed.ts';

/** The model is right when it is asked nicely, and on two public tasks only when it is begged. */
const isRight = (prompt) => prompt.startsWith([2, 3].includes(wanted(prompt)) ? 'Please, please' : 'Please');
const answer = ({ prompt }) => reply(wanted(prompt), isRight(prompt));

const api = await startMessagesApi(answer);
afterAll(() => api.stop());
const cli = scratchCli({ ANTHROPIC_BASE_URL: api.url, ANTHROPIC_API_KEY: API_KEY });
await giveKeys(cli, ['me', 'first', 'second', 'recorder', 'stranger']);
cli.write({
  ...taskFolders('tasks', numbers(4)),
  ...taskFolders('sealed', numbers(7, FIRST_SEALED)),
  'harness/index.ts': indexFile(BODIES.root).contents,
});
const { url } = await cli.open();
const { client } = hostAt(url);
const TREE = 'hush';
const pub = async (name) => (await keyNamed(name)).pub;

/** All that any command has printed, to anyone. */
const printed = [];
async function run(args, as = 'me') {
  const result = await cli.run([...args, '--json'], { as });
  printed.push(result.stdout, result.stderr);
  return { ...result, json: JSON.parse(result.stdout) };
}
async function ok(args, as) {
  const { code, json, stderr } = await run(args, as);
  expect(code, stderr + JSON.stringify(json)).toBe(0);
  return json;
}
const looksLeft = async () => (await client.tree(TREE)).looksLeft;

async function candidate(body) {
  const { number } = await proposeTo(client, TREE, body);
  expect(await ok(['record', number])).toMatchObject({ status: 'pending', code: 'UNCONFIRMED' });
  return number;
}

test('init refuses a task that is in both sets, and says what the sealed ones can show', async () => {
  const init = ['init', TREE, '--bench', 'tasks', '--harness', 'harness', '--model', MODEL, '--runs', '1'];
  expect((await run([...init, '--sealed', 'tasks'])).json.error.message).toContain('4 public tasks are in tasks too');
  expect((await run([...init, '--looks', '3'])).code).toBe(1);
  const { json, stderr } = await run([...init, '--sealed', 'sealed', '--sealed-runs', '1', '--looks', '3']);
  expect(json).toMatchObject({ looksLeft: 3, sealed: { tasks: 7, fewestTasks: 6, callsPerLook: 7 } });
  expect(stderr).toMatch(/points is shown four times in five.*A look runs each side about 7 times/s);
  await ok(['record', 'root']);
});

test('no look is spent by a stranger, or before there are verifiers to end it', async () => {
  const number = await candidate(BODIES.notScored);
  api.reset(answer);
  expect((await run(['confirm', number])).json.error.message).toContain('needs 2 listed verifiers');
  await ok(['keys', 'add', '--verifier', await pub('first'), await pub('second'), '--recorder', await pub('recorder')]);
  expect((await run(['confirm', number], 'stranger')).json.error.code).toBe('forbidden');
  expect([await looksLeft(), api.requests.length]).toEqual([3, 0]);
});

test('a look that is interrupted resumes, is spent once and buys no reply twice', async () => {
  api.reset((request) =>
    api.billed.length < 9 ? answer(request) : failure(401, 'authentication_error', `No key for: ${request.prompt}`),
  );
  const stopped = await run(['confirm', 'n001', '--concurrency', '1'], 'recorder');
  expect([stopped.code, stopped.json.error.message]).toEqual([5, expect.stringContaining('401')]);
  expect((await ok(['verify', 'n001'], 'first')).confirmation).toMatchObject({ state: 'recording', reports: [] });

  api.reset(answer);
  expect((await ok(['confirm', 'n001'], 'recorder')).confirmation.state).toBe('verifying');
  await ok(['confirm', 'n001']);
  expect([await looksLeft(), api.billed.length]).toEqual([2, 5]);
});

test('two verifiers who were listed later confirm it, and it becomes the head', async () => {
  expect((await ok(['verify', 'n001'], 'first')).code).toBe('UNCONFIRMED');
  expect(await ok(['verify', 'n001'], 'second')).toMatchObject({
    status: 'accepted',
    code: 'CONFIRMED',
    confirmation: { passed: true, scoreBp: 10_000, headScoreBp: 0, gained: 7, lost: 0, pBp: 79 },
  });
  expect((await client.tree(TREE)).head.number).toBe('n001');
});

test('a candidate that has its requests refused on sealed tasks fails like any other, and gets no second look', async () => {
  const number = await candidate(
    "return done((await ctx.model.complete({ messages: [{ role: 'user', content: 'Please, please: ' + task.prompt }], temperature: 0 })).text);",
  );
  api.reset(({ prompt }) => failure(400, 'invalid_request_error', `temperature is not supported: ${prompt}`));
  await ok(['confirm', number]);
  for (const name of ['first', 'second']) await ok(['verify', number], name);
  const { code, confirmation } = await ok(['confirm', number]);
  expect([code, confirmation.state, confirmation.scoreBp]).toEqual(['NOT_CONFIRMED', 'failed', undefined]);
  const copy = await proposeTo(client, TREE, BODIES.notScored, { nonce: 'again' });
  expect((await run(['confirm', copy.number])).json.error.message).toContain('same harness as n001');
  expect(await looksLeft()).toBe(2);
});

test("any key replicates a version with another model, and the tree's tape and verdict stay as they were", async () => {
  const before = await client.tree(TREE);
  api.reset(({ body, prompt }) => reply(wanted(prompt), body.model === MODEL && isRight(prompt)));
  await ok(['replicate', 'n001'], 'stranger');
  const version = await ok(['replicate', 'n001', '--model', 'other-model'], 'stranger');
  const key = await pub('stranger');
  expect(version).toMatchObject({
    code: 'CONFIRMED',
    scoreBp: 5000,
    replications: [
      { key, model: MODEL, deltaBp: 5000, gained: 2, lost: 0, held: true },
      { key, model: 'other-model', deltaBp: 0, gained: 0, lost: 0, held: false },
    ],
  });
  expect((await run(['replicate', 'n001'], 'stranger')).json.error.code).toBe('conflict');
  expect((await run(['replicate', 'root'], 'stranger')).code).toBe(4);
  expect(api.billed.length).toBe(16);
  expect((await client.tree(TREE)).recordings).toEqual(before.recordings);
  expect(await (await fetch(`${url}/t/${TREE}/v/n001`)).text()).toMatch(
    /beat the head on the sealed tasks.*Its look at the sealed tasks.*With other-model, the gain did not hold/s,
  );
  expect((await client.digest(TREE)).text).toContain('held in 1 of 2 replications');
});

test('nothing sealed is in any object, route, page, tool, export, stored file, prompt or output', async () => {
  const texts = await servedTexts(url, TREE, ['n000', 'n001', 'n002'], 'open-0');
  await ok(['export', 'all.jsonl'], 'stranger');
  await ok(['evolve', '--dry-run']);
  await ok(['verify', 'n001', '--show'], 'first');
  const files = [readFileSync(join(cli.dir, 'all.jsonl'), 'utf8'), ...filesUnder(join(cli.dir, 'state'))];

  const audited = await AuditedTree.open(client, TREE);
  const sealed = await SealedTasks.open(audited.state, audited.objects, await keyNamed('first'));
  const request = requestFor(MODEL, sealed.bench.tasks[0].prompt);
  expect((await sealed.replies([{ request }]))[0].text).toContain(MARKER);
  for (const where of [texts, files, printed]) {
    expect(where.join()).toContain('open-0');
    for (const secret of [MARKER, request, sealed.bench.salt, await sealedKeyOf(audited.state, await keyNamed('me'))])
      expect(where.join()).not.toContain(secret);
  }
  await expect(SealedTasks.open(audited.state, audited.objects, await keyNamed('stranger'))).rejects.toThrow(
    'does not hold',
  );
});

test('an export restores elsewhere with its looks and its replications', async () => {
  const elsewhere = { env: { PETRI_STATE: join(cli.dir, 'elsewhere') } };
  const copy = await cli.open(elsewhere);
  await cli.ok(['restore', 'all.jsonl'], elsewhere);
  expect(await hostAt(copy.url).client.versions(TREE)).toEqual(await client.versions(TREE));
  await copy.stop();
});

test("a stranger's fsck audits the tree, and after reveal runs every look again", async () => {
  expect(await ok(['fsck'], 'stranger')).toMatchObject({ ok: true, objectsChecked: true, looksRerun: 0 });
  expect((await run(['reveal'])).json.error.message).toContain('--close');
  await ok(['reveal', '--close']);
  expect(await ok(['fsck', '--rerun'], 'stranger')).toMatchObject({ ok: true, looksRerun: 2, replicationsRerun: 2 });
  expect(await ok(['evolve'])).toMatchObject({ stopped: 'no-looks' });
});
