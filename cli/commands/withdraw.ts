import type { Command } from 'commander';
import { oneLine } from '../../schema/text.ts';
import { ID_HELP, withSession } from '../session/command.ts';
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
        const body = {
          type: 'StatusChanged',
          tree,
          node: id,
          status: 'withdrawn',
          reason: oneLine(reason, 600),
        } as const;
        await session.client.append(await session.signer(), { ...body, verifiers: [] });
        printVersion(session, await session.client.version(tree, id));
      }),
    );
}
