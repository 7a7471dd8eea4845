import { Command, CommanderError, Option } from 'commander';
import manifest from '../package.json' with { type: 'json' };
import { messageOf, PetriError } from '../schema/errors.ts';
import { COMMANDS } from './commands/index.ts';
import { errnoOf } from './files/private.ts';
import { hasPrinted, note, printJson } from './print/output.ts';

const program = new Command('petri')
  .description('A public, signed version tree for AI agent harnesses. Start with `petri demo`.')
  .version(manifest.version)
  .addOption(new Option('--url <url>', 'a Petri server (default: the local ledger in PETRI_STATE)').env('PETRI_URL'))
  .addOption(
    new Option('--tree <name>', 'the tree (default: the only one, or the last one made here)').env('PETRI_TREE'),
  )
  .option('--json', 'print one JSON value')
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError('Add --help to see the usage.')
  .addHelpText(
    'after',
    '\nExit codes: 0 done, 1 bad input, 2 not found, 3 integrity, 4 refused, 5 environment, 6 network, 130 interrupted.',
  )
  .exitOverride();

for (const [group, registers] of COMMANDS) {
  program.commandsGroup(group);
  for (const register of registers) register(program);
}

function asFailure(error: unknown): PetriError {
  if (error instanceof PetriError) return error;
  if (process.env.PETRI_DEBUG) console.error(error);
  const advice =
    typeof errnoOf(error) === 'string' ? 'Check the path and its permissions.' : 'Set PETRI_DEBUG=1 to see where.';
  return new PetriError('environment', `${messageOf(error).replace(/\.$/, '')}. ${advice}`);
}

function report({ code, message, exitCode }: PetriError): number {
  if (program.opts().json && !hasPrinted()) printJson({ error: { code, message } });
  note(`petri: ${message}`, 'red');
  return exitCode;
}

// Exiting at once is safe: nothing is signed before its work is done, and a half-sent write is all or nothing.
process.on('SIGINT', () => process.exit(report(new PetriError('interrupted', 'Interrupted.'))));
process.stdout.on('error', (error) => process.exit(errnoOf(error) === 'EPIPE' ? 0 : report(asFailure(error))));

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) process.exitCode = report(asFailure(error));
  else {
    if (error.exitCode !== 0 && process.argv.includes('--json'))
      printJson({ error: { code: 'bad-input', message: error.message } });
    process.exitCode = error.exitCode;
  }
}
