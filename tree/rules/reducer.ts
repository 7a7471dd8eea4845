import type { Entry } from '../../schema/envelope.ts';
import { formatOf } from '../../schema/formats.ts';
import type {
  KeysChanged,
  NodeSubmitted,
  Served,
  TapeRecorded,
  TreeCreated,
  TrialsRecorded,
  VerificationSigned,
} from '../../schema/messages.ts';
import { allowedLossUnder, barred, baselineUnder, decide, matchesHost, onlyUndoes, weigh } from './acceptance.ts';
import { pairKey } from './ancestry.ts';
import { Lookup } from './lookup.ts';
import { reduceReplication } from './replication.ts';
import { countReports, createSealed, openLook, reduceSealed } from './sealed.ts';
import { Standouts } from './standouts.ts';
import type { TreeState } from './state.ts';
import { Tally } from './tally.ts';
import type { Facts, Version } from './version.ts';

function create(body: TreeCreated, { envelope, ...tip }: Entry, facts: Facts): TreeState {
  const format = formatOf(body);
  return {
    settings: body,
    format,
    genesis: format.hasGenesis ? tip.chain : undefined,
    origin: tip.chain,
    earlier: facts.earlier ?? [],
    succeeded: undefined,
    owner: envelope.pub,
    createdNanos: tip.consensusNanos,
    tasks: facts.tasks ?? 0,
    keys: body.keys,
    revision: 0,
    hosts: new Set([body.keys.host]),
    tip,
    tapes: [],
    recordings: [],
    served: [],
    topic: undefined,
    root: undefined,
    versions: [],
    byId: new Lookup(),
    byHarness: new Lookup(),
    changed: new Set(),
    unscored: new Set(),
    unchecked: new Set(),
    sealed: body.sealed && createSealed(body.sealed, body.grants),
    replications: new Map(),
    uncheckedReplications: new Set(),
    tally: new Tally(),
    standouts: new Standouts(),
    merged: new Set(),
    receipts: new Lookup<number>().set(envelope.sig, tip.seq),
  };
}

/** A version that was withdrawn or never ran says nothing about its harness. */
const hasResult = ({ check }: Version): boolean => check !== undefined && check.outcome !== 'not-scored';

function submit(state: TreeState, body: NodeSubmitted, entry: Entry, { about }: Facts): void {
  const parent = state.byId.get(body.parent);
  const merges = state.byId.get(body.merges ?? '');
  const twins = (about && state.byHarness.get(about.harness)) ?? [];
  const baseline = parent && baselineUnder(state, parent, merges);
  const version: Version = {
    id: body.node,
    index: state.versions.length,
    seq: entry.seq,
    consensusNanos: entry.consensusNanos,
    parent,
    merges,
    baseline,
    author: entry.envelope.pub,
    hypothesis: body.hyp,
    metric: body.metric ?? 'score',
    allowedLossBp: baseline && allowedLossUnder(state, baseline),
    about,
    repeatOf: twins.find(hasResult),
    onlyUndoes: false,
    check: undefined,
    found: undefined,
    providerRefusal: undefined,
    withdrawn: undefined,
    votes: [],
    counted: new Set(),
    contesting: [],
    look: undefined,
    replications: [],
    status: 'pending',
    code: 'UNCHECKED',
  };
  state.versions.push(version);
  state.byId.set(version.id, version);
  state.unscored.add(version);
  state.unchecked.add(version);
  state.tally.set(version, true);
  state.changed.add(version);
  if (about) state.byHarness.set(about.harness, [...twins, version]);
  if (parent && merges) state.merged.add(pairKey(parent, merges));
  if (body.parent === 'root') state.root = version;
}

function vote(state: TreeState, body: VerificationSigned, { envelope, seq }: Entry): void {
  const version = state.byId.get(body.node);
  if (!version) return;
  const first = version.votes[0]?.claim;
  // Agreeing reports share one claim, which keeps a large tree's state small.
  const agree = first && !state.settings.commands && matchesHost(version, first) && matchesHost(version, body);
  const claim = agree ? first : body;
  const cast = { key: envelope.pub, seq, listed: state.keys.verifiers.includes(envelope.pub), claim };
  version.votes.push({ ...cast, standing: barred(state, version, cast.key) ?? weigh(version, cast) });
  state.changed.add(version);
  // The tally reads no votes, so most reports leave it as it is.
  if (decide(version, state.settings).code !== version.code) updateVersion(state, version.id);
}

function updateVersion(state: TreeState, id: string, change?: (version: Version) => void): void {
  const version = state.byId.get(id);
  if (!version) return;
  state.tally.set(version, false);
  change?.(version);
  state.changed.add(version);
  Object.assign(version, decide(version, state.settings));
  state.tally.set(version, true);
  if (version.code === 'UNCHECKED' || version.code === 'NOT_SCORED') state.unscored.add(version);
  else state.unscored.delete(version);
  if (version.code !== 'UNCHECKED') state.unchecked.delete(version);
}

/** Checks end in any order, and a copy that is checked first must not take the original's credit. */
function markRepeats(state: TreeState, original: Version | undefined): void {
  if (!original?.about || original.repeatOf || !hasResult(original)) return;
  for (const { id, index } of state.byHarness.get(original.about.harness) ?? [])
    if (index > original.index) updateVersion(state, id, (later) => Object.assign(later, { repeatOf: original }));
}

function changeKeys(state: TreeState, { keys, revision, grants = [] }: KeysChanged): void {
  const { sealed } = state;
  state.keys = keys;
  state.revision = revision;
  state.hosts.add(keys.host);
  for (const { key, wrapped } of grants) sealed?.grants.set(key, wrapped);
  // A key that leaves the list loses its say in the look that is open.
  const look = openLook(sealed);
  if (sealed && look) updateVersion(state, look.version.id, () => countReports(state, sealed, look));
}

const isSame = (a: Served, b: Served): boolean => a.model === b.model && a.name === b.name;

function addTape({ tapes, recordings, served }: TreeState, body: TapeRecorded | TrialsRecorded, signer: string): void {
  const { source, count } = body;
  const recorder = body.type === 'TapeRecorded' ? body.recorder : undefined;
  const key = recorder ?? signer;
  const holds = body.type === 'TapeRecorded' ? { id: body.tape } : { id: body.recording, harness: body.harness };
  tapes.push({ index: tapes.length, ...holds, key, source, count, carried: recorder !== undefined });
  const recording = recordings.find((other) => other.key === key && other.source === source);
  if (recording) recording.replies += count;
  else if (count > 0) recordings.push({ key, source, replies: count });
  for (const name of body.served ?? []) if (!served.some((other) => isSame(other, name))) served.push(name);
}

/** Folds an admitted entry into the state, in place. */
export function reduce(state: TreeState | undefined, entry: Entry, facts: Facts = {}): TreeState {
  const { envelope, ...tip } = entry;
  const { body } = envelope;
  if (body.type === 'TreeCreated') return create(body, entry, facts);
  if (!state) throw new Error(`Entry ${entry.seq} comes before its tree.`);
  state.tip = tip;
  state.receipts.set(envelope.sig, entry.seq);

  switch (body.type) {
    case 'KeysChanged':
      changeKeys(state, body);
      break;
    case 'TapeRecorded':
    case 'TrialsRecorded':
      addTape(state, body, envelope.pub);
      updateVersion(state, facts.refused?.node ?? '', (version) => {
        version.providerRefusal = facts.refused?.reason;
      });
      break;
    case 'NodeSubmitted':
      submit(state, body, entry, facts);
      break;
    case 'NodeChecked':
      updateVersion(state, body.node, (version) => {
        version.check = body;
        version.found = facts.found;
        version.onlyUndoes = onlyUndoes(state, version);
        if (body.outcome === 'ok') state.standouts.add(version);
      });
      markRepeats(state, state.byId.get(body.node));
      break;
    case 'VerificationSigned':
      vote(state, body, entry);
      break;
    case 'StatusChanged':
      updateVersion(state, body.node, (version) => {
        version.withdrawn = { reason: body.reason };
      });
      break;
    case 'TopicBound':
      state.topic = { network: body.network, topic: body.topic };
      break;
    case 'TreeSucceeded':
      state.succeeded = body;
      if (state.sealed) state.sealed.closed = true;
      break;
    case 'ReplicationRecorded':
    case 'ReplicationChecked':
      reduceReplication(state, body, entry);
      break;
    default:
      if (state.sealed) reduceSealed(state, state.sealed, body, entry);
      if ('node' in body) updateVersion(state, body.node);
  }
  return state;
}
