// Turns a repository's history into command tasks. A commit is a task if its tests fail on its parent and pass on it.
// Each outcome is written down as it is reached, so a run that is interrupted goes on where it stopped.
import { existsSync, mkdirSync, readdirSync, realpathSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { z } from 'zod';
import { type CommandScorer, NO_NETWORK, type TaskProblem, TEST_SECONDS } from '../../bench/scorers/command.ts';
import { spoiledTests } from '../../bench/scorers/runner-files.ts';
import { tryLock } from '../../model/lock.ts';
import { type Finished, lastOutput, pastLimit, recipeOf, type Sandbox, SetupError } from '../../sandbox/command/api.ts';
import { MOST_FOLDER_MB, remove, writeEntries } from '../../sandbox/command/files.ts';
import { isWithin } from '../../sandbox/command/tools.ts';
import { CommandManifest, type Entry } from '../../schema/command-task.ts';
import { mapConcurrently } from '../../schema/concurrent.ts';
import { PetriError } from '../../schema/errors.ts';
import { contentId } from '../../schema/ids.ts';
import { parseShape } from '../../schema/parse.ts';
import { oneLine } from '../../schema/text.ts';
import { readCommandTask } from '../files/command-tasks.ts';
import { requireEmpty } from '../files/folders.ts';
import { readPrivate, writePrivate } from '../files/private.ts';
import {
  addedLines,
  type Candidate,
  candidateOf,
  LeftOut,
  NOT_SOURCE,
  testCommand,
  testFinder,
  textOf,
} from './candidate.ts';
import { type Commit, type FileChange, findSource, type History, openHistory, type Source } from './history.ts';
import { givesAway, promptFor } from './prompt.ts';

/** All that decides what becomes of a commit. */
const Settings = z.object({
  test: CommandManifest.shape.test,
  setup: CommandManifest.shape.setup,
  image: CommandManifest.shape.image,
  timeout: CommandManifest.shape.timeoutSeconds,
  testFiles: z.array(z.string()).default([]),
  runs: z.int(),
});
type Settings = z.infer<typeof Settings>;

const Named = z.object({ commit: z.string(), subject: z.string() });
const Outcome = z.union([Named.extend({ task: z.string() }), Named.extend(LeftOut.shape)]);
export type Outcome = z.infer<typeof Outcome>;

const Log = z.object({ settings: Settings, commits: z.array(Outcome) });

export const LOG = 'mined.json';
const SCRATCH = '.mining';

/** They keep git, the linters that follow git, and pytest out of the copies of the repository. */
const GUARDS = {
  '.gitignore': '# Each task holds a copy of a repository. Delete this file to commit them.\n*\n',
  'conftest.py': '# These are tasks for Petri, and not tests for pytest.\ncollect_ignore_glob = ["*"]\n',
};

/** The commands are taken to be wrong if they work on none of this many commits. */
const FIRST_TRIES = 3;

export interface MineOptions extends z.input<typeof Settings> {
  out: string;
  commits: number;
  from?: string;
  concurrency: number;
}

export interface Workshop {
  sandbox: Sandbox;
  scorer: CommandScorer;
  onProgress(done: number, total: number): void;
}

interface Miner extends Workshop {
  history: History;
  settings: Settings;
  out: string;
  /** Whether the commands have been seen to run a commit's tests. */
  isProven: boolean;
}

const taskIdOf = ({ id }: Commit): string => id.slice(0, 10);
const namedOf = ({ id, subject }: Commit): z.infer<typeof Named> => ({ commit: id, subject: oneLine(subject, 200) });
const passes = (done: Finished): boolean => !done.passed && done.exitCode === 0;

/** The paths that are gone after these changes. */
const deletedBy = (changes: readonly FileChange[]): string[] =>
  changes.flatMap(({ before, after }) => (before && before.path !== after?.path ? [before.path] : []));

/** Writes all of a task's folder, with a prompt that stands in until the tests have run. Gives the starter's texts. */
async function writeTask({ history, settings }: Miner, candidate: Candidate, dir: string): Promise<string[] | LeftOut> {
  const { commit, tests, fix } = candidate;
  const { files, bytes } = await history.tree(`${commit.id}^`);
  if (bytes > MOST_FOLDER_MB * 2 ** 20)
    return { reason: 'too-large', why: `Its files hold more than ${MOST_FOLDER_MB} MB.` };
  // Hidden tests can only be laid over a starter, so one that the commit deletes is never put there.
  const obsolete = new Set(deletedBy(tests));
  const starter = await history.read(files.filter(({ path, isWritable }) => isWritable && !obsolete.has(path)));
  const after = (changes: FileChange[]): Promise<Entry[]> => history.read(changes.flatMap((one) => one.after ?? []));
  for (const [name, entries] of Object.entries({ starter, tests: await after(tests), solution: await after(fix) })) {
    mkdirSync(join(dir, name), { recursive: true });
    writeEntries(join(dir, name), entries);
  }
  const deletes = deletedBy(fix);
  const manifest = {
    id: taskIdOf(commit),
    title: namedOf(commit).subject,
    format: 'command',
    image: settings.image,
    setup: settings.setup,
    test: testCommand(settings.test, candidate),
    timeoutSeconds: settings.timeout,
    ...(deletes.length > 0 && { deletes }),
  };
  writeFileSync(join(dir, 'task.json'), `${JSON.stringify(manifest, undefined, 2)}\n`);
  writeFileSync(join(dir, 'PROMPT.md'), 'Not yet written.\n');
  return starter.filter(({ path }) => !NOT_SOURCE.test(path)).flatMap((entry) => textOf(entry) ?? []);
}

const MISSING = /(?:No module named|Cannot find (?:module|package)) ['"]?(@?\w[\w./-]*)/g;
const NO_PROGRAM = /^\S+: (line )?\d+: [\w.+-]+: (command )?not found$/;

/** The line of a failure that shows a lack of the network, a program or a package that the commit does not write. */
function lackIn({ stdout, stderr }: Finished, { fix }: Candidate): string | undefined {
  const written = new Set(fix.flatMap(({ after }) => after?.path.split(/[/.]/) ?? []));
  const isForeign = (name: string): boolean => !name.split(/[/.]/).some((part) => written.has(part));
  return `${stdout}\n${stderr}`
    .split('\n')
    .map((line) => line.slice(0, 500))
    .find(
      (line) =>
        NO_NETWORK.test(line) ||
        NO_PROGRAM.test(line) ||
        [...line.matchAll(MISSING)].some(([, name = '']) => isForeign(name)),
    );
}

/** What it means when the scorer's check differs from the runs before it. */
const AFTER_CHECK: Record<TaskProblem['kind'], LeftOut['reason']> = {
  'setup-fails': 'setup-fails',
  'test-missing': 'environment',
  'needs-network': 'environment',
  'reference-fails': 'flaky',
  'passes-untouched': 'flaky',
  flaky: 'flaky',
};

/** Runs a commit's tests after it and before it. Gives their failure before it, if that makes it a task. */
async function runBothSides(miner: Miner, candidate: Candidate, dir: string): Promise<Finished | LeftOut> {
  const task = await readCommandTask(dir);
  const layer = await miner.sandbox.prepare(recipeOf(task));
  const [tests, solution = []] = await Promise.all([task.tests.read(), task.solution?.files.read()]);
  const most = task.timeoutSeconds ?? TEST_SECONDS;
  const run = (files: Entry[], seconds = most): Promise<Finished> =>
    miner.sandbox.run({ run: task.test, layers: [layer], files, limits: { seconds } });
  const told = (reason: LeftOut['reason'], how: string, done: Finished): LeftOut => ({
    reason,
    why: `\`${oneLine(task.test, 300)}\` ${how}.\n${lastOutput(done)}`.trim(),
  });

  const started = Date.now();
  const after = await run([...solution, ...tests]);
  if (after.passed) {
    const how = `${pastLimit(after.passed, { seconds: most })} after the commit`;
    return told(after.passed === 'seconds' ? 'too-slow' : 'fails-after', how, after);
  }
  if (!passes(after))
    return told(
      lackIn(after, candidate) ? 'environment' : 'fails-after',
      `exits with ${after.exitCode} after the commit`,
      after,
    );

  // Tests that hang on the starter would hold up every check, and every trial that fails.
  const seconds = Math.min(most, Math.max(60, Math.ceil((20 * (Date.now() - started)) / 1000)));
  const before = await run(tests, seconds);
  if (passes(before)) {
    miner.isProven ||= !passes(await run([...tests, ...spoiledTests([], tests)]));
    if (miner.isProven) return { reason: 'passes-before', why: 'Its tests pass without its change to the source.' };
    return told('passes-before', 'passes even when the tests are spoiled, so it does not run them', before);
  }
  miner.isProven = true;
  if (before.passed === 'seconds') return told('too-slow', `${pastLimit('seconds', { seconds })} before it`, before);
  const lack = lackIn(before, candidate);
  if (!lack) return before;
  return { reason: 'environment', why: `Its tests fail before it for want of something else: ${oneLine(lack)}` };
}

/** Makes the commit's task, or says why it is none. A folder gets its name only once it is whole and checked. */
async function tryCommit(miner: Miner, candidate: Candidate): Promise<{ task: string } | LeftOut> {
  const id = taskIdOf(candidate.commit);
  const dir = join(miner.out, SCRATCH, id);
  try {
    const known = await writeTask(miner, candidate, dir);
    if ('reason' in known) return known;
    const failed = await runBothSides(miner, candidate, dir);
    if ('reason' in failed) return failed;
    const prompt = promptFor({ candidate, known, failed, command: testCommand(miner.settings.test, candidate) });
    if (givesAway(prompt, candidate))
      return { reason: 'gives-away', why: 'Its tests hold a copy of the fix, which the prompt would show.' };
    writeFileSync(join(dir, 'PROMPT.md'), prompt);
    const { problem } = await miner.scorer.check(await readCommandTask(dir), miner.settings.runs - 1);
    if (problem) return { reason: AFTER_CHECK[problem.kind], why: `In further runs: ${problem.why}` };
    renameSync(dir, join(miner.out, id));
    return { task: id };
  } catch (error) {
    if (error instanceof SetupError) return { reason: 'setup-fails', why: error.message };
    throw error;
  } finally {
    remove(dir);
  }
}

/** Tries commits one at a time until the commands are seen to work, so that wrong ones cost little. */
async function proveCommands(miner: Miner, queue: Candidate[], keep: (outcome: Outcome) => void): Promise<void> {
  const tried: Outcome[] = [];
  while (!miner.isProven && tried.length < FIRST_TRIES) {
    const candidate = queue.shift();
    if (!candidate) break;
    tried.push({ ...namedOf(candidate.commit), ...(await tryCommit(miner, candidate)) });
  }
  const [first] = tried;
  if (!miner.isProven && first && 'reason' in first && first.reason !== 'too-large') {
    const remedy = {
      'setup-fails': 'Mend --setup.',
      environment: 'Install what is missing with --setup, which alone has the network.',
      'too-slow': 'Run fewer tests, with {tests} in --test, or raise --timeout.',
    };
    const advice = new Map(Object.entries(remedy)).get(first.reason) ?? 'Mend --test.';
    const which = tried.length > 1 ? `any of the ${tried.length} newest commits` : 'the only commit';
    throw new PetriError(
      'bad-input',
      `The commands do not work on ${which} that could be a task. At ${first.commit.slice(0, 10)}: ${first.why}\n\n${advice} If those commits are at fault, start before them with --from.`,
    );
  }
  for (const outcome of tried) keep(outcome);
}

async function mineHistory(miner: Miner, earlier: readonly Outcome[], options: MineOptions): Promise<Outcome[]> {
  const { history, settings, out } = miner;
  const commits = await history.commits(options.commits);
  // A setup may have failed only because a registry was down.
  const settled = earlier.filter((one) => !('reason' in one && one.reason === 'setup-fails'));
  const outcomes = new Map(settled.map((one) => [one.commit, one]));
  const inOrder = (): Outcome[] => commits.flatMap(({ id }) => outcomes.get(id) ?? []);
  const save = (): void =>
    writePrivate(join(out, LOG), { settings, commits: [...new Set([...inOrder(), ...outcomes.values()])] });

  const isTestFile = testFinder(settings.testFiles);
  const read = await mapConcurrently(commits, options.concurrency, async (commit) => ({
    commit,
    found: await candidateOf(history, commit, isTestFile),
  }));
  const queue: Candidate[] = [];
  const seen = new Map<string, string>();
  for (const { commit, found } of read) {
    const task = taskIdOf(commit);
    const set = (outcome: { task: string } | LeftOut) => outcomes.set(commit.id, { ...namedOf(commit), ...outcome });
    if ('reason' in found) {
      set(found);
      continue;
    }
    const change = contentId([found.testEdits, found.sourceEdits].map((edits) => addedLines(edits).filter(Boolean)));
    const twin = seen.get(change);
    if (!twin && addedLines(found.testEdits).length > 0) seen.set(change, task);
    const known = outcomes.get(commit.id);
    if (existsSync(join(out, task))) set({ task });
    else if (known && 'task' in known) set({ reason: 'removed', why: 'It was a task, whose folder has been removed.' });
    else if (twin) set({ reason: 'duplicate', why: `It makes the same change as ${twin}.` });
    else if (!known) queue.push(found);
  }
  save();

  const total = queue.length;
  let done = 0;
  const keep = (outcome: Outcome): void => {
    outcomes.set(outcome.commit, outcome);
    save();
    miner.onProgress(++done, total);
  };
  await proveCommands(miner, queue, keep);
  await mapConcurrently(queue, options.concurrency, async (candidate) =>
    keep({ ...namedOf(candidate.commit), ...(await tryCommit(miner, candidate)) }),
  );
  return inOrder();
}

const realPath = (path: string): string =>
  existsSync(path) ? realpathSync(path) : join(realPath(dirname(path)), path.slice(dirname(path).length));

/** No file in a folder keeps Jest, Vitest, ESLint or tsc out of it. */
function requireOutside({ checkout, name }: Source, out: string): void {
  if (checkout && existsSync(join(checkout, 'package.json')) && isWithin(realPath(resolve(out)), checkout))
    throw new PetriError(
      'bad-input',
      `${out} is inside ${name}, whose test runner and linter would take every task's files for its own. Name a folder outside it, such as --out ${join(name, '../tasks')}.`,
    );
}

const isOwn = (name: string): boolean => [SCRATCH, ...Object.keys(GUARDS)].includes(name) || name.startsWith(LOG);

/** What became of each of the last commits, newest first. */
export async function mine(repository: string, options: MineOptions, workshop: Workshop): Promise<Outcome[]> {
  const { out } = options;
  const settings = parseShape(Settings, options, 'The options');
  const source = await findSource(repository, options.from);
  requireOutside(source, out);
  await workshop.sandbox.tools(settings.image);

  const isResumed = existsSync(join(out, LOG));
  const existed = isResumed || (await requireEmpty(out));
  const log = isResumed ? readPrivate(join(out, LOG), Log) : undefined;
  const hasTasks = (): boolean => !readdirSync(out).every(isOwn);
  const isSame = JSON.stringify(log?.settings) === JSON.stringify(settings);
  if (log && !isSame && hasTasks())
    throw new PetriError(
      'conflict',
      `${out} was mined with other options: ${JSON.stringify(log.settings)}. Give the same ones to go on, or name a new folder.`,
    );
  if (!isResumed) {
    writePrivate(join(out, LOG), { settings, commits: [] });
    for (const [name, text] of Object.entries(GUARDS)) writeFileSync(join(out, name), text);
  }

  const scratch = resolve(out, SCRATCH);
  mkdirSync(scratch, { recursive: true });
  const unlock = tryLock(join(scratch, 'lock'));
  if (!unlock) throw new PetriError('conflict', `Another command is mining into ${out}. Let it finish.`);
  try {
    for (const name of readdirSync(scratch)) if (name !== 'lock') remove(join(scratch, name));
    const history = await openHistory(source, join(scratch, 'git'));
    const earlier = log && isSame ? log.commits : [];
    const isProven = hasTasks();
    return await mineHistory({ ...workshop, history, settings, out, isProven }, earlier, options);
  } catch (error) {
    // With no task made, the folder is left as it was found.
    if (!isResumed && !hasTasks())
      for (const path of existed ? readdirSync(out).map((name) => join(out, name)) : [out]) remove(path);
    throw error;
  } finally {
    remove(scratch);
    unlock();
  }
}
