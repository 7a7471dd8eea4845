import { postSealedReplies } from '../../client/sealing.ts';
import type { Sandbox } from '../../sandbox/api.ts';
import type { Signer } from '../../schema/keys.ts';
import { lookOpening } from '../../tree/rules/admit-sealed.ts';
import { tiedTo } from '../../tree/rules/state.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import { verifyLook } from '../../verifier/looks.ts';
import { SealedTasks } from '../../verifier/sealed-tasks.ts';
import type { SealedSample } from './sample.ts';

interface Keys {
  owner: Signer;
  verifiers: Signer[];
}

/** What `petri confirm --solo` does for a candidate, with the sample models in place of a provider. */
export async function lookAt(
  tree: AuditedTree,
  sandbox: Sandbox,
  id: string,
  sample: SealedSample,
  { owner, verifiers }: Keys,
): Promise<void> {
  const { client, state } = tree;
  const version = await tree.resolve(id);
  if (version.code !== 'UNCONFIRMED') return;
  if (!version.look) await client.append(owner, lookOpening(state, version));
  await tree.sync();
  if (version.look && version.look.tapes === undefined) {
    const evaluator = await (await SealedTasks.open(state, tree.objects, owner)).evaluator(sandbox);
    for (const side of [version.look.against, version]) {
      const replies = await sample.record(evaluator, { harness: await tree.files(side) });
      await postSealedReplies(client, owner, state, [...replies.values()].flat(), 'sample');
      await tree.sync();
    }
    await client.append(owner, { type: 'LookRecorded', ...tiedTo(state), node: id });
    await tree.sync();
  }
  await verifyLook(tree, sandbox, version, verifiers);
}
