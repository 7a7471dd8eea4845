// What one version of a large agent tree costs its host, and how the time to its check follows the size of the bench.

import { mock } from 'node:test';
import { everyRun, solveAll } from '../../bench/evaluate/solve.ts';
import { replyTo } from '../../cli/demo/agent-sample.ts';
import { readBench } from '../../cli/files/folders.ts';
import { packagePath } from '../../cli/files/package.ts';
import { referenceAgent } from '../../cli/workspace/contract.ts';
import { benchOf, treeSettings } from '../../client/owner.ts';
import { AGENT_FEEDBACK, AGENT_SETTINGS } from '../../fixtures/agent/tree.ts';
import { splitTape } from '../../model/tape.ts';
import type { MissingReply } from '../../sandbox/api.ts';
import { byteLength } from '../../schema/bytes.ts';
import { seal } from '../../schema/envelope.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { randomSeed, signerFromSeed } from '../../schema/keys.ts';
import type { Message, TreeCreated } from '../../schema/messages.ts';
import { type PetriObject, pack } from '../../schema/objects.ts';
import { DEFAULT_RUNS } from '../../schema/settings.ts';
import type { Reply } from '../../schema/tape.ts';
import type { Task } from '../../schema/task.ts';
import { draftVersion } from '../../tree/rules/submission.ts';
import { hostSigner } from '../../worker/db/host-key.ts';
import { simulate } from '../../worker/jobs/check/testing/consumers.ts';
import { askNew } from '../../worker/ledger/remote.ts';
import { type CountedHost, type Counts, countedHost } from '../tools/counted-host.ts';
import { duration, type Figure, round } from '../tools/figures.ts';
import type { Run } from '../tools/run.ts';
import { bundledWorker, newFolder, withServer } from '../tools/server.ts';

const { tree } = AGENT_SETTINGS;

/** The most that Cloudflare gives one queue. */
const CONSUMERS = 250;

const D1_BYTES = 10e9;

/** The root solves nothing, so that the agent's traces are new and its check runs the leak probes. */
const IDLE = 'export const solve = async () => ({ files: [] });\n';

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

interface Measured {
  tape: Counts;
  check: Counts;
  /** The longest chain of parts, in CPU time. */
  pathMs: number;
}

async function measure(host: CountedHost, recorded: Recorded[]): Promise<Measured> {
  const { platform } = host;
  const owner = await signerFromSeed(randomSeed());
  const tasks = recorded.map(({ task }) => task);
  const settings = await settingsFor(platform, tasks);
  async function append(body: Message, objects: PetriObject[]): Promise<void> {
    await askNew(platform, tree, 'append', { envelope: await seal(owner, body), objects: objects.map(pack) });
  }
  async function check(parent: string, harness: SourceFile[]): Promise<{ id: string; pathMs: number }> {
    const idea = { area: 'loop', motif: 'agent', hypothesis: 'An agent with tools passes more tasks.' } as const;
    const { body, objects } = draftVersion({ tree, bench: settings.bench, parent, author: owner.pub }, idea, harness);
    await append(body, objects);
    const pathMs = await simulate(host, CONSUMERS);
    const { scoreBp, reason } = await askNew(platform, tree, 'version', body.node);
    if (scoreBp === undefined) throw new Error(`The version was not scored: ${reason}`);
    return { id: body.node, pathMs };
  }
  const since = (before: Counts, now = host.counts()): Counts => ({
    bytes: now.bytes - before.bytes,
    rowsRead: now.rowsRead - before.rowsRead,
    rowsWritten: now.rowsWritten - before.rowsWritten,
    bucketBytes: now.bucketBytes - before.bucketBytes,
    bucketReads: now.bucketReads - before.bucketReads,
    bucketWrites: now.bucketWrites - before.bucketWrites,
    messages: now.messages - before.messages,
    cpuMs: now.cpuMs - before.cpuMs,
  });

  const agent = await referenceAgent();
  await append(settings, [benchOf(tasks), ...tasks]);
  const idle = agent.map((file) => (file.path === 'harness/index.ts' ? { ...file, contents: IDLE } : file));
  const root = await check('root', idle);

  const beforeTape = host.counts();
  const replies = recorded.flatMap((each) => each.replies);
  for (const tape of splitTape(settings.model, replies))
    await append({ type: 'TapeRecorded', tree, tape: pack(tape).id, count: tape.replies.length, source: 'sample' }, [
      tape,
    ]);
  const tape = since(beforeTape);
  const beforeCheck = host.counts();
  const { pathMs } = await check(root.id, agent);
  return { tape, check: since(beforeCheck), pathMs };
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
  const megabytes = (bytes: number): string => `${round(bytes / 1e6)} MB`;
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
      from: `${megabytes(tape.bytes)} for ${round(replies.length)} replies, which are ${megabytes(byteLength(JSON.stringify(replies)))} as JSON; ${megabytes(check.bytes)} for its files, results and traces`,
    },
    rows('D1 rows written', 'rowsWritten'),
    rows('D1 rows read', 'rowsRead'),
    {
      name: "Such versions in D1's 10 GB",
      value: D1_BYTES / (tape.bytes + check.bytes),
      unit: 'versions',
      from: `${round(D1_BYTES / check.bytes)} if they need no new replies`,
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
