import { expect, it } from 'vitest';
import { requestId } from '../../schema/slots.ts';
import { loadTasks } from '../files/tasks.ts';
import { keptReplies, refusal, taskFolder, textTask } from '../testing/task-files.ts';
import { promptCall, promptRunner } from './prompt.ts';

const HARNESS = { system: 'Be brief.' };
const runner = promptRunner({ model: 'm' });
const run = (task, say) => runner.run(HARNESS, task, 0, keptReplies(say).replies);

it('sends the file as the system prompt and the input as the turn, and never the expected value', async () => {
  const { replies, bought } = keptReplies((slot) => `Run ${slot.run}`);
  await runner.run(HARNESS, textTask(), 0, replies);
  const trial = await runner.run(HARNESS, textTask(), 3, replies);
  const call = { system: 'Be brief.', messages: [{ role: 'user', content: textTask().prompt }], maxTokens: 16000 };
  expect(bought[1]).toEqual({ request: requestId('m', call), run: 3, repeat: 0, call });
  expect(promptCall(HARNESS, textTask())).toEqual(call);
  const usage = { inputTokens: 10, outputTokens: 5 };
  const request = `[system]\nBe brief.\n\n[user]\n${textTask().prompt}`;
  expect(trial).toEqual({
    ...{ run: 3, output: 'Run 3', files: [], usage },
    transcript: [{ type: 'call', request, reply: 'Run 3', stopReason: 'end_turn', ...usage }],
  });
});

it('sends no system prompt for an empty file', () => {
  expect(promptCall({ system: '\n' }, textTask())).not.toHaveProperty('system');
});

it('charges cached input at its own price', async () => {
  const priced = promptRunner({ model: 'm', price: { input: 1000, output: 5000, cacheRead: 100 } });
  const { replies } = keptReplies(() => ({ cacheRead: 8 }));
  expect((await priced.run(HARNESS, textTask(), 0, replies)).usage.cost).toBe(2 * 1000 + 8 * 100 + 5 * 5000);
});

it('leaves thinking out of the answer, and in the transcript', async () => {
  const trial = await run(textTask(), () => '<think>Lyon?</think>\n\nParis');
  expect([trial.output, trial.transcript[0].reply]).toEqual(['Paris', '<think>Lyon?</think>\n\nParis']);
});

it.each([
  [{ stopReason: 'request_too_long', tooLong: '9000 > 8192' }, 'too long: 9000 > 8192'],
  [{ stopReason: 'refusal', text: 'Paris is' }, 'content filter'],
])('gives no answer, and says why, for %j', async (reply, why) => {
  expect(await run(textTask(), () => reply)).toMatchObject({
    output: '',
    fault: { why: expect.stringContaining(why) },
  });
});

it("rejects when there is no reply, since that is not the prompt's fault", async () => {
  expect(await refusal(() => runner.run(HARNESS, textTask(), 0, async () => []))).toContain('Task 1 needs a reply');
});

it('poses a code task without its tests, and takes each file from a reply', async () => {
  const manifest = { solutionFiles: ['solution.mjs', 'two.mjs'], constraints: ['No loops.'] };
  const [{ task }] = loadTasks(taskFolder('a', manifest, { 'starter/two.mjs': '// Stub\n' }), 'b');
  const code = ["import { two } from './two.mjs';\nexport const double = (n) => n * two;", 'export const two = 2;'];
  const { replies, bought } = keptReplies(() => `Here:\n\`\`\`js\n${code[bought.length]}\n\`\`\`\nDone.`);
  const trial = await runner.run(HARNESS, task, 0, replies);
  expect(trial.files.map(({ path, contents }) => [path, contents.trim()])).toEqual([
    ['solution.mjs', code[0]],
    ['two.mjs', code[1]],
  ]);
  expect(trial.usage).toEqual({ inputTokens: 20, outputTokens: 10 });
  const [first, second] = bought.map(({ call }) => call.messages[0].content);
  expect(bought[0].call).toEqual(promptCall(HARNESS, task));
  expect(first).toMatch(/Double a number.*double\(n\).*No loops.*Stub.*solution\.mjs.*fenced code block/s);
  expect(first).not.toContain('assert');
  expect(second).toContain(code[0]);
});
