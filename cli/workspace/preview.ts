// An unsigned evaluation on this machine, as `check` and `evals` make it.
import { evaluateSides, type SidePlan } from '../../bench/evaluate/evaluate.ts';
import type { Evaluator } from '../../bench/evaluate/evaluator.ts';
import type { Candidate, Evaluation } from '../../bench/evaluate/scoring.ts';
import type { Metric, SourceFile } from '../../schema/fields.ts';
import { harnessId } from '../../schema/ids.ts';
import type { EngineTask } from '../../schema/tree-task.ts';
import type { StatusCode, VersionDetail } from '../../schema/views.ts';
import { plural } from '../../schema/words.ts';
import { judgePublic } from '../../tree/rules/acceptance.ts';
import { recordingsOf } from '../../tree/rules/commands.ts';
import { intervalBp, measure, netPasses, scoreSide, taskRows } from '../../tree/rules/measure.ts';
import { termsOf } from '../../tree/rules/terms.ts';
import { averageOf, changeView } from '../../tree/views/change.ts';
import { explainNumbers } from '../../tree/views/explain.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import { evaluateRecorded } from '../../verifier/recorded-check.ts';
import { indent, paint, progress, table } from '../print/output.ts';
import { failureList, type Numbers, numberRows } from '../print/version.ts';

export interface Preview
  extends Numbers,
    Pick<
      VersionDetail,
      | 'baselineNumber'
      | 'gained'
      | 'lost'
      | 'parentScoreBp'
      | 'results'
      | 'tasksNeeded'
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

export interface PreviewPlan {
  evaluator: Evaluator;
  tasks: readonly EngineTask[];
  candidate: Candidate;
  /** The harness to compare with. */
  baseline: SourceFile[] | undefined;
  /** Runs the baseline, when the sides share no reply. */
  baselineEvaluator?: Evaluator;
  metric: Metric;
  allowedLossBp?: number;
  /** Who can add missing replies, and how. */
  whoRecords: string;
}

const NAMED_TASKS = 10;

export async function runPreview(plan: PreviewPlan): Promise<Preview> {
  const { evaluator, tasks, candidate, baseline, baselineEvaluator = evaluator } = plan;
  const missingTasks: string[] = [];
  const take: SidePlan['take'] = async ({ run }) => {
    const { summary } = await run();
    if (summary.missing.length > 0) missingTasks.push(summary.task);
    return summary;
  };
  const sides: SidePlan[] = [{ candidate, screens: true, take }];
  if (baseline) sides.push({ candidate: { harness: baseline }, replies: baselineEvaluator.replies });
  return previewOf(
    plan,
    await evaluateSides(evaluator, sides, tasks, { onProgress: progress('Evaluating') }),
    missingTasks,
  );
}

/** On a command tree nothing is run: the guards are applied, and what the recorders signed is added up. */
export async function recordedPreview(tree: AuditedTree, plan: Omit<PreviewPlan, 'tasks'>): Promise<Preview> {
  const { state, objects: source } = tree;
  const evaluate = (candidate: Candidate, screens: boolean): Promise<Evaluation> => {
    const recordings = recordingsOf(state, harnessId(candidate.harness));
    return evaluateRecorded(
      { sandbox: plan.evaluator.sandbox, settings: state.settings, source, recordings },
      { candidate, screens },
    );
  };
  const ours = await evaluate(plan.candidate, true);
  const preview = previewOf(plan, [
    ours,
    ...(plan.baseline ? [await evaluate({ harness: plan.baseline }, false)] : []),
  ]);
  if (ours.end !== 'not-scored') return preview;
  const reason = `It passes the guards, and ${plural(ours.missing.count, 'trial is', 'trials are')} not recorded. ${plan.whoRecords}`;
  return { ...preview, reason, missingReplies: undefined, missingTasks: undefined };
}

export function previewOf(
  { evaluator, metric, allowedLossBp, whoRecords }: Omit<PreviewPlan, 'tasks'>,
  [ours, theirs]: readonly Evaluation[],
  missingTasks: string[] = [],
): Preview {
  if (!ours) throw new Error('The harness has no evaluation.');
  const empty = { signed: false as const, outcome: ours.end, tasks: [], failures: [] };
  if (ours.end === 'blocked') return { ...empty, code: ours.blocked, reason: ours.evidence };
  if (ours.end === 'not-scored') {
    const count = plural(ours.missing.count, 'reply is', 'replies are');
    const more = missingTasks.length > NAMED_TASKS ? ` and ${missingTasks.length - NAMED_TASKS} more` : '';
    const named = `${plural(missingTasks.length, 'task')}: ${missingTasks.slice(0, NAMED_TASKS).join(', ')}${more}`;
    const reason = `At least ${count} missing from the tape, for ${named}. ${whoRecords}`;
    return { ...empty, code: 'NOT_SCORED', reason, missingReplies: ours.missing.count, missingTasks };
  }

  const terms = termsOf(evaluator.settings, { metric, allowedLossBp });
  const other = theirs?.end === 'scored' ? theirs.side : [];
  const scored = {
    ...empty,
    ...scoreSide(ours.side, terms),
    average: averageOf(terms),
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

  const numbers = { ...measure(ours.side, other, terms), netPasses: netPasses(ours.side, other) };
  return {
    ...scored,
    code: judgePublic(numbers, metric, terms).code,
    reason: explainNumbers(numbers, terms),
    ...changeView(numbers),
    intervalBp: intervalBp(ours.side, other, numbers),
  };
}

export function previewText(preview: Preview, withFailures: boolean): string {
  if (preview.outcome !== 'scored') {
    return `${paint(preview.outcome === 'blocked' ? 'red' : 'yellow', preview.outcome === 'blocked' ? 'blocked' : 'not scored')} ${preview.code}\n${indent(preview.reason)}`;
  }
  const outlook = preview.code
    ? ['Would be', `${paint('bold', preview.code)}. ${preview.reason}`]
    : ['Note', preview.reason];
  const numbers = table([...numberRows(preview, preview.deltaBp !== undefined), outlook]);
  return [numbers, ...(withFailures ? failureList(preview.failures) : [])].join('\n\n');
}
