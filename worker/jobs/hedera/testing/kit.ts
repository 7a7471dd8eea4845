import { createTree } from '../../../../client/owner.ts';
import { canonical } from '../../../../schema/canonical.ts';
import { seal } from '../../../../schema/envelope.ts';
import { PushAnswer, TopicAnswer } from '../../../../schema/hedera.ts';
import { startLocalHedera } from '../../../../scripts/hedera-local/server.ts';
import { tick } from '../../../../tests/kits/cron.ts';
import { addTasks, keyNamed, seedNamed, startHost } from '../../../../tests/kits/host.ts';

export const STRANGER = '0.0.777';

/** The stand-in, with ways to look at it and to write to it as anybody can. */
export async function startHedera(keyType) {
  const hedera = await startLocalHedera(0, keyType);
  const { network, mischief } = hedera;
  return {
    ...hedera,
    paidFor: (topic) => [...network.paid.values()].filter((paid) => paid.topic === topic && paid.kind === 'message'),
    envelopes: (topic) => network.topics.get(topic).messages.map(({ bytes }) => JSON.parse(Buffer.from(bytes))),
    post: (topic, message, payer = STRANGER, chunk = undefined) =>
      network.post(topic, payer, Buffer.from(message.sig ? canonical(message) : message), chunk),
    /** Each of the next transactions meets one of these faults. */
    failWith(...faults) {
      mischief.fault = () => faults.shift();
      return faults;
    },
    /** The mirror answers 404 on these paths, as a real one has when its routing broke. */
    loseRoute(pattern) {
      const lost = (path) => ({
        _status: { messages: [{ message: 'Not Found', detail: `No static resource ${path}.` }] },
      });
      mischief.onMirror = (path) => (pattern.test(path) ? Response.json(lost(path), { status: 404 }) : undefined);
    },
    calm() {
      for (const name of Object.keys(mischief)) delete mischief[name];
    },
  };
}

export const checkpointBy = async (name, tree, { seq, chain }) =>
  seal(await keyNamed(name), { type: 'Checkpoint', tree, seq, chain });

let made = 0;

/** Adds the anchoring calls to a running server. */
export function anchoring(host) {
  const call = (schema, tree, what, body) =>
    host.admin.connection.json(schema, `/v1/admin/trees/${tree}/${what}`, body);
  const createTopic = (tree, body = {}) => call(TopicAnswer, tree, 'topic', body);

  /** A tree of one entry. */
  async function newTree(tree = `anchored-${++made}`) {
    await createTree(host.client, await keyNamed('owner'), { tree, tasks: addTasks(1), runs: 1, model: 'sample' });
    return tree;
  }

  return {
    ...host,
    createTopic,
    newTree,
    push: (tree) => call(PushAnswer, tree, 'checkpoints', {}),
    async boundTree() {
      return createTopic(await newTree());
    },
    /** Appends one entry. */
    async move(tree, changes = {}) {
      const { revision, keys } = await host.client.tree(tree);
      const body = { type: 'KeysChanged', tree, revision: revision + 1, keys: { ...keys, ...changes } };
      return host.client.append(await keyNamed('owner'), body);
    },
    cron: () => tick(host.url),
  };
}

export const startAnchoringHost = async (settings, options) =>
  anchoring(await startHost({ PETRI_HOST_KEY: seedNamed('host'), ...settings }, options));
