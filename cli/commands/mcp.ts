import type { Command } from 'commander';
import { type SpendOptions, spendOptions } from '../live/spending.ts';
import { examples, withSession } from '../session/command.ts';

export function mcpCommand(program: Command): void {
  spendOptions(program.command('mcp'))
    .description('serve `compare` and the tree to an MCP client on stdio, signing with your key')
    .addHelpText(
      'after',
      examples('petri mcp --max-usd 5', 'petri mcp --url https://petri.example.com --tree petri-main'),
    )
    // Loaded here, to keep the MCP SDK out of every other command's start-up.
    .action(withSession(async (session, cap: SpendOptions) => (await import('../mcp.ts')).serveStdio(session, cap)));
}
