// Format 3's rule from end to end: real harnesses, a stand-in for the model, and the host's own checks.
import { expect, test } from 'vitest';
import { sealTasks } from '../../client/sealing.ts';
import { addTask, BODIES, keyNamed } from '../kits/host.ts';
import { liveDesk, MODEL, program, solves, wanted } from '../kits/live.ts';
import { giveKeys, numbers, proposeTo } from '../kits/sealed.ts';

const { api, cli, client, me, bareTree } = await liveDesk();
const asking = (prefix) => `return done(await ask(${JSON.stringify(prefix)} + task.prompt));`;
const CHEAP = { metric: 'tokens' };

async function recorded({ tree, args }, prefix, fields) {
  const { number } = await proposeTo(client, tree, asking(prefix), fields);
  return cli.json(['record', number, ...args]);
}

test('a version that sends fewer tokens but loses the prompt cache is dearer', async () => {
  const prices = [{ model: MODEL, input: 3000, output: 15_000, cacheRead: 300 }];
  const made = await bareTree({ tasks: 9, prices });
  const cached = { input_tokens: 100, cache_read_input_tokens: 9900, output_tokens: 20 };
  const uncached = { input_tokens: 8000, output_tokens: 20 };
  api.reset((request) => ({ text: solves(request), usage: request.prompt.startsWith('Short') ? uncached : cached }));
  const root = await cli.json(['record', 'root', ...made.args]);
  const version = await recorded(made, 'Short: ', CHEAP);
  expect([root.costPerTask, version.costPerTask]).toEqual([3_570_000, 24_300_000]);
  expect(version.tokensPerTask).toBeLessThan(0.9 * root.tokensPerTask);
  const verified = await cli.json(['evals', version.number, ...made.args]);
  expect(verified).toMatchObject({ code: 'WITHIN_NOISE', tokenDeltaBp: 58_067, results: version.results });
});

async function sealedTree(tasks) {
  const verifiers = await Promise.all(['other', 'second'].map(async (name) => (await keyNamed(name)).pub));
  const tree = `rounds-${tasks}`;
  const plan = { tasks: numbers(tasks, 100).map(addTask) };
  const sealed = await sealTasks(plan, { tree, owner: me.pub }, [me.pub, ...verifiers]);
  return bareTree({ tree, root: BODIES.root, tasks: 3, sealed, keys: { verifiers } });
}

test('a look runs in rounds, stops when the rule can answer, and its verifiers find the same rounds', async () => {
  const made = await sealedTree(14);
  /** The root fails everything. Each version passes the public tasks, and as many sealed ones as its prompt says. */
  const answer = ({ prompt }) =>
    program(wanted(prompt) < 100 + Number(/^\d+/.exec(prompt) ?? -100) ? wanted(prompt) : -1);
  api.reset(answer);
  await cli.ok(['record', 'root', ...made.args]);
  await giveKeys(cli, ['second']);

  async function look(sealedPasses) {
    const { number } = await recorded(made, `${sealedPasses}: `);
    api.reset(answer);
    await cli.ok(['confirm', number, ...made.args]);
    const calls = api.requests.length;
    for (const as of ['other', 'second']) await cli.ok(['verify', number, ...made.args], { as });
    return [(await made.show(number)).code, calls, (await client.tree(made.tree)).looksLeft];
  }
  // With no gain it gives up after one run of each side.
  expect(await look(0)).toEqual(['NOT_CONFIRMED', 2 * 14, 9]);
  // Four tasks are too few. The other ten are settled after four runs, and the head's first run is on tape.
  expect(await look(4)).toEqual(['UNDECIDED', 2 * (10 * 4 + 4 * 16) - 14, 8]);
  // A gain on every task is shown by one run, and its look is given back.
  expect(await look(14)).toEqual(['CONFIRMED', 14, 8]);
});
