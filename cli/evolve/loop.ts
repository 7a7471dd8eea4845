import { endpointFor, requireEndpoints, requireProvider } from '../../model/endpoint.ts';
import { PetriError } from '../../schema/errors.ts';
import type { VersionDetail } from '../../schema/views.ts';
import { plural } from '../../schema/words.ts';
import { admitChild } from '../../tree/rules/admit.ts';
import { recordersOf } from '../../tree/rules/state.ts';
import { whyNoWin } from '../../tree/views/power.ts';
import { type RecordingContext, requireWritable } from '../live/recording.ts';
import { publicTapes, requireSoundTapes } from '../live/tape-faults.ts';
import { note } from '../print/output.ts';
import type { Aim } from './briefing.ts';
import { proposerRole } from './conversation.ts';
import { whyNoLook } from './looks.ts';
import { type Round, Rounds } from './rounds.ts';
import { score, verdict, verifiesAlone } from './settle.ts';

export interface EvolvePlan extends Aim {
  steps: number;
  /** How many rounds propose at once. */
  parallel: number;
  /** Seconds to wait for a verifier or a recorder. */
  wait: number;
}

export interface Stop {
  stopped: string;
  reason: string;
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
export async function evolve(
  context: RecordingContext,
  plan: EvolvePlan,
  report: (round: Round) => void,
): Promise<Stop> {
  const { tree, signer } = context;
  const { steps, parallel, wait, proposer, metric } = plan;
  requireProvider(proposer);
  endpointFor(proposer, proposerRole(tree.state.settings, proposer), process.env);
  if (recordersOf(tree.state).includes(signer.pub)) requireEndpoints(tree.state.settings, process.env);
  await requireWritable(context);
  await requireSoundTapes(context.live, await publicTapes(tree, context.session.sandbox()));
  await scoreRoot(context, plan);
  admitChild(tree.state, signer.pub, await tree.resolve('root'));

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
