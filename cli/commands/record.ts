import { setTimeout as sleep } from 'node:timers/promises';
import { type Command, Option } from 'commander';
import { capText } from '../../model/cap.ts';
import { requireEndpoints } from '../../model/endpoint.ts';
import { PetriError } from '../../schema/errors.ts';
import { shortId } from '../../schema/ids.ts';
import { plural } from '../../schema/words.ts';
import type { Version } from '../../tree/rules/version.ts';
import { numberOf } from '../../tree/rules/version.ts';
import { trustOf } from '../../tree/views/views.ts';
import {
  isVersionsFault,
  type RecordingContext,
  type RecordOptions,
  recordVersion,
  requireRecorder,
} from '../live/recording.ts';
import { allowServedOption, type SpendOptions, spending, spendOptions, spentView } from '../live/spending.ts';
import { banner, note, printJson, printText, warn } from '../print/output.ts';
import { statusText, versionLabel, versionText } from '../print/version.ts';
import { examples, ID_HELP, integer, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';

interface Options extends SpendOptions, RecordOptions {
  watch?: boolean;
}

const WATCH_MS = 1000;
const RETRY_MS = 30_000;

const isPassing = (error: unknown): error is PetriError =>
  error instanceof PetriError && (error.status === 429 || error.status >= 500);

async function recordOne(context: RecordingContext, ref: string, options: RecordOptions): Promise<void> {
  const { repeats = 0 } = options;
  const { session, tree, live } = context;
  const { calls } = tree.state.settings.budget;
  if (repeats > calls)
    throw new PetriError('bad-input', `--repeats must be at most ${calls}, the calls that a task may make.`);
  const view = await recordVersion(context, ref, options);
  banner(view.trust);
  const done = live.replies > 0 ? `Recorded ${plural(live.replies, 'reply', 'replies')}.` : 'No call was needed.';
  session.print({ ...view, spent: spentView(live) }, () => `${done}\n\n${versionText(view)}`);
}

/** Gives the time before which the version is not worth another look. */
async function attend(context: RecordingContext, version: Version, options: RecordOptions): Promise<number> {
  const { session, tree, live } = context;
  try {
    if ((await tree.client.version(tree.name, version.id)).providerRefusal) return Number.POSITIVE_INFINITY;
    const view = await recordVersion(context, version.id, options);
    if (session.json) printJson({ ...view, spent: spentView(live) }, 0);
    else printText(`${versionLabel(view)}  ${statusText(view)}`);
  } catch (error) {
    // Its author may have withdrawn it since the last look.
    const gone = version.code !== 'NOT_SCORED' && error instanceof PetriError && error.code === 'refused';
    if (!(gone || isPassing(error) || isVersionsFault(context, error))) throw error;
    warn(`${numberOf(version)} is not scored. ${error.message}`);
    if (!isPassing(error)) return Number.POSITIVE_INFINITY;
  }
  return Date.now() + RETRY_MS;
}

async function watch(context: RecordingContext, options: RecordOptions): Promise<never> {
  const { tree, signer, live } = context;
  await requireRecorder(context);
  requireEndpoints(tree.state.settings, process.env);
  banner(trustOf(tree.state));
  note(`Watching ${tree.name} as ${shortId(signer.pub)}, with a cap of ${capText(live.cap)}. Press Ctrl-C to stop.`);
  const notBefore = new Map<Version, number>();
  for (; ; await sleep(WATCH_MS)) {
    await tree.sync().catch(async (error: unknown) => {
      if (!isPassing(error)) throw error;
      warn(error.message);
      await sleep(WATCH_MS * 5);
    });
    for (const version of [...tree.state.unscored]) {
      if (version.code === 'NOT_SCORED' && Date.now() >= (notBefore.get(version) ?? 0))
        notBefore.set(version, await attend(context, version, options));
    }
  }
}

async function record(session: Session, ref: string | undefined, options: Options): Promise<void> {
  if ((ref === undefined) !== Boolean(options.watch))
    throw new PetriError('bad-input', 'Name one version to record, or pass --watch.');
  const tree = await session.audit(await session.treeName());
  await spending(options, tree.state.settings, async (live) => {
    const context = { session, tree, live, signer: await session.signer() };
    await (ref === undefined ? watch(context, options) : recordOne(context, ref, options));
  });
}

export function recordCommand(program: Command): void {
  const repeats = new Option('--repeats <n>', "also hold this many replies to each task's first request in each run");
  const command = program
    .command('record')
    .description("call the model for a version's missing replies, and add them to the tape")
    .argument('[id]', ID_HELP)
    .option('--watch', 'keep recording for every version that waits')
    .addOption(repeats.argParser(integer(1)).conflicts('watch'))
    .addOption(allowServedOption());
  spendOptions(command)
    .addHelpText('after', examples('petri record root', 'petri record --watch --max-usd 5'))
    .action(withSession(record));
}
