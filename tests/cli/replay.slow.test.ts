// What a verifier of a command tree catches. The recorder here is the owner, who forges through the library what the
// CLI would not sign. The verifiers are on other machines, with no model and no key to one.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { commandRunner } from '../../bench/runners/command.ts';
import { packTrial, storeTrial } from '../../cli/files/command-objects.ts';
import { entrantIn, publicTasks, reportedAs, tasksFrom } from '../../cli/trials/in-tree.ts';
import { postTrials } from '../../client/owner.ts';
import { postSealedTrials } from '../../client/sealing.ts';
import { LiveModel } from '../../model/model.ts';
import { ModelProxy } from '../../model/proxy/proxy.ts';
import { RecordWriter, readRecord } from '../../model/proxy/record.ts';
import { connect } from '../../model/send.ts';
import { openSandbox } from '../../sandbox/command/open.ts';
import { mapConcurrently } from '../../schema/concurrent.ts';
import { contentId, harnessId } from '../../schema/ids.ts';
import { spendingOf } from '../../schema/recording.ts';
import { lookOpening } from '../../tree/rules/admit-sealed.ts';
import { tiedTo } from '../../tree/rules/state.ts';
import { AuditedTree } from '../../verifier/audited-tree.ts';
import { SealedTasks } from '../../verifier/sealed-tasks.ts';
import { commandDesk } from '../kits/command-tree.ts';
import { keyNamed } from '../kits/host.ts';
import { MARKER, numbers } from '../kits/sealed.ts';
import { startVerifier } from '../kits/verifier/verifier.ts';

const desk = await commandDesk();
const { cli, client, model, run, json, far } = desk;
const [owner, first, second] = await Promise.all(['me', 'first', 'second'].map(keyNamed));
const sandbox = openSandbox({ cache: join(cli.dir, 'forger') });
const runner = commandRunner(sandbox, new ModelProxy(new LiveModel(connect(model.env)), { env: model.env }));

const stepOf = ({ prompt }) => Number(/\d+/.exec(prompt));
const fixOf = (n, mark) => `the-fix-of-step-${n}-${mark}`;

function writeTasks(dir, steps, { mark = 'open', flaky = [] } = {}) {
  for (const n of steps) {
    const random = 'echo 0.$(od -An -N2 -tu2 /dev/urandom | tr -d " ") > $PETRI_REWARD';
    const steady = `if [ -e lib/race ]; then ${random}; else grep -qx ${fixOf(n, mark)} lib/${n}; fi`;
    const test = flaky.includes(n) ? random : steady;
    cli.write({
      [`${dir}/${n}/task.json`]: JSON.stringify({ id: `${mark}-${n}`, format: 'command', test }),
      [`${dir}/${n}/PROMPT.md`]: `Do step ${n} ${mark}\n`,
      [`${dir}/${n}/starter/lib/README`]: `A library, ${mark}.\n`,
    });
  }
}

async function plant(name, options) {
  await cli.ok(`init ${name} --harness agent --model openai:small --runs 1 ${options}`.split(' '));
  for (const { pub } of [first, second]) await cli.ok(['keys', 'add', '--verifier', pub, '--tree', name]);
  await json(`record root --tree ${name}`);
}

/** Submits a child that nobody has recorded. `more` makes its harness another than any before it. */
async function submit(tree, skill, more = {}) {
  const dir = await desk.propose(tree, skill);
  cli.write({ [`${dir}/harness/notes.txt`]: dir });
  for (const [path, text] of Object.entries(more)) cli.write({ [`${dir}/harness/${path}`]: text });
  return JSON.parse((await run(`submit ${dir} --json`)).stdout);
}

/** Really runs a version's trials, with `skill` in its AGENTS.md. `forge` gives what to file of each, and its score. */
async function trialsOf(tree, version, tasks, { skill, forge = (trial) => trial, scoreOf }) {
  const files = await tree.files(version);
  const ran = files
    .map((file) => (file.path.endsWith('AGENTS.md') ? { ...file, contents: `Work with skill ${skill}.\n` } : file))
    .map((file) => ({ ...file, contents: file.contents.replace(/,"setup":"exit 1"/, '') }));
  const { settings } = tree.state;
  return mapConcurrently([...tasks], 2, async ([task, id]) => {
    const trial = await forge(await runner.run(entrantIn(settings, ran, 'forged'), task, 0), stepOf(task));
    const objects = storeTrial(packTrial(trial), { harness: harnessId(files), task: id, model: settings.model });
    const scoreBp = scoreOf?.(stepOf(task)) ?? (stepOf(task) % 4 < skill ? 10_000 : 0);
    const result = { ...reportedAs(trial, { scoreBp }), ...spendingOf(objects[0], settings.prices) };
    return { listed: { task: task.id, run: 0, trial: contentId(objects[0]), ...result }, objects };
  });
}

async function forged(name, { id }, how) {
  const tree = await AuditedTree.open(client, name);
  const version = await tree.resolve(id);
  const made = await trialsOf(tree, version, await publicTasks(tree), how);
  const harness = harnessId(await tree.files(version));
  const recording = { protocol: 'petri/recording/1', harness, trials: made.map(({ listed }) => listed) };
  await postTrials(
    client,
    owner,
    tree.state,
    recording,
    made.flatMap(({ objects }) => objects),
  );
  await expect.poll(async () => (await client.version(name, id)).scoreBp, { timeout: 60_000 }).toBeDefined();
  return client.version(name, id);
}

async function verify(tree, ref, as, env) {
  const { code, stdout, stderr } = await run(`verify ${ref} --tree ${tree} --run-commands --json`, far(as, env));
  return {
    exit: code,
    stderr,
    stdout,
    ...(stdout.startsWith('{') && { view: JSON.parse(stdout) }),
  };
}

const filesUnder = (dir) =>
  readdirSync(join(cli.dir, dir), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));

describe('on public tasks', () => {
  const STEPS = 8;

  test('a verifier runs nothing until it has agreed to the tree, and then replays with no key', async () => {
    writeTasks('tasks', numbers(STEPS));
    await plant('open', '--bench tasks');
    for (const line of ['verify root', 'verify root --no-sign', 'verify --watch', 'fsck --rerun']) {
      const { code, stderr } = await run(`${line} --tree open`, far('first'));
      expect([code, stderr]).toEqual([4, expect.stringContaining('--run-commands')]);
    }
    expect(existsSync(join(cli.dir, 'state-first/sandbox'))).toBe(false);

    model.requests = [];
    const { exit, view } = await verify('open', 'root', 'first');
    expect([exit, view]).toMatchObject([
      0,
      { replayed: STEPS, differing: 0, doubted: [], drifted: 0, counted: 1, matches: true },
    ]);
    expect(model.requests).toEqual([]);
    const again = await run('verify root --tree open', far('first'));
    expect(again.stdout).toContain('This machine replayed 8 of 8 trials, and scores it 25%.');
    expect(again.stderr).toContain('signs nothing new');
    expect((await verify('open', 'root', 'second')).view.status).toBe('accepted');
  });

  const fixed = (trial, n) => ({ ...trial, change: [{ ...trial.change[0], text: `${fixOf(n, 'open')}\n` }] });
  async function withCalls(trial, change) {
    const writer = new RecordWriter();
    const calls = change(readRecord(trial.record));
    for (const call of calls) writer.add(call);
    return { ...trial, record: await writer.close(), bills: calls.map(({ model, billed }) => ({ model, billed })) };
  }
  const cheaper = (calls) => calls.map((call) => ({ ...call, billed: { ...call.billed, inputTokens: 1 } }));
  const passes = () => 10_000;

  test.for([
    ['changes a score', { skill: 1, scoreOf: passes }, { replayed: true, scoreBp: 0, recordedBp: 10_000 }],
    ['swaps an output', { skill: 1, scoreOf: passes, forge: fixed }, { replayed: true, scoreBp: 0 }],
    ["files another harness's trials", { skill: 4 }, { foreign: true, why: expect.stringMatching(/skill 4.*skill 1/) }],
    [
      'understates the tokens',
      { skill: 1, scoreOf: passes, forge: (trial) => withCalls(trial, cheaper) },
      { foreign: true, why: expect.stringContaining('bill') },
    ],
  ])('a recorder who %s is caught, and the version is contested', async ([, how, doubt]) => {
    const { id, scoreBp } = await forged('open', await submit('open', 1), how);
    expect(scoreBp).toBe(10_000);
    const { exit, view } = await verify('open', id, 'first');
    expect([exit, view]).toMatchObject([3, { status: 'contested', counted: 0, matches: false, parentDiffering: 0 }]);
    expect(view.doubted[0]).toMatchObject({ ...doubt, flaky: false });
  });

  test('a recorder who spoils the records, so that the swapped outputs are scored, gets no report to count', async () => {
    const forge = (trial, n) => withCalls(fixed(trial, n), (calls) => calls.slice(0, 1));
    const { id } = await forged('open', await submit('open', 1), { skill: 1, scoreOf: passes, forge });
    const { code, stdout, stderr } = await run(`verify ${id} --tree open`, far('first'));
    expect([code, stderr]).toEqual([5, expect.stringContaining('was only scored again')]);
    expect(stdout).toContain('Its stored output was scored. The record has no reply to its call 2.');
    expect(await client.version('open', id)).toMatchObject({ status: 'pending', counted: 0, ignored: 1 });
  });

  test('a flaky task that a version gains is found, even if the replay repeats its score, and drift is reported', async () => {
    const race = { kind: 'text', path: 'lib/race', mode: 0o644, text: '' };
    const drifts = (calls) =>
      calls.map((call) => ({ ...call, request: call.request.replace(/(?<=It printed: )[\w-]+/, 'other words') }));
    const forge = (trial, n) => (n === 1 ? withCalls({ ...trial, change: [...trial.change, race] }, drifts) : trial);
    const { id } = await forged('open', await submit('open', 2), { skill: 2, forge });
    const { view } = await verify('open', id, 'first');
    expect(view.doubted).toMatchObject([{ task: 'open-1', flaky: true, scoreBp: 10_000, recordedBp: 10_000 }]);
    expect(view).toMatchObject({ drifted: 1, counted: 1 });
  });

  test('a verifier whose own machine is at fault signs nothing, and its watch goes on to the next version', async () => {
    const manifest = JSON.stringify({ run: '$PETRI_HARNESS/agent.sh', setup: 'exit 1' });
    const unfit = await forged('open', await submit('open', 2, { 'harness.json': manifest }), { skill: 2 });
    const failed = await verify('open', unfit.id, 'first');
    expect([failed.exit, failed.stderr]).toEqual([5, expect.stringMatching(/nothing was signed.*cannot start/)]);

    const win = await desk.child('open', 4);
    const bare = await verify('open', win.id, 'first', { PATH: cli.dir, PETRI_SANDBOX: 'bubblewrap' });
    expect([bare.exit, bare.stderr]).toEqual([5, expect.stringContaining('only in a sandbox')]);
    for (const { id } of [unfit, win]) expect((await client.version('open', id)).verifications).toEqual([]);

    const watching = cli.start(['verify', '--watch', '--tree', 'open'], far('first'));
    await watching.sees(new RegExp(`${win.number} \\w+ +\\w+`));
    expect((await watching.stop()).stderr).toContain(`${unfit.number} will be tried again`);
  });

  test('an honest win is accepted, and its baseline is not replayed again', async () => {
    const kept = () => filesUnder('home-second/replays').map((path) => `${path} ${statSync(path).mtimeMs}`);
    const before = kept();
    const { number } = (await client.versions('open')).at(-1);
    const { exit, view } = await verify('open', number, 'second');
    expect([exit, view]).toMatchObject([0, { code: 'WIN', replayed: STEPS, parentReplayed: STEPS }]);
    expect([before.length, kept().length]).toEqual([STEPS, 2 * STEPS]);
    expect(kept()).toEqual(expect.arrayContaining(before));
  });

  test('a worker says that it cannot verify a command tree', async () => {
    const worker = await startVerifier('second', desk.server.url);
    const answer = await worker.run({ tree: 'open', id: 'n001' }).finally(() => worker.stop());
    expect(answer).toMatchObject({ code: 'refused', detail: expect.stringContaining('a worker cannot start one') });
  });
});

describe('a flaky task', () => {
  const flaky = [3];

  test('makes no false win, however lucky its recording', async () => {
    // Skill 2 gains five of these, and it takes six to win.
    writeTasks('shaky', [0, 1, 2, 3, 5, 9, 13, 17], { flaky });
    await plant('shaky', '--bench shaky');
    const scoreOf = (n) => (flaky.includes(n) ? 10_000 : undefined);
    const { id, gained } = await forged('shaky', await submit('shaky', 2), { skill: 2, scoreOf });
    expect(gained).toBe(6);
    await verify('shaky', id, 'first');
    const { view } = await verify('shaky', id, 'second');
    expect(view).toMatchObject({ code: 'NOT_REPRODUCED', counted: 2, flaky: 1, differing: 0 });
  });

  test('blocks no true win', async () => {
    const { id } = await desk.child('shaky', 4);
    await verify('shaky', id, 'first');
    const { exit, view } = await verify('shaky', id, 'second');
    expect([exit, view]).toMatchObject([0, { code: 'WIN', flaky: 1, differing: 0, parentDiffering: 0 }]);
  });
});

describe('a look at sealed tasks', () => {
  // Skill 4 alone passes these.
  const SEALED = numbers(9).map((n) => 103 + 4 * n);

  async function publicly(skill) {
    const version = await desk.child('hidden', skill);
    for (const as of ['first', 'second']) await verify('hidden', version.id, as);
    return version;
  }

  test('fails for both verifiers alike when its recorder forged the scores', async () => {
    writeTasks('secret', SEALED, { mark: MARKER });
    writeTasks('few', [0, 1, 5]);
    await plant('hidden', '--bench few --sealed secret --sealed-runs 1');
    const { id } = await publicly(2);
    const tree = await AuditedTree.open(client, 'hidden');
    const version = await tree.resolve(id);
    await client.append(owner, lookOpening(tree.state, version));
    const sealed = await SealedTasks.open(tree.state, tree.objects, owner);
    const tasks = tasksFrom(sealed.objects, sealed.bench.tasks);
    const items = [];
    for (const [one, how] of [
      [version.parent, { skill: 1 }],
      [version, { skill: 2, scoreOf: () => 10_000 }],
    ])
      for (const { listed, objects } of await trialsOf(tree, one, tasks, how))
        items.push({ trials: [{ ...listed, node: one.id }], objects });
    await postSealedTrials(client, owner, tree.state, items);
    await client.append(owner, { type: 'LookRecorded', ...tiedTo(tree.state), node: id });
    await verify('hidden', id, 'first');
    expect((await verify('hidden', id, 'second')).view).toMatchObject({ status: 'rejected', code: 'NOT_CONFIRMED' });
  });

  test('confirms an honest win, and leaves nothing of the tasks with a verifier', async () => {
    const { id } = await publicly(4);
    await json(`confirm ${id} --tree hidden`);
    const runs = [await verify('hidden', id, 'first'), await verify('hidden', id, 'second')];
    expect(runs[1].view).toMatchObject({ status: 'accepted', code: 'CONFIRMED' });
    const kept = ['home-first', 'state-first'].flatMap(filesUnder).map((path) => path + readFileSync(path, 'latin1'));
    expect(
      [...kept, ...runs.map(({ stdout, stderr }) => stdout + stderr)].filter((text) => text.includes(MARKER)),
    ).toEqual([]);
  });

  test('is replayed by fsck --rerun once the tasks are revealed, with every version', async () => {
    await cli.ok(['reveal', '--tree', 'hidden', '--close']);
    const audit = await json('fsck --rerun --run-commands --tree hidden', far('other'));
    expect(audit).toMatchObject({ ok: true, checksRerun: 3, looksRerun: 2, replayed: 9, unreplayed: [] });
  });
});
