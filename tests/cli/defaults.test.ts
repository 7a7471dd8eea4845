// What `init` and `succeed` do with no options, and what they refuse. Each test has tasks of its own, on one ledger.
import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { jsonLines } from '../../bench/testing/task-files.ts';
import { readBench } from '../../cli/files/folders.ts';
import { PetriClient } from '../../client/client.ts';
import { createTree, submitRoot } from '../../client/owner.ts';
import { sealTasks } from '../../client/sealing.ts';
import { PetriError } from '../../schema/errors.ts';
import { AuditedTree } from '../../verifier/audited-tree.ts';
import { SealedTasks } from '../../verifier/sealed-tasks.ts';
import { scratchCli } from '../kits/cli.ts';
import { BODIES, CONTRACT, hostAt, indexFile, keyNamed, seedNamed } from '../kits/host.ts';
import { giveKeys, numbers, proposeTo, reply, taskFolders, taskId } from '../kits/sealed.ts';
import { sharedHost } from '../kits/shared-host.ts';

const cli = scratchCli({ PETRI_HOST_KEY: seedNamed('defaults') });
await giveKeys(cli, ['me']);
const me = await keyNamed('me');
const { client } = hostAt((await cli.open()).url);
cli.write({ 'harness/index.ts': indexFile(BODIES.root).contents, ...taskFolders('open', numbers(2)) });

let used = 100;
/** Writes tasks that no other test has, and gives their numbers. */
function newTasks(dir, count) {
  const made = numbers(count, used);
  used += count;
  cli.write(taskFolders(dir, made));
  return made;
}

const init = (tree, bench, ...flags) => [
  'init',
  tree,
  '--bench',
  bench,
  '--harness',
  join(cli.dir, 'harness'),
  '--runs',
  1,
  ...flags,
];
const refusal = async (args, options) =>
  JSON.parse((await cli.run([...args, '--json'], options)).stdout).error?.message;
const exists = async (tree) => (await client.trees()).some((listed) => listed.tree === tree);
const tasksIn = async (dir) => (await readBench(join(cli.dir, dir))).map(({ task }) => task);

async function sealedIds(tree) {
  const { state, objects } = await AuditedTree.open(client, tree);
  return (await SealedTasks.open(state, objects, me)).bench.tasks.map(({ id }) => id);
}

/** Gives the root a wrong reply to each task, so that a table of answers gains them all. */
async function scoreRoot(tree, tasks, options) {
  cli.write({ 'wrong.jsonl': jsonLines(tasks.map((n) => ({ task_id: taskId(n), completion: reply(n, false) }))) });
  await cli.ok(['tape', 'import', 'wrong.jsonl', '--tree', tree], options);
}

/** A sealed tree that is made with no check, as an earlier release made it. */
async function olderTree(tree, dir, set) {
  const sealed = await sealTasks({ tasks: await tasksIn(dir) }, { tree, owner: me.pub }, [me.pub]);
  const plan = {
    tree,
    format: 2,
    runs: 1,
    tasks: await tasksIn('open'),
    sealed: { ...sealed, set: { ...sealed.set, ...set } },
  };
  await submitRoot(client, me, await createTree(client, me, plan), [CONTRACT, indexFile(BODIES.root)]);
}

describe("a stranger's harness that calls the model and returns a lookup table", () => {
  async function verdict(tree, tasks) {
    const table = JSON.stringify(Object.fromEntries(tasks.map((n) => [taskId(n), reply(n, true)])));
    const body = `const table: Record<string, string> = ${table};\n  const text = await ask();\n  return done(text && (table[task.taskId] ?? text));`;
    const { number } = await proposeTo(client, tree, body);
    for (const as of ['fresh-1', 'fresh-2']) await cli.ok(['verify', number, '--tree', tree], { as });
    return (await client.version(tree, number)).status;
  }

  test('is refused by a small tree and its successor, and wins only where --open let it in', async () => {
    const tasks = newTasks('small', 10);
    expect((await cli.ok(init('small', 'small'))).stdout).toContain('Only you may propose');
    await scoreRoot('small', tasks);
    await cli.ok(['succeed', 'small-2', '--tree', 'small']);
    for (const tree of ['small', 'small-2']) await expect(verdict(tree, tasks)).rejects.toThrow('listed authors');
    await cli.ok(['succeed', 'small-3', '--tree', 'small-2', '--open']);
    expect(await verdict('small-3', tasks)).toBe('accepted');
    expect((await cli.json(['succeed', 'small-4', '--tree', 'small-3'])).keys.authors).toEqual([me.pub]);
  });

  test('does not become the head of a tree of 30 tasks, two thirds of which are sealed', async () => {
    const tasks = newTasks('large', 30);
    const made = await cli.json(init('large', 'large', '--sealed-runs', 1));
    expect(made).toMatchObject({ tasks: 10, sealed: { tasks: 20 }, keys: { authors: [] } });
    expect(made.steps.join()).toContain('petri keys add --verifier');
    await scoreRoot('large', tasks);
    const hidden = await sealedIds('large');
    const open = tasks.filter((n) => !hidden.includes(taskId(n)));
    expect(await verdict('large', open)).toBe('pending');
    expect((await client.tree('large')).head?.number).not.toBe('n001');
  });

  test('is refused by a successor that gives up the sealed tasks', async () => {
    const made = await cli.json(['succeed', 'large-2', '--tree', 'large', '--public']);
    expect([made.sealed, made.keys.authors]).toEqual([undefined, [me.pub]]);
  });
});

describe('the tasks that init seals by itself', () => {
  test('stay sealed in a second tree of a bench that grew, and are not revealed from under it', async () => {
    newTasks('grows', 30);
    await cli.ok(init('grows', 'grows'));
    newTasks('grows', 6);
    await cli.ok(init('grown', 'grows'));
    const [first, second] = [await sealedIds('grows'), await sealedIds('grown')];
    expect(second).toEqual(expect.arrayContaining(first));
    expect(second).toHaveLength(24);
    expect(await refusal(['reveal', '--close', '--tree', 'grows'])).toContain('decide the verdicts of grown');
  });

  test('are none with --public, and none of those that a tree has shown', async () => {
    newTasks('shown', 30);
    for (const args of [init('shown', 'shown', '--public'), init('shown-again', 'shown')])
      expect(await cli.json(args)).toMatchObject({ tasks: 30, keys: { authors: [me.pub] } });
    expect(await refusal(init('never', 'open', '--sealed', 'shown'))).toContain('never public');
  });
});

test('a sealed set that could confirm nothing makes no tree and no successor', async () => {
  newTasks('three', 3);
  const fewest = Number(/at least (\d+)/.exec(await refusal(init('few', 'open', '--sealed', 'three')))[1]);
  newTasks('few', fewest - 1);
  await olderTree('older-few', 'few');
  const succeed = ['succeed', 'few', '--tree', 'older-few'];
  for (const args of [init('few', 'open', '--sealed', 'few'), succeed, [...succeed, '--sealed', 'few']])
    expect(await refusal(args)).toContain('no version could ever be confirmed');
  expect([await exists('few'), (await client.tree('older-few')).successor]).toEqual([false, undefined]);
  newTasks('few', 1);
  expect((await cli.json(init('few', 'open', '--sealed', 'few'))).sealed).toMatchObject({ fewestTasks: fewest });
});

test('spent looks carry over to any tree that seals some of the same tasks, as a share of its looks', async () => {
  const tasks = newTasks('looked', 14);
  await olderTree('looked', 'looked', { looks: 20, spent: 4 });
  const succeed = (tree, from, ...flags) => cli.json(['succeed', tree, '--tree', from, '--sealed', ...flags]);
  expect((await succeed('looked-2', 'looked', 'looked')).looksLeft).toBe(16);
  cli.write(taskFolders('partly', tasks.slice(0, 1)));
  newTasks('partly', 14);
  expect((await succeed('looked-3', 'looked-2', 'partly', '--looks', 40)).looksLeft).toBe(32);
  expect((await cli.json(init('beside', 'open', '--sealed', 'looked', '--looks', 5))).looksLeft).toBe(4);
  newTasks('unlooked', 14);
  expect((await succeed('looked-4', 'looked-3', 'unlooked')).looksLeft).toBe(40);

  newTasks('spent', 14);
  await olderTree('spent', 'spent', { looks: 20, spent: 20 });
  for (const flags of [[], ['--sealed', 'spent', '--looks', 30]])
    expect(await refusal(['succeed', 'spent-2', '--tree', 'spent', ...flags])).toContain('all spent');
});

test('no public bench may hold a sealed task, on this host or another, until it is revealed', async () => {
  const [first] = newTasks('live', 30);
  await olderTree('live', 'live');
  const renamed = Object.entries(taskFolders('renamed', [first])).map(([path, text]) => [
    path,
    path.endsWith('task.json') ? text.replace(taskId(first), 'another-id') : text,
  ]);
  cli.write(Object.fromEntries(renamed));
  await cli.ok(init('bystander', 'open'));
  for (const args of [
    init('other', 'live'),
    init('other', 'renamed'),
    init('other', 'renamed', '--url', (await sharedHost()).url),
    ['succeed', 'other', '--tree', 'bystander', '--bench', 'renamed'],
    ['succeed', 'other', '--tree', 'live', '--bench', 'live', '--public'],
  ])
    expect(await refusal(args)).toContain('sealed in live');
  expect(await exists('other')).toBe(false);

  // An id alone says nothing: unrelated benches number their tasks alike.
  const namesake = Object.entries(taskFolders('namesake', [7])).map(([path, text]) => [
    path,
    text.replace(taskId(7), taskId(first)),
  ]);
  cli.write(Object.fromEntries(namesake));
  await cli.ok(init('namesake', 'namesake'));
  await cli.ok(['reveal', '--close', '--tree', 'live']);
  await cli.ok(init('other', 'renamed'));
});

describe('git add -A', () => {
  const git = (dir, ...args) => execFileSync('git', args, { cwd: join(cli.dir, dir), encoding: 'utf8', stdio: 'pipe' });
  const within = (dir, env) => ({ cwd: join(cli.dir, dir), env });
  function staged(dir) {
    git(dir, 'init');
    git(dir, 'add', '-A');
    return git(dir, 'diff', '--cached');
  }
  const stagedOf = (dir, ids) => ((diff) => ids.filter((id) => diff.includes(`/${id}/`)))(staged(dir));

  test('stages no task of a new project but the public ones, before or after the split', async () => {
    await cli.ok(['new', 'project']);
    expect(staged('project')).not.toContain('PROMPT.md');
    await cli.ok(['bench', 'split', 'tasks', '--out', 'public', '--sealed', 'secret'], within('project'));
    const [all, open] = await Promise.all(
      ['tasks', 'public'].map(async (dir) => (await tasksIn(`project/${dir}`)).map(({ id }) => id)),
    );
    expect(stagedOf('project', all)).toEqual(open);
  });

  test('stages no task that init sealed, no copy of one and no key that opens one', async () => {
    const ids = newTasks('own/all', 30).map(taskId);
    cpSync(join(cli.dir, 'own/all'), join(cli.dir, 'own/old/copy'), { recursive: true });
    cpSync(join(cli.dir, 'home-me'), join(cli.dir, 'own/home'), {
      recursive: true,
      filter: (path) => !path.endsWith('.gitignore'),
    });
    git('own', 'init');
    const url = (await sharedHost()).url;
    const place = within('own', { PETRI_HOME: 'home', PETRI_STATE: 'ledger', PETRI_URL: url });
    await cli.ok(init('drawn', 'all', '--solo'), place);
    await cli.ok(['export', 'drawn.jsonl'], place);
    const open = (await (await AuditedTree.open(hostAt(url).client, 'drawn')).tasks()).map(({ id }) => id);
    const diff = staged('own');
    expect(ids.filter((id) => diff.includes(id))).toEqual(open);
    expect(diff).toContain('drawn.jsonl');
    expect(diff).not.toContain('petri/key/1');
  });

  test('is too late for tasks that git tracks, and the split says how to untrack them', async () => {
    const ids = newTasks('tracked/my tasks', 3).map(taskId);
    staged('tracked');
    const split = (out, sealed) =>
      cli.ok(['bench', 'split', 'my tasks', '--out', out, '--sealed', sealed], within('tracked'));
    const [, advice] = /already tracks 2 sealed tasks.*`(git rm .*)`/.exec((await split('a', 'b')).stderr);
    await cli.shell(advice, within('tracked'));
    expect(stagedOf('tracked', ids)).toEqual((await tasksIn('tracked/a')).map(({ id }) => id));
  });
});

test('verify --solo works on a sealed solo tree that was restored without its spare keys', async () => {
  const tasks = newTasks('restored', 14);
  await cli.ok(init('restored', 'open', '--sealed', 'restored', '--sealed-runs', 1, '--solo'));
  await scoreRoot('restored', [...numbers(2), ...tasks]);
  await cli.ok(['export', 'restored.jsonl', '--tree', 'restored']);
  const elsewhere = { env: { PETRI_STATE: join(cli.dir, 'elsewhere') } };
  const copy = await cli.open(elsewhere);
  await cli.ok(['restore', 'restored.jsonl'], elsewhere);
  const verify = ['verify', 'root', '--solo'];
  expect(await refusal(verify, { ...elsewhere, as: 'stranger' })).toContain('only its owner');
  const { status, verifications } = await cli.json(verify, elsewhere);
  expect(status).toBe('accepted');
  const { state } = await AuditedTree.open(hostAt(copy.url).client, 'restored');
  expect(verifications.map(({ key }) => state.sealed.grants.has(key))).toEqual([true, true]);
  await copy.stop();
});

test('init and succeed are done when they are run again after losing the answer to their last write', async () => {
  newTasks('cut', 30);
  const succeed = ['succeed', 'cut-2', '--tree', 'cut'];
  for (const [tree, args] of [
    ['cut', init('cut', 'cut', '--solo')],
    ['cut-2', succeed],
  ]) {
    const lost = vi.spyOn(PetriClient.prototype, 'checked').mockRejectedValueOnce(new PetriError('network', 'Lost.'));
    expect(await refusal(args)).toBe('Lost.');
    lost.mockRestore();
    const { root } = await cli.json(args);
    expect(await client.versions(tree)).toMatchObject([{ id: root }]);
  }
  const log = await Array.fromAsync(client.log('cut-2'));
  await cli.ok(['succeed', 'cut-2']);
  cli.write({ 'another/index.ts': indexFile(BODIES.tie).contents });
  for (const flags of [['--runs', 3], ['--harness', 'another'], ['--public']])
    expect(await refusal([...succeed, ...flags])).toContain('Choose another name');
  expect(await Array.fromAsync(client.log('cut-2'))).toEqual(log);
});
