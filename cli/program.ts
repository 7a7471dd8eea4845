import { Command, CommanderError, Option } from 'commander';
import manifest from '../package.json' with { type: 'json' };
import { messageOf, PetriError } from '../schema/errors.ts';
import { errnoOf } from './files/writable.ts';
import { note, printJson, resultsPrinted } from './print/output.ts';

function createProgram(): Command {
  return new Command('petri')
    .description('A public, signed version tree for AI agent harnesses. Start with `petri compare` or `petri demo`.')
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
}

/** `compare` is most people's first command and is run again and again, so it does not wait for the others to load. */
async function addCommands(program: Command, [first]: string[]): Promise<void> {
  if (first === 'compare') return (await import('./commands/compare.ts')).compareCommand(program);
  for (const [group, registers] of (await import('./commands/index.ts')).COMMANDS) {
    program.commandsGroup(group);
    for (const register of registers) register(program);
  }
}

function asFailure(error: unknown): PetriError {
  if (error instanceof PetriError) return error;
  if (process.env.PETRI_DEBUG) console.error(error);
  const advice =
    typeof errnoOf(error) === 'string' ? 'Check the path and its permissions.' : 'Set PETRI_DEBUG=1 to see where.';
  return new PetriError('environment', `${messageOf(error).replace(/\.$/, '')}. ${advice}`);
}

/** One command line, from its arguments to its exit code. It leaves the process to its caller. */
export class Invocation {
  readonly #program = createProgram();
  readonly #printedBefore = resultsPrinted();

  async run(args: string[]): Promise<number> {
    try {
      await addCommands(this.#program, args);
      await this.#program.parseAsync(args, { from: 'user' });
      return 0;
    } catch (error) {
      if (!(error instanceof CommanderError)) return this.fail(error);
      if (error.exitCode !== 0 && args.includes('--json'))
        printJson({ error: { code: 'bad-input', message: error.message } });
      return error.exitCode;
    }
  }

  /** Reports an error, and gives its exit code. */
  fail(error: unknown): number {
    const { code, message, exitCode } = asFailure(error);
    if (this.#program.opts().json && resultsPrinted() === this.#printedBefore) printJson({ error: { code, message } });
    note(`petri: ${message}`, 'red');
    return exitCode;
  }
}
