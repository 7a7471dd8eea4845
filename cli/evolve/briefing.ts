// Chooses the next rounds, and gathers what the proposer is told in each.
import type { Metric } from '../../schema/fields.ts';
import { isPrompt } from '../../schema/patch.ts';
import { patchLimits, SAMPLE_MODEL } from '../../schema/settings.ts';
import type { Trace } from '../../schema/trace.ts';
import type { VersionDetail } from '../../schema/views.ts';
import { tellingRun } from '../../tree/views/flips.ts';
import { readEvidence, readTrace, runIn } from '../../tree/views/traces.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import { commandHarnessOf } from '../files/command-harness.ts';
import { type Bounds, boundsText } from './bounds.ts';
import { type Briefing, SHOWN_TRACES, type Win } from './prompt.ts';
import { chooseMoves, type Leads, type Move, NO_LEADS } from './search.ts';
import { READ_TOOLS } from './tools.ts';

export interface Aim extends Bounds {
  proposer: string;
  metric: Metric;
  tools: boolean;
  headOnly?: boolean;
}

/** What a round knows that the tree does not. */
export type Circumstances = Pick<Briefing, 'setbacks' | 'siblings'>;

/** Being best on a task says nothing about cost. */
async function leadsOf({ client, name }: AuditedTree, { metric, headOnly }: Aim): Promise<Leads> {
  return headOnly || metric === 'tokens' ? NO_LEADS : client.frontier(name);
}

/** `unsubmitted` are this command's rounds that left no version, each with how many versions came before it. */
export async function nextMoves(
  tree: AuditedTree,
  aim: Aim,
  head: string,
  count: number,
  unsubmitted: readonly (Move & { after: number })[] = [],
): Promise<Move[]> {
  const made = tree.state.versions.flatMap(({ parent, merges, index }) => [
    ...(parent ? [{ parent: parent.id, merges: merges?.id }] : []),
    ...unsubmitted.filter(({ after }) => after === index + 1),
  ]);
  return chooseMoves(await leadsOf(tree, aim), head, made, count);
}

const RECENT_WINNERS = 4;
const SHOWN_WINS = 2;
const SHOWN_PASSES = 2;

async function runOf(
  { client }: AuditedTree,
  version: VersionDetail,
  task: string,
  run: number,
): Promise<Trace | undefined> {
  const trace = await readTrace(client.objects, version, task);
  const kept = runIn(trace, run);
  return trace && kept && { ...trace, failures: [kept], passes: [] };
}

/** The latest wins and candidates, each on a task that it gained. A task that the parent still fails comes first. */
async function winsFor(tree: AuditedTree, { failures }: VersionDetail): Promise<Win[]> {
  const { client, name, state } = tree;
  const latest = state.versions
    .filter(({ parent, status, code }) => parent && (status === 'accepted' || code === 'UNCONFIRMED'))
    .slice(-RECENT_WINNERS)
    .reverse();
  const views = await Promise.all(latest.map(({ id }) => client.version(name, id)));
  const failing = new Set(failures.map(({ task }) => task));
  const gains = views
    .flatMap((view) =>
      view.tasks.filter(({ change }) => change === 'gained').map((row, place) => ({ view, row, place })),
    )
    .sort((a, b) => Number(failing.has(b.row.task)) - Number(failing.has(a.row.task)) || a.place - b.place);
  const wins: Win[] = [];
  for (const { view, row } of gains.slice(0, SHOWN_WINS)) {
    const baseline = await client.version(name, view.baseline ?? view.parent);
    const [won, lost] = await Promise.all([view, baseline].map((side) => runOf(tree, side, row.task, tellingRun(row))));
    // Formats 1 and 2 keep no run that passed.
    if (!won || !lost) continue;
    const diff = await client.diff(name, view.id, baseline.id);
    wins.push({ winner: view.number, baseline: baseline.number, diff, won, lost });
  }
  return wins;
}

export async function briefingOn(
  tree: AuditedTree,
  parent: string,
  aim: Aim,
  circumstances: Circumstances = { setbacks: [], siblings: 0 },
): Promise<Briefing> {
  const { client, name, state } = tree;
  const { metric, tools } = aim;
  const { commands, textTasks = 0 } = state.settings;
  const view = await client.version(name, parent);
  const worst = view.failures.toSorted((a, b) => b.failedRuns - a.failedRuns).slice(0, SHOWN_TRACES);
  const passed = metric === 'tokens' ? (await readEvidence(client.objects, view)).passes.slice(0, SHOWN_PASSES) : [];
  const read = (listed: readonly { trace: string }[]) => Promise.all(listed.map(({ trace }) => client.trace(trace)));
  const [{ text: digest }, files, traces, passes, wins] = await Promise.all([
    client.digest(name),
    client.files(name, parent),
    read(worst),
    read(passed),
    winsFor(tree, view),
  ]);
  const isPreset = commands && 'agent' in commandHarnessOf(files, view.number).manifest;
  return {
    kind: isPreset ? 'preset' : commands ? 'command' : isPrompt(files) ? 'prompt' : 'wasm',
    tasks: { text: textTasks > 0, tested: textTasks < (await tree.taskSource()).length },
    bounds: commands && boundsText(files, aim),
    digest,
    parent: view.number,
    files,
    traces,
    wins,
    passes,
    metric,
    tools: tools ? READ_TOOLS : undefined,
    recordable: state.settings.model !== SAMPLE_MODEL,
    ...circumstances,
    limits: patchLimits(state.settings.policy),
    engine: state.settings.engine,
  };
}
