// The reference agent, in the engine, against a scripted model.
import { expect, it } from 'vitest';
import { outcomeOf, runTask } from '../../bench/evaluate/solve.ts';
import { treeSettings } from '../../client/owner.ts';
import { nodeSandbox } from '../../sandbox/testing/direct.ts';
import { DEFAULT_BUDGET } from '../../schema/settings.ts';
import { addTask } from '../../tests/kits/host.ts';
import { referenceAgent } from './contract.ts';

const sandbox = nodeSandbox();
const harness = await referenceAgent();
const RIGHT = 'function add(x) { return x + 2; }';
const WRONG = 'function add(x) { return x + 1; }';

const calls = (...made) => ({
  toolCalls: made.map(([name, input = {}], i) => ({
    id: `call-${i}`,
    name,
    arguments: typeof input === 'string' ? input : JSON.stringify(input),
  })),
});
const write = (contents, path = 'solution.js') => ['write', { path, contents }];
const DONE = { text: 'Done.' };
const TOO_LONG = { tooLong: 'The prompt is too long.' };

/** The model gives `script` in order, and then its last reply again. */
async function runAgent(script, { task = addTask(2), budget } = {}) {
  const sent = [];
  const replies = async (missing) =>
    missing.map(({ call, request, run, repeat }) => ({
      ...{ request, run, repeat, text: '', stopReason: 'end_turn', inputTokens: 10, outputTokens: 10 },
      ...script[Math.min(sent.push(call), script.length) - 1],
    }));
  const plan = { tree: 'agent', tasks: [task], budget: { ...DEFAULT_BUDGET, ...budget } };
  const settings = treeSettings(plan, 'a'.repeat(64));
  const [ran] = (await runTask({ sandbox, settings, replies }, harness, task, [{ run: 0 }])).attempts;
  const results = ran.solve.events.flatMap((event) => event.results ?? []);
  return { outcome: outcomeOf(ran), notes: ran.solve.notes, results, sent };
}

it('lists, writes, tests, reads and edits its way to a pass', async () => {
  const edit = ['edit', { path: './solution.js', old: '+ 1', new: "+ '$&'.length" }];
  const script = [
    calls(['list', ''], write(WRONG), ['test']),
    calls(edit, ['read', { path: 'solution.js' }], ['test']),
    DONE,
  ];
  const { outcome, results } = await runAgent(script, { task: { ...addTask(2), feedback: 2 } });
  expect(results.map(({ content }) => content.split('\n')[0])).toEqual([
    'There are no files.',
    'Saved solution.js.',
    'fail',
    'Saved ./solution.js.',
    "function add(x) { return x + '$&'.length; }",
    'pass',
  ]);
  expect(outcome).toBe('pass');
});

it("runs the model's own test when the task gives no feedback, and offers none when it cannot run any", async () => {
  const code = "require('node:assert').equal(add(0), 2);";
  const { results, sent } = await runAgent([calls(write(RIGHT), ['test'], ['test', { code }]), DONE]);
  expect(JSON.parse(sent[0].tools.at(-1).inputSchema).required).toEqual(['code']);
  expect(results.slice(1)).toMatchObject([{ isError: true }, { content: expect.stringMatching(/^pass/) }]);
  const untested = await runAgent([DONE], { budget: { sandboxRuns: 0 } });
  expect(untested.sent[0].tools.map(({ name }) => name)).toEqual(['list', 'read', 'write', 'edit']);
});

it('tells the model what is wrong with a call, and goes on', async () => {
  const bad = [
    [['write', '{"path": "solution.js", "conte'], 'not valid JSON'],
    [['write', 'null'], 'needs "path"'],
    [['write', { path: 'solution.js', contents: 1 }], 'needs "contents"'],
    [write('', '../other.js'), 'only solution.js'],
    [['read', { path: 'absent.js' }], 'There is no absent.js'],
    [['edit', { path: 'solution.js', old: 'x', new: 'y' }], 'one place'],
    [['bash'], 'There is no tool bash'],
  ];
  const { outcome, results } = await runAgent([calls(write(RIGHT), ...bad.map(([call]) => call)), DONE]);
  expect(results.slice(1)).toMatchObject(
    bad.map(([, why]) => ({ isError: true, content: expect.stringContaining(why) })),
  );
  expect(outcome).toBe('pass');
});

it('reminds a model that writes nothing, once', async () => {
  expect((await runAgent([{ text: RIGHT }, calls(write(RIGHT)), DONE])).outcome).toBe('pass');
  expect((await runAgent([{ text: '' }])).sent).toHaveLength(2);
});

it.each([{ calls: 2 }, { tokens: 30 }])('hands in its last write when the budget %j runs out', async (budget) => {
  const ran = await runAgent([calls(write(WRONG)), calls(write(RIGHT))], { budget });
  expect(ran).toMatchObject({ outcome: 'pass', notes: 'The budget ran out.' });
});

it('goes on from its files in a new chat when the context runs out, unless the task alone fills it', async () => {
  const edit = ['edit', { path: 'solution.js', old: '+ 1', new: '+ 2' }];
  const { outcome, sent } = await runAgent([calls(write(WRONG)), TOO_LONG, calls(edit), DONE]);
  expect([outcome, ...sent.map(({ messages }) => messages.length)]).toEqual(['pass', 1, 3, 1, 3]);
  expect(await runAgent([TOO_LONG])).toMatchObject({ outcome: 'fail', sent: { length: 1 } });
});
