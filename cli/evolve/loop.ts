// The one loop of `evolve`, for every kind of tree: propose, record, verify, and spend a look where one is due.
import { endpointFor, requireEndpoints, requireProvider } from '../../model/endpoint.ts';
import { PetriError } from '../../schema/errors.ts';
import { ModelId } from '../../schema/fields.ts';
import { parseShape } from '../../schema/parse.ts';
import { type Models, OWN_MODEL, SAMPLE_MODEL } from '../../schema/settings.ts';
import type { CarriedEdit, TreeView, VersionDetail } from '../../schema/views.ts';
import { plural } from '../../schema/words.ts';
import { admitChild } from '../../tree/rules/admit.ts';
import { recordersOf } from '../../tree/rules/state.ts';
import { whyNoWin } from '../../tree/views/power.ts';
import { trustOf } from '../../tree/views/trust.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import { type RecordingContext, requireWritable } from '../live/recording.ts';
import { publicTapes, requireSoundTapes } from '../live/tape-faults.ts';
import { note } from '../print/output.ts';
import { type Consent, hasAgreed, requireConsent } from '../trials/consent.ts';
import { holdToModels, requireOwnersWord } from './bounds.ts';
import type { Aim } from './briefing.ts';
import { proposerRole } from './conversation.ts';
import { whyNoLook } from './looks.ts';
import { type Round, Rounds } from './rounds.ts';
import { NobodyCame, score, verdict, verifiesAlone } from './settle.ts';

export interface EvolvePlan extends Aim, Consent {
  steps: number;
  /** How many rounds propose at once. */
  parallel: number;
  /** Seconds to wait for a verifier or a recorder. */
  wait: number;
}

export const EVOLVE_DEFAULTS = { steps: 3, parallel: 1, wait: 120 };

interface Stop {
  stopped: string;
  reason: string;
}

export interface Evolved extends Stop, Pick<TreeView, 'tree' | 'head' | 'liftBp' | 'trust'> {
  rounds: Round[];
  /** The head's. */
  carries?: CarriedEdit[];
}

/** `chosen` is a model or one of the tree's roles. */
export function proposerOf({ state: { settings } }: AuditedTree, chosen: string | undefined): string {
  const named = settings.models?.find(({ role }) => role === chosen)?.model;
  return parseShape(ModelId, named ?? chosen ?? settings.model, '--proposer');
}

/** The models that the loop is known to call, for its cap. */
export function calledBy({ name, state: { settings } }: AuditedTree, proposer: string): Models {
  const why = {
    [SAMPLE_MODEL]: 'replays sample replies, and no provider serves its model',
    [OWN_MODEL]: 'lets its command name the model',
  };
  if (proposer === settings.model && (proposer === SAMPLE_MODEL || proposer === OWN_MODEL))
    throw new PetriError(
      'refused',
      `${name} ${why[proposer]}. Name a model to propose with --proposer, or see the prompt with --dry-run.`,
    );
  return { ...settings, models: [...(settings.models ?? []), { role: 'proposer', model: proposer }] };
}

export function noWin({ state }: RecordingContext['tree'], head: VersionDetail): string | undefined {
  if (head.scoreBp === undefined) return undefined;
  const improvable = head.tasks.filter(({ outcomes }) => outcomes.some((outcome) => outcome !== 'pass')).length;
  const why = whyNoWin(state.settings, improvable, head.scoreBp);
  return (
    why &&
    `No win on score is possible from ${head.number}: ${why}. Add harder tasks with \`petri succeed\`, or aim at cost with --metric tokens.`
  );
}

async function scoreRoot(context: RecordingContext, { wait }: EvolvePlan): Promise<void> {
  const root = await score(context, (await context.tree.resolve('root')).id, wait);
  if (root.scoreBp === undefined) throw new PetriError('refused', `The root has no score. ${root.reason} ${root.next}`);
  // A child needs only its parent's score, so nobody else's report on the root is waited for.
  if (verifiesAlone(context)) await verdict(context, root, wait);
  await context.tree.sync();
}

/** What an earlier run of this command proposed and did not see through. */
async function unfinished({ tree, signer }: RecordingContext, { proposer }: EvolvePlan): Promise<VersionDetail[]> {
  const own = tree.state.versions.filter(
    ({ parent, author, status }) => parent && author === signer.pub && status === 'pending',
  );
  const views = await Promise.all(own.map(({ id }) => tree.client.version(tree.name, id)));
  return views.filter((view) => view.proposer === proposer && !view.providerRefusal);
}

/** `report` hears of each round as it ends. A round that an error cuts short is reported as it stood. */
async function loop(context: RecordingContext, plan: EvolvePlan, report: (round: Round) => void): Promise<Stop> {
  const { tree, signer } = context;
  const { steps, parallel, wait, proposer, metric } = plan;
  requireProvider(proposer);
  endpointFor(proposer, proposerRole(tree.state.settings, proposer), process.env);
  requireOwnersWord(tree.state, signer.pub, plan);
  if (recordersOf(tree.state).includes(signer.pub)) {
    await requireConsent(tree.state, plan);
    requireEndpoints(tree.state.settings, process.env);
  } else await hasAgreed(tree.state, plan);
  await requireWritable(context);
  // A command has trials, and no tape of its requests.
  if (!tree.state.settings.commands)
    await requireSoundTapes(context.live, await publicTapes(tree, context.session.sandbox()));
  await scoreRoot(context, plan);
  admitChild(tree.state, signer.pub, await tree.resolve('root'));
  await holdToModels(context, plan);

  async function settle(submitted: VersionDetail): Promise<void> {
    let version = submitted;
    try {
      version = await score(context, version.id, wait);
      version = await verdict(context, version, wait);
    } finally {
      report({ version });
    }
  }

  for (const version of await unfinished(context, plan)) {
    note(`Going on with ${version.number}, from an earlier run.`);
    await settle(version);
  }
  const rounds = new Rounds(context, plan);
  while (rounds.made < steps) {
    await tree.sync();
    const noLook = whyNoLook(tree.state);
    if (noLook) return { stopped: 'no-looks', reason: noLook };
    const head = await tree.client.version(tree.name, 'head');
    const reason = metric === 'score' && noWin(tree, head);
    if (reason) return { stopped: 'no-win', reason };
    await rounds.make(head.id, Math.min(parallel, steps - rounds.made), async (round) =>
      round.version ? settle(round.version) : report(round),
    );
  }
  return { stopped: 'steps', reason: `Made the ${plural(steps, 'round')} that --steps allows.` };
}

/** An error that ends the loop after anything was made or paid for comes as `failure`, beside the rounds so far. */
export async function evolve(
  context: RecordingContext,
  plan: EvolvePlan,
  onRound?: (round: Round) => void,
): Promise<{ evolved: Evolved; failure?: PetriError }> {
  const { client, name, state } = context.tree;
  const rounds: Round[] = [];
  let failure: PetriError | undefined;
  const stop = await loop(context, plan, (round) => {
    rounds.push(round);
    onRound?.(round);
  }).catch((error: unknown): Stop => {
    if (!(error instanceof PetriError) || rounds.length + context.live.replies === 0) throw error;
    failure = error;
    return { stopped: error instanceof NobodyCame ? 'nobody-came' : error.code, reason: error.message };
  });
  // The host may be what failed.
  const { head, liftBp, trust = trustOf(state) } = (await client.tree(name).catch(() => undefined)) ?? {};
  const { carries } = (head && (await client.version(name, head.id).catch(() => undefined))) ?? {};
  return { evolved: { tree: name, rounds, ...stop, head, liftBp, carries, trust }, failure };
}
