// Reads a command harness from its folder, or from a tree's files. A working copy gives what a commit of it would, and
// never a key or a task.
import { spawnSync } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { basename, join, posix, relative, resolve } from 'node:path';
import { folded, isRecord, refuse } from '../../bench/files/fields.ts';
import { parseWrittenJson } from '../../bench/files/written-json.ts';
import { AGENT_FILE, PRESETS } from '../../bench/runners/presets.ts';
import { folderFiles } from '../../sandbox/command/files.ts';
import { compareUtf8 } from '../../schema/bytes.ts';
import {
  AgentName,
  type CommandHarness,
  type HarnessManifest,
  MANIFEST,
  PresetManifest,
  RunManifest,
} from '../../schema/command-harness.ts';
import { type Entry, EntryPath } from '../../schema/command-task.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { contentId, sortFiles } from '../../schema/ids.ts';
import { parseShape } from '../../schema/parse.ts';
import { cleanText, oneLine } from '../../schema/text.ts';
import { HarnessFiles } from '../../schema/version.ts';
import { isScript, readTextFile } from './folders.ts';
import { heldVariable, requireNoSecret } from './secrets.ts';

const isCommandHarness = (dir: string): boolean => existsSync(join(dir, MANIFEST));

const EXAMPLES = '{"run": "python $PETRI_HARNESS/agent.py"} or {"agent": "codex"}';

/** Takes it as people write it: in any letter case, and with null for what is not set. */
export function parseManifest(text: string, what: string): HarnessManifest {
  const written = text.trim() ? parseWrittenJson(text, what) : undefined;
  if (!isRecord(written)) throw refuse(`${what} must hold an object, such as ${EXAMPLES}.`);
  const names = [...new Set(['run', ...Object.keys(PresetManifest.shape)])];
  const fields: Record<string, unknown> = {};
  for (const [key, value] of Object.entries(written)) {
    const name = names.find((field) => folded(field) === folded(key));
    if (!name) throw refuse(`${what} has no field "${oneLine(key, 40)}". Its fields are ${names.join(', ')}.`);
    if (value !== null && value !== '') fields[name] = value;
  }
  if ('run' in fields === 'agent' in fields)
    throw refuse(
      `${what} needs either "run" or "agent", as in ${EXAMPLES}, and has ${fields.run ? 'both' : 'neither'}.`,
    );
  if ('run' in fields) {
    const stray = ['version', 'args'].find((name) => name in fields);
    if (stray) throw refuse(`${what} has "${stray}", which goes only with "agent". Leave it out.`);
    return parseShape(RunManifest, fields, what);
  }
  const agent = AgentName.options.find((name) => folded(name) === folded(String(fields.agent)));
  if (agent) return parseShape(PresetManifest, { ...fields, agent }, what);
  throw refuse(
    `${what} names the agent ${oneLine(JSON.stringify(fields.agent), 40)}, and the presets are ${AgentName.options.join(', ')}. For any other, give its command as "run".`,
  );
}

/** What git ignores in a folder. A folder that is outside a repository, or ignored whole, has nothing left out. */
function ignoredIn(cwd: string): Set<string> {
  if (spawnSync('git', ['check-ignore', '--quiet', realpathSync(cwd)], { cwd }).status !== 1) return new Set();
  const list = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  const { stdout } = spawnSync('git', list, { cwd, encoding: 'utf8', maxBuffer: 2 ** 28 });
  return new Set(stdout.split('\0').map((path) => path.replace(/\/$/, '')));
}

/** What belongs to one machine, whether or not git is told so. */
const LOCAL = /^(node_modules|settings\.local\.json|\.env(\.(?!example$|sample$).*)?)$/;

/** The files that make a folder a task, of Petri's or of Harbor's. */
const TASK_MARKS = [
  ['task.json', 'PROMPT.md'],
  ['task.toml', 'instruction.md'],
];

/** A report of `petri compare` holds the expected answers. */
export const REPORT_MARK = 'petri compare';
const isReport = (entry: Entry): boolean =>
  entry.kind === 'text' && entry.text.slice(0, 500).includes(`<meta name="generator" content="${REPORT_MARK}"`);

function requireWhole(entries: readonly Entry[], label: string): void {
  for (const entry of entries) {
    if (entry.kind === 'link' && !entry.target.startsWith('/')) {
      if (/^\.\.(\/|$)/.test(posix.join(posix.dirname(entry.path), entry.target)))
        throw refuse(
          `${label}/${entry.path} is a link to ${entry.target}, and a harness has only its own folder. Copy the file there, or move ${MANIFEST} up to a folder that holds both.`,
        );
    } else if (entry.kind === 'link')
      throw refuse(
        `${label}/${entry.path} is a link to a path of this machine, which no trial has. Copy the file there.`,
      );
    const name = heldVariable(entry, /^(OPENAI|ANTHROPIC)_API_KEY/);
    if (name)
      throw refuse(
        `${label}/${entry.path} holds your ${name}, where a model could read it. Take it out: Petri adds the key outside the sandbox.`,
      );
  }
}

export interface Reading {
  /** Paths that no harness may hold, such as the tasks'. */
  hidden: readonly string[];
  /** When the folder is a copy from git: where the working copy has it. */
  origin?: string | undefined;
}

export interface ReadHarness extends CommandHarness {
  /** What its author may have counted on, and the harness does not have. */
  leftOut: string[];
  /** Its harness.json, as it was written. */
  written: string;
}

export async function readCommandHarness(
  dir: string,
  given: string,
  { hidden, origin }: Reading,
): Promise<ReadHarness> {
  const label = given.replace(/(?<=.)\/+$/, '');
  const text = await readTextFile(join(dir, MANIFEST));
  const manifest = parseManifest(text, `${label}/${MANIFEST}`);
  const real = (path: string): string => (existsSync(path) ? realpathSync(path) : resolve(path));
  const unseen = new Set(hidden.map((path) => relative(real(origin ?? dir), real(path))));
  const ignored = origin === undefined ? ignoredIn(dir) : new Set();
  const leftOut: string[] = [];

  const skip = (path: string): boolean => {
    const name = basename(path);
    const holds = (file: string): boolean => existsSync(join(dir, path, file));
    if (path === MANIFEST || unseen.has(path) || ['.git', '.petri'].includes(name)) return true;
    if (TASK_MARKS.some((marks) => marks.every(holds))) return true;
    // Many people have git ignore an agent's files everywhere, and a preset is there to test them.
    const isUnderTest = 'agent' in manifest && AGENT_FILE.test(path);
    const isLocal = LOCAL.test(name) || holds('pyvenv.cfg');
    if (isLocal || (ignored.has(path) && !isUnderTest)) return leftOut.push(path) > 0;
    return false;
  };
  const all = await (await folderFiles(dir, { skip })).read();
  // git keeps no empty folder.
  const entries = all.filter((entry) => entry.kind !== 'folder' && !isReport(entry));
  requireWhole([...entries, { kind: 'text', path: MANIFEST, mode: 0o644, text }], label);
  return harnessOf({ label, manifest, leftOut, written: text }, entries);
}

/** A script is executable wherever its harness is read from, so that a tree's copy is the same harness. */
const modeOf = (text: string, mode = 0o644): number => (isScript(text) ? 0o755 : mode);

function harnessOf(facts: Omit<ReadHarness, 'entries' | 'filesId'>, given: Entry[]): ReadHarness {
  const entries = given
    .map((entry) => (entry.kind === 'text' ? { ...entry, mode: modeOf(entry.text, entry.mode) } : entry))
    .sort((a, b) => compareUtf8(a.path, b.path));
  return { ...facts, entries, filesId: contentId(entries) };
}

/** Where a version keeps its files, whatever its kind. */
const INSIDE = 'harness/';

export const isCommandVersion = (files: readonly SourceFile[]): boolean =>
  files.some(({ path }) => path === INSIDE + MANIFEST);

/** The harness that a version's files make. They may be a stranger's. */
export function commandHarnessOf(files: readonly SourceFile[], label: string): ReadHarness {
  const entries = files.map(({ path: whole, contents: text }) => {
    const path = whole.slice(INSIDE.length);
    if (whole.startsWith(INSIDE) && !path.startsWith('/') && EntryPath.safeParse(path).success)
      return { kind: 'text', path, mode: 0o644, text } as const;
    throw refuse(`${label} has the file ${JSON.stringify(oneLine(whole, 200))}, which is not inside ${INSIDE}.`);
  });
  const written = entries.find(({ path }) => path === MANIFEST)?.text ?? '';
  const manifest = parseManifest(written, `${label}/${MANIFEST}`);
  return harnessOf(
    { label, manifest, leftOut: [], written },
    entries.filter(({ path }) => path !== MANIFEST),
  );
}

/** The folder with the harness.json, if `dir` is that or holds it as harness/. */
export const commandFolderIn = (dir: string): string | undefined => [dir, join(dir, 'harness')].find(isCommandHarness);

/** A command harness as a version's files. Those are text, and are published, so all else is refused by name. */
export function versionFilesOf(harness: ReadHarness, warn: (message: string) => void): SourceFile[] {
  const { label, leftOut, manifest } = harness;
  // A tree must run the same agent for years, and a preset's default version moves with Petri's.
  const pinned = 'agent' in manifest && !manifest.version && { ...manifest, version: PRESETS[manifest.agent].version };
  const written = pinned ? `${JSON.stringify(pinned, undefined, 2)}\n` : harness.written;
  const entries: Entry[] = [{ kind: 'text', path: MANIFEST, mode: 0o644, text: written }, ...harness.entries];
  requireNoSecret(entries, `${label}/`);
  const files = entries.map((entry) => {
    const where = `${label}/${oneLine(entry.path)}`;
    if (entry.kind === 'link')
      throw refuse(`${where} is a link, and a tree holds only text files. Put a copy of the file in its place.`);
    if (entry.kind !== 'text')
      throw refuse(`${where} is not UTF-8 text, and a tree holds only text files. Have "setup" fetch or build it.`);
    const contents = cleanText(entry.text);
    if (entry.mode !== modeOf(contents))
      warn(`${where} will not be executable, since in a tree only a file that starts with #! is.`);
    return { path: INSIDE + entry.path, contents };
  });
  if (leftOut.length > 0)
    warn(`Left out of ${label}, as ignored or as this machine's own: ${oneLine(leftOut.join(', '), 300)}.`);
  return parseShape(HarnessFiles, sortFiles(files), label);
}
