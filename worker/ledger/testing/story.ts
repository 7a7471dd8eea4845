import { beforeAll, vi } from 'vitest';
import { benchOf, createTree, postReplies, submitRoot, treeSettings } from '../../../client/owner.ts';
import { seal } from '../../../schema/envelope.ts';
import { addReplies, addTasks, BODIES, CONTRACT, indexFile, keyNamed } from '../../../tests/kits/host.ts';
import { AuditedTree } from '../../../verifier/audited-tree.ts';
import { rerun, signReport } from '../../../verifier/verify.ts';
import { hostSigner } from '../../db/host-key.ts';
import * as workMeter from '../../jobs/check/work-meter.ts';

/** Under `useSmallChunks`, a check of this plan saves its work once. */
export const TWO_CHUNKS = { tasks: addTasks(11), runs: 1 };

/** Call it at the top of a test file. A part is then full after ten tasks, and not only after seconds of work. */
export function useSmallChunks() {
  beforeAll(() => {
    const { meterWork } = workMeter;
    vi.spyOn(workMeter, 'meterWork').mockImplementation((evaluator) => ({
      ...meterWork(evaluator),
      load: (tasks) => tasks.length / 10,
    }));
  });
}

export const repliesFor = (options) => addReplies({ tasks: 11, runs: 1, ...options });

/** Submits a child of the root, and does not wait for its check. Gives its id. */
export async function submit(client, tree, body, by = 'author') {
  const idea = { parent: 'root', area: 'loop', motif: 'an-idea', hypothesis: 'This change passes more tasks.' };
  return (await client.propose(tree, await keyNamed(by), { ...idea, files: [indexFile(body)] })).id;
}

/** A tree's life, with every kind of entry that format 1 has. After each step only the queue and the alarms may move it on. */
export async function tellStory(rig, tree = 'story') {
  const { client } = rig;
  const owner = await keyNamed('owner');
  const options = { tree, model: 'sample', ...TWO_CHUNKS };
  const host = await hostSigner(rig.platform);
  // The bench arrives in two parts.
  await client.post(await seal(owner, treeSettings(options, host.pub)), [benchOf(options.tasks), options.tasks[0]]);
  const settings = await createTree(client, owner, options);
  await postReplies(client, owner, settings, repliesFor(), 'sample');
  await submitRoot(client, owner, settings, [CONTRACT, indexFile(BODIES.root)]);
  await rig.settle();

  await submit(client, tree, BODIES.notScored);
  await rig.settle();
  const node = await submit(client, tree, BODIES.tie);
  const withdrawal = { type: 'StatusChanged', tree, node, status: 'withdrawn', reason: '', verifiers: [] };
  await client.append(await keyNamed('author'), withdrawal);
  await postReplies(client, owner, settings, repliesFor({ prefix: 'Please: ' }), 'sample');
  await rig.settle();

  const audited = await AuditedTree.open(client, tree);
  await signReport(audited, await keyNamed('first'), await rerun(audited, rig.sandbox, audited.state.root));
  const keys = { ...settings.keys, recorders: [(await keyNamed('recorder')).pub] };
  await client.append(owner, { type: 'KeysChanged', tree, revision: 1, keys });
  await client.append(host, { type: 'TopicBound', tree, network: 'local', topic: '0.0.7' });
  await rig.settle();
  return tree;
}
