// The rules of a command tree. The host cannot run its versions, so a recorder signs their trials, and each verifier
// replays them and reports numbers of its own.
import { canonical } from '../../schema/canonical.ts';
import { Blob } from '../../schema/command-task.ts';
import { type Measurement, Replay, type TreeCreated } from '../../schema/messages.ts';
import { type ObjectSource, readObject } from '../../schema/objects.ts';
import { type RecordedRun, Recording, StoredTrial, spendingOf } from '../../schema/recording.ts';
import { type Failure, type Passing, type ReportedRun, type Side, scoreOfRun } from '../../schema/report.ts';
import { Bench } from '../../schema/task.ts';
import { Trace } from '../../schema/trace.ts';
import { Harness } from '../../schema/version.ts';
import { buildReport, type Measured, measure } from './measure.ts';
import { need } from './refuse.ts';
import type { TreeState } from './state.ts';
import type { Terms } from './terms.ts';

export const LEAST_REPLAYED_PERCENT = 90;
export const MOST_DIFFERING_PERCENT = 5;
const MOST_FLAKY_PERCENT = 10;

/** A version's results, and its baseline's. */
export interface Sides {
  candidate: Side;
  parent: Side;
}

/** Throws unless each listed trial is what the recording says, and spent what it says. Gives the trials. */
export async function inspectRecording(
  { bench, model, runs, prices }: TreeCreated,
  { harness, trials, failures = [], passes = [] }: Recording,
  source: ObjectSource,
): Promise<StoredTrial[]> {
  await readObject(source, harness, Harness);
  const tasks = new Map((await readObject(source, bench, Bench)).tasks.map(({ id, object }) => [id, object]));
  need(new Set(trials.map(slotOf)).size === trials.length, 'The recording lists one run of a task twice.');
  for (const { task, trace } of [...failures, ...passes])
    need((await readObject(source, trace, Trace)).task === task, `The trace of task ${task} is another task's.`);
  return Promise.all(
    trials.map(async (listed) => {
      const { task, run, tokens, outputTokens, cost } = listed;
      const trial = await readObject(source, listed.trial, StoredTrial);
      for (const blob of trial.more ?? []) await readObject(source, blob, Blob);
      const name = `Run ${run} of task ${task}`;
      need(tasks.has(task) && run < runs, `${name} is not one of this tree's.`);
      need(trial.harness === harness, `${name} is a trial of another harness.`);
      need(trial.task === tasks.get(task) && trial.run === run, `${name} is a trial of another task or run.`);
      need(trial.model === model, `${name} is a trial of model ${trial.model}, and not of ${model}.`);
      need(
        listed.scoreBp === undefined || listed.outcome === 'fail',
        `${name} has a partial score, and is no \`fail\`.`,
      );
      const spent = spendingOf(trial, prices);
      need(!prices || spent.cost !== undefined, `${name} called a model that has no price.`);
      need(
        canonical(spent) === canonical({ tokens, outputTokens, cost }),
        `${name} spent ${canonical(spent)} by its bills.`,
      );
      return trial;
    }),
  );
}

const slotOf = ({ task, run }: Pick<RecordedRun, 'task' | 'run'>): string => `${run} ${task}`;

/** The ids of a harness's recordings, among the tree's first `tapes` tapes. */
export const recordingsOf = (state: TreeState, harness: string | undefined, tapes = state.tapes.length): string[] =>
  state.tapes.flatMap((tape) => (harness && tape.harness === harness && tape.index < tapes ? tape.id : []));

export interface Recorded {
  /** Whole only when nothing is missing. */
  side: Side;
  missing: { task: string; run: number }[];
  failures: Failure[];
  passes: Passing[];
}

/** Joins a harness's recordings, in their order. The first word on each run stands, so nobody can draw again. */
export async function readRecorded(
  { bench, runs }: Pick<TreeCreated, 'bench' | 'runs'>,
  recordings: readonly Recording[],
  source: ObjectSource,
): Promise<Recorded> {
  const firstBy = <T>(all: T[], key: (one: T) => string) => new Map(all.toReversed().map((one) => [key(one), one]));
  const trials = firstBy(
    recordings.flatMap((one) => one.trials),
    slotOf,
  );
  const failed = firstBy(
    recordings.flatMap((one) => one.failures ?? []),
    ({ task }) => task,
  );
  const passed = firstBy(
    recordings.flatMap((one) => one.passes ?? []),
    ({ task }) => task,
  );
  const recorded: Omit<Recorded, 'side'> = { missing: [], failures: [], passes: [] };
  const side = (await readObject(source, bench, Bench)).tasks.map(({ id: task }) => {
    const results = Array.from({ length: runs }, (_, run) => run).flatMap((run): ReportedRun[] => {
      const listed = trials.get(slotOf({ task, run }));
      if (!listed) {
        recorded.missing.push({ task, run });
        return [];
      }
      const { task: _, run: __, ...result } = listed;
      return [result];
    });
    const failedRuns = results.filter(({ outcome }) => outcome !== 'pass').length;
    const [failure, pass] = [failed.get(task), passed.get(task)];
    if (failedRuns > 0 && failure) recorded.failures.push({ ...failure, failedRuns });
    if (failedRuns === 0 && pass) recorded.passes.push(pass);
    return { task, runs: results };
  });
  return { side, ...recorded };
}

export const readRecordings = (source: ObjectSource, ids: readonly string[]): Promise<Recording[]> =>
  Promise.all(ids.map((id) => readObject(source, id, Recording)));

/** Whether a verifier's side is about the recorded trials, with their spending. Only its scores are its own. */
export function followsRecord(own: Side, recorded: Side): boolean {
  const fixed = (side: Side): string =>
    canonical(
      side.map(({ runs }) =>
        runs.map(({ trial, tokens, outputTokens, cost }) => ({ trial, tokens, outputTokens, cost })),
      ),
    );
  return fixed(own) === fixed(recorded);
}

/**
 * Sets a verifier's results beside the recorded ones. A flaky task says nothing of either side, so it counts as a tie
 * and as no difference. That excuses few tasks, or a flaky version could hide its losses. The sides may have any number
 * of runs of each task, so this serves a look too.
 */
export function weighReplay(own: Sides, recorded: Sides): { replay: Replay; candidate: Side } {
  const marked = own.candidate.map((task, i) =>
    [...task.runs, ...(own.parent[i]?.runs ?? [])].some(({ flaky }) => flaky),
  );
  const count = marked.filter(Boolean).length;
  const flaky = count <= Math.ceil((marked.length * MOST_FLAKY_PERCENT) / 100) ? count : 0;
  const isTie = (task: number): boolean => flaky > 0 && marked[task] === true;
  const tally = (side: Side, record: Side): [number, number] => {
    let [replayed, differing] = [0, 0];
    for (const [task, { runs }] of side.entries())
      for (const [i, run] of runs.entries()) {
        const claimed = record[task]?.runs[i];
        if (run.replayed && !run.foreign) replayed++;
        if (run.foreign || !claimed || (!isTie(task) && scoreOfRun(run) !== scoreOfRun(claimed))) differing++;
      }
    return [replayed, differing];
  };
  const [replayed, differing] = tally(own.candidate, recorded.candidate);
  const [parentReplayed, parentDiffering] = tally(own.parent, recorded.parent);
  const candidate = own.candidate.map(({ task, runs }, i) => ({
    task,
    runs: runs.map((run, r) => {
      const theirs = isTie(i) && own.parent[i]?.runs[r];
      return theirs ? { ...run, outcome: theirs.outcome, scoreBp: theirs.scoreBp } : run;
    }),
  }));
  const trials = candidate.flatMap(({ runs }) => runs).length;
  return { replay: { trials, replayed, differing, parentReplayed, parentDiffering, flaky }, candidate };
}

/** All that a verifier of a command tree signs, with the report's objects. */
export function buildReplayReport(
  terms: Terms,
  node: string,
  own: Sides,
  recorded: Sides,
): Measured & { measurement: Measurement & Replay } {
  const built = buildReport(terms, node, own.candidate, own.parent);
  const { replay, candidate } = weighReplay(own, recorded);
  const numbers = replay.flaky > 0 ? measure(candidate, own.parent, terms) : built.measurement;
  return { ...built, measurement: { ...numbers, results: built.measurement.results, ...replay } };
}

const Counts = Replay.strip();

/** The replay's fields of a report, if it has them all. The reducer asks this of every report, and most have none. */
export const replayOf = (claim: object): Replay | undefined =>
  'trials' in claim ? Counts.safeParse(claim).data : undefined;

/**
 * What a replay shows. It `differs` if too many scores on either side are not the recorded ones. It has only `scored`
 * the stored outputs again if too few trials ran again. A root has one side.
 */
export function replayShows(replay: Replay, hasBaseline: boolean): 'differs' | 'scored' | 'replayed' {
  const { trials, replayed, differing, parentReplayed, parentDiffering } = replay;
  if (100 * Math.max(differing, parentDiffering) > MOST_DIFFERING_PERCENT * trials) return 'differs';
  const fewest = hasBaseline ? Math.min(replayed, parentReplayed) : replayed;
  return 100 * fewest < LEAST_REPLAYED_PERCENT * trials ? 'scored' : 'replayed';
}
