// A verifier's worker and its host, both in this process. The test sets how little one invocation may do.
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { postReplies, treeSettings } from '../../../client/owner.ts';
import { postSealedReplies, sealTasks } from '../../../client/sealing.ts';
import { seal } from '../../../schema/envelope.ts';
import { addReplies, addTasks, BODIES, keyNamed, plant, seedNamed } from '../../../tests/kits/host.ts';
import { chained } from '../../../tests/kits/verifier/proxy.ts';
import { lookOpening } from '../../../tree/rules/admit-sealed.ts';
import { tiedTo } from '../../../tree/rules/state.ts';
import { AuditedTree } from '../../../verifier/audited-tree.ts';
import { startRig, useRigClock } from '../../ledger/testing/rig.ts';
import { consume } from '../consumer.ts';
import { runScheduled } from '../scheduled.ts';
import { PIECE } from './budget.ts';

useRigClock();
const REAL_PIECE = { ...PIECE };
const SMALL = { tasks: addTasks(3), runs: 1 };
const [owner, first, second] = await Promise.all(['owner', 'first', 'second'].map(keyNamed));
let host;
let worker;
let requests;

/** The verifier's requests go to `serve`, and never to a socket. */
function upstreamIs(serve) {
  vi.stubGlobal('fetch', (url, { method, headers, body }) => {
    const { pathname, search } = new URL(url);
    requests.push(pathname + search);
    return serve(pathname + search, { method, headers, body });
  });
}

beforeEach(async () => {
  host = await startRig();
  worker = await startRig({ PETRI_VERIFIER_KEY: seedNamed('first'), PETRI_UPSTREAM: 'http://upstream.invalid' });
  requests = [];
  upstreamIs(host.request);
});
afterEach(() => {
  Object.assign(PIECE, REAL_PIECE);
  vi.unstubAllGlobals();
});

/** Takes one message, in an isolate that remembers nothing. */
async function takeMessage() {
  const [message, ...rest] = worker.queue;
  worker.crash();
  worker.queue.push(...rest);
  await consume(worker.platform, message);
}

/** Runs a tick to its end, and gives the jobs of its messages. */
async function tick() {
  await runScheduled(worker.platform);
  const jobs = [];
  for (; worker.queue.length > 0 && jobs.length < 200; await takeMessage()) jobs.push(worker.queue[0].job);
  return jobs;
}

function watchSandbox() {
  const jobs = [];
  worker.around = (point, run, job) => {
    if (point === 'sandbox') jobs.push(JSON.stringify(job));
    return run();
  };
  return jobs;
}

const savedResults = () => worker.rows("select value from notes where name like 'saved % results %'");
const votes = async (tree) => (await host.client.versions(tree)).map(({ counted }) => counted);

test('a bench is finished a task at a time, with no task run twice and nothing left behind', async () => {
  const { tree, propose } = await plant(host, SMALL);
  await propose(BODIES.win);
  const jobs = watchSandbox();
  await tick();
  const inOnePiece = jobs.length;
  expect(await votes(tree)).toEqual([1, 1]);

  worker = await startRig({ PETRI_VERIFIER_KEY: seedNamed('second'), PETRI_UPSTREAM: 'http://upstream.invalid' });
  const inPieces = watchSandbox();
  PIECE.ms = 0;
  expect((await tick()).filter((job) => job === 'resume').length).toBeGreaterThanOrEqual(9);
  expect(inPieces.length).toBe(inOnePiece);
  expect([await votes(tree), savedResults()]).toEqual([[2, 2], []]);
});

test.each(['queries', 'subrequests'])('a piece ends when its %s are spent', async (limit) => {
  const { tree } = await plant(host, SMALL);
  PIECE[limit] = 10;
  expect(await tick()).toContain('resume');
  expect(await votes(tree)).toEqual([1]);
});

test('a tick starts no second round beside one that goes on, and takes over one whose message was lost', async () => {
  const { tree } = await plant(host, SMALL);
  PIECE.ms = 0;
  await runScheduled(worker.platform);
  while (savedResults().length < 2) await takeMessage();
  worker.crash();
  expect(await tick()).toEqual(['sweep', 'verify']);

  vi.setSystemTime(Date.now() + 61_000);
  const jobs = watchSandbox();
  await tick();
  expect(await votes(tree)).toEqual([1]);
  expect(new Set(jobs.join().match(/"taskId":"[\w-]+"/g))).toEqual(new Set(['"taskId":"add-2"']));
});

test('a round ends even though its versions keep failing', async () => {
  const { tree, propose } = await plant(host, SMALL);
  await propose(BODIES.win);
  upstreamIs((path, call) => (call.method === 'POST' ? new Response('', { status: 400 }) : host.request(path, call)));
  PIECE.ms = 0;
  await tick();
  expect([worker.queue, await votes(tree)]).toEqual([[], [0, 0]]);
});

test('a long log is audited across pieces and fetched once, and an idle tick reads one entry', async () => {
  const settings = treeSettings({ tree: 'long', tasks: addTasks(1), format: 1 }, second.pub);
  const changes = Array.from({ length: 1050 }, (_, i) => ({
    type: 'KeysChanged',
    tree: 'long',
    revision: i + 1,
    keys: settings.keys,
  }));
  const lines = chained('long', await Promise.all([settings, ...changes].map((body) => seal(owner, body))));
  const run = () => consume(worker.platform, { job: 'verify', tree: 'long', sentAt: Date.now() });
  upstreamIs(async (path) => {
    const { after, limit } = Object.fromEntries(new URL(path, 'http://upstream.invalid').searchParams);
    return new Response(
      lines
        .slice(+after, +after + +limit)
        .map((line) => `${line}\n`)
        .join(''),
    );
  });
  PIECE.ms = 0;
  await run();
  await takeMessage();
  const before = worker.queries;
  await run();
  const asked = ['after=0&limit=1000', 'after=999&limit=1000', 'after=1050&limit=2'];
  expect(requests).toEqual(asked.map((query) => `/v1/trees/long/log?${query}`));
  expect([worker.queue, worker.queries - before]).toEqual([[], 1]);
});

const noise = (n) => addReplies({ tasks: 1, runs: 1, prefix: `Noise ${n}. ` });
const fetched = (ids) => ids.map((id) => requests.filter((path) => path.endsWith(id)).length);

test('each tape is read once, and after that only when a run needs it', async () => {
  const { tree, settings, propose } = await plant(host, SMALL);
  for (let n = 0; n < 20; n++) await postReplies(host.client, owner, settings, noise(n), 'sample');
  const [needed, ...others] = (await AuditedTree.open(host.client, tree)).state.tapes.map(({ id }) => id);
  PIECE.ms = 0;
  await tick();
  expect(fetched(others)).toEqual(Array(20).fill(1));

  Object.assign(PIECE, REAL_PIECE);
  await propose(BODIES.win);
  requests = [];
  await tick();
  expect([await votes(tree), fetched([needed]), fetched(others)]).toEqual([[1, 1], [1], Array(20).fill(0)]);
});

test('a look is finished across pieces too, reads sealed tapes by need, and saves no words of a task', async () => {
  const tree = 'hush';
  const verifiers = [first.pub, second.pub];
  const plan = { tasks: addTasks(6), runs: 1, looks: 1 };
  const sealed = await sealTasks(plan, { tree, owner: owner.pub }, [owner.pub, ...verifiers]);
  const { propose } = await plant(host, { ...SMALL, tree, sealed, keys: { verifiers } });
  const { id } = await propose(BODIES.win);
  const audited = await AuditedTree.open(host.client, tree);
  const post = (body) => host.client.append(owner, { ...tiedTo(audited.state), ...body });
  await post(lookOpening(audited.state, await audited.resolve(id)));
  for (const replies of [noise(0), addReplies({ runs: 1 })])
    await postSealedReplies(host.client, owner, audited.state, replies, 'sample');
  await post({ type: 'LookRecorded', node: id });

  const written = [];
  worker.around = (point, run, queries) => {
    if (point === 'notes') written.push(JSON.stringify(queries));
    return run();
  };
  PIECE.ms = 0;
  await tick();
  await audited.sync();
  const { looks, tapes } = audited.state.sealed;
  expect(looks[0].reports).toMatchObject([{ key: first.pub, result: { passed: true, totals: { gained: 5 } } }]);
  expect(fetched(tapes[0].parts)).toEqual([1]);
  expect(written.filter((query) => query.includes(' look-'))).toHaveLength(12);
  expect(written.filter((query) => query.includes(' look-')).join()).not.toMatch(/function add|strictEqual|failure/);
});

test('a run that is asked for leaves to the queue what does not fit', async () => {
  const trees = [(await plant(host, SMALL)).tree, (await plant(host, SMALL)).tree];
  PIECE.subrequests = 3;
  const run = JSON.parse(await worker.client.connection.text('/v1/verifier/run', {}));
  expect([run.verified, run.busy.sort()]).toEqual([[], trees.toSorted()]);
  await worker.settle();
  expect(await Promise.all(trees.map(votes))).toEqual([[1], [1]]);
});
