import type { Command } from 'commander';
import { PetriError } from '../../schema/errors.ts';
import { withSession } from '../session/command.ts';
import { type Consent, runCommandsOption } from '../trials/consent.ts';
import { previewText } from '../workspace/preview.ts';
import { tryWorkspace } from '../workspace/try.ts';
import { readWorkspace } from '../workspace/workspace.ts';

export const WORKSPACE_HELP = 'a workspace (default: this folder, or the last one proposed from here)';

export function checkCommand(program: Command): void {
  program
    .command('check')
    .description('run the guards, the typecheck and the score on a workspace, and record nothing')
    .argument('[dir]', WORKSPACE_HELP)
    .addOption(runCommandsOption())
    .action(
      withSession(async (session, dir: string | undefined, options: Consent) => {
        const preview = await tryWorkspace(session, await readWorkspace(dir), options);
        session.print(preview, () => previewText(preview, true));
        session.caveats(preview.trust, 'score');
        if (preview.outcome === 'blocked')
          throw new PetriError('refused', 'The host would block this version. Nothing was recorded.');
      }),
    );
}
