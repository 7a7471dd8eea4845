import { beforeAll, expect, test } from 'vitest';
import { benchOf, createTree, submitRoot, treeSettings } from '../../../client/owner.ts';
import { LIMITS } from '../../../schema/limits.ts';
import { pack } from '../../../schema/objects.ts';
import { addReplies, addTask, addTasks, BODIES, CONTRACT, indexFile, keyNamed, plant } from '../../kits/host.ts';
import * as calls from '../calls.ts';

const { accept, childRequest, expectProblem, expectSound, getJson, logOf, newIdea, post, signed, tapeRequest } = calls;

export function writes(host) {
  let planted;
  let author;

  beforeAll(async () => {
    [planted, author] = await Promise.all([plant(host), keyNamed('author')]);
  });

  const checksOf = async ({ tree }, id) =>
    (await logOf(host, tree))
      .map((line) => JSON.parse(line).envelope.body)
      .filter((body) => body.type === 'NodeChecked' && body.node === id)
      .map((body) => body.outcome);

  test('an agent prepares, signs, posts and waits for the check, then for the verdict', async () => {
    const base = `/v1/trees/${planted.tree}`;
    const before = await logOf(host, planted.tree);
    const idea = { ...newIdea(BODIES.win), author: author.pub, parent: 'head' };
    const { id, body, sign } = await (await post(host, `${base}/proposals/prepare`, idea)).json();
    expect(await logOf(host, planted.tree)).toEqual(before);

    const posted = await post(host, `${base}/proposals`, { ...body, sig: await author.sign(sign) });
    expect([posted.status, await posted.json()]).toMatchObject([202, { id, seq: before.length + 1 }]);
    const checked = await getJson(host, `${base}/versions/${id}?wait=120`);
    expect(checked).toMatchObject({ code: 'INSUFFICIENT_VERIFICATIONS', checkDue: false, scoreBp: 10_000 });

    const verdict = getJson(host, `${base}/versions/${id}?wait=120&until=verdict`);
    expect(await getJson(host, `${base}/versions/${id}?wait=0.05&until=verdict`)).toMatchObject({ status: 'pending' });
    await planted.verify(id);
    expect(await verdict).toMatchObject({ status: 'accepted', code: 'WIN' });
  });

  test('an envelope gets its first receipt however often it is posted, and is recorded once', async () => {
    const request = await childRequest(planted, author);
    const [first, ...others] = await Promise.all([1, 2, 3, 4].map(() => accept(host, request)));
    await host.client.checked(planted.tree, first.id);
    expect([...others, await accept(host, { envelope: request.envelope })]).toEqual([first, first, first, first]);
    const lines = (await logOf(host, planted.tree)).filter((line) => line.includes(request.envelope.sig));
    expect(lines.map((line) => JSON.parse(line))).toMatchObject([{ seq: first.seq, chain: first.chain }]);
  });

  test('writes that arrive together each get a place of their own', async () => {
    const requests = await Promise.all(Array.from({ length: 20 }, () => tapeRequest(planted, planted.owner)));
    const receipts = await Promise.all(requests.map((request) => accept(host, request)));
    expect(new Set(receipts.map(({ seq }) => seq)).size).toBe(20);
    await expectSound(host, planted.tree);
  });

  test('a bench may come in parts, all at once, and takes no root until it is whole', async () => {
    const { owner } = planted;
    const tasks = addTasks(4).map((task) => ({ ...task, title: 'In parts' }));
    const settings = treeSettings({ tree: 'in-parts', tasks }, (await host.client.host()).key);
    const send = async (task) => post(host, '/v1/trees', await signed(owner, settings, [benchOf(tasks), task]));
    const root = () => submitRoot(host.client, owner, settings, [CONTRACT, indexFile(BODIES.root)]);

    for (const response of await Promise.all(tasks.slice(0, 3).map(send)))
      expect([response.status, await response.json()]).toMatchObject([201, { seq: 1 }]);
    await expect(root()).rejects.toMatchObject({ code: 'missing-objects', message: expect.stringMatching(/^1 of/) });
    await expectProblem(send(addTask(99)), 422, 'refused', 'does not name');
    await send(tasks[3]);
    expect(await host.client.checked('in-parts', await root())).toMatchObject({ code: 'NOT_SCORED' });
  });

  test('the client uploads a bench that is larger than a request', async () => {
    const tasks = addTasks(9).map((task) => ({ ...task, prompt: 'p'.repeat(LIMITS.objectBytes - 1000) }));
    await createTree(host.client, planted.owner, { tree: 'large', tasks });
    for (const { id, body } of [pack(tasks[0]), pack(tasks[8])]) expect(await host.client.objects(id)).toBe(body);
  });

  test('a check of many tasks is saved in chunks, and agrees with a run in one piece', async () => {
    // A chunk ends at a megabyte of traces, and each failure here has about 12 KB.
    const text = (n) => `function add(x) { return x; } // ${n} ${'x'.repeat(6000)}`;
    const replies = addReplies({ tasks: 125, runs: 1, repeats: 1, text });
    const long = await plant(host, { tasks: addTasks(125), runs: 1, replies });
    expect(long.root).toMatchObject({ passed: [1], scoreBp: 80 });
    expect(await long.verify('root')).toMatchObject({ code: 'ROOT_BASELINE', mismatched: 0 });
    for (const n of [0, 123])
      expect(await host.client.trace(long.root.failures[n].trace)).toMatchObject({ task: `add-${n + 1}` });
  });

  test('a version that lacks replies is checked again when one of them arrives, and only then', async () => {
    const { id, ...waiting } = await planted.propose(BODIES.notScored);
    expect(waiting).toMatchObject({ code: 'NOT_SCORED', missingReplies: 18, actor: 'recorder' });
    const record = async (replies) => {
      await accept(host, tapeRequest(planted, planted.owner, replies));
      return host.client.checked(planted.tree, id);
    };

    await record(addReplies({ prefix: 'Something else: ' }));
    expect(await checksOf(planted, id)).toEqual(['not-scored']);
    const replies = addReplies({ prefix: 'Please: ', repeats: 1 });
    expect(await record(replies.slice(0, 10))).toMatchObject({ code: 'NOT_SCORED', missingReplies: 8 });
    expect(await record(replies.slice(10))).toMatchObject({ passed: [1, 1, 1], deltaBp: 0 });
    expect(await checksOf(planted, id)).toEqual(['not-scored', 'not-scored', 'ok']);
  });

  test('a later tape cannot replace a reply', async () => {
    const right = addReplies({ text: (n) => `function add(x) { return x + ${n}; }` });
    await accept(host, tapeRequest(planted, planted.owner, right));
    expect(await planted.propose(BODIES.tie)).toMatchObject({ passed: [1, 1, 1] });
  });

  test('runaway solutions end at their limits', async () => {
    const programs = [
      'function add() { for (;;); }',
      'function add(x) { return add(x) + 1; }',
      'function add() { let a = []; for (let i = 0; i < 1e5; i++) a = [a]; return JSON.stringify(a); }',
      'function add() { for (const all = []; ; ) all.push(new ArrayBuffer(4e6)); }',
    ];
    const tasks = addTasks(4).map((task) => ({ ...task, fuel: task.id === 'add-0' ? 1e6 : 1e8 }));
    const replies = addReplies({ tasks: 4, runs: 1, text: (n) => programs[n] });
    const { root } = await plant(host, { tasks, runs: 1, replies });
    expect(root.tasks.flatMap(({ outcomes }) => outcomes)).toEqual(['timeout', 'crash', 'crash', 'crash']);
  });

  test('the operator can have the checks tried again', async () => {
    const { trees } = JSON.parse(await host.admin.connection.text('/v1/admin/retry', {}));
    expect(trees).toBe((await host.client.trees()).length);
  });
}
