// A verifier's work on a command tree: which recorded trials to run again, and what their scores then show. The trials
// need processes, which only the CLI has, so it lends a `Replayer`.
import type { Evaluator } from '../bench/evaluate/evaluator.ts';
import { RepliesMissing } from '../bench/runners/wasm.ts';
import { compare, type Side as TrialSide } from '../bench/trial.ts';
import type { Sandbox } from '../sandbox/api.ts';
import { PetriError } from '../schema/errors.ts';
import { shortId } from '../schema/ids.ts';
import type { Replay } from '../schema/messages.ts';
import type { ObjectSource } from '../schema/objects.ts';
import { type ReportedRun, type Side, scoreOfRun } from '../schema/report.ts';
import type { LookResult } from '../schema/sealed.ts';
import type { TreeTask } from '../schema/tree-task.ts';
import { answerOf, type Result } from '../stats/rule.ts';
import { sum } from '../stats/statistics.ts';
import {
  buildReplayReport,
  LEAST_REPLAYED_PERCENT,
  replayShows,
  type Sides,
  weighReplay,
} from '../tree/rules/commands.ts';
import { readReport } from '../tree/rules/inspect.ts';
import type { TreeState } from '../tree/rules/state.ts';
import { resultOf, termsOf } from '../tree/rules/terms.ts';
import { type Look, numberOf, scoreOf, type Version } from '../tree/rules/version.ts';
import { lookResultOf, ruleOf } from './look-result.ts';
import type { Progress } from './saved-work.ts';
import type { SealedTasks } from './sealed-tasks.ts';

/** The tasks that trials were recorded on. */
export interface ReplayBench {
  tasks: readonly TreeTask[];
  /** Scores code and text tasks, with the judge's replies. */
  evaluator: Evaluator;
  /** For sealed tasks: where their files and trials are, and a secret to encrypt what is kept with. */
  sealed?: { objects: ObjectSource; secret: string };
}

/** One recorded trial, to be run again. */
export interface ReplayJob {
  version: Version;
  /** The version on the other side. */
  other: Version | undefined;
  task: string;
  run: number;
  recorded: ReportedRun;
  /** How many more times to test its output, even if its score is the recorded one. */
  retests: number;
}

/** A verifier's own result for a trial. `why` says why it did not replay, and is never given for a sealed task. */
export type Checked = ReportedRun & { why?: string | undefined; drift?: number | undefined };

/** Gives a result for each job, in order. It rejects when the fault is this machine's, so that nothing is signed. */
export type Replayer = (bench: ReplayBench, jobs: readonly ReplayJob[], progress?: Progress) => Promise<Checked[]>;

/** A trial that did not replay to its recorded score, or whose task is flaky. */
export interface Doubted {
  version: string;
  task: string;
  run: number;
  recordedBp: number;
  scoreBp: number;
  replayed: boolean;
  foreign: boolean;
  flaky: boolean;
  why?: string | undefined;
}

export interface Replayed {
  counts: Replay;
  shows: ReturnType<typeof replayShows>;
  doubted: Doubted[];
  /** The trials that replayed although their commands printed other things than were recorded. */
  drifted: number;
}

export function requireReplayer({ settings }: TreeState, replayer: Replayer | undefined): Replayer {
  if (replayer) return replayer;
  throw new PetriError(
    'refused',
    `${settings.tree} is a command tree. Its versions are programs, and a worker cannot start one. Verify it from a machine with a sandbox: \`petri verify --watch --run-commands\`.`,
  );
}

/** A flaky task may repeat its recorded luck here. So a task that the version gains is tested this often on each side. */
const TESTS_OF_A_GAIN = 4;

/** Runs both sides' recorded trials again. */
async function replaySides(
  replayer: Replayer,
  bench: ReplayBench,
  [version, baseline]: [Version, Version | undefined],
  recorded: Sides,
  progress: Progress | undefined,
): Promise<{ own: Sides } & Pick<Replayed, 'doubted' | 'drifted'>> {
  const totalOf = (side: Side, i: number): number => sum(side[i]?.runs.map(scoreOfRun) ?? []);
  const isGained = (i: number): boolean => !!baseline && totalOf(recorded.candidate, i) > totalOf(recorded.parent, i);
  const jobsOf = (side: Side, version: Version, other: Version | undefined): ReplayJob[] =>
    side.flatMap(({ task, runs }, i) =>
      runs.map((recorded, run) => {
        const retests = run === 0 && isGained(i) ? Math.max(0, TESTS_OF_A_GAIN - runs.length) : 0;
        return { version, other, task, run, recorded, retests };
      }),
    );
  const jobs = [
    ...jobsOf(recorded.candidate, version, baseline),
    ...(baseline ? jobsOf(recorded.parent, baseline, version) : []),
  ];
  const checked = await replayer(bench, jobs, progress);
  const doubted = jobs.flatMap(({ version, task, run, recorded }, i): Doubted[] => {
    const { replayed, foreign, flaky, why, ...result }: Checked = checked[i] ?? recorded;
    const scores = { recordedBp: scoreOfRun(recorded), scoreBp: scoreOfRun(result) };
    if (replayed && !flaky && scores.scoreBp === scores.recordedBp) return [];
    const marks = { replayed: replayed === true, foreign: foreign === true, flaky: flaky === true };
    return [{ version: numberOf(version), task, run, ...scores, ...marks, why }];
  });
  const drifted = checked.filter(({ replayed, drift }) => replayed && drift).length;
  const results = checked.map(({ why: _, drift: __, ...run }) => run);
  const take = (side: Side): Side => side.map(({ task, runs }) => ({ task, runs: results.splice(0, runs.length) }));
  return { own: { candidate: take(recorded.candidate), parent: take(recorded.parent) }, doubted, drifted };
}

/** Replays a scored version and its baseline on the public tasks, and builds the report of this machine's own numbers. */
export async function replayVersion(
  { state, objects }: { state: TreeState; objects: ObjectSource },
  replayer: Replayer,
  bench: ReplayBench,
  version: Version,
  progress?: Progress,
): Promise<ReturnType<typeof buildReplayReport> & Sides & { replay: Replayed }> {
  const recorded = await readReport(objects, scoreOf(version)?.report ?? '');
  const { own, ...found } = await replaySides(replayer, bench, [version, version.baseline], recorded, progress);
  const counts = weighReplay(own, recorded).replay;
  const replay = { ...found, counts, shows: replayShows(counts, version.baseline !== undefined) };
  return { ...buildReplayReport(termsOf(state.settings, version), version.id, own, recorded), ...own, replay };
}

/** What is wrong with a replay that would not count, in a sentence. */
export function replayProblem({ counts, shows }: Replayed, version: Version): string | undefined {
  const { trials, replayed, differing, parentReplayed, parentDiffering } = counts;
  const name = `${numberOf(version)} (${shortId(version.id)})`;
  const both = (ours: number, theirs: number): string =>
    `${ours} of its ${trials} trials${version.baseline ? ` and ${theirs} of its baseline's` : ''}`;
  if (shows === 'differs')
    return `The recording of ${name} does not reproduce: here ${both(differing, parentDiffering)} got another score, or are not that harness's.`;
  if (shows === 'scored')
    return `${name} was only scored again: ${both(replayed, parentReplayed)} replayed here, and it takes ${LEAST_REPLAYED_PERCENT}% of each.`;
  return undefined;
}

/**
 * What a verifier signs of a look at commands. The rounds follow from the recorded scores, and so do the published
 * totals, so that verifiers whose own numbers differ a little still sign the same.
 */
export async function replayCommandLook(
  { state, sandbox, replayer }: { state: TreeState; sandbox: Sandbox; replayer: Replayer },
  tasks: SealedTasks,
  look: Look,
  progress?: Progress,
): Promise<LookResult> {
  const { bench } = tasks;
  const at = { state, bench, look };
  const rule = ruleOf(at);
  await tasks.readTrials();
  const listed = ({ id }: Version, task: string, run: number): ReportedRun => {
    const found = tasks.trial(id, task, run, look.tapes);
    if (!found) throw new RepliesMissing();
    const { task: _, run: __, ...result } = found;
    return result;
  };
  const sideOf =
    (version: Version): TrialSide<TreeTask, Result> =>
    async ({ id }, runs) =>
      runs.map((run) => resultOf(listed(version, id, run)));
  const found = await compare(sideOf(look.against), sideOf(look.version), bench.tasks, rule).catch((error: unknown) => {
    if (!(error instanceof RepliesMissing)) throw error;
  });
  if (!found) return lookResultOf(at, undefined);

  const runsOf = (version: Version): Side =>
    bench.tasks.map(({ id }, i) => ({
      task: id,
      runs: (found.results[i]?.a ?? []).map((_, run) => listed(version, id, run)),
    }));
  const recorded = { candidate: runsOf(look.version), parent: runsOf(look.against) };
  const sealed = { objects: tasks.objects, secret: bench.salt };
  const replayed = { tasks: bench.tasks, evaluator: await tasks.evaluator(sandbox, look.tapes), sealed };
  const { own } = await replaySides(replayer, replayed, [look.version, look.against], recorded, progress);
  const { replay, candidate } = weighReplay(own, recorded);
  const shows = replayShows(replay, true);
  if (shows === 'differs') return lookResultOf(at, undefined);
  // To sign a failure would spend the look on what may be this machine's fault.
  if (shows === 'scored') {
    throw new PetriError(
      'environment',
      `Under ${LEAST_REPLAYED_PERCENT}% of the trials of the look at ${numberOf(look.version)} replayed on this machine, so nothing was signed of it. Another verifier may manage. If none does, the owner can end it with \`petri confirm --abandon\`.`,
    );
  }
  const claimed = lookResultOf(at, found);
  const results = candidate.map(({ runs }, i) => ({
    a: (own.parent[i]?.runs ?? []).map(resultOf),
    b: runs.map(resultOf),
  }));
  const holds = lookResultOf(at, { ...answerOf(rule, results), results }).passed;
  return claimed.passed && !holds ? { passed: false, results: claimed.results, undecided: true } : claimed;
}
