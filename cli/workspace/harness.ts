// What a user may name as a harness: a prompt file, a folder with a command or a wasm harness, or any of those in git.
import { existsSync, statSync } from 'node:fs';
import { basename, extname, join, resolve } from 'node:path';
import { decodeText } from '../../bench/files/decode.ts';
import { MANIFEST } from '../../schema/command-harness.ts';
import { PetriError } from '../../schema/errors.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { parseShape } from '../../schema/parse.ts';
import { isPrompt, PROMPT_PATH } from '../../schema/patch.ts';
import { HarnessFiles } from '../../schema/version.ts';
import { type HarnessSettings, readHarnessSettings } from '../files/checkout.ts';
import { type ReadHarness, type Reading, readCommandHarness } from '../files/command-harness.ts';
import { listFiles, readHarness, readTextFile } from '../files/folders.ts';
import { readFromGit } from '../files/git-ref.ts';
import { asTexts } from '../print/change.ts';

/** A harness as the user named it. */
export interface Harness {
  label: string;
  kind: 'prompt' | 'wasm' | 'command';
  files: SourceFile[];
  /** What `petri checkout` wrote beside it. */
  checkedOut?: HarnessSettings;
  /** What a command runs from. Its `files` are only for a person to read. */
  command?: ReadHarness;
  /** The files of a command that is a tree's version, as the tree has them. */
  stored?: SourceFile[];
}

const PROMPT_ENDINGS = ['.md', '.txt', '.markdown', '.prompt', ''];

function requirePromptName(label: string, path: string): void {
  if (PROMPT_ENDINGS.includes(extname(path).toLowerCase())) return;
  if (basename(path) === MANIFEST)
    throw new PetriError('bad-input', `A harness is its whole folder, so name the folder that holds ${label}.`);
  const remedy = /\.(csv|tsv|jsonl?|parquet)$/i.test(path)
    ? 'A file of tasks goes after --tasks, or for a tree after --bench.'
    : 'For a harness in code, name its folder.';
  throw new PetriError('bad-input', `${label} is no prompt file, whose name would end in .md or .txt. ${remedy}`);
}

const fromPrompt = (label: string, contents: string): Harness => ({
  label,
  kind: 'prompt',
  files: [{ path: PROMPT_PATH, contents }],
});

export function asHarness(command: ReadHarness): Harness {
  const manifest = { path: MANIFEST, contents: `${JSON.stringify(command.manifest, undefined, 2)}\n` };
  return { label: command.label, kind: 'command', files: [manifest, ...asTexts(command.entries)], command };
}

const fromCommand = async (label: string, dir: string, reading: Reading): Promise<Harness> => ({
  ...asHarness(await readCommandHarness(dir, label, reading)),
  label,
  checkedOut: await readHarnessSettings(dir),
});

async function fromFolder(label: string, dir: string, reading: Reading): Promise<Harness> {
  const has = (name: string): boolean => existsSync(join(dir, name));
  if (has(MANIFEST)) return fromCommand(label, dir, reading);
  // A workspace, or what `checkout` wrote.
  if (has(`harness/${MANIFEST}`)) {
    const origin = reading.origin && join(reading.origin, 'harness');
    const command = await fromCommand(`${label.replace(/\/+$/, '')}/harness`, join(dir, 'harness'), {
      ...reading,
      origin,
    });
    return { ...command, label };
  }
  if (!has('index.ts') && !has('harness') && basename(resolve(dir)) !== 'harness') {
    const [prompt] = (await listFiles(dir, (name) => !/\.(md|txt)$/i.test(name))).sort();
    const example = prompt ? `, such as ${label.replace(/\/+$/, '')}/${prompt}` : '';
    throw new PetriError(
      'bad-input',
      `${label} is a folder with no ${MANIFEST}, no index.ts and no harness/ folder. To run an agent, write a ${MANIFEST} there, such as {"agent": "codex"} or {"run": "python $PETRI_HARNESS/agent.py"}. Or name a prompt file${example}.`,
    );
  }
  const files = parseShape(HarnessFiles, await readHarness(dir), label);
  return { label, kind: isPrompt(files) ? 'prompt' : 'wasm', files, checkedOut: await readHarnessSettings(dir) };
}

/** Gives nothing for a name that is neither on disk nor `REF:PATH`. No command gets what is `hidden`. */
export async function readNamedHarness(given: string, hidden: readonly string[]): Promise<Harness | undefined> {
  if (existsSync(given)) {
    if (statSync(given).isDirectory()) return fromFolder(given, given, { hidden });
    requirePromptName(given, given);
    return fromPrompt(given, await readTextFile(given));
  }
  if (!given.includes(':')) return undefined;
  return readFromGit(given, {
    async file(bytes, path) {
      requirePromptName(given, path);
      return fromPrompt(given, await decodeText(bytes, given));
    },
    folder: (dir, origin) => fromFolder(given, dir, { hidden, origin }),
  });
}

export function warnOfPlaceholder({ kind, label, files }: Harness, warn: (message: string) => void): void {
  const [placeholder] = (kind === 'prompt' && /\{\{ *\w+ *\}\}/.exec(files[0]?.contents ?? '')) || [];
  if (placeholder)
    warn(`${label} is sent as the system prompt, with ${placeholder} as it is. Each task's input is the user's turn.`);
}
