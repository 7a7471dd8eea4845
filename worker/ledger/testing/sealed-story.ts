import { createTree, postReplies, submitRoot } from '../../../client/owner.ts';
import { sealedKeyOf, sealTasks } from '../../../client/sealing.ts';
import { contentId } from '../../../schema/ids.ts';
import { addReplies, addTasks, BODIES, CONTRACT, indexFile, keyNamed } from '../../../tests/kits/host.ts';
import { lookOpening } from '../../../tree/rules/admit-sealed.ts';
import { tiedTo } from '../../../tree/rules/state.ts';
import { asPredecessor, lessonsOf } from '../../../tree/rules/succession.ts';
import { AuditedTree } from '../../../verifier/audited-tree.ts';
import { rerun, signReport } from '../../../verifier/verify.ts';
import { submit } from './story.ts';

const tree = 'sealed-story';
const [owner, first, second] = await Promise.all(['owner', 'first', 'second'].map(keyNamed));
const verifiers = [first.pub, second.pub];
const plan = { model: 'sample', tasks: addTasks(3), runs: 1 };
const replies = addReplies({ tasks: 3, runs: 1 });

// Encryption draws random numbers, so every telling shares one result of it.
const sealed = await sealTasks({ tasks: addTasks(9) }, { tree, owner: owner.pub }, [owner.pub, ...verifiers]);

/** The kinds of entry that format 2 adds. A host cannot read sealed bytes, so any will do for a tape and a result. */
export async function tellSealedStory(rig) {
  const { client } = rig;
  const settings = await createTree(client, owner, { ...plan, tree, sealed, keys: { verifiers } });
  await postReplies(client, owner, settings, replies, 'sample');
  await client.checked(tree, await submitRoot(client, owner, settings, [CONTRACT, indexFile(BODIES.root)]));
  const { id: node } = await client.checked(tree, await submit(client, tree, BODIES.win));

  const audited = await AuditedTree.open(client, tree);
  const version = await audited.resolve(node);
  const post = (signer, body, objects) => client.append(signer, { ...tiedTo(audited.state), ...body }, objects);
  await post(owner, lookOpening(audited.state, version));
  await post(owner, { type: 'SealedTapeRecorded', parts: sealed.set.parts, source: 'sample' }, sealed.parts);
  await post(owner, { type: 'LookRecorded', node });
  await signReport(audited, first, await rerun(audited, rig.sandbox, version));
  await post(first, { type: 'LookSigned', node, earlier: 0, passed: false, results: node });
  await post(owner, { type: 'LookAbandoned', node });

  const tape = { protocol: 'petri/tape/1', model: 'sample', replies };
  await post(second, { type: 'ReplicationRecorded', node, model: 'sample', tape: contentId(tape), last: true }, [tape]);
  await rig.settle();

  const { state } = await rig.audit(tree);
  await createTree(client, owner, {
    ...plan,
    tree: 'next',
    predecessor: asPredecessor(state),
    lessons: lessonsOf(state),
  });
  await post(owner, {
    type: 'TreeSucceeded',
    successor: { tree: 'next', genesis: (await client.tree('next')).genesis },
  });
  await post(owner, { type: 'SealedKeyRevealed', identity: await sealedKeyOf(state, owner) });
  await rig.settle();
  return tree;
}
