// Pairs the trials of two jobs that Harbor ran, and compares them by the same rule in a single round. Nothing is run
// and nothing is paid for.

import { existsSync } from 'node:fs';
import { compareNaturally } from '../../bench/files/paths.ts';
import { PetriError } from '../../schema/errors.ts';
import { oneLine } from '../../schema/text.ts';
import { counted, grouped } from '../../schema/words.ts';
import { answerOf, fixedRule } from '../../stats/rule.ts';
import { sum } from '../../stats/statistics.ts';
import {
  type Counted,
  type Job,
  jobNamed,
  modelOf,
  outcomeOf,
  readJob,
  settingsOf,
  type Trial,
} from './harbor-results.ts';
import { type Request, requireReportPath } from './plan.ts';
import type { Finished, JobSide, JobTask, Quote } from './run.ts';

type Remark = (quote: Quote) => string;

const listed = (names: readonly string[], quote: Quote): string =>
  names.slice(0, 4).map(quote).join(', ') + (names.length > 4 ? ` and ${grouped(names.length - 4)} more` : '');

/** The trials that count, and what there is to say of the others. */
function scored(side: string, job: Job): { outcomes: Counted[]; remarks: Remark[] } {
  const all = job.trials.map((trial) => outcomeOf(job, trial));
  const outcomes = all.filter((one) => typeof one !== 'string');
  const lost = all.filter((one) => typeof one === 'string');
  const causes = [...Map.groupBy(lost, (cause) => cause)].sort(([, a], [, b]) => b.length - a.length);
  const remarks: Remark[] = [];
  if (job.unfinished > 0)
    remarks.push(() => `${side}'s job has not finished ${counted(job.unfinished, 'trial')}, which may be its slowest.`);
  if (lost.length > 0) {
    const named = causes.map(([cause, { length }]) => `${cause} (${grouped(length)})`);
    const share = `${grouped(lost.length)} of ${side}'s ${counted(all.length, 'trial')}`;
    remarks.push(
      (quote) => `Left out ${share}, which Harbor lost through no known fault of the agent's: ${listed(named, quote)}.`,
    );
  }
  const zeroed = outcomes.filter(({ lostReward }) => lostReward).length;
  if (zeroed > 0)
    remarks.push(
      () =>
        `Harbor rewarded ${counted(zeroed, 'trial')} in which ${side} ran out of time or failed. Here that scores 0.`,
    );
  // A trial that reports nothing adds nothing to a total that the others have.
  const isPriced = outcomes.some(({ cost }) => cost !== undefined);
  return { outcomes: outcomes.map((one) => (isPriced && !one.isMetered ? { ...one, cost: 0 } : one)), remarks };
}

interface Pair {
  id: string;
  a: Counted[];
  b: Counted[];
}

/** Pairs the tasks that both sides have scores for. A task is its name and its files, as Harbor's checksum has them. */
function paired(jobs: [Job, Job], a: Counted[], b: Counted[]): { pairs: Pair[]; remarks: Remark[] } {
  const exact = ({ task_name, task_checksum }: Trial): string => `${task_name}@${task_checksum.slice(0, 8)}`;
  const shared = (key: (trial: Trial) => string): Set<string> => {
    const inB = new Set(jobs[1].trials.map(key));
    return new Set(jobs[0].trials.map(key).filter((one) => inB.has(one)));
  };
  const [alike, named] = [shared(exact), shared(({ task_name }) => task_name)];
  // When every task was edited, such as to add an AGENTS.md, the edit is what is being compared.
  const keyOf = (trial: Trial): string => (alike.size > 0 ? exact(trial) : trial.task_name);
  const byTask = (outcomes: Counted[]) => Map.groupBy(outcomes, ({ trial }) => keyOf(trial));
  const [ofA, ofB] = [byTask(a), byTask(b)];
  const both = [...ofA].flatMap(([key, a]) => {
    const b = ofB.get(key);
    return b ? { key, name: a[0]?.trial.task_name ?? key, a, b } : [];
  });
  const byName = Map.groupBy(both, ({ name }) => name);
  // With more runs on one side a task's change is skewed even when the sides are alike, and the test is not exact.
  const pairs = both.map(({ key, name, a, b }) => ({
    id: byName.get(name)?.length === 1 ? name : key,
    a: a.slice(0, b.length),
    b: b.slice(0, a.length),
  }));

  const trials = jobs.flatMap((job) => job.trials);
  const unchanged = new Set(
    trials.filter((trial) => alike.size === 0 || alike.has(exact(trial))).map(({ task_name }) => task_name),
  );
  const absent = [...new Set(trials.map(({ task_name }) => task_name))].filter((name) => !byName.has(name));
  const whyAbsent = (name: string): string => {
    if (!named.has(name)) return 'that only one job ran';
    return unchanged.has(name) ? 'in which one side lost every trial' : 'whose files changed between the jobs';
  };
  const remarks = [...Map.groupBy(absent.sort(compareNaturally), whyAbsent)].map(
    ([why, names]): Remark =>
      (quote) =>
        `Left out ${counted(names.length, 'task')} ${why}: ${listed(names, quote)}.`,
  );
  if (alike.size === 0 && named.size > 0)
    remarks.unshift(
      () => "Every task's files changed between the jobs, so the change may be the tasks' and not the agent's.",
    );
  const spare = sum(both.map(({ a, b }) => Math.abs(a.length - b.length)));
  if (spare > 0)
    remarks.push(
      () => `Left out ${counted(spare, 'later trial')}, since the test needs as many runs of a task on each side.`,
    );
  return { pairs: pairs.sort((one, other) => compareNaturally(one.id, other.id)), remarks };
}

const FOR_RUNNING = 'tasks model modelB runs fresh shard input expected scorer rubric judge trajectories'.split(' ');

/** Gives nothing unless a side is a job. */
export function compareJobs(given: [string, string], request: Request): Finished | undefined {
  const [first, second] = given.map(jobNamed);
  if (!first && !second) return undefined;
  if (!first || !second) {
    const [job, other] = first ? given : given.toReversed();
    if (!existsSync(other ?? ''))
      throw new PetriError('not-found', `${other} does not exist. Name a second Harbor job's folder.`);
    throw new PetriError(
      'bad-input',
      `${job} is a Harbor job and ${other} is not. A job can be compared only with another, since its trials ran in another sandbox.`,
    );
  }
  const [stray] =
    Object.entries(request).find(([name, value]) => FOR_RUNNING.includes(name) && [value ?? []].flat().length > 0) ??
    [];
  if (stray)
    throw new PetriError('bad-input', `Harbor has already run these jobs, so leave out --${stray.replace('B', '-b')}.`);
  if (request.report !== undefined) requireReportPath(request.report);

  const jobs: [Job, Job] = [readJob(given[0], first), readJob(given[1], second)];
  const [a, b] = [scored('A', jobs[0]), scored('B', jobs[1])];
  const { pairs, remarks: ofTasks } = paired(jobs, a.outcomes, b.outcomes);
  const remarks = [...a.remarks, ...b.remarks, ...ofTasks];
  if (pairs.length === 0) {
    const why = remarks.map((remark) => remark((text) => oneLine(text, 160)));
    throw new PetriError('bad-input', ['No task has a score in both jobs.', ...why].join('\n'));
  }

  const runs = pairs.reduce((most, { a }) => Math.max(most, a.length), 1);
  const rule = fixedRule(runs);
  const isMetered = (one: Counted | undefined): boolean => one?.isMetered === true;
  const metered = pairs
    .map(({ a, b }) => {
      const inBoth = (_: Counted, run: number): boolean => isMetered(a[run]) && isMetered(b[run]);
      return { a: a.filter(inBoth), b: b.filter(inBoth) };
    })
    .filter(({ a }) => a.length > 0);
  const [known = 0, whole = 0] = [metered, pairs].map((some) => sum(some.map(({ a }) => 2 * a.length)));
  if (known > 0 && known < whole)
    remarks.push(
      () => `The cost rests on ${grouped(known)} of the ${grouped(whole)} trials, since some report no use.`,
    );
  const answer = answerOf(rule, pairs);
  const sideOf = ({ label, trials }: Job): JobSide => ({
    label,
    kind: 'job',
    files: [{ path: 'agent.json', contents: `${JSON.stringify(settingsOf(trials), undefined, 2)}\n` }],
    settings: { model: modelOf(trials) },
  });
  const tasks = pairs.map(({ id }): JobTask => ({ format: 'harbor', id, prompt: '' }));
  return {
    ...answer,
    cost:
      known > 0 ? answerOf(rule, metered).cost : { verdict: 'undecided', basis: 'tokens', changeBp: 0, pBp: 10_000 },
    results: pairs,
    plan: { a: sideOf(jobs[0]), b: sideOf(jobs[1]), tasks, runs },
    calls: 0,
    served: [],
    jobs: { metered, remarks: (quote) => remarks.map((remark) => remark(quote)) },
  };
}
