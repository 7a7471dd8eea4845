import { SAMPLE_MODEL } from '../../schema/settings.ts';
import type { TapeSource } from '../../schema/tape.ts';
import type { Recording, TreeListing, TreeView, VerificationView, VersionView } from '../../schema/views.ts';
import { matchesHost } from '../rules/acceptance.ts';
import { isoTime } from '../rules/chain.ts';
import { numberOf, scoreOf, type TapeEntry, type TreeState, type Version, type Vote } from '../rules/state.ts';
import { signTestBp } from '../rules/statistics.ts';
import { headOf } from '../rules/survey.ts';
import { nextOf, reasonOf, STANDINGS } from './explain.ts';
import { plural } from './words.ts';

const SHOWN_VOTES = 100;

export const SOURCES: Record<TapeSource, string> = {
  provider: 'recorded from the provider',
  imported: 'imported from a file, with estimated token counts',
  sample: 'written as samples',
};

export function recordingsOf(tapes: readonly TapeEntry[]): Recording[] {
  const recordings = new Map<string, Recording>();
  for (const { key, source, count } of tapes) {
    const replies = count + (recordings.get(key + source)?.replies ?? 0);
    if (replies > 0) recordings.set(key + source, { key, source, replies });
  }
  return [...recordings.values()];
}

/** What every view must say before its numbers. It depends on the ledger alone. */
export function trustOf({ settings, tapes, topic, keys }: TreeState): string[] {
  const counts = new Map<TapeSource, number>();
  for (const { source, count } of tapes) if (count > 0) counts.set(source, count + (counts.get(source) ?? 0));
  const claims = [...counts].map(([source, count]) => `${plural(count, 'reply', 'replies')} ${SOURCES[source]}`);
  const verifiers =
    keys.verifiers.length > 0 ? `Verified by ${plural(keys.verifiers.length, 'listed key')}` : 'Any key may verify';
  return [
    ...(settings.model === SAMPLE_MODEL || counts.has('sample')
      ? ["These replies are model-written samples, not a provider's recording."]
      : []),
    claims.length > 0 ? `The recorders say: ${claims.join('; ')}.` : 'No replies are on tape yet.',
    settings.solo
      ? 'Self-verified: this is a solo tree, so one person may hold every key.'
      : `Not self-verified. ${verifiers}, and distinct keys are not distinct people.`,
    topic
      ? `Checkpoints go to Hedera ${topic.network} topic ${topic.topic}.`
      : 'Not anchored: the ledger has no Hedera topic, so its host could rewrite it.',
  ];
}

function voteViews(version: Version): VerificationView[] {
  const matters = (vote: Vote): number => Number(vote.listed) * 2 + Number(vote.standing === 'counted');
  return version.votes
    .toSorted((a, b) => matters(b) - matters(a))
    .slice(0, SHOWN_VOTES)
    .sort((a, b) => a.seq - b.seq)
    .map(({ key, seq, standing, claim }) => ({
      key,
      counted: standing === 'counted',
      why: STANDINGS[standing],
      mismatch: !matchesHost(version, claim),
      seq,
      scoreBp: claim.candMedianBp,
      parentScoreBp: claim.parentMedianBp,
      deltaBp: claim.deltaMedianBp,
    }));
}

function numbersOf(version: Version): Partial<VersionView> {
  const score = scoreOf(version);
  if (!score) return { missingReplies: version.found?.missing, providerRefusal: version.providerRefusal };
  const { report, results, gained, lost, tokenDeltaBp, deltaMedianBp: deltaBp } = score;
  return {
    report,
    results,
    scoreBp: score.candMedianBp,
    parentScoreBp: score.parentMedianBp,
    deltaBp,
    passed: version.found?.passed,
    gained,
    lost,
    pBp: deltaBp < 0 ? signTestBp(lost, gained) : signTestBp(gained, lost),
    intervalBp: version.found?.intervalBp,
    tokensPerTask: version.found?.tokensPerTask,
    tokenDeltaBp,
  };
}

export function versionView(state: TreeState, version: Version): VersionView {
  const { id, seq, parent, author, hypothesis, metric, about, repeatOf, status, code, votes } = version;
  return {
    id,
    number: numberOf(version),
    tree: state.settings.tree,
    seq,
    submittedAt: isoTime(version.consensusNanos),
    parent: parent?.id ?? 'root',
    parentNumber: parent && numberOf(parent),
    author,
    hypothesis,
    metric,
    ...(parent ? about : { harness: about?.harness, motif: about?.motif }),
    repeatOf: repeatOf?.id,
    repeatOfNumber: repeatOf && numberOf(repeatOf),
    status,
    code,
    reason: reasonOf(state, version),
    ...nextOf(state, version),
    checkDue: code === 'UNCHECKED',
    evidence: version.check?.evidence,
    ...numbersOf(version),
    counted: version.counted.size,
    ignored: votes.length - version.counted.size,
    mismatched: votes.filter((vote) => vote.standing === 'mismatch').length,
    verifications: voteViews(version),
  };
}

export function treeListing({
  settings,
  owner,
  createdNanos,
}: Pick<TreeState, 'settings' | 'owner' | 'createdNanos'>): TreeListing {
  const { tree, title, model, solo } = settings;
  return { tree, title, owner, model, solo, createdAt: isoTime(createdNanos) };
}

function landmark(version: Version | undefined): TreeView['head'] {
  if (!version) return undefined;
  const [scoreBp, tokensPerTask] = [scoreOf(version)?.candMedianBp, version.found?.tokensPerTask];
  return { id: version.id, number: numberOf(version), scoreBp, tokensPerTask };
}

export function treeView(state: TreeState): TreeView {
  const { bench, engine, runs, policy, budget } = state.settings;
  const [root, head] = [landmark(state.root), landmark(headOf(state))];
  return {
    ...treeListing(state),
    bench,
    tasks: state.tasks,
    engine,
    runs,
    policy,
    budget,
    keys: state.keys,
    revision: state.revision,
    seq: state.tip.seq,
    chain: state.tip.chain,
    totals: { ...state.tally.totals },
    root,
    head,
    liftBp: head?.scoreBp === undefined || root?.scoreBp === undefined ? undefined : head.scoreBp - root.scoreBp,
    recordings: recordingsOf(state.tapes),
    topic: state.topic,
    trust: trustOf(state),
  };
}
