import type { Command } from 'commander';
import { carriedText } from '../../tree/views/carried.ts';
import { checkoutVersion } from '../owner/steps.ts';
import { versionLabel } from '../print/version.ts';
import { examples, ID_HELP, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';

async function checkout(session: Session, ref: string, dir: string, options: { standalone?: boolean }): Promise<void> {
  const written = await checkoutVersion(await session.audit(await session.treeName()), ref, dir, options);
  const usage = written.standalone
    ? ` With its engine it takes ${(written.standalone.bytes / 1e6).toFixed(1)} MB. Import solve from its index.js.`
    : '';
  const carries = written.carries ? `\nIt carries ${carriedText(written)}` : '';
  session.print(written, () => `Wrote the harness of ${versionLabel(written)} to ${dir}.${usage}${carries}`);
}

export function checkoutCommand(program: Command): void {
  program
    .command('checkout')
    .description("write a version's harness to DIR/harness, and its tree's models and budget to DIR/petri.json")
    .argument('<id>', ID_HELP)
    .argument('<dir>', 'a new or empty folder')
    .option('--standalone', 'also write DIR/index.js, which runs the harness on Node or Deno with no package installed')
    .addHelpText('after', examples('petri checkout head winner', 'petri checkout head winner --standalone'))
    .action(withSession(checkout));
}
