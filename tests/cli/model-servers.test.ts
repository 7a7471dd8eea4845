// What a model server's faults leave on a tape and in a score, through the real `petri record`.
import { afterAll, describe, expect, test } from 'vitest';
import { startResponsesApi } from '../../model/testing/responses-api.ts';
import { invalid } from '../../model/testing/stand-in.ts';
import { addTask } from '../kits/host.ts';
import { liveDesk, MODEL, program, solves, wanted } from '../kits/live.ts';

const { api: messagesApi, chatApi, cli, client, bareTree } = await liveDesk();
const responsesApi = await startResponsesApi();
afterAll(() => responsesApi.stop());

const counts = (input, output) => ({ input_tokens: input, output_tokens: output });
const PROTOCOLS = [
  { name: 'Messages', api: messagesApi, model: MODEL, usage: counts },
  {
    name: 'chat completions',
    api: chatApi,
    model: 'openai:a-model',
    usage: (input, output) => ({ prompt_tokens: input, completion_tokens: output }),
  },
  {
    name: 'Responses',
    api: responsesApi,
    model: 'openai:a-model',
    usage: counts,
    env: { OPENAI_BASE_URL: `${responsesApi.url}/openai/v1` },
  },
];

const LONG_TASK = { ...addTask(0), prompt: 'Add x + 0 up now. '.repeat(1400) };
const GROWS = `await ask();
  const why = await ask('x + 0 '.repeat(9000)).catch((error: Error) => error.name);
  return done(why === 'RequestTooLongError' ? await ask('Briefly: ' + task.prompt) : '');`;

/** A server whose context must hold the prompt and the allowance. */
const withContext = (limit) => (request) => {
  const { tokens, allowance } = request;
  if (tokens + allowance <= limit) return solves(request);
  return invalid(`You passed ${tokens} input tokens. However, the model's context length is only ${limit} tokens.`);
};

describe.each(PROTOCOLS)('$name', ({ api, model, usage, env }) => {
  function record({ args }, answer) {
    api.reset(answer);
    return cli.run(['record', 'root', ...args, '--json'], { env });
  }
  async function scoreWith(tree, answer) {
    const { code, stdout, stderr } = await record(tree, answer);
    expect(code, stderr).toBe(0);
    return JSON.parse(stdout);
  }

  test("a server's faults tape nothing and blame nobody, so the mended server's replies make the score", async () => {
    const tree = await bareTree({ model, tasks: [LONG_TASK] });
    const half = (more) => () => ({ text: 'function add(', ...more });
    for (const [answer, exit, cause] of [
      [half({ stopReason: 'network_error' }), 6, /not finished.*network_error/],
      [() => invalid('Provider returned error'), 6, /no version is blamed/],
      [withContext(4096), 5, /first request does not fit/],
      [half({ usage: usage(4096, 9) }), 5, /cuts prompts/],
      [half({ stopReason: 'max_tokens', usage: usage(7000, 1192) }), 5, /too little room/],
    ]) {
      expect(await record(tree, answer)).toMatchObject({ code: exit, stdout: expect.stringMatching(cause) });
    }
    expect(await tree.entries('TapeRecorded')).toEqual([]);
    expect((await scoreWith(tree, withContext(8192))).scoreBp).toBe(10_000);
  });

  test("a harness's own overflow rejects inside it, and replays with no server", async () => {
    const tree = await bareTree({ model, tasks: 1, root: GROWS });
    expect(await scoreWith(tree, withContext(8192))).toMatchObject({ scoreBp: 10_000, refusedCalls: 1 });
    api.reset(() => invalid('It was not to be called.'));
    expect((await cli.json(['verify', 'root', ...tree.args, '--no-sign'])).matches).toBe(true);
  });

  test.each([1, 2])(
    'in format %i, a content filter fails its task and no other, and the trace shows why',
    async (format) => {
      const tree = await bareTree({ model, ...(format === 1 && { format }) });
      const filtered = invalid('Filtered for violence.', { code: 'content_filter' });
      const cached = { ...usage(100, 9), cache_read_input_tokens: 50, prompt_cache_hit_tokens: 50 };
      const answer = ({ prompt }) => (wanted(prompt) === 1 ? filtered : { text: program(0), usage: cached });
      expect((await scoreWith(tree, answer)).scoreBp).toBe(5000);
      const [{ trace }] = (await tree.show('root')).failures;
      expect(JSON.stringify(await client.trace(trace))).toContain('Filtered for violence.');
    },
  );
});
