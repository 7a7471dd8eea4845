// What `init` and `succeed` share: trying the root, then creating the tree.
import { createTree, type NewTree, submitRoot, treeSettings } from '../../client/owner.ts';
import { PetriError } from '../../schema/errors.ts';
import type { SourceFile } from '../../schema/fields.ts';
import type { Signer } from '../../schema/keys.ts';
import type { TreeCreated } from '../../schema/messages.ts';
import type { HostView } from '../../schema/views.ts';
import { plural } from '../../schema/words.ts';
import { whyNoWin } from '../../tree/views/explain.ts';
import { powerOf, powerText } from '../../tree/views/power.ts';
import { noteMade } from '../files/home.ts';
import { banner, note, waitingFor, warn } from '../print/output.ts';
import { versionText } from '../print/version.ts';
import type { Session } from '../session/session.ts';
import { baselineHarness } from '../workspace/contract.ts';
import { type FormatChoice, requireFormatHolds } from './format.ts';
import { checkRoot } from './root.ts';
import type { Sealing } from './sealed.ts';

export function unlessAbsent(error: unknown): undefined {
  if (!(error instanceof PetriError && error.code === 'not-found')) throw error;
}

/** A tree whose root is absent or blocked may be given one by the same command that made it. Gives its format. */
export async function begunFormat({ client }: Session, tree: string): Promise<number | undefined> {
  const root = await client.version(tree, 'root').catch(unlessAbsent);
  if (root && root.status !== 'blocked')
    throw new PetriError('conflict', `Tree ${tree} already exists. Choose another name.`);
  return (await client.tree(tree).catch(unlessAbsent))?.format;
}

export interface Making {
  plan: NewTree;
  host: HostView;
  format: FormatChoice;
  /** The root's files. Without them it is the built-in baseline. */
  given?: SourceFile[];
  hypothesis?: string;
  sealing?: Sealing;
  /** The root comes last, so a command that was cut short can be run again, and this with it. */
  beforeRoot(settings: TreeCreated, owner: Signer): Promise<void>;
}

export async function makeTree(session: Session, making: Making): Promise<void> {
  const { client, url } = session;
  const { plan, host, format, given, hypothesis, sealing, beforeRoot } = making;
  const { tree, tasks, solo, model, models, prices, predecessor } = plan;
  requireFormatHolds(format, plan);
  if (format.why)
    note(`${format.why}, so this is a format ${format.number} tree, on engine ${format.engine}.`, 'yellow');
  const planned = treeSettings(plan, host.key);
  const { policy, budget } = planned;

  const files = given ?? (await baselineHarness(format.engine));
  const harness = await checkRoot({ sandbox: session.sandbox(), settings: planned }, files, tasks);
  const terms = planned.sealed && { policy, sealed: planned.sealed };
  const power = terms && powerOf(terms);
  if (terms) (power?.smallestGainBp ? note : warn)(powerText(terms, budget.calls));
  const noWin = !terms && whyNoWin(policy, tasks.length);
  if (noWin)
    warn(
      `A bench of ${plural(tasks.length, 'task')} is too small for any win: ${noWin}. Add tasks, or set --margin and --max-p.`,
    );
  const unsealed = terms ? ' Only the sealed tasks and their replies are encrypted.' : '';
  if (url && !host.private) note(`Everything on ${url} is public, tasks and tests included.${unsealed}`, 'yellow');

  const owner = await session.signer();
  const settings = await createTree(client, owner, plan);
  if (url) noteMade(url, tree);
  if (solo) await session.spareSigners(tree);
  await beforeRoot(settings, owner);
  const id = await submitRoot(client, owner, settings, harness, hypothesis);
  const root = await waitingFor("the host's check", client.checked(tree, id));
  if (root.status !== 'blocked') sealing?.forget();
  if (terms && planned.keys.verifiers.length < policy.verifications)
    note(`A look needs ${policy.verifications} listed verifiers. List them with \`petri keys add --verifier KEY\`.`);

  banner(root.trust);
  const { status, code, reason, next } = root;
  session.print(
    {
      tree,
      root: id,
      bench: settings.bench,
      tasks: tasks.length,
      model,
      models,
      prices,
      predecessor,
      format: format.number,
      budget,
      policy,
      sealed: terms && { tasks: terms.sealed.tasks, runs: terms.sealed.runs, looks: terms.sealed.looks, ...power },
      looksLeft: terms && terms.sealed.looks - (terms.sealed.spent ?? 0),
      status,
      code,
      reason,
      next,
    },
    () =>
      `Made tree ${tree}: ${plural(tasks.length, 'task')}, model ${model}, ${terms ? plural(terms.sealed.tasks, 'sealed task') : `margin ${policy.marginBp}bp`}. Its root:\n\n${versionText(root)}`,
  );
}
