import type { Served } from '../../schema/messages.ts';
import { SAMPLE_MODEL } from '../../schema/settings.ts';
import type { TapeSource } from '../../schema/tape.ts';
import type { TreeListing, TreeView, VerificationView, VersionView } from '../../schema/views.ts';
import { plural } from '../../schema/words.ts';
import { sum } from '../../stats/statistics.ts';
import { matchesHost } from '../rules/acceptance.ts';
import { isoTime } from '../rules/chain.ts';
import { confirmedTotals, looksLeft, openLook } from '../rules/sealed.ts';
import type { TreeState } from '../rules/state.ts';
import { headOf } from '../rules/survey.ts';
import type { Version, Vote } from '../rules/version.ts';
import { numberOf, scoreOf } from '../rules/version.ts';
import { averageOf, changeView } from './change.ts';
import { nextOf, reasonOf, STANDINGS } from './explain.ts';
import { replicationViews } from './replications.ts';
import { confirmationOf, restsOn, tasksForLook } from './sealed.ts';

const SHOWN_VOTES = 100;

export const SOURCES: Record<TapeSource, string> = {
  provider: 'recorded from the provider',
  imported: 'imported from a file, with estimated token counts',
  sample: 'written as samples',
};

const SHOWN_NAMES = 9;

function servedClaim(served: readonly Served[]): string[] {
  const names = served.map(({ model, name }) => `${model} as ${JSON.stringify(name)}`);
  const more = names.length > SHOWN_NAMES ? `, and ${names.length - SHOWN_NAMES} more` : '';
  return names.length > 0 ? [`The servers answered for ${names.slice(0, SHOWN_NAMES).join(', ')}${more}.`] : [];
}

/** What every view must say before its numbers. It depends on the ledger alone. */
export function trustOf(state: TreeState): string[] {
  const { settings, recordings, served, topic, keys, sealed } = state;
  const sealedSources = new Set(sealed?.tapes.map(({ source }) => source));
  const counts = new Map<TapeSource, number>();
  for (const { source, replies } of recordings) counts.set(source, replies + (counts.get(source) ?? 0));
  const claims = [...counts].map(([source, count]) => `${plural(count, 'reply', 'replies')} ${SOURCES[source]}`);
  for (const source of sealedSources) claims.push(`sealed replies ${SOURCES[source]}`);
  const verifiers =
    keys.verifiers.length > 0 ? `Verified by ${plural(keys.verifiers.length, 'listed key')}` : 'Any key may verify';
  return [
    ...(settings.model === SAMPLE_MODEL || counts.has('sample') || sealedSources.has('sample')
      ? ["These replies are model-written samples, not a provider's recording."]
      : []),
    claims.length > 0 ? `The recorders say: ${claims.join('; ')}.` : 'No replies are on tape yet.',
    ...servedClaim(served),
    restsOn(state),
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
  const { passed, intervalBp, tokensPerTask, costPerTask, refusedCalls } = version.found ?? {};
  return {
    report: score.report,
    scoreBp: score.candMedianBp,
    ...changeView(score),
    ...{ passed, intervalBp, tokensPerTask, costPerTask, refusedCalls },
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
    merges: version.merges?.id,
    mergesNumber: version.merges && numberOf(version.merges),
    baseline: version.baseline?.id,
    baselineNumber: version.baseline && numberOf(version.baseline),
    author,
    hypothesis,
    metric,
    ...(parent ? about : { harness: about?.harness, motif: about?.motif }),
    repeatOf: repeatOf?.id,
    repeatOfNumber: repeatOf && numberOf(repeatOf),
    undoes: version.onlyUndoes ? parent?.id : undefined,
    status,
    code,
    reason: reasonOf(state, version),
    ...nextOf(state, version),
    checkDue: code === 'UNCHECKED',
    evidence: version.check?.evidence,
    average: averageOf(state.settings),
    ...numbersOf(version),
    // Once it has had its look, it is the sealed tasks that decide.
    ...(version.look && { tasksNeeded: tasksForLook(state, version) }),
    confirmation: version.look && confirmationOf(version.look),
    replications: replicationViews(state, version),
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
  const scoreBp = scoreOf(version)?.candMedianBp;
  const { tokensPerTask, costPerTask, refusedCalls } = version.found ?? {};
  return { id: version.id, number: numberOf(version), scoreBp, tokensPerTask, costPerTask, refusedCalls };
}

function sealedView({ sealed }: TreeState): Pick<TreeView, 'sealed' | 'looksLeft'> {
  if (!sealed) return {};
  const { tasks, runs, looks, commitment } = sealed.set;
  const open = openLook(sealed)?.version.id;
  const revealed = sealed.identity !== undefined;
  const totals = confirmedTotals(sealed.looks);
  const scoreBp = totals.at(-1)?.scoreBp;
  const liftBp = scoreBp === undefined ? undefined : sum(totals.map((one) => one.scoreBp - one.headScoreBp));
  return { sealed: { tasks, runs, looks, commitment, open, revealed, scoreBp, liftBp }, looksLeft: looksLeft(sealed) };
}

export function treeView(state: TreeState): TreeView {
  const { bench, engine, runs, policy, budget, models, prices, predecessor } = state.settings;
  const root = landmark(state.root);
  const head = landmark(headOf(state));
  return {
    ...treeListing(state),
    format: state.format.number,
    genesis: state.genesis,
    origin: state.origin,
    predecessor,
    earlier: predecessor && state.earlier.map(({ tree }) => tree),
    successor: state.succeeded?.successor,
    models,
    prices,
    served: state.served.length > 0 ? [...state.served] : undefined,
    ...sealedView(state),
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
    recordings: state.recordings.map((recording) => ({ ...recording })),
    topic: state.topic,
    trust: trustOf(state),
  };
}
