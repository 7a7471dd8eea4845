// What A and B may be: a prompt file, a harness folder, either of those in git, or a version of a tree. A new kind of
// harness is read in `fromFolder`, and gets its runner in `trialsOf`.
import { existsSync, statSync } from 'node:fs';
import { extname, join } from 'node:path';
import type { Evaluator, EvaluatorSettings } from '../../bench/evaluate/evaluator.ts';
import { decodeText } from '../../bench/files/decode.ts';
import { promptRunner } from '../../bench/runners/prompt.ts';
import { type ScoredTrial, type Scorer, type Side, sideOf } from '../../bench/trial.ts';
import type { ReplySource } from '../../model/tape.ts';
import { PetriError } from '../../schema/errors.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { shortId } from '../../schema/ids.ts';
import { parseShape } from '../../schema/parse.ts';
import type { Task } from '../../schema/task.ts';
import type { TextTask } from '../../schema/text-task.ts';
import { HarnessFiles } from '../../schema/version.ts';
import { numberOf } from '../../tree/rules/version.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import { type HarnessSettings, readHarnessSettings } from '../files/checkout.ts';
import { listFiles, readHarness, readTextFile } from '../files/folders.ts';
import { readFromGit } from './git.ts';

export type AnyTask = Task | TextTask;

/** A harness as the user named it. */
export interface Harness {
  label: string;
  kind: 'prompt' | 'wasm';
  /** A prompt is one file, under the same path on both sides, so that a diff pairs them. */
  files: SourceFile[];
  /** What `petri checkout` wrote beside it. */
  checkedOut?: HarnessSettings;
}

const PROMPT_PATH = 'prompt';
const PROMPT_ENDINGS = ['.md', '.txt', '.markdown', '.prompt', ''];

function requirePromptName(label: string, path: string): void {
  if (PROMPT_ENDINGS.includes(extname(path).toLowerCase())) return;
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

async function fromFolder(label: string, dir: string): Promise<Harness> {
  const has = (name: string): boolean => existsSync(join(dir, name));
  if (has('harness.json') || (has('config.json') && has('result.json'))) {
    const kind = has('harness.json') ? 'a command harness, since it has a harness.json' : 'a Harbor job';
    throw new PetriError(
      'bad-input',
      `${label} is ${kind}, and this release cannot compare that. Name a prompt file, or a harness folder with an index.ts.`,
    );
  }
  if (!has('index.ts') && !has('harness')) {
    const [prompt] = (await listFiles(dir, (name) => !/\.(md|txt)$/i.test(name))).sort();
    const example = prompt ? `, such as ${label.replace(/\/+$/, '')}/${prompt}` : '';
    throw new PetriError(
      'bad-input',
      `${label} is a folder with no index.ts and no harness/ folder. Name a harness's folder, or a prompt file${example}.`,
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

/** What is on disk comes first. `openTree` gives nothing where there is no ledger. */
export async function readSide(given: string, openTree: () => Promise<AuditedTree | undefined>): Promise<Harness> {
  if (existsSync(given)) {
    if (statSync(given).isDirectory()) return fromFolder(given, given);
    requirePromptName(given, given);
    return fromPrompt(given, await readTextFile(given));
  }
  if (!given.includes(':')) return fromVersion(given, openTree);
  return readFromGit(given, {
    async file(bytes, path) {
      requirePromptName(given, path);
      return fromPrompt(given, await decodeText(bytes, given));
    },
    folder: (dir) => fromFolder(given, dir),
  });
}

/** A harness with all that it runs under. */
export interface Contender extends Harness {
  settings: EvaluatorSettings;
}

/** Equal for two sides whose requests go to the same models, and are answered in the same way. */
export const askedOf = ({ settings: { model, models, engine } }: Contender): string =>
  JSON.stringify([model, models, engine > 1]);

/** Gives code its contract, and refuses what the guards or the typecheck would block. */
export async function screened(contender: Contender, sandbox: Evaluator['sandbox']): Promise<Contender> {
  if (contender.kind === 'prompt') return contender;
  const { label, files, settings } = contender;
  const { screenBareHarness } = await import('../workspace/contract.ts');
  const { harness, fault, hint } = await screenBareHarness({ sandbox, settings, replies: async () => [] }, files);
  if (!fault) return { ...contender, files: harness };
  const lines = [`${label} cannot run (${fault.blocked}):`, fault.evidence, ...(hint ? [hint] : [])];
  throw new PetriError('refused', lines.join('\n'));
}

export type Trials = (scorer: Scorer<AnyTask>, replies: ReplySource) => Side<AnyTask, ScoredTrial>;

/** How a harness's trials are run. The engine is loaded only for code. */
export async function trialsOf({ kind, files, settings }: Contender, sandbox: Evaluator['sandbox']): Promise<Trials> {
  if (kind === 'prompt') {
    const { model, prices } = settings;
    const runner = promptRunner({ model, price: prices?.find((price) => price.model === model) });
    return (scorer, replies) => sideOf({ system: files[0]?.contents ?? '' }, runner, scorer, replies);
  }
  const { wasmRunner } = await import('../../bench/runners/wasm.ts');
  const runner = wasmRunner({ sandbox, settings });
  return (scorer, replies) => sideOf<SourceFile[], AnyTask>(files, runner, scorer, replies);
}
