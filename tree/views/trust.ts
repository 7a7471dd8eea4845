// How far a tree's numbers can be trusted, and which of that bears on a given answer.
import type { Served } from '../../schema/messages.ts';
import { SAMPLE_MODEL } from '../../schema/settings.ts';
import type { TapeSource } from '../../schema/tape.ts';
import { plural } from '../../schema/words.ts';
import type { TreeState } from '../rules/state.ts';
import { decidingTasks } from './sealed.ts';

export const SOURCES: Record<TapeSource, string> = {
  provider: 'recorded from the provider',
  imported: 'imported from a file, with estimated token counts',
  sample: 'written as samples',
};

const ONLY_FRESH = 'Only a replication, with fresh replies, says anything about the model.';

const SAMPLES = "These replies are model-written samples, not a provider's recording.";

/** Whether a view's `trust` says that no provider gave the replies, so that none could give fresh ones. */
export const isSampled = (trust: readonly string[]): boolean => trust.includes(SAMPLES);

const SHOWN_NAMES = 9;

function servedClaim(served: readonly Served[]): string[] {
  const names = served.map(({ model, name }) => `${model} as ${JSON.stringify(name)}`);
  const more = names.length > SHOWN_NAMES ? `, and ${names.length - SHOWN_NAMES} more` : '';
  return names.length > 0 ? [`The servers answered for ${names.slice(0, SHOWN_NAMES).join(', ')}${more}.`] : [];
}

/** All that an auditor should know of a tree. It depends on the ledger alone. */
export function trustOf(state: TreeState): string[] {
  const { settings, recordings, served, topic, keys, sealed } = state;
  const sealedSources = new Set(sealed?.tapes.map(({ source }) => source));
  const counts = new Map<TapeSource, number>();
  for (const { source, replies } of recordings) counts.set(source, replies + (counts.get(source) ?? 0));
  const claims = [...counts].map(([source, count]) => `${plural(count, 'reply', 'replies')} ${SOURCES[source]}`);
  for (const source of sealedSources) claims.push(`sealed replies ${SOURCES[source]}`);
  const unlisted = settings.commands ? 'No key is listed to verify' : 'Any key may verify';
  const verifiers = keys.verifiers.length > 0 ? `Verified by ${plural(keys.verifiers.length, 'listed key')}` : unlisted;
  return [
    ...(settings.model === SAMPLE_MODEL || counts.has('sample') || sealedSources.has('sample') ? [SAMPLES] : []),
    claims.length > 0 ? `The recorders say: ${claims.join('; ')}.` : 'No replies are recorded yet.',
    ...servedClaim(served),
    decidingTasks(state),
    settings.commands
      ? `The host runs nothing here: a recorder runs each version, and verifiers replay its trials. ${ONLY_FRESH}`
      : `Verdicts are replayed, on recorded replies. ${ONLY_FRESH}`,
    settings.solo
      ? 'Self-verified: this is a solo tree, so one person may hold every key.'
      : `Not self-verified. ${verifiers}, and distinct keys are not distinct people.`,
    topic
      ? `Checkpoints go to Hedera ${topic.network} topic ${topic.topic}.`
      : 'Not anchored: the ledger has no Hedera topic, so its host could rewrite it.',
  ];
}

/** What an answer states: a score, a verdict, or a verdict that someone else's host holds. */
export type Claim = 'score' | 'verdict' | 'hosted verdict';

const ON_SCORES = [/^These replies are model-written/, /^The recorders say: .*imported/];
const ON_VERDICTS = [...ON_SCORES, /^Self-verified/, /^No tasks are sealed/];
const BEARS_ON: Record<Claim, RegExp[]> = {
  score: ON_SCORES,
  verdict: ON_VERDICTS,
  'hosted verdict': [...ON_VERDICTS, /^Not anchored/],
};

/** The lines of a view's `trust` that weaken this kind of answer. They are picked by their words, as any host sends them. */
export const caveatsOf = (trust: readonly string[], claim: Claim): string[] =>
  trust.filter((line) => BEARS_ON[claim].some((opening) => opening.test(line)));
