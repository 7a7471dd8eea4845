// An unsigned evaluation on this machine, as `check` and `evals` make it.
import { evaluate, scoreTasks } from '../../bench/evaluate/evaluate.ts';
import type { Evaluator } from '../../bench/evaluate/evaluator.ts';
import type { Candidate, Evaluation } from '../../bench/evaluate/scoring.ts';
import type { Metric, SourceFile } from '../../schema/fields.ts';
import type { Task } from '../../schema/task.ts';
import type { StatusCode, VersionDetail } from '../../schema/views.ts';
import { plural } from '../../schema/words.ts';
import { signTestBp } from '../../stats/statistics.ts';
import { judgePublic } from '../../tree/rules/acceptance.ts';
import { intervalBp, measure, netPasses, scoreSide, taskRows } from '../../tree/rules/measure.ts';
import { explainNumbers } from '../../tree/views/explain.ts';
import { indent, paint, progress, table } from '../print/output.ts';
import { failureList, type Numbers, numberRows } from '../print/version.ts';

export interface Trial
  extends Numbers,
    Pick<
      VersionDetail,
      | 'baselineNumber'
      | 'gained'
      | 'lost'
      | 'parentScoreBp'
      | 'results'
      | 'missingReplies'
      | 'missingTasks'
      | 'failures'
    > {
  signed: false;
  outcome: Evaluation['end'];
  /** The blocked class, or the verdict that these numbers would earn. Absent when there is nothing to compare with. */
  code?: StatusCode;
  reason: string;
}

export interface TrialPlan {
  evaluator: Evaluator;
  tasks: readonly Task[];
  candidate: Candidate;
  /** The harness to compare with. */
  baseline: SourceFile[] | undefined;
  /** Runs the baseline, when the sides share no reply. */
  baselineEvaluator?: Evaluator;
  metric: Metric;
  /** Who can add missing replies, and how. */
  whoRecords: string;
}

const NAMED_TASKS = 10;

export async function runTrial({
  evaluator,
  tasks,
  candidate,
  baseline,
  baselineEvaluator = evaluator,
  metric,
  whoRecords,
}: TrialPlan): Promise<Trial> {
  const show = progress('Evaluating');
  const total = tasks.length * (baseline ? 2 : 1);
  const missingTasks: string[] = [];
  const ours = await evaluate(evaluator, candidate, tasks, ({ summary }, done) => {
    if (summary.missing.length > 0) missingTasks.push(summary.task);
    show(done, total);
  });
  const empty = { signed: false as const, outcome: ours.end, tasks: [], failures: [] };
  if (ours.end === 'blocked') return { ...empty, code: ours.blocked, reason: ours.evidence };
  if (ours.end === 'not-scored') {
    const count = plural(ours.missing.count, 'reply is', 'replies are');
    const more = missingTasks.length > NAMED_TASKS ? ` and ${missingTasks.length - NAMED_TASKS} more` : '';
    const named = `${plural(missingTasks.length, 'task')}: ${missingTasks.slice(0, NAMED_TASKS).join(', ')}${more}`;
    const reason = `At least ${count} missing from the tape, for ${named}. ${whoRecords}`;
    return { ...empty, code: 'NOT_SCORED', reason, missingReplies: ours.missing.count, missingTasks };
  }

  const theirs =
    baseline &&
    (await scoreTasks(baselineEvaluator, { harness: baseline }, tasks, (_, done) => show(tasks.length + done, total)));
  const other = theirs?.end === 'scored' ? theirs.side : [];
  const scored = {
    ...empty,
    ...scoreSide(ours.side),
    tasks: taskRows(ours.side, other),
    failures: ours.failures,
    refusedCalls: ours.refusedCalls,
  };
  if (other.length === 0)
    return {
      ...scored,
      reason: theirs
        ? `The other side is ${theirs.end}, so nothing is compared.`
        : 'There is nothing to compare it with.',
    };

  const numbers = { ...measure(ours.side, other), netPasses: netPasses(ours.side, other) };
  const { gained, lost, tokenDeltaBp, results, deltaMedianBp: deltaBp } = numbers;
  return {
    ...scored,
    code: judgePublic(numbers, metric, evaluator.settings).code,
    reason: explainNumbers(numbers, metric, evaluator.settings),
    parentScoreBp: numbers.parentMedianBp,
    deltaBp,
    gained,
    lost,
    pBp: deltaBp < 0 ? signTestBp(lost, gained) : signTestBp(gained, lost),
    intervalBp: intervalBp(ours.side, other),
    tokenDeltaBp,
    results,
  };
}

export function trialText(trial: Trial, withFailures: boolean): string {
  if (trial.outcome !== 'scored') {
    return `${paint(trial.outcome === 'blocked' ? 'red' : 'yellow', trial.outcome === 'blocked' ? 'blocked' : 'not scored')} ${trial.code}\n${indent(trial.reason)}`;
  }
  const outlook = trial.code ? ['Would be', `${paint('bold', trial.code)}. ${trial.reason}`] : ['Note', trial.reason];
  const numbers = table([
    ...numberRows(trial, trial.deltaBp !== undefined),
    ...(trial.baselineNumber ? [['Against', trial.baselineNumber]] : []),
    outlook,
  ]);
  return [numbers, ...(withFailures ? failureList(trial.failures) : [])].join('\n\n');
}
