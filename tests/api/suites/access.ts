import { beforeAll, expect, test } from 'vitest';
import { benchOf, treeSettings } from '../../../client/owner.ts';
import { signingText } from '../../../schema/envelope.ts';
import { contentId } from '../../../schema/ids.ts';
import { pack } from '../../../schema/objects.ts';
import { draftVersion } from '../../../tree/rules/submission.ts';
import { ROUTES } from '../../../worker/http/routes/index.ts';
import { addTask, addTasks, BODIES, CONTRACT, indexFile, keyNamed, plant } from '../../kits/host.ts';
import * as calls from '../calls.ts';
import { everyRun, reportOn } from '../reports.ts';
import { IDENTITY_KEY, shiftedSigners } from '../weak-keys.ts';

const { accept, childRequest, expectProblem, expectRefused, keysRequest, post, signed, tapeRequest, withdrawal } =
  calls;

const [owner, author, stranger, first, second] = await Promise.all(
  ['owner', 'author', 'stranger', 'first', 'second'].map(keyNamed),
);

export function access(host) {
  let planted;
  let win;

  beforeAll(async () => {
    planted = await plant(host);
    win = await planted.propose(BODIES.win);
  });

  const refused = async (request, ...problem) => expectRefused(host, await request, ...problem);
  const report = async (signer, version, edit) => signed(signer, ...(await reportOn(host, version, edit)));
  const now = ({ tree, id }) => host.client.version(tree, id);

  test.each(['/v1/trees', '/v1/trees/taken/entries'])('a stranger cannot create a tree at %s', async (path) => {
    const tasks = [addTask(77)];
    const settings = treeSettings({ tree: 'taken', tasks }, (await host.client.host()).key);
    const request = await signed(stranger, settings, [benchOf(tasks), ...tasks]);
    await expectProblem(post(host, path, request), 403, 'forbidden', 'PETRI_OWNERS');
    await expectProblem(calls.get(host, '/v1/trees/taken'), 404, 'not-found');
    expect(await host.client.objects(settings.bench)).toBeUndefined();
  });

  test("an owner's tree from another server cannot be planted here", async () => {
    const tasks = addTasks(2);
    const request = await signed(owner, treeSettings({ tree: 'elsewhere', tasks }, stranger.pub), [benchOf(tasks)]);
    await expectProblem(post(host, '/v1/trees', request), 422, 'refused', 'as its host');
  });

  test.each(ROUTES.filter(({ admin, path }) => admin || path.includes('/admin/')))(
    'a stranger cannot call $path',
    async ({ method, path }) => {
      for (const headers of [{}, { authorization: 'Bearer a-guess' }]) {
        const url = host.url + calls.pathTo(path, win);
        const body = method === 'post' ? '{}' : undefined;
        await expectProblem(fetch(url, { method, headers, body }), 401, 'unauthorized', 'PETRI_ADMIN_TOKEN');
      }
    },
  );

  test('a stranger cannot add a tape or change the keys', async () => {
    await refused(tapeRequest(planted, stranger), 403, 'forbidden', 'recorders');
    await refused(keysRequest(host, planted, stranger, { recorders: [stranger.pub] }), 403, 'forbidden', 'owner');
  });

  test('nobody can add a second root', async () => {
    const root = (signer) => {
      const place = { ...planted.settings, parent: 'root', author: signer.pub };
      const { files, ...idea } = calls.newIdea();
      const { body, objects } = draftVersion(place, idea, [CONTRACT, ...files]);
      return signed(signer, body, objects);
    };
    await refused(root(stranger), 403, 'forbidden', 'owner');
    await refused(root(owner), 409, 'conflict', 'already has its root');
  });

  test("neither a stranger nor the owner can post a host's message", async () => {
    const { tree } = planted;
    const evidence = { protocol: 'petri/evidence/1', node: win.id, detail: 'Forged.' };
    const check = { type: 'NodeChecked', tree, node: win.id, evidence: contentId(evidence), tapes: 1 };
    for (const signer of [stranger, owner]) {
      await refused(signed(signer, { ...check, outcome: 'answer-leak' }, [evidence]), 403, 'forbidden', 'host');
      await refused(signed(signer, { type: 'TopicBound', tree, network: 'local', topic: '0.0.7' }), 403, 'forbidden');
      await refused(signed(signer, { type: 'Checkpoint', tree, seq: 1, chain: win.id }), 400, 'bad-input');
    }
  });

  test("a signature cannot be passed off as another key's, or moved to another message", async () => {
    const { envelope, objects } = await tapeRequest(planted, stranger);
    await refused({ envelope: { ...envelope, pub: owner.pub }, objects }, 401, 'bad-signature');
    const { sig } = (await tapeRequest(planted, owner)).envelope;
    await refused({ envelope: { ...envelope, pub: owner.pub, sig }, objects }, 401, 'bad-signature');
  });

  test("a stranger cannot take the credit for another's version", async () => {
    const { envelope, objects } = await childRequest(planted, author);
    await refused(signed(stranger, envelope.body, objects), 422, 'refused', 'signer');
  });

  test('only its author withdraws a version, only before it is scored, and no other status can be set', async () => {
    const { id } = await planted.propose(BODIES.notScored);
    for (const signer of [stranger, owner]) await refused(withdrawal(planted, signer, id), 403, 'forbidden', 'author');
    await refused(withdrawal(planted, author, id, 'accepted'), 422, 'refused', 'computed');
    await refused(withdrawal(planted, author, win.id), 409, 'conflict', 'scored');
    await accept(host, withdrawal(planted, author, id));
    expect(await host.client.version(planted.tree, id)).toMatchObject({ status: 'withdrawn' });
  });

  test('an envelope is of no use in another tree', async () => {
    const { tree } = await plant(host);
    const { envelope, objects } = await tapeRequest(planted, owner);
    await accept(host, { envelope, objects });
    await expectProblem(post(host, `/v1/trees/${tree}/entries`, { envelope, objects }), 422, 'refused', 'signed for');
    await refused({ envelope: { ...envelope, body: { ...envelope.body, tree } }, objects }, 401, 'bad-signature');
  });

  test('no object is stored unless an accepted entry names it', async () => {
    const stray = addTask(1234);
    const request = await childRequest(planted, stranger, calls.newIdea(`// Stored nowhere.\n  ${BODIES.root}`));
    await refused({ ...request, objects: [...request.objects, stray] }, 422, 'refused', 'does not name');
    await refused({ ...request, objects: request.objects.slice(0, 2) }, 422, 'missing-objects');

    // An object of the wrong kind, under a name that the message does give.
    const [body] = await reportOn(host, win);
    await refused(signed(stranger, { ...body, report: pack(stray).id }, [stray]), 422, 'integrity', 'wrong kind');

    // The first envelope is public, and anybody may post it again with more of the bench.
    const { envelope } = JSON.parse((await calls.logOf(host, planted.tree))[0]);
    await refused({ envelope, objects: [benchOf([stray]), stray] }, 422, 'refused', 'does not name');
  });

  test('a bench cannot list anything but tasks, under their own ids', async () => {
    const settings = treeSettings({ tree: 'misfiled', tasks: addTasks(1) }, (await host.client.host()).key);
    for (const object of [addTask(5), { protocol: 'petri/harness/1', files: [indexFile('')] }]) {
      const bench = { protocol: 'petri/bench/1', tasks: [{ id: 'add-0', object: pack(object).id }] };
      const request = await signed(owner, { ...settings, bench: contentId(bench) }, [bench, object]);
      await expectProblem(post(host, '/v1/trees', request), 422, 'refused', 'add-0');
    }
  });

  test('a weak or torsion-shifted key cannot vote, and cannot be listed', async () => {
    const [body] = await reportOn(host, win);
    for (const signer of [IDENTITY_KEY, ...shiftedSigners()]) {
      const envelope = { body, pub: signer.pub, sig: signer.sign(signingText(body)), ver: 1 };
      await refused({ envelope, objects: [] }, 401, 'bad-signature', 'not a sound');
      await refused(keysRequest(host, planted, owner, { verifiers: [signer.pub] }), 400, 'bad-input', 'not a sound');
    }
  });

  test('fresh keys that sign invented numbers move no status', async () => {
    const tie = await planted.propose(BODIES.tie);
    const [body, objects] = await reportOn(host, tie);
    await refused(signed(stranger, { ...body, deltaMedianBp: 9000 }, objects), 422, 'refused', 'do not follow');
    for (const name of ['one', 'two', 'three']) {
      await accept(host, report(await keyNamed(name), tie, everyRun('pass')));
      await accept(host, report(await keyNamed(name), win, everyRun('fail')));
    }
    for (const version of [tie, win])
      expect(await now(version)).toMatchObject({ code: 'INSUFFICIENT_VERIFICATIONS', counted: 0, mismatched: 3 });
    expect(await planted.verify(win.id)).toMatchObject({ code: 'WIN' });
    expect(await planted.verify(tie.id)).toMatchObject({ code: 'UNDECIDED' });
  });

  test("the author's key does not count, and nor does one key twice", async () => {
    const version = await planted.propose(`// Again.\n${BODIES.win}`);
    for (const signer of [author, first, first]) await accept(host, report(signer, version));
    expect(await now(version)).toMatchObject({ status: 'pending', counted: 1, ignored: 2 });
  });

  test('a change of keys applies to later entries only', async () => {
    const tree = await plant(host);
    await accept(host, report(stranger, tree.root));
    const listing = await keysRequest(host, tree, owner, { verifiers: [first.pub], recorders: [stranger.pub] });
    await accept(host, listing);
    await accept(host, report(second, tree.root));
    await accept(host, tapeRequest(tree, stranger));
    expect(await now(tree.root)).toMatchObject({ status: 'pending', counted: 1, ignored: 1 });

    await accept(host, keysRequest(host, tree, owner, { verifiers: [second.pub], recorders: [] }));
    expect(await now(tree.root)).toMatchObject({ status: 'pending', counted: 1 });
    await accept(host, report(second, tree.root));
    expect(await now(tree.root)).toMatchObject({ status: 'accepted', counted: 2 });

    // Neither a replay nor a stale revision brings the old keys back.
    await accept(host, listing);
    await refused(signed(owner, { ...listing.envelope.body, revision: 2 }), 409, 'conflict', 'revision 2');
    await refused(tapeRequest(tree, stranger), 403, 'forbidden');
    await calls.expectSound(host, tree.tree);
  });

  test('with authors listed, only they and the owner propose', async () => {
    const tree = await plant(host, { keys: { authors: [author.pub] } });
    await refused(childRequest(tree, stranger), 403, 'forbidden', 'listed authors');
    const idea = { ...calls.newIdea(), author: stranger.pub, parent: 'root' };
    await expectProblem(post(host, `/v1/trees/${tree.tree}/proposals/prepare`, idea), 403, 'forbidden');
    for (const signer of [author, owner]) await accept(host, childRequest(tree, signer));
  });

  test.each([
    ['while it is listed', undefined],
    ['after the list is emptied', { verifiers: [] }],
  ])("a listed verifier contests a version until it reports the host's results, %s", async (_, change) => {
    const tree = await plant(host, { keys: { verifiers: [first.pub, second.pub, author.pub] } });
    expect(await tree.verify('root')).toMatchObject({ status: 'accepted' });
    await accept(host, report(stranger, tree.root, everyRun('fail')));
    expect(await now(tree.root)).toMatchObject({ status: 'accepted' });
    await accept(host, report(author, tree.root, everyRun('fail')));
    expect(await now(tree.root)).toMatchObject({ status: 'contested' });
    if (change) await accept(host, keysRequest(host, tree, owner, change));
    await accept(host, report(author, tree.root));
    expect(await now(tree.root)).toMatchObject({ status: 'accepted' });
  });
}
