// What one version of a long agent takes in D1 and in the bucket, against what release 0.2 would have stored.

import { DatabaseSync } from 'node:sqlite';
import { mock } from 'node:test';
import { everyRun, solveAll } from '../../bench/evaluate/solve.ts';
import { referenceAgent } from '../../cli/workspace/contract.ts';
import { benchOf, treeSettings } from '../../client/owner.ts';
import type { MissingReply } from '../../sandbox/api.ts';
import { canonical } from '../../schema/canonical.ts';
import type { SourceFile } from '../../schema/fields.ts';
import type { Reply } from '../../schema/tape.ts';
import type { Task } from '../../schema/task.ts';
import type { Trace } from '../../schema/trace.ts';
import { hostSigner } from '../../worker/db/host-key.ts';
import { readMigrations } from '../../worker/db/testing/migrations.ts';
import { type CountedHost, countedHost, measureVersion } from '../tools/counted-host.ts';
import { type Figure, megabytes, round } from '../tools/figures.ts';
import { code, prose } from '../tools/real-text.ts';
import type { Run } from '../tools/run.ts';
import { bundledWorker, newFolder, withServer } from '../tools/server.ts';

const TREE = 'long';
const [RUNS, TURNS] = [3, 20];

/** With these, a full run takes 76 MB as release 0.2 stored it. */
const [SAID_CHARS, WRITTEN_CHARS, FILE_CHARS] = [300, 1110, 600];

const AGENT: SourceFile = {
  path: 'harness/index.ts',
  contents: `import type { Solve } from './contract.js';

export const solve: Solve = async (task, ctx) => {
  const chat = ctx.model.chat({ tools: [{ name: 'edit', description: 'Edits.', inputSchema: { type: 'object' } }] });
  let reply = await chat.send(task.prompt);
  for (let [call] = reply.toolCalls; call; [call] = reply.toolCalls)
    reply = await chat.send([{ id: call.id, content: ctx.workspace.read(Object(call.input).path) ?? '' }]);
  return { files: [{ path: task.entryFile, contents: reply.text }] };
};
`,
};

/** Each turn of a run gets another of these files back as its tool's result. */
function tasksOf(count: number): Task[] {
  const [words, source] = [prose(), code()];
  return Array.from({ length: count }, (_, n) => ({
    protocol: 'petri/task/1',
    id: `task-${n}`,
    title: `Task ${n}`,
    prompt: `${n}. ${words(600)}`,
    format: 'script',
    entry: 'solution.js',
    exports: [{ name: 'answer', signature: 'answer()' }],
    constraints: [],
    starter: Array.from({ length: TURNS }, (_, turn) => ({ path: `${turn}.txt`, contents: source(FILE_CHARS) })),
    test: `require('node:assert').strictEqual(answer(), ${n});`,
    fuel: 1e7,
  }));
}

/** Every turn but the last says something and writes some code. Half of the runs then pass. */
function model(): (task: number, slot: MissingReply) => Reply {
  const [words, source] = [prose(), code()];
  return (task, { request, run, repeat, call }) => {
    const turn = (call.messages.length - 1) / 2;
    const slot = { request, run, repeat, inputTokens: 600 * turn + task, outputTokens: 300 + ((task * turn) % 97) };
    if (turn === TURNS - 1)
      return { ...slot, stopReason: 'end_turn', text: `function answer() { return ${task + ((task + run) % 2)}; }` };
    const input = JSON.stringify({ path: `${turn}.txt`, contents: source(WRITTEN_CHARS) });
    const toolCalls = [
      { id: `call_${crypto.randomUUID().replaceAll('-', '').slice(0, 24)}`, name: 'edit', arguments: input },
    ];
    return { ...slot, stopReason: 'tool_use', text: words(SAID_CHARS), toolCalls };
  };
}

/** The same objects in release 0.2's tables, which held every reply twice, and the traces only of runs that failed. */
function oldBytes(objects: readonly string[]): number {
  const sqlite = new DatabaseSync(':memory:');
  sqlite.exec(readMigrations()[0]?.text ?? '');
  const insert = sqlite.prepare('insert into objects values (hex(randomblob(32)), ?)');
  const index = sqlite.prepare(`insert into replies select '${TREE}', value ->> 'request', value ->> 'run',
    value ->> 'repeat', 1, value from json_each(?, '$.replies')`);
  for (const body of objects) {
    const { passes: _, ...kept }: Partial<Trace> = JSON.parse(body);
    insert.run(canonical(kept));
    index.run(body);
  }
  return Number(sqlite.prepare('select page_count * page_size as n from pragma_page_count, pragma_page_size').get()?.n);
}

async function measure(host: CountedHost, count: number): Promise<Figure[]> {
  const { platform } = host;
  const tasks = tasksOf(count);
  const budget = { calls: TURNS, tokens: 1e6, sandboxRuns: 0 };
  const settings = treeSettings({ tree: TREE, tasks, runs: RUNS, budget }, (await hostSigner(platform)).pub);
  const contract = (await referenceAgent()).filter(({ path }) => path === 'harness/contract.ts');
  const harness = [...contract, AGENT];
  const answer = model();
  const replies: Reply[] = [];
  for (const [n, task] of tasks.entries()) {
    const ask = async (missing: MissingReply[]) => missing.map((slot) => answer(n, slot));
    const evaluator = { sandbox: platform.sandbox, settings, replies: ask };
    replies.push(...(await solveAll(evaluator, harness, task, everyRun(evaluator), settings.policy.fuel)).replies);
  }
  if (replies.length !== count * RUNS * TURNS) throw new Error(`The agent got ${replies.length} replies.`);

  const { tape, check, stored } = await measureVersion(host, settings, [benchOf(tasks), ...tasks], harness, replies);
  const total = (field: keyof typeof tape): number => tape[field] + check[field];
  const most = (size: number) => ({ most: (size * count) / 300 });
  return [
    {
      name: `D1 for a version of ${count} tasks, ${RUNS} runs and ${TURNS} turns`,
      value: total('bytes') / 1e6,
      unit: 'MB',
      target: most(1),
      from: `${round(replies.length)} replies; release 0.2 would take ${megabytes(oldBytes(stored))}; ${round(total('rowsWritten'))} rows written and ${round(total('rowsRead'))} read`,
    },
    {
      name: 'D1 and the bucket together',
      value: (total('bytes') + total('bucketBytes')) / 1e6,
      unit: 'MB',
      target: most(10),
      from: `${megabytes(tape.bucketBytes)} of tapes and ${megabytes(check.bucketBytes)} of traces and results, from ${megabytes(Buffer.byteLength(stored.join('')))} of JSON; ${round(total('bucketWrites'))} writes and ${round(total('bucketReads'))} reads`,
    },
  ];
}

export async function storage(run: Run): Promise<Figure[]> {
  // The host logs each check, which would break up the figures.
  const log = mock.method(console, 'log', () => {});
  const script = await bundledWorker('d1-worker.ts');
  const figures = await withServer(
    newFolder(run),
    async ({ url }) => measure(await countedHost(url, TREE), run.quick ? 30 : 300),
    script,
  );
  log.mock.restore();
  return figures;
}
