// Starts a real model server, records a root and a child through it, stops it, and verifies both from the tape.
// It is not part of CI. docs/models.md has the commands.

import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs, promisify } from 'node:util';
import { writeFolder } from '../cli/files/folders.ts';
import { percent } from '../schema/words.ts';
import { ROOT } from './build/stale.ts';
import { CHILD_HARNESS, LONG_PREFACE, ROOT_HARNESS, taskFiles } from './try-model/project.ts';
import { listening, startTap } from './try-model/tap.ts';

const USAGE = `Usage: npm run test:model -- --model [openai:]ID [--model ...] [--responses] [--too-small] [--streams DIR] -- SERVER COMMAND
In the command, {port} stands for the port on 127.0.0.1 that the server must listen on.`;
const START_SECONDS = 120;

const { values, positionals } = parseArgs({
  options: {
    model: { type: 'string', multiple: true },
    streams: { type: 'string' },
    responses: { type: 'boolean' },
    'too-small': { type: 'boolean' },
  },
  allowPositionals: true,
});
const { model: models = [], streams, responses, 'too-small': tooSmall } = values;
if (models.length === 0 || positionals.length === 0) {
  console.error(USAGE);
  process.exit(1);
}

const { port, close: freePort } = await listening();
freePort();
const [program = '', ...words] = positionals.map((word) => word.replaceAll('{port}', String(port)));
const server = spawn(program, words, { stdio: 'ignore' });
const serverEnded = once(server, 'exit');
const tap = await startTap(port);
const scratch = mkdtempSync(join(tmpdir(), 'petri-model-'));
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(PETRI|HEDERA|ANTHROPIC|OPENAI)_/.test(name)),
  ),
  PETRI_HOME: join(scratch, 'home'),
  ANTHROPIC_BASE_URL: `http://127.0.0.1:${tap.port}`,
  OPENAI_BASE_URL: `http://127.0.0.1:${tap.port}/v1${responses ? '/responses' : ''}`,
};

function run(tree: string, ...args: string[]): Promise<{ stdout: string }> {
  const command = [join(ROOT, 'bin/petri.js'), ...args, '--tree', tree, '--json'];
  return promisify(execFile)(process.execPath, command, { cwd: scratch, env });
}

const petri = async (tree: string, ...args: string[]): Promise<Record<string, unknown>> =>
  JSON.parse((await run(tree, ...args)).stdout);

async function serverReady(): Promise<void> {
  for (let waited = 0; waited < START_SECONDS && server.exitCode === null; waited++) {
    if ((await fetch(`http://127.0.0.1:${port}/v1/models`).catch(() => undefined))?.ok) return;
    await Promise.race([sleep(1000), serverEnded]);
  }
  throw new Error(`No server came up on port ${port}. Run its command alone to see why.\n${USAGE}`);
}

const init = (model: string, tree: string): Promise<unknown> =>
  petri(tree, 'init', tree, '--model', model, '--bench', 'tasks', '--harness', 'harness', '--runs', '1', '--solo');

async function requireStop(model: string, tree: string): Promise<void> {
  await init(model, tree);
  await assert.rejects(petri(tree, 'record', 'root', '--concurrency', '1'), { code: 5, stdout: /larger context/ });
  const { stdout: log } = await run(tree, 'log');
  assert.match(log, /TreeCreated/);
  assert.doesNotMatch(log, /TapeRecorded/);
  console.log(`${model}: the recording stopped, and nothing was taped.`);
}

async function record(model: string, tree: string): Promise<void> {
  const before = tap.answers.length;
  await init(model, tree);
  const root = await petri(tree, 'record', 'root', '--concurrency', '1');
  const idea = ['--area', 'loop', '--motif', 'run-tests', '--hypothesis', "The tests' outcome helps a second draft."];
  await petri(tree, 'propose', ...idea, '--dir', tree);
  writeFileSync(join(scratch, tree, 'harness/index.ts'), CHILD_HARNESS);
  const child = await petri(tree, 'submit', tree, '--mode', 'live', '--concurrency', '1');
  const answers = tap.answers.slice(before);
  const withCalls = answers.filter(({ body }) =>
    /"tool_calls": ?\[|"type": ?"(tool_use|function_call)"/.test(body),
  ).length;
  console.log(
    `${model}: ${answers.length} replies, ${withCalls} with tool calls. Root ${percent(Number(root.scoreBp))}, child ${percent(Number(child.scoreBp))}.`,
  );
  assert.ok(withCalls > 0, 'The model called no tool, so this run shows nothing about tools.');
}

function saveStreams(folder: string): void {
  mkdirSync(folder, { recursive: true });
  for (const [i, { path, body }] of tap.answers.entries())
    writeFileSync(join(folder, `${path.split('/').at(-1)}-${i}.sse`), body);
}

const trees = models.map((model, i) => ({ model, tree: `tree-${i}` }));
try {
  try {
    await writeFolder(scratch, [
      ...taskFiles(tooSmall ? LONG_PREFACE : ''),
      { path: 'harness/index.ts', contents: ROOT_HARNESS },
    ]);
    await serverReady();
    for (const { model, tree } of trees) await (tooSmall ? requireStop : record)(model, tree);
  } finally {
    tap.close();
    server.kill();
    if (streams) saveStreams(streams);
    await serverEnded;
  }
  for (const { model, tree } of tooSmall ? [] : trees) {
    for (const version of ['n000', 'n001']) {
      const { matches } = await petri(tree, 'verify', version, '--no-sign');
      assert.equal(matches, true, `${version} of ${model} does not replay as it was scored.`);
    }
    console.log(`${model}: both versions verify from the tape, with the server stopped.`);
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
