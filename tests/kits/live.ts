// The real CLI, a served ledger and a stand-in for each protocol, for the tests of the commands that call one.
import { afterAll, vi } from 'vitest';
import { createTree, submitRoot } from '../../client/owner.ts';
import { startChatApi } from '../../model/testing/chat-api.ts';
import { startMessagesApi } from '../../model/testing/messages-api.ts';
import { scratchCli } from './cli.ts';
import { addTasks, BODIES, CONTRACT, hostAt, indexFile, keyNamed, seedNamed } from './host.ts';

export const API_KEY = 'sk-ant-secret-0123456789';
export const CHAT_KEY = 'sk-proj-secret-9876543210';
export const ROLE_KEY = 'sk-fast-secret-5555555555';
export const MODEL = 'test-model';

export const until = (condition) => vi.waitUntil(condition, { timeout: 120_000, interval: 10 });

/** The N of a prompt that asks for x + N. */
export const wanted = (prompt) => Number(/x \+ (\d+)/.exec(prompt)[1]);
export const program = (n) => `function add(x) { return x + ${n}; }`;
export const solves = ({ prompt }) => program(wanted(prompt));

/**
 * Call it at the top of a test file. The users `me` and `other` have the kit's keys of those names. With `apart`, the
 * ledger is served by a process of its own.
 */
export async function liveDesk({ apart = false } = {}) {
  const api = await startMessagesApi(solves);
  const chatApi = await startChatApi(solves);
  afterAll(() => Promise.all([api.stop(), chatApi.stop()]));
  const cli = scratchCli({
    ANTHROPIC_BASE_URL: api.url,
    ANTHROPIC_API_KEY: API_KEY,
    OPENAI_BASE_URL: `${chatApi.url}/v1`,
    OPENAI_API_KEY: CHAT_KEY,
    OPENAI_API_KEY_FAST: ROLE_KEY,
  });
  for (const label of ['me', 'other']) {
    const file = { protocol: 'petri/key/1', label, key: (await keyNamed(label)).pub, seed: seedNamed(label) };
    cli.write({ [`home-${label}/key.json`]: JSON.stringify(file) });
  }
  const server = await (apart ? cli.serve() : cli.open());
  const { client } = hostAt(server.url);
  const me = await keyNamed('me');
  let trees = 0;

  /** A tree of `me`'s, with an empty tape. `args` chooses it on a command line. */
  async function bareTree({ root = BODIES.root, tasks = 2, ...options } = {}) {
    const plan = { tree: `live-${++trees}`, model: MODEL, runs: 1, ...options };
    const settings = await createTree(client, me, { ...plan, tasks: Array.isArray(tasks) ? tasks : addTasks(tasks) });
    const { tree } = settings;
    await client.checked(tree, await submitRoot(client, me, settings, [CONTRACT, indexFile(root)]));
    return {
      tree,
      settings,
      args: ['--tree', tree],
      show: (ref) => client.checked(tree, ref),
      entries: async (type) =>
        (await Array.fromAsync(client.log(tree)))
          .map((line) => JSON.parse(line).envelope.body)
          .filter((body) => body.type === type),
      async propose(body, by = 'stranger') {
        const idea = { parent: 'root', area: 'loop', motif: 'an-idea', hypothesis: 'This passes more tasks.' };
        return client.checked(
          tree,
          (await client.propose(tree, await keyNamed(by), { ...idea, files: [indexFile(body)] })).id,
        );
      },
    };
  }

  /** Answers `count` requests, and holds the rest until the returned function is called. */
  function holdAfter(count, answer = solves) {
    const { promise, resolve } = Promise.withResolvers();
    const limit = api.requests.length + count;
    api.answer = async (request) => {
      if (api.requests.length > limit) await promise;
      return answer(request);
    };
    return resolve;
  }

  return { holdAfter, api, chatApi, cli, server, client, me, bareTree };
}
