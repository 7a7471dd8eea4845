// What A and B may be: a prompt file, a folder with a command or a wasm harness, any of those in git, or a version of
// a tree.
import type { Evaluator, EvaluatorSettings } from '../../bench/evaluate/evaluator.ts';
import type { AnyTask } from '../../bench/runners/command.ts';
import { promptRunner } from '../../bench/runners/prompt.ts';
import { type Runner, type ScoredTrial, type Scorer, type Side, sideOf } from '../../bench/trial.ts';
import type { ReplySource } from '../../model/tape.ts';
import { PetriError } from '../../schema/errors.ts';
import { shortId } from '../../schema/ids.ts';
import { isPrompt } from '../../schema/patch.ts';
import { OWN_MODEL } from '../../schema/settings.ts';
import { numberOf } from '../../tree/rules/version.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import { commandHarnessOf, type ReadHarness } from '../files/command-harness.ts';
import { asHarness, type Harness, readNamedHarness } from '../workspace/harness.ts';

export type { AnyTask, Harness };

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
  const files = await tree.files(version);
  const label = `${numberOf(version)} ${shortId(version.id)}`;
  if (!tree.state.settings.commands) return { label, kind: isPrompt(files) ? 'prompt' : 'wasm', files };
  return { ...asHarness(commandHarnessOf(files, numberOf(version))), label, stored: files };
}

/** `openTree` gives nothing where there is no ledger. No command gets what is `hidden`. */
export async function readSide(
  given: string,
  openTree: () => Promise<AuditedTree | undefined>,
  hidden: readonly string[],
): Promise<Harness> {
  const side = (await readNamedHarness(given, hidden)) ?? (await fromVersion(given, openTree));
  // Both prompts get one path, so that a diff pairs them.
  return side.kind === 'prompt' ? { ...side, files: side.files.map((file) => ({ ...file, path: 'prompt' })) } : side;
}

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
