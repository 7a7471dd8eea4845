// What A and B may be: a prompt file, a folder with a command or a wasm harness, any of those in git, or a version of
// a tree.
import { existsSync, statSync } from 'node:fs';
import { basename, extname, join } from 'node:path';
import type { Evaluator, EvaluatorSettings } from '../../bench/evaluate/evaluator.ts';
import { decodeText } from '../../bench/files/decode.ts';
import type { AnyTask } from '../../bench/runners/command.ts';
import { promptRunner } from '../../bench/runners/prompt.ts';
import { type Runner, type ScoredTrial, type Scorer, type Side, sideOf } from '../../bench/trial.ts';
import type { ReplySource } from '../../model/tape.ts';
import { MANIFEST } from '../../schema/command-harness.ts';
import { PetriError } from '../../schema/errors.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { shortId } from '../../schema/ids.ts';
import { parseShape } from '../../schema/parse.ts';
import { HarnessFiles } from '../../schema/version.ts';
import { numberOf } from '../../tree/rules/version.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import { type HarnessSettings, readHarnessSettings } from '../files/checkout.ts';
import type { ReadHarness, Reading } from '../files/command-harness.ts';
import { listFiles, readHarness, readTextFile } from '../files/folders.ts';
import { readFromGit } from './git.ts';

export type { AnyTask };

/** A harness as the user named it. */
export interface Harness {
  label: string;
  kind: 'prompt' | 'wasm' | 'command';
  /** A prompt is one file, under the same path on both sides, so that a diff pairs them. */
  files: SourceFile[];
  /** What `petri checkout` wrote beside it. */
  checkedOut?: HarnessSettings;
  /** What a command runs from. Its `files` are only for a person to read. */
  command?: ReadHarness;
}

const PROMPT_PATH = 'prompt';
const PROMPT_ENDINGS = ['.md', '.txt', '.markdown', '.prompt', ''];

function requirePromptName(label: string, path: string): void {
  if (PROMPT_ENDINGS.includes(extname(path).toLowerCase())) return;
  if (basename(path) === MANIFEST)
    throw new PetriError('bad-input', `A harness is its whole folder, so name the folder that holds ${label}.`);
  const remedy = /\.(csv|tsv|jsonl?|parquet)$/i.test(path)
    ? 'A file of tasks goes after --tasks.'
    : 'For a harness in code, name its folder.';
  throw new PetriError('bad-input', `${label} is no prompt file, whose name would end in .md or .txt. ${remedy}`);
}

const fromPrompt = (label: string, contents: string): Harness => ({
  label,
  kind: 'prompt',
  files: [{ path: PROMPT_PATH, contents }],
});

async function fromCommand(label: string, dir: string, reading: Reading): Promise<Harness> {
  const { readCommandHarness } = await import('../files/command-harness.ts');
  const { asTexts } = await import('../print/change.ts');
  const command = await readCommandHarness(dir, label, reading);
  const manifest = { path: MANIFEST, contents: `${JSON.stringify(command.manifest, undefined, 2)}\n` };
  return { label, kind: 'command', files: [manifest, ...asTexts(command.entries)], command };
}

async function fromFolder(label: string, dir: string, reading: Reading): Promise<Harness> {
  const has = (name: string): boolean => existsSync(join(dir, name));
  if (has(MANIFEST)) return fromCommand(label, dir, reading);
  if (!has('index.ts') && !has('harness')) {
    const [prompt] = (await listFiles(dir, (name) => !/\.(md|txt)$/i.test(name))).sort();
    const example = prompt ? `, such as ${label.replace(/\/+$/, '')}/${prompt}` : '';
    throw new PetriError(
      'bad-input',
      `${label} is a folder with no ${MANIFEST}, no index.ts and no harness/ folder. To run an agent, write a ${MANIFEST} there, such as {"agent": "codex"} or {"run": "python $PETRI_HARNESS/agent.py"}. Or name a prompt file${example}.`,
    );
  }
  const files = parseShape(HarnessFiles, await readHarness(dir), label);
  return { label, kind: 'wasm', files, checkedOut: await readHarnessSettings(dir) };
}

async function fromVersion(given: string, openTree: () => Promise<AuditedTree | undefined>): Promise<Harness> {
  const mayBeVersion = /^\s*(head|root|n\d+|[0-9a-f]+)\s*$/i.test(given);
  const tree = mayBeVersion ? await openTree() : undefined;
  if (!tree) {
    const version = mayBeVersion ? 'There is no tree here to have it as a version, so for that pass --url.' : '';
    throw new PetriError(
      'not-found',
      `${given} does not exist. Name a prompt file, a harness folder, or REF:PATH in git. ${version}`.trim(),
    );
  }
  const version = await tree.resolve(given);
  return { label: `${numberOf(version)} ${shortId(version.id)}`, kind: 'wasm', files: await tree.files(version) };
}

/** What is on disk comes first. `openTree` gives nothing where there is no ledger. No command gets what is `hidden`. */
export async function readSide(
  given: string,
  openTree: () => Promise<AuditedTree | undefined>,
  hidden: readonly string[],
): Promise<Harness> {
  if (existsSync(given)) {
    if (statSync(given).isDirectory()) return fromFolder(given, given, { hidden });
    requirePromptName(given, given);
    return fromPrompt(given, await readTextFile(given));
  }
  if (!given.includes(':')) return fromVersion(given, openTree);
  return readFromGit(given, {
    async file(bytes, path) {
      requirePromptName(given, path);
      return fromPrompt(given, await decodeText(bytes, given));
    },
    folder: (dir, origin) => fromFolder(given, dir, { hidden, origin }),
  });
}

/** Stands for the model of a command that is given none. */
export const OWN_MODEL = 'its own model';

export const entrantOf = (harness: ReadHarness, { model }: Pick<EvaluatorSettings, 'model'>) => ({
  harness,
  model: model === OWN_MODEL ? undefined : model,
});

/** A harness with all that it runs under. */
export interface Contender extends Harness {
  settings: EvaluatorSettings;
}

/** Equal for two sides whose requests go to the same models, and are answered in the same way. */
export const askedOf = ({ settings: { model, models, engine } }: Contender): string =>
  JSON.stringify([model, models, engine > 1]);

/** Gives code its contract, and refuses what the guards or the typecheck would block. */
export async function screened(contender: Contender, sandbox: Evaluator['sandbox']): Promise<Contender> {
  if (contender.kind !== 'wasm') return contender;
  const { label, files, settings } = contender;
  const { screenBareHarness } = await import('../workspace/contract.ts');
  const { harness, fault, hint } = await screenBareHarness({ sandbox, settings, replies: async () => [] }, files);
  if (!fault) return { ...contender, files: harness };
  const lines = [`${label} cannot run (${fault.blocked}):`, fault.evidence, ...(hint ? [hint] : [])];
  throw new PetriError('refused', lines.join('\n'));
}

export type Trials = (scorer: Scorer<AnyTask>, replies: ReplySource) => Side<AnyTask, ScoredTrial>;

/** `planOf` gives a command task to no harness but a command. */
const forText = <Harness>(
  runner: Runner<Harness, Exclude<AnyTask, { format: 'command' }>>,
): Runner<Harness, AnyTask> => ({
  async run(harness, task, run, replies) {
    if (task.format === 'command') throw new Error('Only a command can take a command task.');
    return runner.run(harness, task, run, replies);
  },
});

/** How a prompt's or a wasm harness's trials are run. The engine is loaded only for code. */
export async function trialsOf({ kind, files, settings }: Contender, sandbox: Evaluator['sandbox']): Promise<Trials> {
  if (kind === 'prompt') {
    const { model, prices } = settings;
    const runner = promptRunner({ model, price: prices?.find((price) => price.model === model) });
    return (scorer, replies) => sideOf({ system: files[0]?.contents ?? '' }, forText(runner), scorer, replies);
  }
  const { wasmRunner } = await import('../../bench/runners/wasm.ts');
  const runner = wasmRunner({ sandbox, settings });
  return (scorer, replies) => sideOf(files, forText(runner), scorer, replies);
}
