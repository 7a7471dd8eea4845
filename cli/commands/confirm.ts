import { type Command, Option } from 'commander';
import { allowServedOption, type SpendOptions, spending, spendOptions, spentView } from '../live/spending.ts';
import { type ConfirmOptions, confirmCandidate } from '../owner/steps.ts';
import { versionText } from '../print/version.ts';
import { examples, ID_HELP, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';
import { runCommandsOption } from '../trials/consent.ts';

async function confirm(session: Session, ref: string, options: SpendOptions & ConfirmOptions): Promise<void> {
  const tree = await session.audit(await session.treeName());
  await spending(options, tree.state.settings, async (live) => {
    const view = await confirmCandidate({ session, tree, signer: await session.signer(), live }, ref, options);
    session.print({ ...view, spent: spentView(live) }, () => versionText(view));
    session.caveats(view.trust, 'verdict');
  });
}

export function confirmCommand(program: Command): void {
  const command = program
    .command('confirm')
    .description('spend a look at the sealed tasks on a candidate, and record what it lacks; run it again to resume')
    .argument('<id>', ID_HELP)
    .option('--solo', "then verify it with a solo tree's two spare keys")
    .addOption(new Option('--abandon', 'end its open look as a failure; the look stays spent').conflicts('solo'))
    .option('--fresh', 'on a command tree, take no trial of the root that `petri compare` has kept')
    .addOption(allowServedOption())
    .addOption(runCommandsOption());
  spendOptions(command)
    .addHelpText('after', examples('petri confirm n003 --solo', 'petri confirm n003 --max-usd 20'))
    .action(withSession(confirm));
}
