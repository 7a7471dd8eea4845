// Compares two jobs that Harbor ran, by the same rule in a single round. Nothing is run and nothing is paid for.

import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { compareNaturally } from '../../bench/files/paths.ts';
import { readSmallFile } from '../../sandbox/command/files.ts';
import { PetriError } from '../../schema/errors.ts';
import { parseJson, parseShape } from '../../schema/parse.ts';
import { oneLine } from '../../schema/text.ts';
import { counted, grouped, shellWord } from '../../schema/words.ts';
import { answerOf, fixedRule } from '../../stats/rule.ts';
import { sum } from '../../stats/statistics.ts';
import type { Outcome } from './outcomes.ts';
import { type Request, requireReportPath } from './plan.ts';
import type { Finished, JobSide, JobTask, Quote } from './run.ts';

const Amount = z.number().min(0).nullish();
const Use = z.object({ n_input_tokens: Amount, n_output_tokens: Amount, cost_usd: Amount }).nullish();
const Failure = z
  .object({
    exception_type: z.string(),
    exception_message: z.string().default(''),
    policy_override: z.object({ has_valid_reward: z.boolean().nullish() }).nullish(),
  })
  .nullish();
const Settings = z.record(z.string(), z.unknown());

/** A trial's result.json. */
const TrialResult = z.object({
  task_name: z.string().min(1),
  task_checksum: z.string().default(''),
  started_at: z.string().nullish(),
  config: z.looseObject({ agent: Settings.optional() }).prefault({}),
  agent_info: z.object({
    name: z.string(),
    version: z.string().nullish(),
    model_info: z.object({ name: z.string() }).nullish(),
  }),
  agent_result: Use,
  verifier_result: z.object({ rewards: z.record(z.string(), z.number()).nullish() }).nullish(),
  exception_info: Failure,
  step_results: z.array(z.object({ agent_result: Use, exception_info: Failure })).nullish(),
});

interface Trial extends z.infer<typeof TrialResult> {
  /** Its folder in the job's. */
  name: string;
}

interface Job {
  label: string;
  dir: string;
  /** Of one agent, in the order that they started. */
  trials: Trial[];
  unfinished: number;
}

/** Harbor's names for an agent's own faults. Any other may be Harbor's, its sandbox's or a provider's. */
const OWN_FAULTS = [
  'AgentTimeoutError',
  'NonZeroAgentExitCodeError',
  'AgentSafetyRefusalError',
  'ContentPolicyViolationError',
  'ContextLengthExceededError',
  'ContextWindowExceededError',
  'OutputLengthExceededError',
  'OutputTokenExceededError',
];

/** `JOB#AGENT` names one agent of a job that ran several. */
function jobNamed(given: string): { dir: string; agent?: string } | undefined {
  const at = existsSync(given) ? -1 : given.lastIndexOf('#');
  const dir = at < 0 ? given : given.slice(0, at);
  const has = (name: string): boolean => existsSync(join(dir, name));
  const isJob =
    has('config.json') && (has('result.json') || has('job.log')) && !has('harness.json') && !has('index.ts');
  return isJob ? { dir, ...(at >= 0 && { agent: given.slice(at + 1) }) } : undefined;
}

/** Gives nothing for a file that is missing, or that Harbor has not finished writing. */
function readJson(path: string): unknown {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return undefined;
  try {
    return parseJson(readFileSync(path, 'utf8'), path);
  } catch (error) {
    if (error instanceof PetriError) return undefined;
    throw error;
  }
}

/** Each agent's trials, by the shortest name that tells it from the others. */
function byAgent(trials: Trial[]): Map<string, Trial[]> {
  const keyOf = ({ agent_info: { name, model_info }, config: { agent } }: Trial): string =>
    JSON.stringify([name, agent?.model_name ?? model_info?.name, agent]);
  const groups = [...Map.groupBy(trials, keyOf)].sort(([a], [b]) => compareNaturally(a, b)).map(([, group]) => group);
  const names = groups.map(([first]) => first?.agent_info.name ?? '');
  const isShared = (all: string[], i: number): boolean => all.some((name, j) => j !== i && name === all[i]);
  const longer = names.map((name, i) => (isShared(names, i) ? `${name}/${modelOf(groups[i] ?? [])}` : name));
  return new Map(groups.map((group, i) => [`${longer[i]}${isShared(longer, i) ? `/${i + 1}` : ''}`, group]));
}

const modelOf = (trials: Trial[]): string =>
  trials.find(({ agent_info }) => agent_info.model_info)?.agent_info.model_info?.name ?? 'no model';

const PLAIN_SETTING = /^(?!.*(key|secret|token(?!s)|password|credential|auth|header|url|base))/i;

/** How the agent was run, for a diff. It may go into a public comment, so it has nothing that could be a credential. */
function settingsOf(trials: Trial[]): Record<string, unknown> {
  const { config, agent_info } = trials[0] ?? {};
  const isPlain = ([name, value]: [string, unknown]): boolean =>
    PLAIN_SETTING.test(name) && value !== null && typeof value !== 'object' && /^[\w.+ -]{1,24}$/.test(String(value));
  return {
    agent: agent_info?.name,
    version: [...new Set(trials.flatMap((trial) => trial.agent_info.version ?? []))].sort().join(', '),
    model: modelOf(trials),
    ...Object.fromEntries(
      [
        ...Object.entries(Settings.safeParse(config?.agent?.kwargs).data ?? {}),
        ...Object.entries({ ...config, ...config?.agent }).filter(([name]) => name.includes('timeout')),
      ].filter(isPlain),
    ),
  };
}

function readJob(label: string, { dir, agent }: { dir: string; agent?: string }): Job {
  const summary = Settings.safeParse(readJson(join(dir, 'result.json'))).data;
  if (summary?.task_name !== undefined)
    throw new PetriError(
      'bad-input',
      `${dir} is one trial of a Harbor job. Name the job, which is the folder above it.`,
    );
  const folders = readdirSync(dir).filter((name) =>
    ['config.json', 'result.json'].some((file) => existsSync(join(dir, name, file))),
  );
  const all = folders
    .flatMap((name): Trial[] => {
      const path = join(dir, name, 'result.json');
      const result = readJson(path);
      return result === undefined ? [] : [{ ...parseShape(TrialResult, result, path), name }];
    })
    .sort(
      (a, b) =>
        (Date.parse(a.started_at ?? '') || 0) - (Date.parse(b.started_at ?? '') || 0) ||
        compareNaturally(a.name, b.name),
    );
  if (all.length === 0)
    throw new PetriError('bad-input', `${dir} is a Harbor job with no finished trial. Let it run first.`);

  const agents = byAgent(all);
  const trials = agent === undefined ? agents.size === 1 && all : agents.get(agent);
  if (!trials) {
    const cause = agent === undefined ? `ran ${agents.size} agents` : `ran no agent named "${oneLine(agent, 80)}"`;
    const choices = [...agents].map(([name, own]) => {
      return `  ${oneLine(shellWord(`${dir}#${name}`))}  ${oneLine(JSON.stringify(settingsOf(own)), 200)}`;
    });
    throw new PetriError('bad-input', [`${dir} ${cause}. Name one of these in its place:`, ...choices].join('\n'));
  }
  const planned = Math.max(folders.length, z.int().catch(0).parse(summary?.n_total_trials));
  return { label, dir, trials, unfinished: planned - all.length };
}

function rewardOf({ dir }: Job, { name, verifier_result }: Trial): number | undefined {
  const rewards = verifier_result?.rewards ?? {};
  const [only, other] = Object.values(rewards);
  const reward = rewards.reward ?? only;
  const refuse = (why: string): PetriError =>
    new PetriError('bad-input', `The trial ${oneLine(join(dir, name))} ${why}`);
  if (rewards.reward === undefined && other !== undefined) {
    const names = oneLine(Object.keys(rewards).join(', '), 120);
    throw refuse(`has several rewards (${names}). Have the task's tests name the one that counts "reward".`);
  }
  if (reward !== undefined && (reward < 0 || reward > 1))
    throw refuse(`has a reward of ${reward}, and Petri takes 0 to 1.`);
  return reward;
}

interface Counted extends Outcome {
  trial: Trial;
  /** Whether Harbor was told what it used. */
  isMetered: boolean;
  /** Whether it scores 0 here for its own fault, though Harbor gave it more. */
  lostReward: boolean;
}

const WHY_CHARACTERS = 1000;

/** A trial's score, or the name of what lost it. */
function outcomeOf(job: Job, trial: Trial): Counted | string {
  const parts = [trial, ...(trial.step_results ?? [])];
  const failures = parts.flatMap(({ exception_info }) => exception_info ?? []);
  const isOwn = (type: string): boolean => OWN_FAULTS.includes(type);
  // Harbor's user may have said that a kind of error leaves the reward good, or spoils it.
  const lost = failures.find((one) => !(one.policy_override?.has_valid_reward ?? isOwn(one.exception_type)));
  if (lost) return lost.exception_type;
  const own = failures.find((one) => isOwn(one.exception_type));
  const reward = rewardOf(job, trial);
  if (reward === undefined && !own) return failures[0]?.exception_type ?? 'no reward';

  const uses = trial.agent_result ? [trial.agent_result] : parts.flatMap(({ agent_result }) => agent_result ?? []);
  const costs = uses.flatMap(({ cost_usd }) => cost_usd ?? []);
  const scoreBp = own ? 0 : Math.round((reward ?? 0) * 10_000);
  const printed = scoreBp < 10_000 ? readSmallFile(job.dir, `${trial.name}/verifier/test-stdout.txt`) : undefined;
  return {
    ...{ trial, scoreBp, asked: '', answer: join(job.dir, trial.name) },
    inputTokens: Math.round(sum(uses.map((use) => use.n_input_tokens ?? 0))),
    outputTokens: Math.round(sum(uses.map((use) => use.n_output_tokens ?? 0))),
    cost: costs.length > 0 ? Math.round(sum(costs) * 1e9) : undefined,
    isMetered: uses.some((use) => Object.values(use).some((amount) => typeof amount === 'number')),
    lostReward: own !== undefined && Boolean(reward),
    // Harbor's message for a crash quotes the agent's command, which may hold a key.
    fault:
      own?.exception_type === 'AgentTimeoutError'
        ? oneLine(own.exception_message, 200) || own.exception_type
        : own?.exception_type,
    why: printed?.trim().slice(-WHY_CHARACTERS).toWellFormed() || undefined,
  };
}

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
