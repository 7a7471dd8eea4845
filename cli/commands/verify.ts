import { setTimeout as sleep } from 'node:timers/promises';
import { type Command, Option } from 'commander';
import { PetriError } from '../../schema/errors.ts';
import { shortId } from '../../schema/ids.ts';
import type { Signer } from '../../schema/keys.ts';
import type { VersionDetail } from '../../schema/views.ts';
import { counted, percent } from '../../schema/words.ts';
import { taskRows } from '../../tree/rules/measure.ts';
import { numberOf, type Version } from '../../tree/rules/version.ts';
import { trustOf } from '../../tree/views/trust.ts';
import { versionView } from '../../tree/views/views.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import { type Doubted, type Replayed, replayProblem } from '../../verifier/replays.ts';
import { awaiting, mismatchError, type Rerun } from '../../verifier/verify.ts';
import { anchorOutcome } from '../anchor.ts';
import { note, printJson, printText, waitingFor, warn } from '../print/output.ts';
import { statusText, taskGrid, versionLabel, versionText } from '../print/version.ts';
import { examples, ID_HELP, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';
import { type Consent, requireConsent, runCommandsOption } from '../trials/consent.ts';
import { soloSigners, verifyWith } from '../workspace/verify.ts';

interface Options extends Consent {
  show?: boolean;
  sign: boolean;
  solo?: boolean;
  watch?: boolean;
}

const WATCH_MS = 1500;
/** A version that this machine could not replay is left alone for this long, so that it holds up no other. */
const RETRY_MS = 600_000;
const SHOWN_TRIALS = 10;

/** A command tree's view adds this machine's own counts, and the trials that did not bear their recording out. */
type OwnView = VersionDetail & { matches: boolean } & Partial<
    Replayed['counts'] & Pick<Replayed, 'doubted' | 'drifted'>
  >;

function doubtText({ version, task, run, recordedBp, scoreBp, replayed, foreign, flaky, why }: Doubted): string {
  const scores =
    scoreBp !== recordedBp && `It scores ${percent(scoreBp)} here, and was recorded as ${percent(recordedBp)}.`;
  const how = foreign ? 'Its record is not true to this version.' : !replayed && 'Its stored output was scored.';
  const sentences = [scores, flaky && "The task's tests are flaky.", how, why];
  return `  ${version}, ${task}, run ${run + 1}: ${sentences.filter(Boolean).join(' ')}`;
}

function replayText({ counts, doubted, drifted }: Replayed, { measurement, version }: Rerun, all = false): string {
  const shown = all ? doubted : doubted.slice(0, SHOWN_TRIALS);
  const theirs = version.baseline ? `, and ${counts.parentReplayed} of the baseline's` : '';
  const against = version.baseline ? ` against ${percent(measurement.parentMedianBp)}` : '';
  return [
    `This machine replayed ${counts.replayed} of ${counted(counts.trials, 'trial')}${theirs}, and scores it ${percent(measurement.candMedianBp)}${against}.`,
    ...(drifted > 0 ? [`In ${counted(drifted, 'trial')} that replayed, some output was not as recorded.`] : []),
    ...shown.map(doubtText),
    ...(shown.length < doubted.length ? [`  and ${doubted.length - shown.length} more, which --show lists`] : []),
  ].join('\n');
}

/** A report that replayed too little neither counts nor contests. */
function unreplayedError({ replay, version }: Rerun): PetriError | undefined {
  if (replay?.shows !== 'scored') return undefined;
  const remedy = "Its report does not count. Check that this machine has the recorder's tools, and run this again.";
  return new PetriError('environment', `${replayProblem(replay, version)} ${remedy}`);
}

async function signersFor(session: Session, tree: AuditedTree, { sign, solo }: Options): Promise<Signer[]> {
  if (!sign) return [];
  if (!solo) return [await session.signer()];
  const spares = await soloSigners(session, tree);
  note('With --solo, two spare keys each cast a vote. Without it, your own key casts one.');
  return spares;
}

/** The host adds detail, but the status comes from the log as it was audited here, and the tasks from this machine's run. */
async function ownView(tree: AuditedTree, run: Rerun): Promise<OwnView> {
  const served = await tree.client.version(tree.name, run.version.id);
  await tree.sync();
  const {
    status,
    code,
    reason,
    actor,
    next,
    restsOn,
    parentScoreBp,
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
    restsOn,
    parentScoreBp,
    confirmation,
    tasks: taskRows(run.candidate, run.parent),
    trust: trustOf(tree.state),
    matches: run.differences.length === 0,
    ...(run.replay && { ...run.replay.counts, doubted: run.replay.doubted, drifted: run.replay.drifted }),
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
      ...(run.replay ? [replayText(run.replay, run, options.show)] : []),
    ].join('\n\n'),
  );
  session.caveats(view.trust, 'verdict');
  if (!view.matches) throw mismatchError(run);
  if (run.look?.matches === false)
    throw new PetriError('integrity', `The look at ${view.number} does not reproduce on this machine.`);
  if (anchorCheck?.status === 'tampered') throw new PetriError('integrity', anchorCheck.reason);
  const unreplayed = unreplayedError(run);
  if (unreplayed) throw unreplayed;
  const agrees = run.replay ? 'replay bears the recording out' : "run matches the host's check";
  note(`This machine's ${agrees}.${options.sign ? '' : ' Nothing was signed.'}`, 'green');
  if (version.look && !run.look)
    note(
      'Its look at the sealed tasks was not run. A listed verifier runs it, and `fsck --rerun` once they are revealed.',
    );
}

async function watch(session: Session, tree: AuditedTree, options: Options): Promise<never> {
  const signers = await signersFor(session, tree, options);
  note(`Watching ${tree.name} as ${signers.map(({ pub }) => shortId(pub)).join(' and ')}. Press Ctrl-C to stop.`);
  const failedAt = new Map<Version, number>();
  for (; ; await sleep(WATCH_MS)) {
    try {
      await tree.sync();
      for (const version of new Set(signers.flatMap(({ pub }) => awaiting(tree.state, pub)))) {
        if (Date.now() < (failedAt.get(version) ?? -RETRY_MS) + RETRY_MS) continue;
        const run = await verifyWith(session, tree, version, signers).catch((error: unknown) => {
          const isLocal = error instanceof PetriError && ['bad-input', 'environment'].includes(error.code);
          if (!isLocal || !tree.state.settings.commands) throw error;
          failedAt.set(version, Date.now());
          warn(`${error.message}\n${numberOf(version)} will be tried again in ${RETRY_MS / 60_000} minutes.`);
        });
        if (!run) continue;
        const view = await ownView(tree, run);
        if (session.json) printJson(view, 0);
        else printText(`${versionLabel(view)}  ${statusText(view)}`);
        const problem = view.matches ? unreplayedError(run) : mismatchError(run);
        if (problem) warn(problem.message);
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
    .addOption(runCommandsOption())
    .addHelpText('after', examples('petri verify head --no-sign', 'petri verify --watch'))
    .action(
      withSession(async (session, ref: string | undefined, options: Options) => {
        if ((ref === undefined) !== Boolean(options.watch))
          throw new PetriError('bad-input', 'Name one version to verify, or pass --watch.');
        const tree = await session.audit(await session.treeName());
        await requireConsent(tree.state, options);
        await (ref === undefined ? watch(session, tree, options) : verifyOne(session, tree, ref, options));
      }),
    );
}
