// Usage: node compare-race.ts DIR PROMPTFOO [--quick] [--cpu]
// Gives `petri compare` and promptfoo the same work against one instant model, and prints what each took as JSON. It is
// a program of its own so that it can run, with the model, where there is no network but loopback.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { z } from 'zod';
import { packagePath } from '../../cli/files/package.ts';
import { exec, PEAK, peakIn, type Run, timed } from './run.ts';

export interface Race {
  tasks: number;
  promptfooMs: number[];
  /** On `tasks`, and on ten times as many. */
  small: Taken[];
  large: Taken[];
}

interface Taken {
  ms: number;
  megabytes: number;
}

const [dir = '', promptfoo = '', ...flags] = process.argv.slice(2);
const run: Run = { dir, quick: flags.includes('--quick'), cpu: flags.includes('--cpu'), corpus: undefined };
const PROMPTS = { a: 'Answer with the number alone.', b: 'Work carefully, and answer with the number alone.' };

const Asked = z.object({ stream: z.boolean().optional(), messages: z.array(z.object({ content: z.string() })) });
let calls = 0;

/** Under A it gets three tasks of five right, and under B four. */
const model = createServer(async (request, response) => {
  const { stream, messages } = Asked.parse(await json(request));
  const n = Number(/\d+/.exec(messages[1]?.content ?? ''));
  const isRight = n % 5 < (messages[0]?.content === PROMPTS.a ? 3 : 4);
  const message = { role: 'assistant', content: String(isRight ? 2 * n : -1) };
  const choices = [{ index: 0, [stream ? 'delta' : 'message']: message, finish_reason: 'stop' }];
  const usage = { prompt_tokens: 20, completion_tokens: 2, total_tokens: 22 };
  const body = JSON.stringify({ model: 'instant', choices, usage });
  calls++;
  response.setHeader('content-type', stream ? 'text/event-stream' : 'application/json');
  response.end(stream ? `data: ${body}\n\ndata: [DONE]\n\n` : body);
});
await once(model.listen(0, '127.0.0.1'), 'listening');
const { port } = z.object({ port: z.int() }).parse(model.address());

/** Runs a command in a new folder, with nothing kept, and checks that it called the model for every trial. */
async function take(tasks: number, files: Record<string, string>, args: string[], settings: NodeJS.ProcessEnv) {
  const cwd = mkdtempSync(join(dir, 'race-'));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  const endpoint = { OPENAI_BASE_URL: `http://127.0.0.1:${port}/v1`, OPENAI_API_KEY: 'dummy' };
  const env = { PATH: process.env.PATH, HOME: dir, TMPDIR: dir, ...endpoint, ...settings };
  let printed = { stdout: '', stderr: '' };
  calls = 0;
  const ms = await timed(run, async () => {
    printed = await exec(process.execPath, args, { cwd, env, maxBuffer: 2 ** 28 });
  });
  assert.equal(calls, 2 * tasks);
  return { ms, ...printed };
}

const table = (header: string, tasks: number): string =>
  [header, ...Array.from({ length: tasks }, (_, n) => `What is twice ${n}?,${2 * n}`)].join('\n');

async function petriOn(tasks: number): Promise<Taken> {
  const files = { 'a.md': PROMPTS.a, 'b.md': PROMPTS.b, 'data.csv': table('input,expected', tasks) };
  const command = 'compare a.md b.md --tasks data.csv --model openai:instant --runs 1 --concurrency 8'.split(' ');
  const { ms, stdout, stderr } = await take(
    tasks,
    files,
    ['--import', PEAK, packagePath('bin/petri.js'), ...command],
    {},
  );
  assert.match(stdout, /scores 80% against 60%/);
  return { ms, megabytes: peakIn(stderr) };
}

async function promptfooOn(tasks: number): Promise<number> {
  const chat = (content: string): string =>
    JSON.stringify([
      { role: 'system', content },
      { role: 'user', content: '{{input}}' },
    ]);
  const config = {
    prompts: ['file://a.json', 'file://b.json'],
    providers: ['openai:chat:instant'],
    tests: 'file://data.csv',
  };
  const files = {
    'a.json': chat(PROMPTS.a),
    'b.json': chat(PROMPTS.b),
    'data.csv': table('input,__expected', tasks),
    'promptfooconfig.json': JSON.stringify(config),
  };
  const command = 'eval -c promptfooconfig.json -j 8 --no-cache --no-share --no-table --no-progress-bar'.split(' ');
  const off = ['TELEMETRY', 'UPDATE', 'SHARING', 'REMOTE_GENERATION'].map((name) => [`PROMPTFOO_DISABLE_${name}`, '1']);
  const settings = { ...Object.fromEntries(off), PROMPTFOO_FAILED_TEST_EXIT_CODE: '0', NO_COLOR: '1' };
  const { ms, stdout } = await take(tasks, files, [promptfoo, ...command], settings);
  assert.match(stdout.replaceAll(',', ''), new RegExp(`\\b${(tasks * 7) / 5} passed`));
  return ms;
}

// A first small run of each makes promptfoo's database, and fills the caches of the disk and of Node's compiler.
await petriOn(5);
await promptfooOn(5);
const race: Race = { tasks: run.quick ? 50 : 500, promptfooMs: [], small: [], large: [] };
for (let round = 0; round < (run.quick ? 1 : 3); round++) {
  race.small.push(await petriOn(race.tasks));
  race.promptfooMs.push(await promptfooOn(race.tasks));
  race.large.push(await petriOn(10 * race.tasks));
}
model.close();
console.log(JSON.stringify(race));
