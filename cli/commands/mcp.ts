import type { Command } from 'commander';
import { examples, withSession } from '../session/command.ts';

export function mcpCommand(program: Command): void {
  program
    .command('mcp')
    .description('serve the tree to an MCP client on stdio, signing with your key')
    .addHelpText('after', examples('petri mcp', 'petri mcp --url https://petri.example.com --tree petri-main'))
    // Loaded here, to keep the MCP SDK out of every other command's start-up.
    .action(withSession(async (session) => (await import('../mcp.ts')).serveStdio(session)));
}
