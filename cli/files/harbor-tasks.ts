// Reads Harbor's task folders as command tasks. One that Petri would run wrongly is refused, with the cause.
import { existsSync } from 'node:fs';
import { basename, join, posix, resolve } from 'node:path';
import { parse, TomlError } from 'smol-toml';
import { z } from 'zod';
import { compareNaturally } from '../../bench/files/paths.ts';
import { APP } from '../../sandbox/command/api.ts';
import { folderFiles } from '../../sandbox/command/files.ts';
import { filesId } from '../../sandbox/command/stored.ts';
import { findProgram, isWithin } from '../../sandbox/command/tools.ts';
import { exportLine } from '../../sandbox/command/watch.ts';
import { type CommandTask, type Entry, type Files, Image } from '../../schema/command-task.ts';
import { PetriError } from '../../schema/errors.ts';
import { TaskId } from '../../schema/fields.ts';
import { parseShape } from '../../schema/parse.ts';
import { oneLine } from '../../schema/text.ts';
import { plural, shellWord } from '../../schema/words.ts';
import { Build, ignoredBy, Unbuildable } from './dockerfile.ts';
import { readTextFile } from './folders.ts';

export const REWARD_FOLDER = '/logs/verifier';
/** Harbor takes such lines off the top of an instruction. */
export const CANARY = /^(?:[ \t]*(?:<!--.*canary.*-->|#.*canary.*)[ \t]*(?:\n|$))+/i;

const Variables = z.record(z.string().regex(/^[a-z_]\w*$/i), z.string()).default({});
const Seconds = z.number().positive().transform(Math.ceil);
const User = z.union([z.string(), z.int()]).transform(String).optional();
const Many = z.array(z.unknown()).default([]);
/** Older tasks write a size as "2G". */
const Size = z
  .string()
  .regex(/^\s*[\d.]+[gmk]\s*$/i, 'must be a size, such as 2G')
  .transform((text) => Math.ceil(Number.parseFloat(text) * (/g/i.test(text) ? 1024 : /k/i.test(text) ? 1 / 1024 : 1)));

const Environment = z.object({
  docker_image: Image.optional(),
  workdir: z.string().optional(),
  env: Variables,
  memory_mb: z.int().positive().optional(),
  memory: Size.optional(),
  storage_mb: z.int().positive().optional(),
  storage: Size.optional(),
  os: z.string().default('linux'),
  gpus: z.int().default(0),
  tpu: z.unknown().optional(),
  mcp_servers: Many,
  skills_dir: z.string().optional(),
  healthcheck: z.unknown().optional(),
});

const Config = z.object({
  task: z.object({ name: z.string() }).optional(),
  metadata: z.object({ petri_id: TaskId.optional(), petri_needs_image: z.boolean().optional() }).prefault({}),
  environment: Environment.prefault({}),
  agent: z.object({ timeout_sec: Seconds.optional(), user: User }).prefault({}),
  solution: z.object({ env: Variables }).prefault({}),
  verifier: z
    .object({
      timeout_sec: Seconds.default(600),
      env: Variables,
      user: User,
      environment_mode: z.enum(['shared', 'separate']).optional(),
      environment: Environment.optional(),
      collect: Many,
    })
    .prefault({}),
  steps: Many,
  artifacts: z
    .array(z.union([z.string(), z.object({ source: z.string() }).transform(({ source }) => source)]))
    .default([]),
});
type Config = z.infer<typeof Config>;

const unfit = (why: string): PetriError => new PetriError('bad-input', why);

async function readConfig(path: string): Promise<Config> {
  try {
    return parseShape(Config, parse(await readTextFile(path)), 'task.toml');
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw unfit(`task.toml line ${error.line} is not TOML: ${error.message.split('\n')[0]?.replace(/^.*?: /, '')}.`);
  }
}

/** What Harbor has and Petri lacks. */
function requireFeatures(folder: string, { steps, environment, verifier }: Config): void {
  const any = (has: (one: Config['environment']) => unknown): boolean =>
    [environment, verifier.environment].some((one) => one && has(one));
  const compose = ['environment/docker-compose.yaml', 'tests/docker-compose.yaml'].find((path) =>
    existsSync(join(folder, path)),
  );
  const lacking = Object.entries({
    'several steps ([[steps]])': steps.length > 0,
    [`services (${compose})`]: compose,
    'a service to wait for (healthcheck)': any((one) => one.healthcheck),
    'a GPU (gpus)': any((one) => one.gpus > 0),
    'a TPU (tpu)': any((one) => one.tpu),
    'MCP servers (mcp_servers)': any((one) => one.mcp_servers.length > 0),
    'skills for the agent (skills_dir)': environment.skills_dir,
    'Windows (os)': any((one) => one.os.toLowerCase() !== 'linux'),
    "commands in the agent's own container ([[verifier.collect]])": verifier.collect.length > 0,
    'an image for its tests alone ([verifier.environment] docker_image)': verifier.environment?.docker_image,
  }).flatMap(([what, isNeeded]) => (isNeeded ? what : []));
  if (lacking.length > 0) throw unfit(`It needs ${lacking.join(' and ')}, which Petri lacks.`);
}

/** Harbor fills `${NAME}` from the user's variables. No sandbox of Petri's gets those, so only a default can serve. */
function variablesOf(table: Record<string, string>, section: string): [string, string][] {
  return Object.entries(table).map(([name, value]) => {
    const [isTemplate, wanted, fallback] = /^\$\{([^}:]+)(?::-(.*))?\}$/.exec(value) ?? [];
    if (isTemplate && fallback === undefined)
      throw unfit(
        `[${section}.env] asks for your ${oneLine(wanted ?? '', 60)}, and a sandbox gets none of your variables.`,
      );
    return [name, fallback ?? value];
  });
}

const DOWNLOAD = /^(?:curl|wget)\s[^#|;&]*?https?:\/\/(?!localhost\b|127\.|0\.0\.0\.0)([a-z][\w.-]+\.[a-z]+)/;

/** A script that downloads its test runner gives every solution 0, and may say nothing. `bench check` finds the rest. */
function requireOffline(script: string): void {
  for (const [i, line] of script.split('\n').entries()) {
    const host = /\|\s*(ba)?sh\b/.test(line) && !line.includes('||') ? DOWNLOAD.exec(line)?.[1] : undefined;
    if (!host) continue;
    throw unfit(
      `tests/test.sh line ${i + 1} downloads an installer from ${host}, so it needs the network, and Petri scores with none. Install the tests' tools in the Dockerfile.`,
    );
  }
}

/** Files that are worked out from others, each time that they are needed. */
async function derived(from: Files, make: (entries: Entry[]) => Entry[]): Promise<Files> {
  const read = async (): Promise<Entry[]> => make(await from.read());
  return { id: filesId(await read()), read };
}

/** A script that an editor or git saved for Windows would not start. */
const runnable = (entry: Entry): Entry =>
  entry.kind === 'text' && entry.path.endsWith('.sh') && /^\ufeff|^.*\r\n/.test(entry.text)
    ? { ...entry, text: entry.text.replace(/^\ufeff/, '').replaceAll('\r\n', '\n') }
    : entry;

/** tests/ or solution/, as Harbor uploads it. */
async function uploaded(folder: string, name: string): Promise<Files> {
  const rules = join(folder, name, '.harborignore');
  const isIgnored = ignoredBy(existsSync(rules) ? await readTextFile(rules) : '', true);
  const files = await folderFiles(join(folder, name), { under: `/${name}` });
  const isKept = ({ path }: Entry): boolean => !isIgnored(path.slice(name.length + 2));
  return derived(files, (entries) => entries.filter(isKept).map(runnable));
}

function built(name: string, text: string, context: Entry[] | undefined, remedy: string): Build {
  try {
    return new Build(text, context);
  } catch (error) {
    if (!(error instanceof Unbuildable)) throw error;
    throw unfit(`${name} ${error.message}${error.imageServes ? ` ${remedy}` : ''}`);
  }
}

const inWorkdir = (workdir: string, entries: Iterable<Entry>): Entry[] =>
  [...entries]
    .filter(({ path }) => path !== workdir)
    .map((entry) => (isWithin(entry.path, workdir) ? { ...entry, path: entry.path.slice(workdir.length + 1) } : entry));

const LOG_FOLDERS = ['agent', 'artifacts', 'verifier'].map(
  (name): Entry => ({ kind: 'folder', path: `/logs/${name}` }),
);

/** Where the harness works. */
interface Place extends Pick<CommandTask, 'image' | 'setup' | 'starter'> {
  /** Where Harbor starts a command. It may be `/`, which Petri's working folder cannot. */
  start: string;
  workdir: string;
  build: Build;
}

async function placeOf(folder: string, { environment, metadata }: Config, env: NodeJS.ProcessEnv): Promise<Place> {
  const dir = join(folder, 'environment');
  const path = join(dir, 'Dockerfile');
  const text = existsSync(path) ? await readTextFile(path) : undefined;
  const named = environment.docker_image;
  if (text === undefined && !named)
    throw unfit('It has no environment/Dockerfile, and task.toml names no docker_image.');
  // An image already holds what its Dockerfile copied. With no Dockerfile, Harbor uploads the folder.
  const isUsed = existsSync(dir) && !(named && text !== undefined);
  const context = isUsed ? await folderFiles(dir) : { id: '', read: async () => [] };
  const remedy = `Petri builds no images. Run \`docker build -t NAME ${shellWord(dir)}\`, and put docker_image = "NAME" under [environment] in task.toml.`;
  const buildFrom = (entries: Entry[]): Build =>
    built('environment/Dockerfile', text ?? '', named ? undefined : entries, remedy);
  const build = buildFrom(await context.read());
  if (!named && !Image.safeParse(build.base).success)
    throw unfit('environment/Dockerfile has no FROM that names an image.');

  const asked = env.PETRI_SANDBOX || (process.platform === 'linux' ? undefined : 'docker');
  const inDockerfile = metadata.petri_needs_image ?? build.needsImage !== undefined;
  const why = named
    ? `task.toml names the docker_image ${named}`
    : inDockerfile && `environment/Dockerfile ${build.needsImage ?? `starts from ${build.base}`}`;
  if (why && (asked === 'bubblewrap' || !['docker', 'podman'].some((engine) => findProgram(engine, env)))) {
    const remedy = asked === 'bubblewrap' ? 'PETRI_SANDBOX rules them out' : 'Install one of them';
    throw new PetriError('environment', `${why}, so it needs Docker or Podman. ${remedy}.`);
  }
  // Where containers serve in any case, the task may as well have its own image.
  const image = named ?? (why || (asked ?? 'bubblewrap') !== 'bubblewrap' ? build.base : undefined);
  const start = posix.resolve('/', environment.workdir ?? (text === undefined ? APP : build.workdir));
  const workdir = start === '/' ? APP : start;
  const starter = await derived(context, (entries) => [
    ...LOG_FOLDERS,
    ...(named ? entries : inWorkdir(workdir, buildFrom(entries).files.values())),
  ]);
  const setup = build.setup && [...asRoot(image), build.setup].join('\n');
  return { image, setup, starter, start, workdir, build };
}

/** An image's scripts expect what they installed to lie in root's home. */
const asRoot = (image: string | undefined): string[] =>
  image ? ['export HOME=/root && mkdir -p /root', 'unset npm_config_prefix'] : [];

const script = (path: string, start: string, image: string | undefined, variables: [string, string][]): string =>
  [
    ...asRoot(image),
    ...variables.map(([name, value]) => exportLine(name, value)),
    `cd ${shellWord(start)} && chmod +x ${path} && ${path}`,
  ].join('\n');

/** Petri always scores in a fresh sandbox, so it can follow a separate verifier that only copies its tests in. */
async function testsOf(folder: string, config: Config, place: Place): Promise<Pick<CommandTask, 'test' | 'tests'>> {
  const { verifier, artifacts } = config;
  const isSeparate = (verifier.environment_mode ?? (verifier.environment && 'separate')) === 'separate';
  const outside = isSeparate && artifacts.find((path) => !isWithin(posix.resolve(place.start, path), place.workdir));
  if (outside)
    throw unfit(
      `Its tests read the artifact ${oneLine(outside, 80)}, and in Petri only ${place.workdir} reaches them.`,
    );
  if (!existsSync(join(folder, 'tests/test.sh'))) throw unfit('It has no tests/test.sh.');
  requireOffline(await readTextFile(join(folder, 'tests/test.sh')));

  let tests = await uploaded(folder, 'tests');
  let start = verifier.environment?.workdir ?? place.start;
  const variables = variablesOf(verifier.environment?.env ?? {}, 'verifier.environment');
  if (isSeparate && existsSync(join(folder, 'tests/Dockerfile'))) {
    const text = await readTextFile(join(folder, 'tests/Dockerfile'));
    const context = await folderFiles(join(folder, 'tests'));
    const remedy = "Petri scores with the harness's own tools, so install the tests' tools in environment/Dockerfile.";
    const buildFrom = (entries: Entry[]): Build => built('tests/Dockerfile', text, entries, remedy);
    const build = buildFrom(await context.read());
    const differs =
      place.image && place.image !== build.base && `starts from ${build.base}, and not from ${place.image}`;
    const why = build.needsImage ?? differs;
    if (why) throw unfit(`tests/Dockerfile ${why}. ${remedy}`);
    if (build.setup) throw unfit('tests/Dockerfile has a RUN line or unpacks an archive. Do that in tests/test.sh.');
    if (!build.files.has('/tests/test.sh')) throw unfit('tests/Dockerfile does not copy test.sh to /tests.');
    const isArtifact = ({ path }: Entry): boolean =>
      artifacts.some((one) => isWithin(path, posix.resolve(place.start, one)));
    tests = await derived(context, (entries) =>
      inWorkdir(
        place.workdir,
        [...buildFrom(entries).files.values()].filter((entry) => !isArtifact(entry)).map(runnable),
      ),
    );
    start = verifier.environment?.workdir ?? build.workdir;
    variables.unshift(...build.env);
  }
  variables.push(...variablesOf(verifier.env, 'verifier'));
  return { tests, test: script('/tests/test.sh', start, place.image, variables) };
}

/** A way in which a task runs differently here. It finishes a sentence that begins with the tasks' names. */
type Note = (difference: string) => void;

async function readHarborTask(folder: string, note: Note, env: NodeJS.ProcessEnv): Promise<CommandTask> {
  const config = await readConfig(join(folder, 'task.toml'));
  const { environment, agent, verifier } = config;
  requireFeatures(folder, config);
  const id = parseShape(TaskId, config.metadata.petri_id ?? config.task?.name ?? basename(resolve(folder)), 'Its name');
  const prompt = (await readTextFile(join(folder, 'instruction.md'))).replace(CANARY, '').replace(/^\s*\n/, '');
  if (!prompt.trim()) throw unfit('instruction.md is empty.');
  const place = await placeOf(folder, config, env);
  const { image, setup, starter, start, workdir, build } = place;
  const logged = /\/logs\/(artifacts|agent)\b/.exec(prompt)?.[0];
  if (logged)
    throw unfit(`instruction.md asks for files in ${logged}, and in Petri only ${workdir} reaches the tests.`);
  const tested = await testsOf(folder, config, place);
  const solution = existsSync(join(folder, 'solution/solve.sh')) && {
    files: await uploaded(folder, 'solution'),
    run: script('/solution/solve.sh', start, image, variablesOf(config.solution.env, 'solution')),
  };

  if (!image && config.metadata.petri_needs_image === undefined)
    note(`will run on this machine's tools, in place of ${build.base}. For the image, set PETRI_SANDBOX=docker.`);
  if ([build.user, agent.user, verifier.user].some((user) => user && !/^(root|0)$/.test(user)))
    note("will run as the sandbox's one user, so no file is kept from the harness by its owner.");
  if (!solution)
    note(`cannot be shown to be solvable here, for want of solution/solve.sh. Only changes in ${workdir} are scored.`);
  const variables = [...(environment.docker_image ? [] : build.env), ...variablesOf(environment.env, 'environment')];
  return {
    ...{ id, format: 'command', prompt, image, setup, starter, workdir, ...tested },
    ...(solution && { solution }),
    env: Object.fromEntries(variables),
    rewardFiles: [`${REWARD_FOLDER}/reward.json`, `${REWARD_FOLDER}/reward.txt`],
    timeoutSeconds: verifier.timeout_sec,
    harnessSeconds: agent.timeout_sec,
    memoryMb: environment.memory_mb ?? environment.memory,
    diskMb: environment.storage_mb ?? environment.storage,
  };
}

const CAUSES_SHOWN = 12;

function some(names: readonly string[]): string {
  const shown = names.slice(0, 3).map((name) => oneLine(name, 200));
  return shown.join(', ') + (names.length > 3 ? ` and ${names.length - 3} more` : '');
}

/** Reads all of the folders or none, since a score on the rest would be taken for a score on the whole. */
export async function readHarborTasks(
  folders: readonly string[],
  taken: readonly string[] = [],
  env: NodeJS.ProcessEnv = process.env,
): Promise<{ tasks: CommandTask[]; warnings: string[] }> {
  const tasks: CommandTask[] = [];
  const folderOf = new Map(taken.map((id) => [id, 'another task']));
  const notes: { folder: string; difference: string }[] = [];
  const refused: { folder: string; error: PetriError }[] = [];
  for (const folder of folders.map((path) => path.replace(/(?<=.)\/$/, '')).sort(compareNaturally)) {
    try {
      const task = await readHarborTask(folder, (difference) => notes.push({ folder, difference }), env);
      const first = folderOf.get(task.id);
      if (first) throw unfit(`It has the name "${task.id}", as ${first} has. Change one.`);
      folderOf.set(task.id, folder);
      tasks.push(task);
    } catch (error) {
      if (!(error instanceof PetriError)) throw error;
      refused.push({ folder, error });
    }
  }
  const named = (group: { folder: string }[]): string => some(group.map(({ folder }) => folder));
  if (refused.length > 0) {
    const causes = [...Map.groupBy(refused, ({ error }) => error.message)];
    throw new PetriError(
      refused.every(({ error }) => error.code === 'environment') ? 'environment' : 'bad-input',
      [
        `Petri cannot run ${refused.length} of ${plural(folders.length, 'Harbor task')}.`,
        ...causes.slice(0, CAUSES_SHOWN).map(([why, group]) => `  ${named(group)}: ${why}`),
        ...(causes.length > CAUSES_SHOWN ? [`  And ${plural(causes.length - CAUSES_SHOWN, 'more cause')}.`] : []),
        'Mend them or move them out. Or run them with Harbor, and give two of its jobs to `petri compare`.',
      ].join('\n'),
    );
  }
  const warnings = [...Map.groupBy(notes, ({ difference }) => difference)].map(
    ([how, group]) => `${named(group)} ${how}`,
  );
  return { tasks: tasks.sort((a, b) => compareNaturally(a.id, b.id)), warnings };
}
