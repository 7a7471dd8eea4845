import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { ModelId } from '../../schema/fields.ts';
import { parseShape } from '../../schema/parse.ts';
import { replicationSettings } from '../../tree/rules/replication.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import { replicateVersion } from '../live/replicate.ts';
import { allowServedOption, type SpendOptions, spending, spendOptions, spentView } from '../live/spending.ts';
import { waitingFor } from '../print/output.ts';
import { versionText } from '../print/version.ts';
import { examples, ID_HELP, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';
import { type Consent, runCommandsOption } from '../trials/consent.ts';

const LONGEST_PAUSE_MS = 5000;
const PATIENCE_MS = 15 * 60_000;

/** The replies are on the ledger by now, so nothing is lost by giving up on a host that is slow. */
async function scored(tree: AuditedTree, id: string): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  for (let pause = 100; Date.now() < deadline; pause = Math.min(pause * 1.5, LONGEST_PAUSE_MS)) {
    await tree.sync();
    if (tree.state.replications.get(id)?.check) return;
    await sleep(pause);
  }
}

async function replicate(
  session: Session,
  ref: string,
  options: SpendOptions & Consent & { model?: string },
): Promise<void> {
  const tree = await session.audit(await session.treeName());
  const { settings } = tree.state;
  const model = parseShape(ModelId, options.model?.trim() ?? settings.model, '--model');
  const version = await tree.resolve(ref);
  await spending(options, replicationSettings(settings, model), async (live) => {
    const id = await replicateVersion({ session, tree, live, signer: await session.signer() }, version, model, options);
    await waitingFor("the host's score", scored(tree, id));
    const view = await tree.client.version(tree.name, version.id);
    const replication = view.replications.find((one) => one.id === id);
    session.print({ ...view, replication, spent: spentView(live) }, () => versionText(view));
    session.caveats(view.trust, 'score');
  });
}

export function replicateCommand(program: Command): void {
  const command = program
    .command('replicate')
    .description(
      'buy fresh replies for a version and its baseline on the public tasks, and post them beside its verdict',
    )
    .argument('<id>', ID_HELP)
    .option('--model <[openai:]id>', "answer with this in place of the tree's default model")
    .addOption(allowServedOption())
    .addOption(runCommandsOption());
  spendOptions(command)
    .addHelpText('after', examples('petri replicate head', 'petri replicate head --model openai:qwen3'))
    .action(withSession(replicate));
}
