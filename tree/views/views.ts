import type { HarnessKind, TreeListing, TreeView, VersionView } from '../../schema/views.ts';
import { sum } from '../../stats/statistics.ts';
import { isoTime } from '../rules/chain.ts';
import { confirmedTotals, looksLeft, openLook } from '../rules/sealed.ts';
import type { TreeState } from '../rules/state.ts';
import { headOf } from '../rules/survey.ts';
import type { Version } from '../rules/version.ts';
import { numberOf, scoreOf } from '../rules/version.ts';
import { carriedBy } from './carried.ts';
import { averageOf, changeView } from './change.ts';
import { nextOf, reasonOf } from './explain.ts';
import { replicationViews } from './replications.ts';
import { restsOn, voteViews } from './reports.ts';
import { confirmationOf, tasksForLook } from './sealed.ts';
import { trustOf } from './trust.ts';

export const kindOf = (state: TreeState, version = headOf(state)): HarnessKind =>
  state.settings.commands ? 'command' : version?.about?.isPrompt ? 'prompt' : 'wasm';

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
    carries: carriedBy(state, version),
    author,
    hypothesis,
    metric,
    harness: about?.harness,
    kind: kindOf(state, version),
    motif: about?.motif,
    ...(parent && { area: about?.area, diffArea: about?.diffArea }),
    repeatOf: repeatOf?.id,
    repeatOfNumber: repeatOf && numberOf(repeatOf),
    undoes: version.onlyUndoes ? parent?.id : undefined,
    status,
    code,
    reason: reasonOf(state, version),
    restsOn: restsOn(state, version),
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
    verifications: voteViews(state, version),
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
    kind: kindOf(state),
    judge: state.settings.judge,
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
