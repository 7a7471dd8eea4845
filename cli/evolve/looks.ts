// Which candidates `evolve` spends a look on. Looks are few, and one that is spent never comes back.

import { points } from '../../schema/words.ts';
import { looksLeft, openLook } from '../../tree/rules/sealed.ts';
import { recordersOf, type TreeState } from '../../tree/rules/state.ts';
import { headOf } from '../../tree/rules/survey.ts';
import { inRounds } from '../../tree/rules/terms.ts';
import { numberOf, scoreOf, type Version } from '../../tree/rules/version.ts';
import { powerOf } from '../../tree/views/power.ts';
import { confirmVersion, whyLookIsWasted, whyTooFewSealed } from '../live/confirm.ts';
import type { RecordingContext } from '../live/recording.ts';
import { note } from '../print/output.ts';

/** Why no version can be confirmed any more, if none can. */
export function whyNoLook(state: TreeState): string | undefined {
  const { sealed } = state;
  if (!sealed) return undefined;
  if (looksLeft(sealed) === 0) return 'The tree has no looks left, so no new version can be confirmed in it.';
  return whyTooFewSealed(state);
}

/**
 * A look of format 2 makes all its runs however it goes, and a candidate there needs little. The public tasks are few and
 * noisy, so only a gain that is far too small is held against one.
 */
export function whyGainIsSlight({ settings, sealed }: TreeState, tasks: number, version: Version): string | undefined {
  if (!sealed || inRounds(settings)) return undefined;
  const { smallestGainBp = 0 } = powerOf({ ...settings, sealed: sealed.set });
  const gainBp = Math.floor((10_000 * (scoreOf(version)?.netPasses ?? 0)) / (tasks * settings.runs));
  if (version.metric === 'score' && 2 * gainBp < smallestGainBp)
    return `its gain of ${points(gainBp)} is under half of the ${points(smallestGainBp)} that a look is likely to confirm`;
  if (version.metric === 'tokens' && -2 * gainBp >= settings.policy.marginBp)
    return `its loss of ${points(-gainBp)} is half of the margin or more`;
  return undefined;
}

/** Why a candidate is left waiting, if it is. Its owner can still give it a look with `petri confirm`. */
async function whyToSaveLook({ tree, signer }: RecordingContext, version: Version): Promise<string | undefined> {
  const { state } = tree;
  const { sealed } = state;
  if (!recordersOf(state).includes(signer.pub)) return 'only the owner and the recorders can give it one';
  if (!sealed || version.look) return undefined;
  if (looksLeft(sealed) === 0) return 'none is left';
  if (whyTooFewSealed(state)) return 'the sealed tasks are too few for any win';
  const open = openLook(sealed);
  if (open) return `the look at ${numberOf(open.version)} is still open`;
  if (version.baseline !== headOf(state)) return 'it was not measured against the head';
  return whyGainIsSlight(state, (await tree.taskSource()).length, version) ?? whyLookIsWasted(tree, version);
}

/** Says whether the candidate now has a look that waits for its verifiers. */
export async function spendLook(context: RecordingContext, id: string): Promise<boolean> {
  await context.tree.sync();
  const version = await context.tree.resolve(id);
  const why = await whyToSaveLook(context, version);
  if (why) note(`${numberOf(version)} is a candidate, and gets no look now: ${why}.`);
  else await confirmVersion(context, version);
  return !why;
}
