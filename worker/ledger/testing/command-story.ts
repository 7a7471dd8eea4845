// A command tree on a rig, with trials that are made up.
import { benchOf, submitRoot, treeSettings } from '../../../client/owner.ts';
import { contentId, harnessId } from '../../../schema/ids.ts';
import { draftVersion } from '../../../tree/rules/submission.ts';
import { signer } from '../../../tree/testing/memory-tree.ts';

const empty = { protocol: 'petri/folder/1', entries: [] };
const files = { folder: contentId(empty) };
export const tasks = Array.from({ length: 6 }, (_, i) => ({
  protocol: 'petri/command-task/1',
  id: `t${i}`,
  format: 'command',
  prompt: `Task ${i}`,
  test: 'true',
  starter: files,
  tests: files,
}));
export const harnessOf = (advice, path = 'AGENTS.md') => [
  { path: `harness/${path}`, contents: advice },
  { path: 'harness/harness.json', contents: '{"agent":"codex"}' },
];

export async function plantCommands(rig, more = { commands: true }) {
  const owner = await signer('owner');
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

/** The kind of entry that format 3 adds. */
export async function tellCommandStory(rig) {
  const { record } = await plantCommands(rig);
  await rig.settle();
  await record(harnessOf('Root'), false);
  await rig.settle();
  return 'cmd';
}
