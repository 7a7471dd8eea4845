// Reads the folder of a job that Harbor ran: its agent, its trials, and what each one scored.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { compareNaturally } from '../../bench/files/paths.ts';
import { readSmallFile } from '../../sandbox/command/files.ts';
import { PetriError } from '../../schema/errors.ts';
import { parseJson, parseShape } from '../../schema/parse.ts';
import { oneLine } from '../../schema/text.ts';
import { shellWord } from '../../schema/words.ts';
import { sum } from '../../stats/statistics.ts';
import type { Outcome } from './outcomes.ts';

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

export interface Trial extends z.infer<typeof TrialResult> {
  /** Its folder in the job's. */
  name: string;
}

export interface Job {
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
export function jobNamed(given: string): { dir: string; agent?: string } | undefined {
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

export const modelOf = (trials: Trial[]): string =>
  trials.find(({ agent_info }) => agent_info.model_info)?.agent_info.model_info?.name ?? 'no model';

const PLAIN_SETTING = /^(?!.*(key|secret|token(?!s)|password|credential|auth|header|url|base))/i;

/** How the agent was run, for a diff. It may go into a public comment, so it has nothing that could be a credential. */
export function settingsOf(trials: Trial[]): Record<string, unknown> {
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

export function readJob(label: string, { dir, agent }: { dir: string; agent?: string }): Job {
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

export interface Counted extends Outcome {
  trial: Trial;
  /** Whether Harbor was told what it used. */
  isMetered: boolean;
  /** Whether it scores 0 here for its own fault, though Harbor gave it more. */
  lostReward: boolean;
}

const WHY_CHARACTERS = 1000;

/** A trial's score, or the name of what lost it. */
export function outcomeOf(job: Job, trial: Trial): Counted | string {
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
