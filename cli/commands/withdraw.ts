import type { Command } from 'commander';
import { ID_HELP, withSession } from '../session/command.ts';
import { withdrawVersion } from '../workspace/submit.ts';
import { printVersion } from './read.ts';

export function withdrawCommand(program: Command): void {
  program
    .command('withdraw')
    .description('withdraw a version of yours that has not been scored or blocked')
    .argument('<id>', ID_HELP)
    .option('--reason <text>', 'why, shown with the version', '')
    .action(
      withSession(async (session, ref: string, { reason }: { reason: string }) => {
        const tree = await session.treeName();
        const { id } = await session.client.version(tree, ref);
        await withdrawVersion(session, tree, id, reason);
        printVersion(session, await session.client.version(tree, id));
      }),
    );
}
