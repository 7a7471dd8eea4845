import type { Command } from 'commander';
import { benchCommand } from './bench.ts';
import { checkCommand } from './check.ts';
import { checkoutCommand } from './checkout.ts';
import { compareCommand } from './compare.ts';
import { confirmCommand } from './confirm.ts';
import { demoCommand } from './demo.ts';
import { doctorCommand } from './doctor.ts';
import { evalsCommand } from './evals.ts';
import { evolveCommand } from './evolve.ts';
import { exportCommand } from './export.ts';
import { frontierCommand } from './frontier.ts';
import { fsckCommand } from './fsck.ts';
import { hederaCommands } from './hedera.ts';
import { idCommand } from './id.ts';
import { initCommand } from './init.ts';
import { keysCommand } from './keys.ts';
import { mcpCommand } from './mcp.ts';
import { mergeCommand } from './merge.ts';
import { newCommand } from './new.ts';
import { proposeCommand } from './propose.ts';
import { readCommands } from './read.ts';
import { recordCommand } from './record.ts';
import { replicateCommand } from './replicate.ts';
import { restoreCommand } from './restore.ts';
import { revealCommand } from './reveal.ts';
import { runCommand } from './run.ts';
import { serveCommand } from './serve.ts';
import { submitCommand } from './submit.ts';
import { succeedCommand } from './succeed.ts';
import { tapeCommand } from './tape.ts';
import { verifyCommand } from './verify.ts';
import { withdrawCommand } from './withdraw.ts';

/** Every command, under the heading that `--help` gives it. */
export const COMMANDS: [string, ((program: Command) => void)[]][] = [
  ['Start:', [compareCommand, demoCommand, newCommand, serveCommand, idCommand]],
  ['Read a tree:', [readCommands, frontierCommand, checkoutCommand]],
  [
    'Propose a version:',
    [proposeCommand, mergeCommand, checkCommand, submitCommand, withdrawCommand, runCommand, evalsCommand, mcpCommand],
  ],
  ['Verify:', [verifyCommand, replicateCommand, fsckCommand]],
  [
    'Own a tree:',
    [
      initCommand,
      succeedCommand,
      recordCommand,
      confirmCommand,
      revealCommand,
      evolveCommand,
      benchCommand,
      tapeCommand,
      keysCommand,
      exportCommand,
      restoreCommand,
    ],
  ],
  ['Run a host:', [doctorCommand]],
  ['Anchor to Hedera:', [hederaCommands]],
];
