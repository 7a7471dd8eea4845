import { setTimeout as sleep } from 'node:timers/promises';
import { type Command, Option } from 'commander';
import { PetriError } from '../../schema/errors.ts';
import { shortId } from '../../schema/ids.ts';
import type { Signer } from '../../schema/keys.ts';
import type { VersionDetail } from '../../schema/views.ts';
import { taskRows } from '../../tree/rules/measure.ts';
import { trustOf } from '../../tree/views/trust.ts';
import { versionView } from '../../tree/views/views.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import { awaiting, mismatchError, type Rerun } from '../../verifier/verify.ts';
import { anchorOutcome } from '../anchor.ts';
import { note, printJson, printText, waitingFor, warn } from '../print/output.ts';
import { statusText, taskGrid, versionLabel, versionText } from '../print/version.ts';
import { examples, ID_HELP, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';
import { soloSigners, verifyWith } from '../workspace/verify.ts';

interface Options {
  show?: boolean;
  sign: boolean;
  solo?: boolean;
  watch?: boolean;
}

const WATCH_MS = 1500;

async function signersFor(session: Session, tree: AuditedTree, { sign, solo }: Options): Promise<Signer[]> {
  if (!sign) return [];
  if (!solo) return [await session.signer()];
  const spares = await soloSigners(session, tree);
  note('With --solo, two spare keys each cast a vote. Without it, your own key casts one.');
  return spares;
}

/** The host adds detail, but the status comes from the log as it was audited here, and the tasks from this machine's run. */
async function ownView(tree: AuditedTree, run: Rerun): Promise<VersionDetail & { matches: boolean }> {
  const served = await tree.client.version(tree.name, run.version.id);
  await tree.sync();
  const {
    status,
    code,
    reason,
    actor,
    next,
    scoreBp,
    deltaBp,
    gained,
    lost,
    results,
    counted,
    ignored,
    mismatched,
    verifications,
    confirmation,
  } = versionView(tree.state, run.version);
  return {
    ...served,
    ...{ status, code, reason, actor, next, scoreBp, deltaBp, gained, lost, results, counted, ignored, mismatched },
    verifications: verifications.map((vote) => ({
      ...vote,
      anchor: served.verifications.find(({ seq }) => seq === vote.seq)?.anchor,
    })),
    confirmation,
    tasks: taskRows(run.candidate, run.parent),
    trust: trustOf(tree.state),
    matches: run.differences.length === 0,
  };
}

async function verifyOne(session: Session, tree: AuditedTree, ref: string, options: Options): Promise<void> {
  const version = await tree.resolve(ref);
  if (tree.state.unscored.has(version)) {
    await waitingFor("the host's check", tree.client.checked(tree.name, version.id));
    await tree.sync();
  }
  const run = await verifyWith(session, tree, version, await signersFor(session, tree, options));
  const view = await ownView(tree, run);
  const anchorCheck = options.sign ? undefined : await anchorOutcome(session, tree);
  session.print({ ...view, signed: options.sign, anchorCheck }, () =>
    [
      ...(options.show ? [taskGrid(view.tasks, view.baseline === view.parent ? undefined : view.baselineNumber)] : []),
      versionText(view),
    ].join('\n\n'),
  );
  session.caveats(view.trust, 'verdict');
  if (!view.matches) throw mismatchError(run);
  if (run.look?.matches === false)
    throw new PetriError('integrity', `The look at ${view.number} does not reproduce on this machine.`);
  if (anchorCheck?.status === 'tampered') throw new PetriError('integrity', anchorCheck.reason);
  note(`This machine's run matches the host's check.${options.sign ? '' : ' Nothing was signed.'}`, 'green');
  if (version.look && !run.look)
    note(
      'Its look at the sealed tasks was not run. A listed verifier runs it, and `fsck --rerun` once they are revealed.',
    );
}

async function watch(session: Session, tree: AuditedTree, options: Options): Promise<never> {
  const signers = await signersFor(session, tree, options);
  note(`Watching ${tree.name} as ${signers.map(({ pub }) => shortId(pub)).join(' and ')}. Press Ctrl-C to stop.`);
  for (; ; await sleep(WATCH_MS)) {
    try {
      await tree.sync();
      for (const version of new Set(signers.flatMap(({ pub }) => awaiting(tree.state, pub)))) {
        const run = await verifyWith(session, tree, version, signers);
        const view = await ownView(tree, run);
        if (session.json) printJson(view, 0);
        else printText(`${versionLabel(view)}  ${statusText(view)}`);
        if (!view.matches) warn(mismatchError(run).message);
      }
    } catch (error) {
      // A host that is away or busy comes back. One that cannot be trusted ends the watch.
      if (!(error instanceof PetriError && (error.status === 429 || error.status >= 500))) throw error;
      warn(error.message);
      await sleep(WATCH_MS * 4);
    }
  }
}

export function verifyCommand(program: Command): void {
  program
    .command('verify')
    .description(
      'audit the log, re-run a version and its baseline on this machine, and sign; a listed verifier runs its look too',
    )
    .argument('[id]', ID_HELP)
    .option('--show', 'print every task')
    .addOption(
      new Option('--no-sign', 'sign nothing, need no key and check the anchor too; exit 3 on any difference').conflicts(
        ['solo', 'watch'],
      ),
    )
    .option('--solo', "sign with a solo tree's two spare keys")
    .option('--watch', 'keep verifying every version that waits')
    .addHelpText('after', examples('petri verify head --no-sign', 'petri verify --watch'))
    .action(
      withSession(async (session, ref: string | undefined, options: Options) => {
        if ((ref === undefined) !== Boolean(options.watch))
          throw new PetriError('bad-input', 'Name one version to verify, or pass --watch.');
        const tree = await session.audit(await session.treeName());
        await (ref === undefined ? watch(session, tree, options) : verifyOne(session, tree, ref, options));
      }),
    );
}
