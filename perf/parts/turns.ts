// What a long loop costs, and what engine 2 costs a harness that makes one call.

import { readFileSync } from 'node:fs';
import { evaluate, type Step } from '../../bench/evaluate/evaluate.ts';
import type { Evaluator } from '../../bench/evaluate/evaluator.ts';
import type { TaskSummary } from '../../bench/evaluate/scoring.ts';
import { readBench, readHarness } from '../../cli/files/folders.ts';
import { packagePath } from '../../cli/files/package.ts';
import { startScratchServer } from '../../cli/local/state-folder.ts';
import { Connection } from '../../client/connection.ts';
import { workerSandbox } from '../../client/sandbox.ts';
import { ReplyIndex } from '../../model/tape.ts';
import type { MissingReply, Sandbox } from '../../sandbox/api.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { pack } from '../../schema/objects.ts';
import { defaultPolicy } from '../../schema/settings.ts';
import type { Reply } from '../../schema/tape.ts';
import type { Task } from '../../schema/task.ts';
import { median } from '../../stats/statistics.ts';
import { duration, type Figure, round } from '../tools/figures.ts';
import type { Run } from '../tools/run.ts';
import { heapAfter } from '../tools/tape-heap.ts';

const RUNS = 5;
const KB = 'x'.repeat(1024);
const REPLY = { stopReason: 'end_turn', inputTokens: 500, outputTokens: 250 };

const LOOP = `export async function solve(task, ctx) {
  const chat = ctx.model.chat({ tools: [{ name: 'read', description: 'Reads.', inputSchema: { type: 'object' } }] });
  let reply = await chat.send(task.prompt);
  while (reply.toolCalls.length > 0) reply = await chat.send([{ id: 'a', content: chat.turns.length + '${KB}' }]);
  return { files: [] };
}`;

interface Replay {
  tapeBytes: number;
  traceBytes: number;
  again(): Promise<unknown>;
}

/** Records a harness against a model that is a function, so that it can then be replayed from memory. */
async function recorded(
  sandbox: Sandbox,
  engine: number,
  harness: SourceFile[],
  tasks: Task[],
  calls: number,
  answer: (missing: MissingReply) => Pick<Reply, 'text' | 'toolCalls'>,
): Promise<Replay> {
  const budget = { calls, tokens: 1000 * calls, sandboxRuns: 0 };
  const settings = {
    tree: 'perf',
    model: 'sample',
    engine,
    runs: RUNS,
    budget,
    policy: defaultPolicy(tasks.length, RUNS, budget),
  };
  const tape = new ReplyIndex();
  const sizes = { tapeBytes: 0, traceBytes: 0 };
  const replies: Evaluator['replies'] = async (missing) => {
    const made = missing.map((slot) => ({
      request: slot.request,
      run: slot.run,
      repeat: slot.repeat,
      ...REPLY,
      ...answer(slot),
    }));
    sizes.tapeBytes += JSON.stringify(made).length;
    tape.add(made);
    return made;
  };
  const take = async ({ run }: Step): Promise<TaskSummary> => {
    const { summary, trace } = await run();
    sizes.traceBytes += trace ? pack(trace).body.length : 0;
    return summary;
  };
  await evaluate({ sandbox, settings, replies }, { candidate: { harness }, take }, tasks);
  async function again(): Promise<void> {
    const { end } = await evaluate({ sandbox, settings, replies: tape.source }, { candidate: { harness } }, tasks);
    if (end !== 'scored') throw new Error(`A replay ended as ${end}.`);
  }
  return { ...sizes, again };
}

/** The median CPU time of each, in this process and in workerd together. They take turns. */
async function cpuOf(pid: number | undefined, rounds: number, replays: Replay[]): Promise<number[]> {
  function now(): number {
    const { user, system } = process.cpuUsage();
    return (user + system) / 1000 + Number(readFileSync(`/proc/${pid}/schedstat`, 'utf8').split(' ')[0]) / 1e6;
  }
  const times = replays.map((): number[] => []);
  for (let turn = 0; turn < rounds; turn++) {
    for (const [i, { again }] of replays.entries()) {
      const start = now();
      await again();
      times[i]?.push(now() - start);
    }
  }
  return times.map(median);
}

export async function turns(run: Run): Promise<Figure[]> {
  const tasks = (await readBench(packagePath('bench/tasks'))).map(({ task }) => task);
  const server = await startScratchServer();
  const sandbox = workerSandbox(new Connection(server));
  const rounds = run.quick ? 3 : 7;
  try {
    const loopOf = (count: number): Promise<Replay> =>
      recorded(
        sandbox,
        2,
        [{ path: 'harness/index.ts', contents: LOOP }],
        tasks.slice(0, 2),
        count,
        ({ call, run }) => ({
          text: `${run} ${KB}`,
          toolCalls: call.messages.length < 2 * count - 1 ? [{ id: 'a', name: 'read', arguments: '{}' }] : undefined,
        }),
      );
    const short = await loopOf(16);
    const long = await loopOf(128);
    const [shortMs = 0, longMs = 0] = await cpuOf(server.pid, rounds, [short, long]);

    const baseline = await readHarness(packagePath('sandbox/engine1/harness'));
    const oneCall = (engine: number): Promise<Replay> =>
      recorded(sandbox, engine, baseline, tasks, 8, ({ run }) => ({ text: `export const run = ${run};` }));
    const [oldMs = 0, newMs = 0] = await cpuOf(server.pid, 3 * rounds, [await oneCall(1), await oneCall(2)]);

    const smallMb = await heapAfter(40);
    const largeMb = await heapAfter(run.quick ? 80 : 400);
    const sizes = (field: 'tapeBytes' | 'traceBytes'): Pick<Figure, 'value' | 'target' | 'from'> => ({
      value: long[field] / short[field],
      target: { most: 10 },
      from: `${round(short[field] / 1024)} KB to ${round(long[field] / 1024)} KB`,
    });
    return [
      {
        name: 'CPU to replay 128 turns, against 16',
        value: longMs / shortMs,
        target: { most: 10 },
        from: `${duration(shortMs)} to ${duration(longMs)}`,
      },
      { name: 'The tape, likewise', ...sizes('tapeBytes') },
      { name: 'The traces, likewise', ...sizes('traceBytes') },
      {
        name: 'CPU for a one-call harness, engine 2 against engine 1',
        value: newMs / oldMs,
        target: { most: 1 },
        from: `${duration(newMs)} against ${duration(oldMs)}`,
      },
      {
        name: "A verifier's memory, for a longer tape",
        value: largeMb / smallMb,
        target: { most: 1.2 },
        from: `${round(smallMb)} MB for 40 MB of tape; ${round(largeMb)} MB for ${run.quick ? 80 : 400} MB`,
      },
    ];
  } finally {
    await server.stop?.();
  }
}
