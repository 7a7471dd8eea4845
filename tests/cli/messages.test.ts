// What a command says when it could mislead a new user.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { seal } from '../../schema/envelope.ts';
import { PLACEHOLDERS } from '../../tree/rules/placeholders.ts';
import { draftChild } from '../../tree/rules/submission.ts';
import { scratchCli } from '../kits/cli.ts';
import { addReplies, addTask, BODIES, CONTRACT, indexFile, keyNamed, plant, requestFor } from '../kits/host.ts';
import { sharedHost } from '../kits/shared-host.ts';

const host = await sharedHost();
const { client } = host;
const lateRequests = [4, 5].map((n) => requestFor('sample', addTask(n).prompt));
const { tree, root, propose } = await plant(host, {
  solo: true,
  replies: addReplies({ repeats: 3 }).filter(
    ({ request, run, repeat }) => !(lateRequests.includes(request) && run === 2 && repeat === 2),
  ),
});
const cli = scratchCli({ PETRI_URL: host.url, PETRI_TREE: tree });

describe('a version that lacks replies only for the last run of its last tasks', async () => {
  const { number } = await propose(`await ask();\n  ${BODIES.win}`);

  test('is run on those tasks, in that run', async () => {
    const { run, tasks } = await cli.json(['run', number]);
    expect([run, ...tasks.map(({ task, outcome }) => `${task} ${outcome}`)]).toEqual([
      3,
      'add-4 not-scored',
      'add-5 not-scored',
    ]);
    expect((await cli.ok(['run', number])).stdout).toMatch(/no reply on tape\n.*x \+ 4/);
  });

  test('is still run on the tasks or the run that the user names', async () => {
    for (const flags of ['--tasks 3', '--run 1'])
      expect((await cli.json(['run', number, ...flags.split(' ')])).tasks[0]).toMatchObject({ outcome: 'pass' });
  });

  test('has those tasks named by evals', async () => {
    const trial = JSON.parse((await cli.run(['evals', number, '--json'])).stdout);
    expect(trial).toMatchObject({ missingTasks: ['add-4', 'add-5'], reason: expect.stringContaining('add-4, add-5') });
  });
});

describe("the fork command's placeholders", () => {
  const idea = { area: 'loop', motif: 'two-drafts', hypothesis: 'A second draft passes more tasks.' };
  const files = [indexFile(BODIES.win)];

  test.each([
    ['motif', PLACEHOLDERS.motif],
    ['hypothesis', PLACEHOLDERS.hypothesis.score],
    ['hypothesis', 'this change saves tokens and loses no task, because…'],
    ['whyNotUntested', PLACEHOLDERS.whyNotUntested],
    ['contradicts', PLACEHOLDERS.contradicts],
  ])('are refused on every route: %s %s', async (field, text) => {
    const author = await keyNamed('copier');
    const proposal = { ...idea, [field]: text, parent: root.id, files, author: author.pub };
    const { bench, genesis, seq } = await client.tree(tree);
    const draft = draftChild({ tree, bench }, { ...proposal, genesis }, await client.files(tree, root.id));
    const refusal = { code: 'bad-input', message: expect.stringContaining(field) };
    await expect(client.prepare(tree, proposal)).rejects.toMatchObject(refusal);
    await expect(client.propose(tree, author, proposal)).rejects.toMatchObject(refusal);
    await expect(client.post(await seal(author, draft.body), draft.objects)).rejects.toMatchObject(refusal);
    expect((await client.tree(tree)).seq).toBe(seq);
  });

  test('are refused by check and submit until proposal.json is filled in', async () => {
    const copied = ['--area', 'loop', '--motif', PLACEHOLDERS.motif, '--hypothesis', PLACEHOLDERS.hypothesis.score];
    const { stdout, stderr } = await cli.ok(['propose', '--parent', 'root', ...copied, '--dir', 'fork']);
    expect(stdout).toContain(`of tree ${tree} to`);
    expect(stderr).toMatch(/will be refused.*motif.*hypothesis/);
    cli.write({ 'fork/harness/index.ts': files[0].contents });
    for (const command of ['check', 'submit'])
      expect(await cli.run([command, 'fork'])).toMatchObject({ code: 1, stderr: expect.stringContaining('Fill in') });

    const proposal = JSON.parse(readFileSync(join(cli.dir, 'fork/proposal.json'), 'utf8'));
    const hypothesis = PLACEHOLDERS.hypothesis.score.replace('...', 'the second draft is right.');
    cli.write({ 'fork/proposal.json': JSON.stringify({ ...proposal, motif: idea.motif, hypothesis }) });
    expect(await cli.json(['submit', 'fork'])).toMatchObject({ hypothesis });
  });
});

test('a stranger casts one vote on a solo tree, and each key is announced when it is made', async () => {
  const madeBy = ({ stderr }) => stderr.match(/^Made a new key.*/gm)?.length ?? 0;
  expect(madeBy(await cli.ok(['verify', 'root'], { as: 'stranger' }))).toBe(1);
  expect((await client.version(tree, 'root')).verifications).toHaveLength(1);

  const solo = await cli.ok(['verify', 'root', '--solo']);
  expect(solo.stderr).toContain('two spare keys each cast a vote');
  expect(madeBy(solo)).toBe(2);
  expect(madeBy(await cli.ok(['verify', 'root', '--solo']))).toBe(0);
});

test.each(['evals', 'run'])('%s says whether it took a folder or the version of the same name', async (command) => {
  const cwd = join(cli.dir, command);
  for (const { path, contents } of [CONTRACT, indexFile(BODIES.root)])
    cli.write({ [`${command}/root/${path}`]: contents, [`${command}/n001/notes.txt`]: '' });
  const run = async (ref) => {
    const { stdout, stderr } = await cli.run([command, ref, '--json'], { cwd });
    return [JSON.parse(stdout).target.slice(0, 6), stderr.match(/Took.*/)?.[0]];
  };
  expect(await run('root')).toEqual([
    'root',
    'Took the folder ./root. For the version that root also names, type n000.',
  ]);
  expect(await run('./root')).toEqual(['./root', undefined]);
  expect((await run('n001'))[1]).toBe('Took the version n001. For the folder of that name, type ./n001.');
});

test.each([
  ['PETRI_STATE', ['demo']],
  ['PETRI_HOME', ['id', 'create']],
])('a %s that cannot be made is named, with the cause', async (setting, args) => {
  cli.write({ file: '' });
  const folder = join(cli.dir, 'file', 'folder');
  expect(await cli.run(args, { env: { [setting]: folder, PETRI_URL: undefined } })).toMatchObject({
    code: 5,
    stderr: expect.stringContaining(`Cannot write to ${folder}: a file is in the place of a folder`),
  });
});
