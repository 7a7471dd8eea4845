import { type Command, Option } from 'commander';
import { requireSealed } from '../../tree/rules/admit-sealed.ts';
import { tiedTo } from '../../tree/rules/state.ts';
import type { Version } from '../../tree/rules/version.ts';
import { requireVoter } from '../../verifier/verify.ts';
import { confirmVersion } from '../live/confirm.ts';
import { encryptOldLooks } from '../live/journals.ts';
import type { RecordingContext, RecordOptions } from '../live/recording.ts';
import { allowServedOption, type SpendOptions, spending, spendOptions, spentView } from '../live/spending.ts';
import { waitingFor } from '../print/output.ts';
import { versionText } from '../print/version.ts';
import { examples, ID_HELP, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';
import { runCommandsOption } from '../trials/consent.ts';
import { soloSigners, verifyWith } from '../workspace/verify.ts';

interface Options extends SpendOptions, RecordOptions {
  solo?: boolean;
  abandon?: boolean;
}

async function look(context: RecordingContext, version: Version, options: Options): Promise<void> {
  const { solo } = options;
  const { session, tree } = context;
  const spares = solo ? await soloSigners(session, tree) : [];
  for (const { pub } of spares) requireVoter(tree.state, version, pub);
  await confirmVersion(context, version, options);
  if (solo && !version.look?.end) await verifyWith(session, tree, version, spares);
}

async function confirm(session: Session, ref: string, options: Options): Promise<void> {
  const tree = await session.audit(await session.treeName());
  const { client, name, state } = tree;
  requireSealed(state);
  const version = await tree.resolve(ref);
  if (state.unscored.has(version)) {
    await waitingFor("the host's check", client.checked(name, version.id));
    await tree.sync();
  }
  const signer = await session.signer();
  encryptOldLooks(signer);
  await spending(options, state.settings, async (live) => {
    if (options.abandon) await client.append(signer, { type: 'LookAbandoned', ...tiedTo(state), node: version.id });
    else await look({ session, tree, signer, live }, version, options);
    const view = await client.version(name, version.id);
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
