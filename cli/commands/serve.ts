import type { Command } from 'commander';
import { tickCron } from '../local/cron.ts';
import { openStateFolder, stateFolder } from '../local/state-folder.ts';
import { note } from '../print/output.ts';
import { integer, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';

async function serve(session: Session, { port }: { port: number }): Promise<void> {
  const folder = stateFolder();
  const { url } = await openStateFolder(folder, { serving: true, port, onLog: (line) => note(line) });
  tickCron(url);
  session.print({ url, state: folder }, () => `Serving ${folder} at ${url}`);
  note('Press Ctrl-C to stop.');
}

export function serveCommand(program: Command): void {
  program
    .command('serve')
    .description('serve the local ledger on loopback: its pages, its API and /mcp')
    .option('--port <n>', 'the port; 0 picks a free one', integer(0, 65_535), 8787)
    .action(withSession(serve));
}
