// The host's side of a command tree, with trials that are made up. It never opens one.
import { expect, test } from 'vitest';
import { benchOf, submitRoot, treeSettings } from '../../../client/owner.ts';
import { contentId, harnessId } from '../../../schema/ids.ts';
import { draftVersion } from '../../../tree/rules/submission.ts';
import { signer } from '../../../tree/testing/memory-tree.ts';
import { startRig, useRigClock } from '../../ledger/testing/rig.ts';

useRigClock();

const empty = { protocol: 'petri/folder/1', entries: [] };
const files = { folder: contentId(empty) };
const tasks = Array.from({ length: 6 }, (_, i) => ({
  protocol: 'petri/command-task/1',
  id: `t${i}`,
  format: 'command',
  prompt: `Task ${i}`,
  test: 'true',
  starter: files,
  tests: files,
}));
const harnessOf = (advice, path = 'AGENTS.md') => [
  { path: `harness/${path}`, contents: advice },
  { path: 'harness/harness.json', contents: '{"agent":"codex"}' },
];

async function startTree(more = { commands: true }) {
  const [rig, owner] = await Promise.all([startRig(), signer('owner')]);
  const { client } = rig;
  const settings = { ...treeSettings({ tree: 'cmd', tasks, runs: 1 }, (await client.host()).key), ...more };
  const { chain: genesis } = await client.append(owner, settings, [benchOf(tasks), ...tasks, empty]);
  const root = await submitRoot(client, owner, settings, harnessOf('Root'));

  function recordingOf(harness, passes, some = tasks) {
    const about = { protocol: 'petri/trial/1', harness: harnessId(harness), run: 0, model: settings.model };
    const trials = some.map((task) => ({ ...about, task: contentId(task), bills: [], data: '' }));
    const traces = some.map(({ id }) => ({ protocol: 'petri/trace/1', task: id, failures: [] }));
    const listed = some.map(({ id }, i) => ({ task: id, trace: contentId(traces[i]) }));
    const result = { outcome: passes ? 'pass' : 'fail', solution: '0'.repeat(64), tokens: 0, outputTokens: 0 };
    const recording = {
      protocol: 'petri/recording/1',
      harness: about.harness,
      trials: some.map(({ id }, i) => ({ task: id, run: 0, trial: contentId(trials[i]), ...result })),
      ...(passes
        ? { passes: listed }
        : { failures: listed.map((one) => ({ ...one, failedRuns: 9, outcome: 'fail', why: 'It failed.' })) }),
    };
    return [recording, { protocol: 'petri/harness/1', files: harness }, ...trials, ...traces];
  }
  const tied = { tree: 'cmd', genesis };
  function record(...what) {
    const objects = recordingOf(...what);
    const named = { harness: objects[0].harness, recording: contentId(objects[0]) };
    return client.append(owner, { type: 'TrialsRecorded', ...tied, ...named, count: 0, source: 'sample' }, objects);
  }
  async function submit(harness) {
    const origin = { ...tied, bench: settings.bench, parent: root, author: owner.pub };
    const idea = { area: 'prompt', motif: 'advice', hypothesis: 'Better advice helps.' };
    const { body, objects } = draftVersion(origin, idea, harness);
    await client.append(owner, body, objects);
    return body.node;
  }
  function replicate(node, last, ...what) {
    const objects = recordingOf(...what);
    const tape = contentId(objects[0]);
    return client.append(
      owner,
      { type: 'ReplicationRecorded', ...tied, node, model: settings.model, tape, last },
      objects,
    );
  }
  const settled = async (id) => {
    await rig.settle();
    return (await rig.audit('cmd')).state.byId.get(id);
  };
  return { rig, root, record, submit, replicate, settled };
}

test('a version waits for all its trials, whether they come before it or after, and is then scored', async () => {
  const { rig, root, record, submit, replicate, settled } = await startTree();
  expect(await settled(root)).toMatchObject({ code: 'NOT_SCORED', found: { missing: 6 } });
  await record(harnessOf('Root'), false, tasks.slice(2));
  expect(await settled(root)).toMatchObject({ code: 'NOT_SCORED', found: { missing: 2 } });
  await record(harnessOf('Better'), true);
  expect((await settled(root)).check.tapes).toBe(1);
  await record(harnessOf('Root'), false, tasks.slice(0, 2));
  const { check } = await settled(root);
  const { failures } = JSON.parse(await rig.objects.get(check.evidence));
  expect(failures.map(({ failedRuns }) => failedRuns)).toEqual([1, 1, 1, 1, 1, 1]);

  const child = await submit(harnessOf('Better'));
  const won = (await settled(child)).check;
  expect(won).toMatchObject({ deltaMedianBp: 10_000, finding: { verdict: 'better' } });
  expect(JSON.parse(await rig.objects.get(won.evidence)).passes).toHaveLength(6);

  await replicate(child, false, harnessOf('Better'), false);
  await replicate(child, true, harnessOf('Root'), true);
  expect((await settled(child)).replications[0].check.score.deltaMedianBp).toBe(-10_000);
});

test("a patch that leaves the harness's folder is blocked", async () => {
  const { record, submit, settled, root } = await startTree();
  await record(harnessOf('Root'), false);
  await settled(root);
  expect((await settled(await submit(harnessOf('Out', '../AGENTS.md')))).code).toBe('patch-out-of-bounds');
});

test('only a command tree takes command tasks', async () => {
  await expect(startTree({})).rejects.toThrow('only a command can do it');
});
