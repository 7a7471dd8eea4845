// What `init` and `succeed` share: trying the root, then creating the tree. A command that was cut short can be run again.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import type { AnyTask } from '../../bench/runners/command.ts';
import { createTree, type NewTree, submitRoot, treeSettings } from '../../client/owner.ts';
import type { SealedPlan, SealedUpload } from '../../client/sealing.ts';
import { PetriError } from '../../schema/errors.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { contentId, harnessId } from '../../schema/ids.ts';
import type { Signer } from '../../schema/keys.ts';
import type { TreeCreated } from '../../schema/messages.ts';
import { Grant, SealedPart, SealedSet } from '../../schema/sealed.ts';
import { DEFAULT_MODEL, type TreeKeys } from '../../schema/settings.ts';
import type { TreeTask } from '../../schema/tree-task.ts';
import type { VersionDetail } from '../../schema/views.ts';
import { plural } from '../../schema/words.ts';
import { keyHolders } from '../../tree/rules/sealed.ts';
import { inRounds } from '../../tree/rules/terms.ts';
import { powerOf, powerText, publicPowerText, type SealedTerms, whyNoWin } from '../../tree/views/power.ts';
import { AuditedTree } from '../../verifier/audited-tree.ts';
import { SealedTasks } from '../../verifier/sealed-tasks.ts';
import { homeFolder, noteMade } from '../files/home.ts';
import { readPrivate, writePrivate } from '../files/private.ts';
import { note, waitingFor, warn } from '../print/output.ts';
import { versionText } from '../print/version.ts';
import type { Session } from '../session/session.ts';
import { Workshop } from '../trials/workshop.ts';
import { baselineHarness } from '../workspace/contract.ts';
import { requireNoLeak, type TaskFiles } from './command-tasks.ts';
import { keepFromGit } from './git.ts';
import type { KnownTree } from './known-tasks.ts';
import { fixPrices } from './models.ts';
import { checkCommandRoot, checkRoot, countRunnable } from './root.ts';
import { type KeptSet, seal } from './sealed.ts';

export const nameTaken = (tree: string): PetriError =>
  new PetriError('conflict', `Tree ${tree} already exists. Choose another name.`);

/** The tree of this name, which an earlier run of the same command may have begun. */
export async function begunTree(session: Session, tree: string, owner: Signer): Promise<AuditedTree | undefined> {
  if (!session.hasLedger) return undefined;
  const view = await session.client.tree(tree).catch((error: unknown) => {
    if (!(error instanceof PetriError && error.code === 'not-found')) throw error;
  });
  if (view && view.owner !== owner.pub) throw nameTaken(tree);
  return view ? AuditedTree.open(session.client, tree) : undefined;
}

/** The root comes last, so a tree that has one is whole. One that is blocked may be replaced. */
export const isWhole = ({ state: { root } }: AuditedTree): boolean => root !== undefined && root.status !== 'blocked';

/** A file that exists from a command's first write until its answer. */
const progressPath = (host: string, tree: string): string =>
  join(homeFolder(), 'making', `${contentId({ host, tree })}.json`);

export const wasCutShort = ({ state, name }: AuditedTree): boolean => existsSync(progressPath(state.keys.host, name));

/** Encryption is random, and a command that is run again must sign the same first entry. So the ciphertext is kept. */
const Progress = z.object({
  plan: z.string(),
  upload: z.object({ set: SealedSet, grants: z.array(Grant), parts: z.array(SealedPart) }).optional(),
});

export interface Making {
  plan: Omit<NewTree, 'sealed' | 'format'>;
  owner: Signer;
  begun?: AuditedTree;
  toSeal?: SealedPlan | KeptSet;
  /** Given for a tree of commands. */
  files?: TaskFiles;
  /** What the user's other trees show and hide. */
  trees: readonly KnownTree[];
  /** The folders that the tasks were read from. */
  dirs: (string | undefined)[];
  /** The root's files. Without them it is the built-in baseline. */
  given?: SourceFile[];
  hypothesis?: string;
  beforeRoot(settings: TreeCreated): Promise<void>;
}

/** Only listed keys may report on a look or on a command, so such a solo tree lists its spare ones. */
async function keysOf(session: Session, { plan, toSeal, files }: Making, host: string): Promise<TreeKeys> {
  const keys = { verifiers: [], recorders: [], authors: [], ...plan.keys, host };
  const spares = (toSeal || files) && plan.solo ? await session.spareSigners(plan.tree) : [];
  return { ...keys, verifiers: [...new Set([...keys.verifiers, ...spares.map(({ pub }) => pub)])] };
}

/** The sealed set of a tree that exists, if it is the one that is planned. */
async function sameSet(
  { state, objects }: AuditedTree,
  plan: SealedPlan | KeptSet,
  owner: Signer,
): Promise<SealedUpload> {
  const { sealed: set, grants = [], tree } = state.settings;
  if (!set) throw nameTaken(tree);
  const { runs = set.runs, looks = set.looks } = 'set' in plan ? plan.set : plan;
  const { bench } = await SealedTasks.open(state, objects, owner);
  if (contentId(bench.tasks) !== contentId(plan.tasks) || runs !== set.runs || looks !== set.looks)
    throw nameTaken(tree);
  return { set, grants, parts: [] };
}

function requireEnough(terms: SealedTerms, runnable: number): void {
  const fewest = powerOf(terms).fewestTasks;
  if (runnable >= fewest) return;
  const which = runnable < terms.sealed.tasks ? ' that can run' : '';
  throw new PetriError(
    'refused',
    `With ${plural(runnable, 'sealed task')}${which}, no version could ever be confirmed, so no tree was made. A look needs at least ${fewest}. Seal more tasks with --sealed DIR, allow fewer --looks, or seal none with --public.`,
  );
}

function nextSteps({ keys, policy, sealed, solo, commands }: TreeCreated, owner: string): string[] {
  const lacking = policy.verifications - keys.verifiers.length;
  const authors = keys.authors.every((key) => key === owner) ? 'you' : 'you and its listed authors';
  return [
    keys.authors.length > 0
      ? `Only ${authors} may propose versions. List another author with \`petri keys add --author KEY\`.`
      : !sealed && 'Any key may propose versions, and can fit them to the public tasks.',
    (sealed || commands) &&
      lacking > 0 &&
      `A ${commands ? 'verdict' : 'look'} needs ${policy.verifications} listed verifiers. Ask each for \`petri id show\`, and list them with \`petri keys add --verifier KEY KEY\`. To work alone, make the tree with --solo.`,
    sealed &&
      `When a version gains on the public tasks, \`petri confirm ID${solo ? ' --solo' : ''}\` tries it on the sealed ones.`,
  ].filter((step) => typeof step === 'string');
}

function viewOf(settings: TreeCreated, { plan, owner }: Making, root: VersionDetail) {
  const { tree, bench, model, models, prices, predecessor, format = 1, budget, policy, sealed, keys } = settings;
  const { id, status, code, reason, next } = root;
  const steps = nextSteps(settings, owner.pub);
  return {
    ...{
      tree,
      root: id,
      bench,
      tasks: plan.tasks.length,
      model,
      models,
      prices,
      predecessor,
      format,
      budget,
      policy,
    },
    sealed: sealed && {
      tasks: sealed.tasks,
      runs: sealed.runs,
      looks: sealed.looks,
      ...powerOf({ ...settings, sealed }),
    },
    looksLeft: sealed && sealed.looks - (sealed.spent ?? 0),
    ...{ keys, status, code, reason, next, steps },
  };
}

export interface Made {
  view: ReturnType<typeof viewOf>;
  root: VersionDetail;
}

export function printMade(session: Session, { view, root }: Made): void {
  const { tree, tasks, sealed, model, steps } = view;
  const size = sealed
    ? `${plural(tasks, 'public task')}, ${plural(sealed.tasks, 'sealed task')}`
    : plural(tasks, 'task');
  session.print(view, () =>
    [`Made tree ${tree}: ${size}, model ${model}. Its root:`, versionText(root), steps.join('\n')].join('\n\n'),
  );
  session.caveats(root.trust, 'score');
}

/** A command tree's tasks, each tried here. A sealed set takes its tasks' files in with it. */
async function withCommands(making: Making, files: TaskFiles, shop: Workshop): Promise<Making> {
  const { plan, toSeal, trees } = making;
  await requireNoLeak(files, plan.tasks, toSeal?.tasks ?? [], trees);
  const checked = { ...plan, tasks: await files.checked(plan.tasks, shop), commands: true, files: files.objects };
  if (!toSeal || 'set' in toSeal) return { ...making, plan: checked };
  const tasks = await files.checkedInSecret(toSeal.tasks);
  const objects = await files.objectsOf(tasks);
  return { ...making, plan: checked, toSeal: { ...toSeal, tasks, objects: objects.length > 0 ? objects : undefined } };
}

export async function makeTree(session: Session, asked: Making): Promise<Made> {
  const { files } = asked;
  const shop = files && new Workshop(asked.dirs.filter((dir) => dir !== undefined));
  const making = files && shop ? await withCommands(asked, files, shop) : asked;
  const { client, url } = session;
  const { owner, begun, toSeal, given } = making;
  const { tree, tasks, solo } = making.plan;
  const host = await client.host();
  const whole = begun && isWhole(begun) ? begun : undefined;

  const keys = await keysOf(session, making, host.key);
  const holders = keyHolders(owner.pub, keys);
  const path = progressPath(host.key, tree);
  const planId = contentId({ toSeal: toSeal && { ...toSeal, objects: undefined }, holders });
  const earlier = readPrivate(path, Progress);
  const kept = earlier?.plan === planId ? earlier.upload : undefined;
  const upload =
    toSeal &&
    (kept ?? (await (begun ? sameSet(begun, toSeal, owner) : seal(toSeal, { tree, owner: owner.pub }, holders))));
  // An earlier release may have begun the tree, in a format with no place for cache rates.
  const { model = DEFAULT_MODEL, models, prices: stated } = making.plan;
  const prices =
    begun && !inRounds(begun.state.settings) ? stated : await fixPrices({ model, models, prices: stated }, process.env);
  const plan: NewTree = { ...making.plan, format: begun?.state.format.number, prices, keys, sealed: upload };
  const settings = treeSettings(plan, host.key);
  if (begun && contentId(settings) !== contentId(begun.state.settings)) {
    if (whole) throw nameTaken(tree);
    throw new PetriError(
      'conflict',
      `Tree ${tree} already exists, with other settings and no root. Give the options that began it, or choose another name.`,
    );
  }

  const { budget, sealed, engine } = settings;
  const evaluator = { sandbox: session.sandbox(), settings };
  if (sealed && toSeal) {
    requireEnough({ ...settings, sealed }, await countRunnable(evaluator, toSeal.tasks));
    note(powerText({ ...settings, sealed }, files ? undefined : budget.calls));
  }
  let harness = given ?? (await baselineHarness(engine));
  if (files && shop) {
    const opened = (some: readonly TreeTask[] = []): AnyTask[] => some.map((task) => files.open(task));
    await checkCommandRoot(evaluator, harness, [opened(tasks), opened(toSeal?.tasks)], shop);
  } else harness = await checkRoot(evaluator, harness, tasks);
  const noWin = whyNoWin(settings, tasks.length);
  if (noWin)
    warn(
      `A bench of ${plural(tasks.length, 'task')} is too small for any win: ${noWin}. Add tasks${sealed ? '' : ', or raise --max-p'}.`,
    );
  else if (!sealed) note(publicPowerText(settings, tasks.length, settings.runs));
  const unsealed = sealed ? ' Only the sealed tasks and their replies are encrypted.' : '';
  if (url && !host.private) note(`Everything on ${url} is public, tasks and tests included.${unsealed}`, 'yellow');
  if (toSeal)
    await keepFromGit(
      toSeal.tasks,
      making.dirs.filter((dir) => dir !== undefined),
    );

  let id = whole?.state.root?.id;
  if (id === undefined) {
    writePrivate(path, { plan: planId, upload });
    await createTree(client, owner, plan);
    if (url) noteMade(url, tree);
    if (solo) await session.spareSigners(tree);
    await making.beforeRoot(settings);
    id = await submitRoot(client, owner, settings, harness, making.hypothesis);
  }
  const root = await waitingFor("the host's check", client.checked(tree, id));
  if (root.harness !== harnessId(harness)) throw nameTaken(tree);
  if (root.status !== 'blocked') rmSync(path, { force: true });
  return { view: viewOf(settings, making, root), root };
}
