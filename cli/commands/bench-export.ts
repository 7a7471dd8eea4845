// `bench export --harbor`: writes tasks that Harbor runs. A text or a code task takes Petri's own scorer along, so that
// an answer gets the same score in both.
import { linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Command } from 'commander';
import { stringify } from 'smol-toml';
import { testedPart } from '../../bench/evaluate/solve.ts';
import { expectedAmount } from '../../bench/files/expected.ts';
import { amountText } from '../../bench/files/numbers.ts';
import type { BenchTask } from '../../bench/files/tasks.ts';
import { posed, solutionPaths } from '../../bench/runners/command.ts';
import { speaksOfReward, TEST_SECONDS } from '../../bench/scorers/command.ts';
import { textScorer } from '../../bench/scorers/text.ts';
import { APP, LIMITS, SETUP_SECONDS } from '../../sandbox/command/api.ts';
import { writeEntries } from '../../sandbox/command/files.ts';
import { isWithin } from '../../sandbox/command/tools.ts';
import { engineNumbered, filesOf, NEWEST_ENGINE } from '../../sandbox/engines.ts';
import { type CommandTask, type Entry, Image } from '../../schema/command-task.ts';
import { ANSWER_FILE } from '../../schema/derived.ts';
import { PetriError } from '../../schema/errors.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { parseShape } from '../../schema/parse.ts';
import { oneLine } from '../../schema/text.ts';
import type { TextTask } from '../../schema/text-task.ts';
import { plural, shellWord } from '../../schema/words.ts';
import { requireEmpty } from '../files/folders.ts';
import { CANARY, REWARD_FOLDER } from '../files/harbor-tasks.ts';
import { packagePath } from '../files/package.ts';
import { readMixedTasks, type TaskOptions } from '../files/task-folders.ts';
import { unwritable } from '../files/writable.ts';
import { timeLimit } from '../local/time-limit.ts';
import { warn } from '../print/output.ts';
import { examples, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';
import { withTaskOptions } from './bench-import.ts';

interface Options extends TaskOptions {
  out: string;
  image?: string;
}

/** A task of any kind, in the terms of Harbor's. */
interface Exported extends Pick<CommandTask, 'id' | 'prompt' | 'setup' | 'timeoutSeconds' | 'memoryMb' | 'diskMb'> {
  base: string;
  /** Whether the task itself named that image. */
  needsImage: boolean;
  starter: Entry[];
  reference: Entry[] | undefined;
  /** Beside test.sh. */
  tests: Entry[];
  /** The lines of test.sh that write the reward. */
  scoring: string[];
  /** Files of dist/ that go beside test.sh, by their names there. */
  shipped?: Record<string, string>;
}

const REWARD = `${REWARD_FOLDER}/reward.txt`;
const SCORER_IMAGE = 'node:24-slim';

const file = (path: string, text: string, mode = 0o644): Entry => ({ kind: 'text', path, mode, text });
const script = (path: string, lines: string[]): Entry => file(path, ['#!/bin/bash', ...lines, ''].join('\n'), 0o755);
const sources = (files: readonly SourceFile[]): Entry[] => files.map(({ path, contents }) => file(path, contents));
const isFile = ({ kind }: Entry): boolean => kind === 'text' || kind === 'binary';
const under = (folder: string, entries: Entry[]): Entry[] =>
  entries.map((entry) => ({ ...entry, path: `${folder}/${entry.path}` }));

/** The lines that lay entries over /app. Harbor uploads only plain files safely, so the script makes the rest. */
function layLines(from: string, entries: Entry[]): string[] {
  const lines = entries.map((entry) => {
    const path = shellWord(`./${entry.path}`);
    if (entry.kind === 'folder') return `mkdir -p ${path}`;
    if (entry.kind !== 'link') return `rm -rf ${path}`;
    return `rm -rf ${path} && mkdir -p "$(dirname ${path})" && ln -s -- ${shellWord(entry.target)} ${path}`;
  });
  return [`cd ${APP}`, ...lines, ...(entries.some(isFile) ? [`cp -R ${from}/. .`] : [])];
}

/** For a task that runs on the machine's own tools. The first whose programs the task names serves. */
const IMAGES: [programs: RegExp, image: string][] = [
  [/\bcargo\b/, 'rust:1'],
  [/\bgo (test|build|run|mod)\b/, 'golang:1'],
  [/\b(bundle|ruby|rspec) /, 'ruby:3'],
  [/\b(mvn|mvnw|gradlew|javac?) /, 'maven:3'],
  [/\b(npm|npx|node|yarn|pnpm)\b/, 'node:24'],
];

async function fromCommand(task: CommandTask, image: string | undefined): Promise<Exported> {
  const [starter, tests, reference] = await Promise.all([
    task.starter.read(),
    task.tests.read(),
    task.solution?.files.read(),
  ]);
  const scripts = [...starter, ...tests].flatMap((entry) =>
    entry.kind === 'text' && entry.path.endsWith('.sh') && task.test.includes(entry.path) ? entry.text : [],
  );
  const commands = [task.setup, task.test, ...scripts].join('\n');
  const scoring = [
    ...layLines('/tests/files', tests),
    'export PETRI_REWARD="$(mktemp -d)/reward"',
    '# Harbor gives no score when its own time is up, and a test that hangs must score 0.',
    `timeout -s KILL ${task.timeoutSeconds ?? TEST_SECONDS} bash -c ${shellWord(task.test)} </dev/null`,
    'status=$?',
    `rm -f ${REWARD_FOLDER}/reward.*`,
    `echo $((status == 0)) >${REWARD}`,
  ];
  if (speaksOfReward(task.test, [...tests, ...starter]))
    scoring.push(
      'if [ $status != 137 ] && grep -qs "[^[:space:]]" "$PETRI_REWARD"; then',
      `  grep -q "{" "$PETRI_REWARD" && mv "$PETRI_REWARD" ${REWARD_FOLDER}/reward.json || mv "$PETRI_REWARD" ${REWARD}`,
      'fi',
    );
  return {
    ...{ ...task, starter, reference, scoring },
    base: task.image ?? image ?? IMAGES.find(([programs]) => programs.test(commands))?.[1] ?? 'python:3.13',
    needsImage: task.image !== undefined,
    tests: under('files', tests.filter(isFile)),
  };
}

/** The parts of a task that a bundled scorer scores. It prints the reward, so one that crashes leaves none. */
function scoredBy(kind: 'text' | 'code', scored: unknown, paths: string[], assets: string[] = []) {
  const shipped: Record<string, string> = {
    'score.mjs': `standalone/harbor/score-${kind}.js`,
    'NOTICES.txt': `standalone/harbor/NOTICES-${kind}.txt`,
    ...Object.fromEntries(assets.map((path) => [path, path])),
  };
  return {
    base: SCORER_IMAGE,
    needsImage: false,
    shipped,
    tests: [file('scored.json', `${JSON.stringify(scored, undefined, 2)}\n`)],
    scoring: [`cd ${APP}`, `node /tests/score.mjs ${paths.map(shellWord).join(' ')} >${REWARD}`],
  };
}

async function fromText(task: TextTask): Promise<Exported> {
  const { id, scorer, expected = '' } = task;
  const scoreOf = async (output: string): Promise<number> => {
    const trial = { run: 0, output, files: [], transcript: [], usage: { inputTokens: 0, outputTokens: 0 } };
    return (await textScorer(timeLimit).score(task, trial)).scoreBp;
  };
  // A pattern has no reference, unless it is little more than the text that it matches.
  const guess =
    scorer === 'number'
      ? amountText(expectedAmount(expected, `Task ${id}`))
      : scorer === 'regex'
        ? expected.replace(/^\(\?\w+\)|^\/|\/\w*$|\\b|[$^]|\\(?=\W)/g, '')
        : expected;
  return {
    id,
    prompt: `${task.prompt}\n\nWrite your answer, and nothing else, to the file ${APP}/${ANSWER_FILE}.`,
    starter: [],
    reference: (await scoreOf(guess)) === 10_000 ? [file(ANSWER_FILE, guess)] : undefined,
    ...scoredBy('text', task, [ANSWER_FILE]),
  };
}

function fromCode({ task, reference }: BenchTask): Exported {
  const tester = engineNumbered(NEWEST_ENGINE).testers[task.format];
  const job = { engine: NEWEST_ENGINE, task: testedPart(task), seed: JSON.stringify(['compare', task.id, 0]) };
  const scored = scoredBy('code', job, solutionPaths(task), tester && filesOf(tester));
  if (task.format === 'python') scored.shipped['NOTICES-PYTHON.txt'] = 'standalone/runtime/NOTICES-PYTHON.txt';
  const { prompt } = posed(task);
  return { id: task.id, prompt, starter: sources(task.starter), reference: reference && sources(reference), ...scored };
}

function entriesOf(task: Exported): Entry[] {
  const { id, prompt, setup, starter, reference, memoryMb = LIMITS.memoryMb, diskMb } = task;
  const config = {
    schema_version: '1.4',
    metadata: { petri_id: id, petri_needs_image: task.needsImage },
    agent: { timeout_sec: LIMITS.seconds },
    verifier: { timeout_sec: (task.timeoutSeconds ?? TEST_SECONDS) + 60 },
    environment: { build_timeout_sec: SETUP_SECONDS, memory_mb: memoryMb, ...(diskMb && { storage_mb: diskMb }) },
  };
  const dockerfile = [
    `FROM ${task.base}`,
    'ENV LANG=C.UTF-8 TZ=UTC PYTHONHASHSEED=0 PIP_BREAK_SYSTEM_PACKAGES=1',
    `WORKDIR ${APP}`,
    ...(starter.length > 0 ? [`COPY starter/ ${APP}/`] : []),
    ...(setup ? [`RUN ${JSON.stringify(['bash', '-c', setup])}`] : []),
  ];
  return [
    // After an empty line, Harbor takes no heading for a canary.
    file('instruction.md', CANARY.test(prompt) ? `\n${prompt}` : prompt),
    file('task.toml', `${stringify(config).trimEnd()}\n`),
    file('environment/Dockerfile', `${dockerfile.join('\n')}\n`),
    ...under('environment/starter', starter),
    script('tests/test.sh', task.scoring),
    ...under('tests', task.tests),
    ...(reference ? [script('solution/solve.sh', ['set -e', ...layLines('/solution/files', reference)])] : []),
    ...under('solution/files', reference?.filter(isFile) ?? []),
  ];
}

/** Gives each id a name of its own that any system takes for a folder, and Docker for an image. */
function folderNamer(): (id: string) => string {
  const taken = new Set<string>();
  return (id) => {
    const plain = (id.toLowerCase().match(/[a-z\d]+/g) ?? ['task']).join('-').slice(0, 60).replace(/-$/, '');
    let name = plain;
    for (let n = 2; taken.has(name); n++) name = `${plain}-${n}`;
    taken.add(name);
    return name;
  };
}

/** Each file of dist/ is stored once, since a hundred Python tasks would otherwise take over a gigabyte. */
function shipper(): (from: string, to: string) => void {
  const stored = new Map<string, string>();
  return (from, to) => {
    mkdirSync(dirname(to), { recursive: true });
    try {
      linkSync(stored.get(from) ?? '', to);
    } catch {
      // It is the first, or the disk takes no more links.
      writeFileSync(to, readFileSync(packagePath(`dist/${from}`)));
      stored.set(from, to);
    }
  };
}

function refuse(tasks: readonly { id: string }[], why: string): void {
  if (tasks.length === 0) return;
  const ids = oneLine(tasks.map(({ id }) => id).join(', '), 120);
  throw new PetriError('bad-input', `${plural(tasks.length, 'task')} cannot be exported (${ids}). ${why}`);
}

async function exportBench(session: Session, path: string, { out, image, ...options }: Options): Promise<void> {
  if (isWithin(resolve(out), resolve(path)))
    throw new PetriError(
      'bad-input',
      `${out} lies in ${path}, which would then hold each task twice. Name another --out.`,
    );
  const existed = await requireEmpty(out);
  const { code, text, command, warnings } = await readMixedTasks(path, options);
  refuse(
    text.filter(({ scorer }) => scorer === 'judge'),
    "A judge's model scores them, and that would need your key inside each task. Choose another scorer, or move them out.",
  );
  refuse(
    command.filter(({ rewardFiles }) => rewardFiles),
    "They are Harbor's tasks already, so give their folders to Harbor as they are.",
  );
  for (const warning of warnings) warn(warning);

  const makers = [
    ...code.map((task) => () => fromCode(task)),
    ...text.map((task) => () => fromText(task)),
    ...command.map((task) => () => fromCommand(task, image)),
  ];
  const [nameOf, ship] = [folderNamer(), shipper()];
  const written: { id: string; folder: string; image: string; hasSolution: boolean }[] = [];
  try {
    for (const make of makers) {
      const task = await make();
      const folder = join(out, nameOf(task.id));
      written.push({ id: task.id, folder, image: task.base, hasSolution: task.reference !== undefined });
      mkdirSync(folder, { recursive: true });
      writeEntries(folder, entriesOf(task));
      for (const [name, from] of Object.entries(task.shipped ?? {})) ship(from, join(folder, 'tests', name));
    }
  } catch (error) {
    for (const made of existed ? written.map(({ folder }) => folder) : [out])
      rmSync(made, { recursive: true, force: true });
    throw error instanceof PetriError ? error : unwritable(out, error);
  }

  const unsolved = written.filter(({ hasSolution }) => !hasSolution).map(({ id }) => id);
  if (unsolved.length > 0)
    warn(
      `Harbor's oracle cannot run ${plural(unsolved.length, 'task')} with no reference: ${oneLine(unsolved.join(', '), 120)}`,
    );
  const fed = code.filter(({ task }) => task.feedback);
  if (fed.length > 0)
    warn(
      `In Harbor no agent can run a task's hidden tests, as ${plural(fed.length, 'task allows', 'tasks allow')} here.`,
    );
  const images = [...new Set(written.map((task) => task.image))];
  session.print({ tasks: written.length, out, written }, () =>
    [
      `Wrote ${plural(written.length, 'Harbor task')} to ${out}, on ${images.join(' and ')}.`,
      `To see that each reference passes there, run: harbor run -p ${shellWord(out)} -a oracle`,
    ].join('\n'),
  );
}

export function benchExportCommand(bench: Command): void {
  withTaskOptions(bench.command('export'))
    .description('write tasks that Harbor runs')
    .argument('<path>', 'a folder of task folders, or a table')
    .requiredOption('--harbor', "write Harbor's format")
    .requiredOption('--out <dir>', 'a new or empty folder')
    .option(
      '--image <name>',
      'the image for command tasks that name none (default: by the programs that they run)',
      (name) => parseShape(Image, name, '--image'),
    )
    .addHelpText('after', examples('petri bench export tasks --harbor --out harbor-tasks'))
    .action(withSession(exportBench));
}
