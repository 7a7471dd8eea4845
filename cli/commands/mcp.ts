import type { Command } from 'commander';
import { mayChangeOption } from '../evolve/bounds.ts';
import { spendOptions } from '../live/spending.ts';
import type { ServerOptions } from '../owner/tools.ts';
import { examples, withSession } from '../session/command.ts';
import { runCommandsOption } from '../trials/consent.ts';

export function mcpCommand(program: Command): void {
  spendOptions(program.command('mcp').addOption(runCommandsOption()).addOption(mayChangeOption()))
    .description("serve `compare` and the owner's loop to an MCP client on stdio, with your key and under one cap")
    .addHelpText(
      'after',
      examples('petri mcp --max-usd 5', 'petri mcp --url https://petri.example.com --tree petri-main'),
    )
    // Loaded here, to keep the MCP SDK out of every other command's start-up.
    .action(
      withSession(async (session, options: ServerOptions) => (await import('../mcp.ts')).serveStdio(session, options)),
    );
}
