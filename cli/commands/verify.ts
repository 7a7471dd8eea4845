import { setTimeout as sleep } from 'node:timers/promises';
import { type Command, Option } from 'commander';
import { PetriError } from '../../schema/errors.ts';
import { shortId } from '../../schema/ids.ts';
import { counted, percent } from '../../schema/words.ts';
import { numberOf, type Version } from '../../tree/rules/version.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import type { Doubted, Replayed } from '../../verifier/replays.ts';
import { awaiting, mismatchError, type Rerun } from '../../verifier/verify.ts';
import { ownView, signersFor, unreplayedError, type VerifyOptions, verifyVersion } from '../owner/verify.ts';
import { note, printJson, printText, warn } from '../print/output.ts';
import { statusText, taskGrid, versionLabel, versionText } from '../print/version.ts';
import { examples, ID_HELP, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';
import { type Consent, requireConsent, runCommandsOption } from '../trials/consent.ts';
import { verifyWith } from '../workspace/verify.ts';

interface Options extends Consent, VerifyOptions {
  show?: boolean;
  watch?: boolean;
}

const WATCH_MS = 1500;
/** A version that this machine could not replay is left alone for this long, so that it holds up no other. */
const RETRY_MS = 600_000;
const SHOWN_TRIALS = 10;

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

async function verifyOne(session: Session, tree: AuditedTree, ref: string, options: Options): Promise<void> {
  const { run, view, failure } = await verifyVersion(session, tree, ref, options);
  session.print(view, () =>
    [
      ...(options.show ? [taskGrid(view.tasks, view.baseline === view.parent ? undefined : view.baselineNumber)] : []),
      versionText(view),
      ...(run.replay ? [replayText(run.replay, run, options.show)] : []),
    ].join('\n\n'),
  );
  session.caveats(view.trust, 'verdict');
  if (failure) throw failure;
  const agrees = run.replay ? 'replay bears the recording out' : "run matches the host's check";
  note(`This machine's ${agrees}.${options.sign ? '' : ' Nothing was signed.'}`, 'green');
  if (run.version.look && !run.look)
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
