import { setTimeout as sleep } from 'node:timers/promises';
import { type Command, Option } from 'commander';
import { capText, Share, ShareSpent } from '../../model/cap.ts';
import { requireEndpoints } from '../../model/endpoint.ts';
import { PetriError } from '../../schema/errors.ts';
import { harnessId, shortId } from '../../schema/ids.ts';
import { plural, shellWord } from '../../schema/words.ts';
import type { Version } from '../../tree/rules/version.ts';
import { numberOf } from '../../tree/rules/version.ts';
import {
  failedAlone,
  type RecordingContext,
  type RecordOptions,
  recordUnsubmitted,
  recordVersion,
  requireRecorder,
} from '../live/recording.ts';
import { allowServedOption, type SpendOptions, spending, spendOptions, spentView } from '../live/spending.ts';
import { note, printJson, printText, warn } from '../print/output.ts';
import { statusText, versionLabel, versionText } from '../print/version.ts';
import { examples, ID_HELP, integer, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';
import { runCommandsOption } from '../trials/consent.ts';
import { isWorkspace, readWorkspace, type Workspace } from '../workspace/workspace.ts';

interface Options extends SpendOptions, RecordOptions {
  watch?: boolean;
  share?: number;
  anyone?: boolean;
}

const WATCH_MS = 1000;
const RETRY_MS = 30_000;
const DEFAULT_SHARE = 25;

const isPassing = (error: unknown): error is PetriError =>
  error instanceof PetriError && (error.status === 429 || error.status >= 500);

async function recordOne(context: RecordingContext, ref: string, options: RecordOptions): Promise<void> {
  const { repeats = 0 } = options;
  const { session, tree, live } = context;
  const { calls } = tree.state.settings.budget;
  if (repeats > calls)
    throw new PetriError('bad-input', `--repeats must be at most ${calls}, the calls that a task may make.`);
  const view = await recordVersion(context, ref, options);
  const done = live.replies > 0 ? `Recorded ${plural(live.replies, 'reply', 'replies')}.` : 'No call was needed.';
  session.print({ ...view, spent: spentView(live) }, () => `${done}\n\n${versionText(view)}`);
  session.caveats(view.trust, 'score');
}

async function recordWorkspace(
  context: RecordingContext,
  { dir, harness }: Workspace,
  options: RecordOptions,
): Promise<void> {
  const { session, live } = context;
  await recordUnsubmitted(context, harness, dir, options);
  session.print(
    { dir, harness: harnessId(harness), spent: spentView(live) },
    () =>
      `Recorded the trials of ${dir}, with ${plural(live.replies, 'new reply', 'new replies')}. They are its score once it is submitted as it stands:\n  petri submit ${shellWord(dir)}`,
  );
}

/** Gives the time before which the version is not worth another try. */
async function attend(context: RecordingContext, version: Version, options: RecordOptions): Promise<number> {
  const { session, tree, live } = context;
  try {
    if ((await tree.client.version(tree.name, version.id)).providerRefusal) return Number.POSITIVE_INFINITY;
    const view = await recordVersion(context, version.id, options);
    if (session.json) printJson({ ...view, spent: spentView(live) }, 0);
    else printText(`${versionLabel(view)}  ${statusText(view)}`);
  } catch (error) {
    // Its author may have withdrawn it meanwhile.
    const gone = version.code !== 'NOT_SCORED' && error instanceof PetriError && error.code === 'refused';
    if (error instanceof ShareSpent) {
      warn(
        `${numberOf(version)} is not scored. ${error.message} \`petri record ${numberOf(version)}\` pays for the rest.`,
      );
      return Number.POSITIVE_INFINITY;
    }
    if (!(gone || isPassing(error) || failedAlone(context, error))) throw error;
    warn(`${numberOf(version)} is not scored. ${error.message}`);
    if (!isPassing(error)) return Number.POSITIVE_INFINITY;
  }
  return Date.now() + RETRY_MS;
}

/** Whose versions a watcher pays for. An empty list of authors lets anyone propose, and names nobody to pay for. */
function isPaidFor({ tree: { state }, signer }: RecordingContext, { author }: Version): boolean {
  return [state.owner, ...(state.settings.commands ? [] : [signer.pub]), ...state.keys.authors].includes(author);
}

async function watch(context: RecordingContext, options: Options): Promise<never> {
  const { tree, signer, live } = context;
  const fraction = (options.share ?? DEFAULT_SHARE) / 100;
  if (options.anyone && tree.state.settings.commands)
    throw new PetriError('bad-input', "A recorder runs only listed authors' commands. Leave out --anyone.");
  await requireRecorder(context, options);
  requireEndpoints(tree.state.settings, process.env);
  const whose = options.anyone ? "anyone's versions" : 'the versions of the owner and the listed authors';
  note(
    `Watching ${tree.name} as ${shortId(signer.pub)}, with a cap of ${capText(live.cap)}. It pays for ${whose}, up to ${capText(new Share(live.cap, fraction).cap)} each. Press Ctrl-C to stop.`,
  );
  const attended = new Map<Version, { share: Share; notBefore: number }>();
  const passedOver = new Set<Version>();
  for (; ; await sleep(WATCH_MS)) {
    await tree.sync().catch(async (error: unknown) => {
      if (!isPassing(error)) throw error;
      warn(error.message);
      await sleep(WATCH_MS * 5);
    });
    for (const version of [...tree.state.unscored]) {
      if (version.code !== 'NOT_SCORED') continue;
      if (options.anyone || isPaidFor(context, version)) {
        const { share, notBefore } = attended.get(version) ?? { share: new Share(live.cap, fraction), notBefore: 0 };
        live.share = share;
        if (Date.now() >= notBefore)
          attended.set(version, { share, notBefore: await attend(context, version, options) });
      } else if (!passedOver.has(version) && passedOver.add(version)) {
        const number = numberOf(version);
        note(
          `${number} is by ${shortId(version.author)}, who is not a listed author. \`petri record ${number}\` pays for it.`,
        );
      }
    }
  }
}

async function record(session: Session, ref: string | undefined, options: Options): Promise<void> {
  if ((ref === undefined) !== Boolean(options.watch))
    throw new PetriError('bad-input', 'Name one version to record, or pass --watch.');
  if (!options.watch && (options.share || options.anyone))
    throw new PetriError('bad-input', '--share and --anyone go with --watch.');
  const workspace =
    ref !== undefined && !/^(root|head|n\d+)$/i.test(ref) && isWorkspace(ref) ? await readWorkspace(ref) : undefined;
  const tree = await session.audit(await session.treeName(workspace?.proposal.tree));
  await spending(options, tree.state.settings, async (live) => {
    const context = { session, tree, live, signer: await session.signer() };
    if (workspace) return recordWorkspace(context, workspace, options);
    await (ref === undefined ? watch(context, options) : recordOne(context, ref, options));
  });
}

export function recordCommand(program: Command): void {
  const repeats = new Option('--repeats <n>', "also hold this many replies to each task's first request in each run");
  const command = program
    .command('record')
    .description(
      "call the model for a version's missing replies, or run a command's missing trials, and add them to the tree",
    )
    .argument('[id]', `${ID_HELP}; or, on a command tree with sealed tasks, a workspace`)
    .option('--watch', 'keep recording for the versions of the owner and the listed authors')
    .option(
      '--share <percent>',
      `with --watch, the most of the cap that one version may take (default: ${DEFAULT_SHARE})`,
      integer(1, 100),
    )
    .option('--anyone', "with --watch, pay for strangers' versions too")
    .option('--fresh', 'take no reply or trial that `petri compare` has kept')
    .addOption(repeats.argParser(integer(1)).conflicts('watch'))
    .addOption(allowServedOption())
    .addOption(runCommandsOption());
  spendOptions(command)
    .addHelpText('after', examples('petri record root', 'petri record --watch --max-usd 5'))
    .action(withSession(record));
}
