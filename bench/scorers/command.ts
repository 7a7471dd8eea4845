// Scores a command task: a trial's change and then the task's tests are laid over the starter, in a fresh sandbox.
// A task is checked before its first score, so that a fault of its own is an error and never a harness's zero.

import { z } from 'zod';
import {
  APP,
  type Command,
  type Finished,
  lastOutput,
  limitsOf,
  pastLimit,
  recipeOf,
  type Sandbox,
  SCRATCH,
  SetupError,
} from '../../sandbox/command/api.ts';
import { sha256Hex } from '../../schema/bytes.ts';
import { type Change, type CommandTask, commandTaskId, type Entry, type Shown } from '../../schema/command-task.ts';
import { PetriError } from '../../schema/errors.ts';
import { oneLine } from '../../schema/text.ts';
import { percent } from '../../schema/words.ts';
import type { Score, Scorer } from '../trial.ts';
import { isPackageJson, LIST_MODULES, moduleAt, SPOILED, setAside, spoiledTests } from './runner-files.ts';

const FULL = 10_000;
export const TEST_SECONDS = 600;
const REWARD = `${SCRATCH}/reward`;

export interface TaskProblem {
  kind: 'setup-fails' | 'test-missing' | 'needs-network' | 'reference-fails' | 'passes-untouched' | 'flaky';
  why: string;
}

export const TaskCheck = z.object({
  open: z.array(z.string()).describe('The tests and settings that the reference must change, and so a harness may'),
  lacks: z.literal(true).optional().describe('Only the reference shows that its test command can run'),
});

export interface TaskCheck extends z.infer<typeof TaskCheck> {
  problem?: TaskProblem;
}

/** Remembers the tasks that had no problem. One that had is checked again, since the cause may have passed. */
export interface KeptChecks {
  get(key: string): TaskCheck | undefined;
  set(key: string, check: TaskCheck): void;
}

export interface CommandScorer extends Scorer<CommandTask> {
  /** Runs the untouched starter and the reference. With one run of each, an earlier check's answer will do. */
  check(task: CommandTask, runs?: number): Promise<TaskCheck>;
  /** What a sound task's reference shows, for a copy of the task that will have none. */
  shownBy(task: CommandTask): Promise<Shown>;
}

interface Tested extends Score {
  done: Finished;
  /** Set when the test command did not give the reward that it owes. */
  noReward?: string;
}

function parseReward(text: string): number | undefined {
  try {
    const named = z.record(z.string(), z.number()).transform((all) => {
      const values = Object.values(all);
      return all.reward ?? (values.length === 1 ? values[0] : undefined);
    });
    // `bc` writes a half as .5, which is not JSON.
    const reward = /^\s*[\d.]/.test(text) ? Number(text) : named.parse(JSON.parse(text));
    return z.number().min(0).max(1).parse(reward);
  } catch {
    return undefined;
  }
}

/** Where a task never speaks of a reward, only the code under test could have written one. */
export const speaksOfReward = (test: string, files: readonly Entry[]): boolean =>
  [test, ...files.map((entry) => (entry.kind === 'text' ? entry.text : ''))].some((text) =>
    text.includes('PETRI_REWARD'),
  );

/** One task in its sandbox, with its files read. */
async function openTask(sandbox: Sandbox, task: CommandTask) {
  const [layer, starter, tests] = await Promise.all([
    sandbox.prepare(recipeOf(task)),
    task.starter.read(),
    task.tests.read(),
  ]);
  const workdir = task.workdir ?? APP;
  const limits = { ...limitsOf(task), seconds: task.timeoutSeconds ?? TEST_SECONDS };
  const workLimits = { ...limits, seconds: task.harnessSeconds ?? limits.seconds };
  const run = (command: Omit<Command, 'layers'>): Promise<Finished> =>
    sandbox.run({ limits, ...command, layers: [layer], env: { ...task.env, ...command.env } });

  const rewardFiles = task.rewardFiles ?? (speaksOfReward(task.test, [...tests, ...starter]) ? [REWARD] : []);
  const emptyRewards = (task.rewardFiles ?? []).flatMap((path): Entry[] => [
    { kind: 'folder', path: path.replace(/\/[^/]*$/, '') },
    { kind: 'deleted', path },
  ]);

  async function test(change: readonly Entry[], over: readonly Entry[] = []): Promise<Tested> {
    const done = await run({
      run: task.test,
      files: [...change, ...tests, ...over, ...emptyRewards],
      env: { PETRI_REWARD: rewardFiles[0] ?? REWARD },
      readFiles: rewardFiles,
    });
    const short = (scoreBp: number, how: string): Tested => ({
      done,
      scoreBp,
      ...(scoreBp < FULL && { why: `The test command ${how}.\n${lastOutput(done)}`.trim() }),
    });
    if (done.passed) return short(0, pastLimit(done.passed, limits));
    const written = rewardFiles.map((path) => done.files[path]).find((text) => text?.trim());
    if (written === undefined && !task.rewardFiles)
      return short(done.exitCode === 0 ? FULL : 0, `exited with ${done.exitCode}`);
    const reward = written === undefined ? undefined : parseReward(written);
    if (reward !== undefined) return short(Math.round(reward * FULL), `gave a reward of ${reward}`);
    const how = written
      ? `wrote "${oneLine(written, 40)}" as its reward, which must be a number from 0 to 1`
      : `wrote no reward to ${rewardFiles.join(' or ')}`;
    return { ...short(0, how), noReward: written ?? '' };
  }

  /** Sets aside what a harness may not change. */
  async function admit(change: Change, open: readonly string[]): Promise<ReturnType<typeof setAside>> {
    const own = new Set(starter.map(({ path }) => path));
    const asksFor = (name: string): boolean => task.prompt.includes(`${name}.py`) && !task.test.includes(name);
    const mayShadow = change.some((entry) => moduleAt(entry) && !own.has(entry.path));
    const paths = change.map(({ path }) => path).filter(isPackageJson);
    const before =
      mayShadow || paths.length > 0
        ? await run({ run: mayShadow ? LIST_MODULES : '', readFiles: paths.map((path) => `${workdir}/${path}`) })
        : undefined;
    const modules = new Set(before?.stdout.split(/\s+/).filter((name) => name && !asksFor(name)));
    const packages = Object.fromEntries(paths.map((path) => [path, before?.files[`${workdir}/${path}`]]));
    return setAside(change, { starter, tests, modules, packages, open });
  }

  /** The reference is read back as a trial is, so that it proves no more than a harness can do. */
  async function runReference(): Promise<Finished | undefined> {
    if (!task.solution) return undefined;
    return run({
      run: task.solution.run ?? '',
      files: await task.solution.files.read(),
      readChange: true,
      limits: workLimits,
    });
  }

  /** Whether a change that passes would pass any tests at all. That catches the tricks that no list of files names. */
  async function defeatsTests(change: readonly Entry[]): Promise<boolean> {
    const spoiled = spoiledTests(starter, tests);
    if (spoiled.length === 0 || (await test(change, spoiled)).scoreBp < FULL) return false;
    // That says nothing unless the command does read those files.
    return task.spoils ?? readsTests();
  }

  async function readsTests(): Promise<boolean> {
    const spoiled = spoiledTests(starter, tests);
    if (spoiled.length === 0) return false;
    const reference = await runReference();
    const { scoreBp, done } = await test(reference?.change ?? [], spoiled);
    return scoreBp < FULL && (reference !== undefined || (done.stdout + done.stderr).includes(SPOILED));
  }

  return { test, admit, runReference, defeatsTests, readsTests, workLimits };
}

export const NO_NETWORK =
  /Temporary failure in name resolution|Could not resolve (host|proxy)|Temporary failure resolving|Network is unreachable|Name or service not known|\b(EAI_AGAIN|ENOTFOUND|ENETUNREACH|UnknownHostException)\b|dial tcp: lookup|failed to lookup address/i;

/** Why a run that fell short is the task's own fault, as far as its output tells. */
function faultIn(done: Finished, command: string): TaskProblem | undefined {
  const output = `${done.stdout}\n${done.stderr}`;
  const offline = output.split('\n').find((line) => NO_NETWORK.test(line.slice(0, 2000)));
  if (offline) {
    const why = `It needs the network, which only \`setup\` has. Fetch what it needs there.\n${oneLine(offline, 300)}`;
    return { kind: 'needs-network', why };
  }
  const program = /^\s*(\S+)/.exec(command)?.[1];
  const named = (pattern: RegExp): string | undefined => pattern.exec(output.slice(-20_000))?.[1];
  const unopened = named(/: (\S{1,200}): (?:No such file or directory|Permission denied|not found)$/m);
  const missing =
    named(/: ([\w.+-]{1,99}): (?:command )?not found$/m) ??
    named(/python[\d.]*: No module named (pytest|nose2?|tox|nox|coverage)$/m) ??
    named(/Missing script: "?([\w:-]+)/) ??
    (done.exitCode >= 126 && unopened && (unopened === program || /test/.test(unopened)) ? unopened : undefined);
  if (!missing) return undefined;
  const why = `Its command cannot run ${missing}. Install it in \`setup\`, or add a reference if the harness is to write it.`;
  return { kind: 'test-missing', why: `${why}\n${lastOutput(done)}` };
}

const percents = (runs: Tested[]): string => runs.map(({ scoreBp }) => percent(scoreBp)).join(', ');

async function checkTask(sandbox: Sandbox, task: CommandTask, runs: number): Promise<TaskCheck> {
  const found = (problem: TaskProblem): TaskCheck => ({ open: [], problem });
  const opened = await openTask(sandbox, task).catch((error) => {
    if (error instanceof SetupError) return error;
    throw error;
  });
  if (opened instanceof SetupError) return found({ kind: 'setup-fails', why: opened.message });

  /** Tests a change until it has had its runs, or two of them differ. */
  const repeat = async (who: string, change: Entry[], first: Tested): Promise<TaskProblem | undefined> => {
    const all = [first];
    while (all.length < runs) {
      all.push(await opened.test(change));
      if (all.at(-1)?.scoreBp === first.scoreBp) continue;
      const why = all.find((one) => one.why)?.why;
      return { kind: 'flaky', why: `${who} scored ${percents(all)} in ${all.length} runs. ${why}` };
    }
    return undefined;
  };

  const untouched = await opened.test([]);
  const wavers = await repeat('The untouched starter', [], untouched);
  if (wavers) return found(wavers);
  if (untouched.scoreBp === FULL)
    return found({ kind: 'passes-untouched', why: 'The untouched starter passes, so its tests show nothing.' });

  const silent: TaskProblem = { kind: 'test-missing', why: untouched.why ?? '' };
  const lack = faultIn(untouched.done, task.test) ?? (untouched.noReward === undefined ? undefined : silent);
  const reference = await opened.runReference();
  if (!reference) return lack && !task.lacks ? found(lack) : { open: task.open ?? [] };
  if (reference.passed)
    return found({ kind: 'reference-fails', why: `The reference ${pastLimit(reference.passed, opened.workLimits)}.` });

  let { kept, aside } = await opened.admit(reference.change, []);
  let solved = await opened.test(kept);
  let open: string[] = [];
  if (solved.scoreBp < FULL && aside.length > 0) {
    open = aside;
    ({ kept, aside } = await opened.admit(reference.change, open));
    solved = await opened.test(kept);
  }
  const flaky = await repeat('The reference', kept, solved);
  if (flaky) return found(flaky);
  const sound: TaskCheck = { open, ...(lack && { lacks: true }) };
  if (solved.scoreBp === FULL) return sound;
  const fault = faultIn(solved.done, task.test) ?? faultIn(reference, task.solution?.run ?? '');
  if (fault) return found(fault);
  if (solved.scoreBp > untouched.scoreBp) return sound;
  const ran =
    reference.exitCode === 0 ? '' : ` Its own command exited with ${reference.exitCode}.\n${lastOutput(reference)}\n`;
  const reach = task.solution?.run ? ` Only its changes to ${task.workdir ?? APP} reach the tests.` : '';
  return found({
    kind: 'reference-fails',
    why: `The reference fails here.${reach}${ran} ${noteOn(aside)}${solved.why}`,
  });
}

function noteOn(aside: string[]): string {
  if (aside.length === 0) return '';
  const paths = aside.slice(0, 8).join(', ') + (aside.length > 8 ? ` and ${aside.length - 8} more` : '');
  return `Changes to the tests, their runner and installed packages do not count, so these were set aside: ${oneLine(paths, 600)}. `;
}

export function commandScorer(sandbox: Sandbox, kept?: KeptChecks): CommandScorer {
  const checks = new Map<string, Promise<TaskCheck>>();

  async function check(task: CommandTask, runs = 1): Promise<TaskCheck> {
    const key = sha256Hex(commandTaskId(task), await sandbox.tools(task.image));
    const known = runs === 1 ? (checks.get(key) ?? kept?.get(key)) : undefined;
    if (known) return known;
    const checking = checkTask(sandbox, task, runs);
    checks.set(key, checking);
    checking.catch(() => checks.delete(key));
    const result = await checking;
    if (!result.problem) kept?.set(key, result);
    return result;
  }

  return {
    check,
    async shownBy(task) {
      if (!task.solution) return { open: task.open, spoils: task.spoils, lacks: task.lacks };
      const { open, lacks } = await check(task);
      const spoils = await (await openTask(sandbox, task)).readsTests();
      return { open: open.length > 0 ? open : undefined, spoils: spoils || undefined, lacks };
    },
    async score(task, { change = [] }) {
      const unusable = (why: string | undefined): PetriError =>
        new PetriError('bad-input', `The task ${task.id} cannot be scored. ${why}`);
      const { problem, open } = await check(task);
      if (problem && problem.kind !== 'passes-untouched') throw unusable(problem.why);

      const opened = await openTask(sandbox, task);
      const { kept: laid, aside } = await opened.admit(change, open);
      const { scoreBp, why = '', noReward } = await opened.test(laid);
      if (noReward) throw unusable(why);
      if (scoreBp === FULL && laid.length > 0 && (await opened.defeatsTests(laid)))
        return {
          scoreBp: 0,
          why: 'With this change the test command passes even when the tests are spoiled, so it does not run them.',
        };
      const said = (noteOn(aside) + why).trim();
      return { scoreBp, ...(said && { why: said }) };
    },
  };
}
