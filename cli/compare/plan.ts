// Reads and checks all that a comparison is given, so that a mistake costs nothing.
import { appendFileSync, existsSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Evaluator, EvaluatorSettings } from '../../bench/evaluate/evaluator.ts';
import { variableOf } from '../../model/endpoint.ts';
import type { ReplySource } from '../../model/tape.ts';
import { NEWEST_ENGINE } from '../../sandbox/engines.ts';
import { JUDGE_ROLE } from '../../schema/derived.ts';
import { PetriError } from '../../schema/errors.ts';
import {
  DEFAULT_BUDGET,
  defaultPolicy,
  type Models,
  modelsOf,
  OWN_MODEL,
  SAMPLE_MODEL,
} from '../../schema/settings.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import { homeFolder } from '../files/home.ts';
import { readTasks, type TaskOptions } from '../files/task-folders.ts';
import { unwritable } from '../files/writable.ts';
import { requireScorable } from '../init/inputs.ts';
import type { ModelFlag } from '../init/models.ts';
import { stateFolder } from '../local/state-folder.ts';
import type { Session } from '../session/session.ts';
import { type Consent, requireConsent } from '../trials/consent.ts';
import { publicTasks, RecordedTrials } from '../trials/in-tree.ts';
import type { Workshop } from '../trials/workshop.ts';
import { warnOfPlaceholder } from '../workspace/harness.ts';
import { type AnyTask, type Contender, entrantOf, type Harness, readSide, screened } from './sides.ts';

export const DEFAULT_MOST_RUNS = 8;
export const MOST_RUNS = 100;

export interface Shard {
  /** From 1. */
  index: number;
  count: number;
}

export interface Request extends TaskOptions, Consent {
  tasks?: string;
  model?: ModelFlag[];
  modelB?: ModelFlag[];
  runs?: number;
  fresh?: boolean;
  shard?: Shard;
  allowServed?: string[];
  trajectories?: string;
  report?: string;
  /** How many trials of a command run at once, if the user said. */
  atOnce?: number;
}

export interface Plan extends Pick<Request, 'fresh' | 'shard' | 'allowServed' | 'trajectories'> {
  a: Contender;
  b: Contender;
  tasks: AnyTask[];
  /** The most runs of a task. */
  runs: number;
  /** Only a report needs the answers themselves. */
  holdsAnswers: boolean;
  judge?: Models;
  /** Every model that is named, for the one cap. A command may call others. */
  models: Models | undefined;
  /** Where commands run, if a side is one. */
  workshop?: Workshop;
  sandbox: Evaluator['sandbox'];
  /** What a code task's tests run under. */
  testSettings: EvaluatorSettings;
  /** A tree's own replies, or its commands' trials. They serve only if they answer the whole comparison. */
  tape?: { tree: string; replies: ReplySource; runs: number; recorded?: [RecordedTrials, RecordedTrials] };
}

type Warn = (message: string) => void;

function withFlags(base: Partial<Models>, flags: readonly ModelFlag[]): Models {
  const roles = new Map(base.models?.map(({ role, model }) => [role, model]));
  for (const { role, value } of flags) if (role) roles.set(role, value);
  const model = flags.findLast(({ role }) => !role)?.value ?? base.model;
  if (model === undefined) {
    throw new PetriError(
      'bad-input',
      'Name the model with --model: claude-NAME for Anthropic, or openai:NAME for OpenAI and for any server in OPENAI_BASE_URL, such as Ollama.',
    );
  }
  return { model, models: roles.size > 0 ? [...roles].map(([role, id]) => ({ role, model: id })) : undefined };
}

function requireOneDefault(flag: string, flags: readonly ModelFlag[] = []): void {
  const [first, second] = new Set(flags.flatMap(({ role, value }) => (role ? [] : value)));
  if (second)
    throw new PetriError(
      'bad-input',
      `${flag} names both ${first} and ${second}. To compare two models, write --model ${first} --model-b ${second}.`,
    );
}

/** A tree's settings come first, then those of the side's checkout, and then those of the other side's. */
function settingsOf(tree: AuditedTree | undefined, sides: Harness[], flags: ModelFlag[]): EvaluatorSettings {
  // An engine passes over the replies of runs beyond its settings' last.
  const runs = MOST_RUNS;
  if (tree) return { ...tree.state.settings, runs, ...withFlags(tree.state.settings, flags) };
  const base = sides.find(({ checkedOut }) => checkedOut)?.checkedOut;
  const command = sides[0]?.command;
  const budget = base?.budget ?? DEFAULT_BUDGET;
  const engine = sides[0]?.checkedOut?.engine ?? NEWEST_ENGINE;
  return {
    tree: 'compare',
    engine,
    runs,
    budget,
    policy: defaultPolicy(1, 1, budget),
    ...withFlags(
      command
        ? { model: sides[0]?.checkedOut?.model ?? command.manifest.model ?? base?.model ?? OWN_MODEL }
        : (base ?? {}),
      flags,
    ),
  };
}

async function tasksOf(request: Request, tree: AuditedTree | undefined, warn: Warn): Promise<AnyTask[]> {
  if (request.tasks !== undefined) return readTasks(request.tasks, request, warn);
  if (!tree) {
    throw new PetriError(
      'bad-input',
      'Name the tasks with --tasks: a CSV file with the columns input and expected, another table, or a folder of tasks.',
    );
  }
  const stray = (['input', 'expected', 'scorer', 'rubric'] as const).find((name) => request[name] !== undefined);
  if (stray) throw new PetriError('bad-input', `--${stray} needs --tasks. A tree's own tasks are scored as they are.`);
  return [...(await publicTasks(tree)).keys()];
}

/** A model with no prefix goes to Anthropic, whose own API has only Claude. */
function requirePrefixes({ model, models = [] }: Models): void {
  for (const named of [{ model, role: undefined }, ...models]) {
    const hasServer = [undefined, named.role].some((role) => process.env[variableOf(named.model, 'BASE_URL', role)]);
    if (hasServer || named.model === SAMPLE_MODEL || /^(claude|openai:)/.test(named.model)) continue;
    throw new PetriError(
      'bad-input',
      `${named.model} would be asked of Anthropic. Write openai:${named.model} for OpenAI, or for the server in OPENAI_BASE_URL.`,
    );
  }
}

export function requireReportPath(path: string): void {
  const found = statSync(path, { throwIfNoEntry: false });
  if (found?.isDirectory() || /(^|[\\/])$/.test(path))
    throw new PetriError('bad-input', `--report needs a file's name, such as ${join(path, 'report.html')}.`);
  if (found?.isFile() && !/\.html?$/i.test(path))
    throw new PetriError('conflict', `--report would overwrite ${path}, which is no HTML file. Name another.`);
  if (!existsSync(dirname(path)))
    throw new PetriError('not-found', `--report is to go in ${dirname(path)}, which does not exist. Make it first.`);
  try {
    // Only a real write shows every reason why it could fail.
    appendFileSync(path, '');
    if (!found) rmSync(path);
  } catch (error) {
    throw unwritable(path, error);
  }
}

/** What no command may see. */
const hiddenBy = ({ tasks, rubric, report, trajectories }: Request): string[] =>
  [tasks, rubric, report, trajectories, stateFolder(), homeFolder()].filter((path) => path !== undefined);

/** Every model that these name, as roles of the first. */
function modelsFor(sides: readonly Models[], judge: Models | undefined): Models | undefined {
  const all = [...sides, ...(judge ? [judge] : [])];
  const [first, ...others] = all.filter(({ model }) => model !== OWN_MODEL);
  if (!first) return undefined;
  const second = others.find((one) => one !== judge && !modelsOf(first).includes(one.model));
  const roles = [
    ...all.flatMap((one) => one.models ?? []),
    ...(second ? [{ role: 'model-b', model: second.model }] : []),
  ];
  return { model: first.model, models: roles, prices: first.prices };
}

function requireCommands(sides: readonly Harness[], tasks: readonly AnyTask[]): void {
  const other = sides.find(({ command }) => !command);
  const task = tasks.find(({ format }) => format === 'command');
  if (other && task) {
    throw new PetriError(
      'bad-input',
      `Task ${task.id} needs an agent that can run commands, and ${other.label} is ${other.kind === 'prompt' ? 'a prompt' : 'a wasm harness'}. To test an AGENTS.md, name its folder, and put a harness.json such as {"agent": "codex"} beside it.`,
    );
  }
}

/** The sandbox, if a side is a command. It refuses a harness that cannot take the tasks. */
async function workshopFor(
  sides: readonly Contender[],
  tasks: readonly AnyTask[],
  request: Request,
): Promise<Workshop | undefined> {
  const entrants = sides.flatMap(({ command, settings }) => (command ? entrantOf(command, settings) : []));
  if (entrants.length === 0) return undefined;
  const { Workshop } = await import('../trials/workshop.ts');
  const workshop = new Workshop(hiddenBy(request), request.atOnce);
  for (const entrant of entrants) await workshop.requireFit(entrant, tasks);
  return workshop;
}

/** Two versions' recordings, if they hold every run that is asked for. */
async function recordingsOf(
  tree: AuditedTree,
  [a, b]: Harness[],
  tasks: number,
  runs = 0,
): Promise<[RecordedTrials, RecordedTrials] | undefined> {
  const { settings } = tree.state;
  if (!a?.stored || !b?.stored || runs > settings.runs) return undefined;
  const both = await Promise.all([RecordedTrials.of(tree, a.stored), RecordedTrials.of(tree, b.stored)]);
  return both.every(({ count }) => count === tasks * settings.runs) ? both : undefined;
}

export async function planOf(session: Session, given: [string, string], request: Request, warn: Warn): Promise<Plan> {
  const { model = [], modelB = [], fresh, shard, allowServed, report } = request;
  if (report !== undefined) requireReportPath(report);
  requireOneDefault('--model', model);
  requireOneDefault('--model-b', modelB);
  let tree: AuditedTree | undefined;
  let versions = 0;
  async function openTree(): Promise<AuditedTree | undefined> {
    if (session.hasLedger || session.namedTree) tree ??= await session.audit(await session.treeName());
    return tree;
  }
  const read = (side: string): Promise<Harness> =>
    readSide(
      side,
      () => {
        versions++;
        return openTree();
      },
      hiddenBy(request),
    );
  const first = await read(given[0]);
  const second = given[1] === given[0] && first.command ? first : await read(given[1]);
  if (session.namedTree && request.tasks === undefined) await openTree();

  const tasks = await tasksOf(request, tree, warn);
  requireCommands([first, second], tasks);
  const judging = requireScorable(tasks, request.judge, tree?.state.settings.judge, warn);
  const judge = judging === undefined ? undefined : { model: judging, models: [{ role: JUDGE_ROLE, model: judging }] };
  const sandbox = session.sandbox();
  const ofA = settingsOf(tree, [first, second], model);
  const ofB = settingsOf(tree, [second, first], [...model, ...modelB]);
  const a = await screened({ ...first, settings: ofA }, sandbox);
  const b = await screened({ ...second, settings: ofB }, sandbox);
  for (const side of a.label === b.label ? [a] : [a, b]) warnOfPlaceholder(side, warn);

  const models = modelsFor([ofA, ofB], judge);
  if (!tree && models) requirePrefixes(models);
  const isAsInTree = model.length + modelB.length === 0 && !fresh && !shard;
  const isOfTree = isAsInTree && request.tasks === undefined && request.judge === undefined;
  const recorded = tree && isOfTree ? await recordingsOf(tree, [a, b], tasks.length, request.runs) : undefined;
  if (tree && !recorded) await requireConsent(tree.state, request);
  const workshop = recorded ? undefined : await workshopFor([a, b], tasks, request);
  const mayBeTaped = ofA.model === SAMPLE_MODEL || (versions === 2 && request.tasks === undefined);
  const runs = request.runs ?? DEFAULT_MOST_RUNS;
  return {
    ...{ a, b, tasks, runs, judge, models, sandbox, workshop, fresh, shard, allowServed },
    holdsAnswers: report !== undefined,
    trajectories: request.trajectories,
    testSettings: request.tasks === undefined ? ofA : { ...ofA, engine: NEWEST_ENGINE },
    tape:
      tree && isAsInTree && !workshop && mayBeTaped
        ? {
            tree: tree.name,
            replies: tree.replies,
            recorded,
            runs: request.runs ?? Math.min(runs, tree.state.settings.runs),
          }
        : undefined,
  };
}
