// Harnesses with no parent to take a contract from: the built-in ones, and a bare folder.
import { screen } from '../../bench/evaluate/evaluate.ts';
import type { Evaluator } from '../../bench/evaluate/evaluator.ts';
import type { Fault } from '../../bench/evaluate/scoring.ts';
import { engineNumbered } from '../../sandbox/engines.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { CONTRACT_PATH, isPrompt } from '../../schema/patch.ts';
import { readHarness } from '../files/folders.ts';
import { packagePath } from '../files/package.ts';
import { withContract } from './workspace.ts';

export interface ScreenedHarness {
  harness: SourceFile[];
  fault?: Fault;
  /** Given when the contract or the engine is the cause of the fault. */
  hint?: string;
}

/** The baseline that a tree of this engine starts from, with its contract. */
export const baselineHarness = (engine: number): Promise<SourceFile[]> =>
  readHarness(packagePath(`sandbox/${engineNumbered(engine).baseline}`));

export const referenceAgent = async (): Promise<SourceFile[]> =>
  withContract(await readHarness(packagePath('examples/agent')), await baselineHarness(2));

/**
 * A harness keeps its own contract. One with none gets the engine's, unless only contract 1 fits it: a harness that
 * builds a `TaskView` or lists the task formats was written for that one.
 */
export async function screenBareHarness(evaluator: Evaluator, files: readonly SourceFile[]): Promise<ScreenedHarness> {
  const { settings } = evaluator;
  if (isPrompt(files)) {
    const harness = [...files];
    const fault = await screen(evaluator, { harness });
    const hint = settings.engine < 3 ? 'A prompt alone needs a newer tree, which `petri succeed` makes.' : undefined;
    return { harness, fault, hint };
  }
  const own = files.some(({ path }) => path === CONTRACT_PATH);
  const bare = files.filter(({ path }) => path !== CONTRACT_PATH);
  async function attempt(given: readonly SourceFile[], contract: number, engine: number): Promise<ScreenedHarness> {
    const harness = withContract(given, await baselineHarness(contract));
    return { harness, fault: await screen({ ...evaluator, settings: { ...settings, engine } }, { harness }) };
  }

  const { harness, fault } = await attempt(files, settings.engine, settings.engine);
  if (!fault) return { harness };
  if (settings.engine > 1 && !own) {
    const older = await attempt(bare, 1, settings.engine);
    return older.fault ? { harness, fault } : older;
  }
  if ((await attempt(bare, 2, 2)).fault) return { harness, fault };
  const hint =
    settings.engine === 1
      ? 'The harness needs contract 2 and engine 2, and a format 1 tree runs on engine 1.'
      : `The harness's own ${CONTRACT_PATH} is the cause: contract 1 has no chat, tools, roles or workspace. Delete that file, and it gets contract 2, under which it passes.`;
  return { harness, fault, hint };
}
