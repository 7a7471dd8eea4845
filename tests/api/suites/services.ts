// The routes that call another server.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { anchoring, startHedera } from '../../../worker/jobs/hedera/testing/kit.ts';
import { keyNamed, plant, seedNamed } from '../../kits/host.ts';
import { useHost } from '../runtimes.ts';

export function services(upstream, start) {
  let hedera;
  let planted;
  beforeAll(async () => {
    hedera = await startHedera();
    planted = await plant(upstream);
  });
  const host = useHost(() =>
    start({ ...hedera.settings, PETRI_VERIFIER_KEY: seedNamed('worker'), PETRI_UPSTREAM: upstream.url }),
  );
  afterAll(() => hedera.stop());

  test("a tree's head is anchored on a Hedera topic", async () => {
    const { boundTree, push } = anchoring(host);
    const { tree, topic } = await boundTree();
    const { anchor } = await push(tree);
    const { seq, chain } = await host.client.tree(tree);
    expect(hedera.envelopes(topic).at(-1).body).toEqual({ type: 'Checkpoint', tree, seq, chain });
    expect(await host.client.checkpoints(tree)).toEqual([anchor]);
  });

  test('a verifier re-runs a version of its upstream, and its report counts', async () => {
    await host.admin.connection.text('/v1/verifier/run', { tree: planted.tree, id: 'root' });
    const { verifications } = await upstream.client.version(planted.tree, 'root');
    expect(verifications).toMatchObject([{ key: (await keyNamed('worker')).pub, counted: true }]);
  });
}
