// A folder with two prompts and a table of sums, and a stand-in model that is right as often as its prompt says.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { afterAll, beforeEach } from 'vitest';
import { startChatApi } from '../../model/testing/chat-api.ts';
import { scratchCli } from './cli.ts';

export const sums = (count, expected = (n) => 2 * n) =>
  ['input,expected', ...Array.from({ length: count }, (_, n) => `Double ${n},${expected(n)}`)].join('\n');

export const systemOf = ({ body }) => body.messages.find(({ role }) => role === 'system')?.content ?? '';

/** Under "skill N" it is right on N tasks of every 4. */
export function doubles(request) {
  const n = Number(/\d+/.exec(request.prompt));
  return n % 4 < Number(/skill (\d)/.exec(systemOf(request))?.[1] ?? 0) ? String(2 * n) : 'no idea';
}

/** Call it at the top of a test file. Each test starts with nothing kept, and with `doubles` as the model. */
export async function compareDesk() {
  const api = await startChatApi(doubles);
  afterAll(() => api.stop());
  const env = { OPENAI_BASE_URL: `${api.url}/v1` };
  const cli = scratchCli(env);
  beforeEach(() => {
    api.reset(doubles);
    env.PETRI_STATE = join(cli.dir, `state-${randomUUID()}`);
    cli.write({ 'a.md': 'skill 1\n', 'b.md': 'skill 4\n', 'data.csv': sums(24) });
  });
  /** The sides come first in `line`, and later options replace the usual ones. */
  function args(line) {
    const words = line.split(' ');
    const model = words.includes('--model') ? [] : ['--model', 'openai:small'];
    return ['compare', '--tasks', 'data.csv', ...model, ...words];
  }
  return {
    api,
    cli,
    env,
    args,
    run: (line, options) => cli.run(args(line), options),
    json: (line, options) => cli.json(args(line), options),
  };
}
