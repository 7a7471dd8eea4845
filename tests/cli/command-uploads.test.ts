// What is too large for one request reaches a real host in several: a repository, a recording and a look. Nothing is run.
import { randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import { storeTask, storeTrial } from '../../cli/files/command-objects.ts';
import { publicTasks, RecordedTrials } from '../../cli/trials/in-tree.ts';
import { createTree, postTrials, RecordingBatches, submitRoot } from '../../client/owner.ts';
import { postSealedTrials, sealTasks } from '../../client/sealing.ts';
import { filesOf } from '../../schema/command-task.ts';
import { contentId, harnessId } from '../../schema/ids.ts';
import { AuditedTree } from '../../verifier/audited-tree.ts';
import { SealedTasks } from '../../verifier/sealed-tasks.ts';
import { scratchCli } from '../kits/cli.ts';
import { hostAt, keyNamed } from '../kits/host.ts';
import { numbers } from '../kits/sealed.ts';

const { client } = hostAt((await scratchCli().open()).url);
const me = await keyNamed('me');
const harness = [{ path: 'harness/harness.json', contents: '{"run": "true"}' }];
const starter = [
  { kind: 'binary', path: 'data/big', mode: 0o644, base64: randomBytes(2_000_000).toString('base64') },
  ...numbers(1100, 1000).map((n) => ({ kind: 'text', path: `src/deep/${n}`, mode: 0o644, text: `${n}` })),
];
const files = new Map();
const task = await storeTask(
  { id: 't', format: 'command', prompt: 'Mend it.', test: 'true', starter: filesOf(starter), tests: filesOf([]) },
  (id, object) => files.set(id, object),
);
const hidden = {
  protocol: 'petri/text-task/1',
  format: 'text',
  id: 's',
  prompt: 'Say.',
  scorer: 'exact',
  expected: 'a',
};
const sealed = await sealTasks({ tasks: [hidden] }, { tree: 'big', owner: me.pub }, [me.pub]);
const settings = await createTree(client, me, {
  tree: 'big',
  commands: true,
  model: 'm',
  runs: 3,
  tasks: [task],
  files,
  sealed,
});
const root = await submitRoot(client, me, settings, harness);
const tree = await AuditedTree.open(client, 'big');

function trialOf(of, run, bytes) {
  const about = { harness: harnessId(harness), task: contentId(of), model: 'm' };
  const objects = storeTrial({ run, bills: [], data: randomBytes(bytes) }, about);
  const result = { outcome: 'pass', solution: root, tokens: 0, outputTokens: 0 };
  return { listed: { task: of.id, run, trial: contentId(objects[0]), ...result }, objects };
}

test('a repository of more objects than a request holds comes back whole', async () => {
  const [read] = (await publicTasks(tree)).keys();
  expect(await read.starter.read()).toEqual(starter);
});

test('large trials go in several recordings, which add up to a score', async () => {
  const batches = new RecordingBatches(harness, (recording, objects) =>
    postTrials(client, me, tree.state, recording, objects),
  );
  await batches.add(
    [0, 1, 2].map((run) => trialOf(task, run, 900_000)),
    undefined,
  );
  await batches.flush();
  expect(await client.checked('big', root)).toMatchObject({ scoreBp: 10_000 });
  await tree.sync();
  expect([tree.state.tapes.length, (await RecordedTrials.of(tree, harness)).count]).toEqual([3, 3]);
});

test("a look's trials go on tapes of one size, and the first word on a run stands", async () => {
  const trials = [0, 1, 0].map((run, i) => trialOf(hidden, run, i < 2 ? 2_100_000 : 10));
  await postSealedTrials(
    client,
    me,
    tree.state,
    trials.map(({ listed, objects }) => ({ trials: [{ ...listed, node: root }], objects })),
  );
  await tree.sync();
  expect(tree.state.sealed.tapes.map(({ parts }) => parts.length)).toEqual([9, 9]);
  const opened = await SealedTasks.open(tree.state, tree.objects, me);
  await opened.readTrials();
  expect([0, 1].map((run) => opened.trial(root, 's', run))).toEqual(trials.slice(0, 2).map(({ listed }) => listed));
  expect(opened.trial(root, 's', 1, 1)).toBeUndefined();
  expect(JSON.parse(await opened.objects(trials[1].listed.trial))).toEqual(
    JSON.parse(JSON.stringify(trials[1].objects[0])),
  );
});
