import { type Command, Option } from 'commander';
import { PetriError } from '../../schema/errors.ts';
import { LIMITS } from '../../schema/limits.ts';
import { DEFAULT_LOOKS, DEFAULT_SEALED_RUNS, MOST_LOOKS } from '../../schema/sealed.ts';
import { type Budget, DEFAULT_BUDGET, DEFAULT_MODEL, DEFAULT_RUNS, type Policy } from '../../schema/settings.ts';
import type { TaskOptions } from '../files/task-folders.ts';
import { integer, percentage, pValue } from '../session/command.ts';
import type { TaskFiles } from './command-tasks.ts';
import { addModelFlag, addPriceFlag, type ModelFlag, type PriceFlag } from './models.ts';

/** The smallest bench of which `init` seals a share by itself. */
export const SEALS_FROM = 30;

/** What a command that makes a tree is told. No option has a default here, so one that was left out can be told apart. */
export interface TreeOptions extends TaskOptions {
  /** No option, but where a command tree gathers its tasks' files as it reads them. */
  files?: TaskFiles;
  bench?: string;
  harness?: string;
  title?: string;
  model?: ModelFlag[];
  price?: PriceFlag[];
  tapeFrom?: string;
  runs?: number;
  calls?: number;
  taskTokens?: number;
  sandboxRuns?: number;
  maxFiles?: number;
  maxLines?: number;
  margin?: number;
  maxP?: number;
  solo?: boolean;
  public?: boolean;
  open?: boolean;
  sealed?: string;
  sealedRuns?: number;
  looks?: number;
}

/** An agent's trial costs far more than a prompt's, and one idea for it may be a skill: a page of prose and a few scripts. */
export const COMMAND_DEFAULTS = { runs: 3, patchFiles: 10, patchLines: 500 };

/** Refuses the options that a tree of commands has no use for. */
export function requireCommandOptions(options: TreeOptions): void {
  const inManifest = (field: string): string => `Set "${field}" in its harness.json.`;
  const refusals: [given: unknown, flag: string, remedy: string][] = [
    [
      options.open,
      '--open',
      "Its versions run on its recorders' and verifiers' machines, so list each author with `petri keys add --author KEY`.",
    ],
    [
      options.tapeFrom,
      '--tape-from',
      "It takes what `petri compare` paid for by itself, and `petri succeed` keeps another tree's trials.",
    ],
    [options.calls, '--calls', inManifest('maxCalls')],
    [options.taskTokens, '--task-tokens', inManifest('maxTokens')],
    [options.sandboxRuns, '--sandbox-runs', `A command runs what it likes. ${inManifest('timeoutSeconds')}`],
    [
      options.model?.find(({ role }) => role),
      '--model ROLE=ID',
      'A command names its further models in its own requests.',
    ],
  ];
  const [, flag, remedy] = refusals.find(([given]) => given !== undefined) ?? [];
  if (flag) throw new PetriError('bad-input', `A tree whose root is a command takes no ${flag}. ${remedy}`);
}

export function budgetOf({ calls, taskTokens, sandboxRuns }: TreeOptions, kept: Budget = DEFAULT_BUDGET): Budget {
  return {
    calls: calls ?? kept.calls,
    tokens: taskTokens ?? kept.tokens,
    sandboxRuns: sandboxRuns ?? kept.sandboxRuns,
  };
}

export function policyOf(
  { margin, maxP, maxFiles, maxLines }: TreeOptions,
  kept: Partial<Policy> = {},
): Partial<Policy> {
  return {
    ...kept,
    marginBp: margin ?? kept.marginBp,
    maxPBp: maxP ?? kept.maxPBp,
    patchFiles: maxFiles ?? kept.patchFiles,
    patchLines: maxLines ?? kept.patchLines,
  };
}

export function treeOptions(command: Command): Command {
  const { calls, tokens, sandboxRuns } = DEFAULT_BUDGET;
  return command
    .option(
      '--bench <path>',
      'a folder of tasks, or a CSV, TSV, JSON Lines, JSON or Parquet file (default: the built-in tasks)',
    )
    .option(
      '--sealed <path>',
      `tasks that authors never see, and that decide the verdicts (default: two thirds of a bench of ${SEALS_FROM} or more)`,
    )
    .addOption(new Option('--public', 'seal no tasks').conflicts(['sealed', 'sealedRuns', 'looks']))
    .option('--open', 'take versions from any key, even though no task is sealed')
    .option(
      '--sealed-runs <n>',
      `the most runs of a sealed task (default: ${DEFAULT_SEALED_RUNS})`,
      integer(1, LIMITS.runs),
    )
    .option(
      '--looks <n>',
      `versions that may fail on the sealed tasks (default: ${DEFAULT_LOOKS})`,
      integer(1, MOST_LOOKS),
    )
    .option(
      '--harness <path>',
      'the root: a prompt file, a harness folder, or REF:PATH in git (default: the built-in baseline, or for text tasks an empty prompt)',
    )
    .option('--title <text>', 'what the pages call the harness (default: the name)')
    .option(
      '--model <[role=][openai:]id>',
      `the default model, or a role's; repeatable; openai: means chat completions (default: that of --tape-from, or else ${DEFAULT_MODEL})`,
      addModelFlag,
    )
    .option(
      '--price <[role=]in,out>',
      'dollars for a million input and output tokens; needed for each of several models that Petri has no price for',
      addPriceFlag,
    )
    .option('--tape-from <tree>', 'keep the replies that another tree in this ledger paid for')
    .option(
      '--runs <n>',
      `runs of each public task (default: ${DEFAULT_RUNS}, or for a command ${COMMAND_DEFAULTS.runs})`,
      integer(1, LIMITS.runs),
    )
    .option('--calls <n>', `model calls for a task (default: ${calls})`, integer(1, LIMITS.calls))
    .option('--task-tokens <n>', `tokens for a task (default: ${tokens})`, integer(1, LIMITS.taskTokens))
    .option(
      '--sandbox-runs <n>',
      `runs of the harness's own tests for a task (default: ${sandboxRuns})`,
      integer(0, LIMITS.sandboxRuns),
    )
    .option(
      '--max-files <n>',
      `files that a version may change (default: ${LIMITS.patchFiles}, or for a command ${COMMAND_DEFAULTS.patchFiles})`,
      integer(1, LIMITS.harnessFiles),
    )
    .option(
      '--max-lines <n>',
      `lines of code that a version may add and remove (default: ${LIMITS.patchLines}, or for a command ${COMMAND_DEFAULTS.patchLines})`,
      integer(1, LIMITS.mostPatchLines),
    )
    .option(
      '--margin <points>',
      'the most score that a cheaper version may lose, and the least that counts as a difference (default: 5pt)',
      percentage(1),
    )
    .option(
      '--max-p <p>',
      'the largest p for a verdict, or what all the looks share; 1.0 turns the test off (default: 0.05)',
      pValue,
    )
    .option('--solo', 'keep two spare keys here for `verify --solo`; its verdicts then say self-verified');
}
