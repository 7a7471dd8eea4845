// Takes a version from its submission to its verdict.
import { OtherModel } from '../../model/model.ts';
import { PetriError } from '../../schema/errors.ts';
import { SAMPLE_MODEL } from '../../schema/settings.ts';
import type { VersionDetail } from '../../schema/views.ts';
import { shellWord } from '../../schema/words.ts';
import { recordersOf } from '../../tree/rules/state.ts';
import { failedAlone, type RecordingContext, recordVersion } from '../live/recording.ts';
import { waitingFor, warn } from '../print/output.ts';
import { withdrawVersion } from '../workspace/submit.ts';
import { verifyWith } from '../workspace/verify.ts';
import { spendLook } from './looks.ts';

export class NobodyCame extends PetriError {
  constructor({ session, tree }: RecordingContext, view: VersionDetail, seconds: number) {
    const where = `${session.url ? ` --url ${shellWord(session.url)}` : ''} --tree ${tree.name}`;
    const watchers = {
      recorder: ` \`petri record --watch${where}\` does that for the listed authors' versions.`,
      verifier: ` \`petri verify --watch${where}\`, left running under other keys, does that for every version.`,
    };
    const watcher = view.actor === 'recorder' || view.actor === 'verifier' ? watchers[view.actor] : '';
    super(
      'environment',
      `No ${view.actor} came for ${view.number} in ${seconds} s. ${view.next}${watcher} Then run \`petri evolve\` again.`,
    );
  }
}

/** The long poll ends early only at a verdict, so it is kept short enough to notice any other change. */
const POLL_SECONDS = 2;

async function waitWhile(
  context: RecordingContext,
  from: VersionDetail,
  seconds: number,
  waiting: (view: VersionDetail) => boolean,
): Promise<VersionDetail> {
  const { client, name } = context.tree;
  const deadline = Date.now() + seconds * 1000;
  let view = from;
  while (waiting(view)) {
    const left = (deadline - Date.now()) / 1000;
    if (view.checkDue) view = await client.checked(name, view.id);
    else if (left <= 0) throw new NobodyCame(context, view, seconds);
    else view = await client.version(name, view.id, { wait: Math.min(left, POLL_SECONDS), until: 'verdict' });
  }
  return view;
}

/** Gives the version scored or blocked, or else not scored because no recording could help it. */
export async function score(context: RecordingContext, id: string, seconds: number): Promise<VersionDetail> {
  const { tree, signer } = context;
  const view = await waitingFor("the host's check", tree.client.checked(tree.name, id));
  const waiting = ({ code, providerRefusal }: VersionDetail): boolean =>
    code === 'UNCHECKED' || (code === 'NOT_SCORED' && !providerRefusal && tree.state.settings.model !== SAMPLE_MODEL);
  if (!waiting(view) || view.code === 'UNCHECKED' || !recordersOf(tree.state).includes(signer.pub))
    return waitingFor(`a recorder for ${view.number}`, waitWhile(context, view, seconds, waiting));
  return recordVersion(context, id).catch(async (error: unknown) => {
    // Nothing can be built on a root with no score.
    if (!view.parentNumber || !failedAlone(context, error)) throw error;
    warn(`${view.number} is not scored. ${error.message}`);
    // Left waiting, it would be recorded by the next `petri record`, which knows of no bounds.
    if (error instanceof OtherModel) await withdrawVersion(context.session, tree.name, id, error.message);
    return tree.client.checked(tree.name, id);
  });
}

export const verifiesAlone = ({ tree, signer }: RecordingContext): boolean =>
  tree.state.settings.solo && tree.state.owner === signer.pub;

export async function verdict(
  context: RecordingContext,
  scored: VersionDetail,
  seconds: number,
): Promise<VersionDetail> {
  const { session, tree } = context;
  const looking = scored.code === 'UNCONFIRMED' && (await spendLook(context, scored.id));
  const waiting = ({ code }: VersionDetail): boolean =>
    code === (looking ? 'UNCONFIRMED' : 'INSUFFICIENT_VERIFICATIONS');
  if (waiting(scored) && verifiesAlone(context)) {
    await tree.sync();
    await verifyWith(session, tree, await tree.resolve(scored.id), await session.spareSigners(tree.name));
  }
  const view = await tree.client.version(tree.name, scored.id);
  return waitingFor(`verifiers of ${view.number}`, waitWhile(context, view, seconds, waiting));
}
