// What one version of a large agent tree costs its host, and how the time to its check follows the size of the bench.

import { mock } from 'node:test';
import { everyRun, solveAll } from '../../bench/evaluate/solve.ts';
import { replyTo } from '../../cli/demo/agent-sample.ts';
import { readBench } from '../../cli/files/folders.ts';
import { packagePath } from '../../cli/files/package.ts';
import { referenceAgent } from '../../cli/workspace/contract.ts';
import { benchOf, treeSettings } from '../../client/owner.ts';
import { AGENT_FEEDBACK, AGENT_SETTINGS } from '../../fixtures/agent/tree.ts';
import type { MissingReply } from '../../sandbox/api.ts';
import { byteLength } from '../../schema/bytes.ts';
import type { TreeCreated } from '../../schema/messages.ts';
import { DEFAULT_RUNS } from '../../schema/settings.ts';
import type { Reply } from '../../schema/tape.ts';
import type { Task } from '../../schema/task.ts';
import { hostSigner } from '../../worker/db/host-key.ts';
import { CONSUMERS, type CountedHost, countedHost, type Measured, measureVersion } from '../tools/counted-host.ts';
import { duration, type Figure, megabytes, round } from '../tools/figures.ts';
import type { Run } from '../tools/run.ts';
import { bundledWorker, newFolder, withServer } from '../tools/server.ts';

const { tree } = AGENT_SETTINGS;

const D1_BYTES = 10e9;

interface Recorded {
  task: Task;
  replies: Reply[];
}

/** Copies of the built-in tasks, each with a prompt of its own and so with replies and traces of its own. */
async function record({ platform }: CountedHost, count: number): Promise<Recorded[]> {
  const [builtIn, harness] = await Promise.all([readBench(packagePath('bench/tasks')), referenceAgent()]);
  const copies = Array.from({ length: count }, (_, copy) => builtIn.map((loaded) => ({ loaded, copy })));
  const recorded: Recorded[] = [];
  for (const { loaded, copy } of copies.flat().slice(0, count)) {
    const { id, prompt } = loaded.task;
    const task = { ...loaded.task, id: `${id}-${copy}`, prompt: `${prompt}\nCopy ${copy}.`, feedback: AGENT_FEEDBACK };
    const settings = await settingsFor(platform, [task]);
    const replies = async (missing: MissingReply[]) => missing.map((slot) => replyTo(slot, loaded, settings.model));
    const evaluator = { sandbox: platform.sandbox, settings, replies };
    const runs = await solveAll(evaluator, harness, task, everyRun(evaluator), settings.policy.fuel);
    recorded.push({ task, replies: runs.replies });
  }
  return recorded;
}

async function settingsFor(platform: CountedHost['platform'], tasks: Task[]): Promise<TreeCreated> {
  return treeSettings({ ...AGENT_SETTINGS, runs: DEFAULT_RUNS, tasks }, (await hostSigner(platform)).pub);
}

async function measure(host: CountedHost, recorded: Recorded[]): Promise<Measured> {
  const tasks = recorded.map(({ task }) => task);
  const replies = recorded.flatMap((each) => each.replies);
  return measureVersion(
    host,
    await settingsFor(host.platform, tasks),
    [benchOf(tasks), ...tasks],
    await referenceAgent(),
    replies,
  );
}

export async function checks(run: Run): Promise<Figure[]> {
  const [few, many] = run.quick ? [5, 20] : [50, 200];
  const script = await bundledWorker('d1-worker.ts');
  const withHost = <T>(use: (host: CountedHost) => Promise<T>): Promise<T> =>
    withServer(newFolder(run), async ({ url }) => use(await countedHost(url, tree)), script);
  // The host logs each check, which would break up the figures.
  const log = mock.method(console, 'log', () => {});
  const recorded = await withHost((host) => record(host, many));
  const { tape, check, pathMs } = await withHost((host) => measure(host, recorded));
  const small = await withHost((host) => measure(host, recorded.slice(0, few)));
  log.mock.restore();

  const replies = recorded.flatMap((each) => each.replies);
  const rows = (name: string, field: 'rowsRead' | 'rowsWritten'): Figure => ({
    name,
    value: tape[field] + check[field],
    unit: 'rows',
    from: `${round(tape[field])} for its tape, and ${round(check[field])} for the version and its check`,
  });
  return [
    {
      name: `CPU for a version's check, ${many} agent tasks`,
      value: check.cpuMs / 1000,
      unit: 's',
      from: `${DEFAULT_RUNS} runs, in ${check.messages} messages; ${duration(tape.cpuMs)} more to take its tape`,
    },
    {
      name: 'D1 storage for the version, with a tape of its own',
      value: (tape.bytes + check.bytes) / 1e6,
      unit: 'MB',
      from: `${megabytes(tape.bytes)} to index ${round(replies.length)} replies, which are ${megabytes(byteLength(JSON.stringify(replies)))} as JSON; the bucket takes ${megabytes(tape.bucketBytes)} for them, and ${megabytes(check.bucketBytes)} for its files, results and traces`,
    },
    rows('D1 rows written', 'rowsWritten'),
    rows('D1 rows read', 'rowsRead'),
    {
      name: "Such versions in D1's 10 GB",
      value: D1_BYTES / (tape.bytes + check.bytes),
      unit: 'versions',
      from: `${megabytes(tape.bytes + check.bytes)} each`,
    },
    {
      name: `Longest path to a check, ${many} tasks against ${few}`,
      value: pathMs / small.pathMs,
      // A quick run's checks fit one part each.
      target: run.quick ? undefined : { most: 1.5 },
      from: `${duration(pathMs)} against ${duration(small.pathMs)} of CPU with ${CONSUMERS} simulated consumers; one consumer needs ${duration(check.cpuMs)} against ${duration(small.check.cpuMs)}`,
    },
  ];
}
