// Who may say what, and when. The host applies these rules to each write, and an audit applies them again.

import { JUDGE_ROLE } from '../../schema/derived.ts';
import type { Envelope } from '../../schema/envelope.ts';
import { formatOf, requireMessageOf } from '../../schema/formats.ts';
import { shortId } from '../../schema/ids.ts';
import { isSoundKey } from '../../schema/keys.ts';
import {
  type NodeChecked,
  type NodeSubmitted,
  Replay,
  type StatusChanged,
  type TreeCreated,
} from '../../schema/messages.ts';
import type { TreeKeys } from '../../schema/settings.ts';
import { modelsOf } from '../../schema/settings.ts';
import { admitGrants, admitSealed } from './admit-sealed.ts';
import { admitMerge } from './ancestry.ts';
import { replayOf } from './commands.ts';
import { named, need, refuse } from './refuse.ts';
import { admitReplicationMessage } from './replication.ts';
import { keyHolders, keysLacking } from './sealed.ts';
import { recordersOf, type TreeState } from './state.ts';
import { admitSuccession } from './succession.ts';
import type { Version } from './version.ts';
import { numberOf, scoreOf } from './version.ts';

function admitKeys(keys: TreeKeys, before?: TreeKeys): void {
  const all = (of: TreeKeys): string[] => [of.host, ...of.verifiers, ...of.recorders, ...of.authors];
  const known = new Set(before ? all(before) : []);
  const weak = all(keys).find((key) => !known.has(key) && !isSoundKey(key));
  if (weak) refuse('bad-input', `${weak} is not a sound Ed25519 public key. Ask its holder for \`petri id show\`.`);
}

function admitModels(settings: TreeCreated): void {
  const { models = [], prices = [] } = settings;
  need(!settings.commands || models.length === 0, 'A command names its own further models, so its tree has no roles.');
  const twice = models.find(({ role }, i) => models.findIndex((other) => other.role === role) !== i);
  if (twice) refuse('bad-input', `The role ${twice.role} is named twice.`);
  if (settings.judge && models.some(({ role }) => role === JUDGE_ROLE))
    refuse('bad-input', `The role ${JUDGE_ROLE} is that of the tree's judge, which no harness may call. Rename it.`);
  const all = modelsOf(settings);
  if (all.length === 1 && prices.length === 0) return;
  if (prices.length !== all.length || !all.every((model) => prices.some((price) => price.model === model))) {
    refuse('bad-input', `Cost is weighed by price, so the tree needs one price for each of ${all.join(', ')}.`);
  }
}

/** Throws unless `author` may propose a child of `parent`. */
export function admitChild(state: TreeState, author: string, parent: Version): void {
  const { authors } = state.keys;
  if ((authors.length > 0 || state.settings.commands) && author !== state.owner && !authors.includes(author)) {
    refuse(
      'forbidden',
      `Only this tree's listed authors may propose. Ask its owner to run \`petri keys add --author ${author}\`.`,
    );
  }
  if (!scoreOf(parent)) {
    refuse(
      'parent-not-scored',
      `The host has not scored ${numberOf(parent)} (${parent.code}), so it cannot be a parent. Choose a scored version.`,
    );
  }
}

function admitVersion(state: TreeState, author: string, body: NodeSubmitted): void {
  if (body.bench !== state.settings.bench)
    refuse('refused', `This tree's bench is ${state.settings.bench}, not ${body.bench}.`);
  if (state.byId.has(body.node)) refuse('conflict', `Version ${shortId(body.node)} is already in the tree.`);
  if (body.merges !== undefined) {
    if (body.parent === 'root') refuse('refused', 'A root merges nothing. Name a version as the parent.');
    admitMerge(named(state, body.parent), named(state, body.merges));
  }
  if (body.parent !== 'root') admitChild(state, author, named(state, body.parent));
  else if (author !== state.owner)
    refuse('forbidden', "Only the tree's owner may submit a root. Name a version as the parent.");
  else if (state.root && state.root.status !== 'blocked') {
    refuse('conflict', 'This tree already has its root. Name a version as the parent.');
  }
}

function admitCheck(state: TreeState, body: NodeChecked): void {
  const version = named(state, body.node);
  if (version.withdrawn) refuse('conflict', `${numberOf(version)} was withdrawn.`);
  if (!state.unscored.has(version))
    refuse('conflict', `${numberOf(version)} already has its check, which is never replaced.`);
  if (body.tapes > state.tapes.length || body.tapes < (version.check?.tapes ?? 0)) {
    refuse('conflict', `A check of ${numberOf(version)} cannot have used ${body.tapes} tapes.`);
  }
  if (body.outcome === 'ok' && body.runs !== state.settings.runs) {
    refuse('refused', `This tree takes ${state.settings.runs} runs, not ${body.runs}.`);
  }
  if (body.outcome !== 'ok') return;
  const inRounds = state.format.rule === 'rounds';
  if ((body.netPasses !== undefined) !== (state.sealed !== undefined && !inRounds))
    refuse('refused', 'A check gives `netPasses` on a sealed tree of format 2, and on no other.');
  if ((body.finding !== undefined) !== (inRounds && version.parent !== undefined))
    refuse('refused', 'From format 3 on, a check gives a `finding` for every version but a root.');
}

function admitWithdrawal(state: TreeState, signer: string, body: StatusChanged): void {
  const version = named(state, body.node);
  if (signer !== version.author) refuse('forbidden', `Only the author of ${numberOf(version)} may withdraw it.`);
  if (body.status !== 'withdrawn') refuse('refused', 'An author may only withdraw. Every other status is computed.');
  if (!version.parent) refuse('refused', 'A root cannot be withdrawn. Start another tree with `petri init`.');
  if (!state.unscored.has(version)) {
    const state = version.withdrawn ? 'withdrawn' : version.status === 'blocked' ? 'blocked' : 'scored';
    refuse(
      'conflict',
      `${numberOf(version)} is already ${state}. A result stays in the tree, so it cannot be withdrawn.`,
    );
  }
}

/** Throws unless the envelope may be the next entry. Its signature and its objects are checked elsewhere. */
export function admit(tree: string, state: TreeState | undefined, { body, pub, sig }: Envelope): void {
  if (body.tree !== tree) refuse('refused', `This message is signed for tree ${body.tree}, not ${tree}.`);
  if (body.type === 'TreeCreated') {
    if (state) refuse('conflict', `Tree ${tree} already exists. Choose another name.`);
    requireMessageOf(formatOf(body), body);
    admitModels(body);
    admitKeys(body.keys);
    admitGrants(body.sealed ? keyHolders(pub, body.keys) : [], body.grants);
    return;
  }
  if (!state) refuse('not-found', `There is no tree named ${tree}. \`petri trees\` lists them.`);
  requireMessageOf(state.format, body);
  if (body.genesis !== undefined && body.genesis !== state.genesis) {
    refuse('refused', `This message is signed for another tree named ${tree}. This one's genesis is ${state.genesis}.`);
  }
  if (state.receipts.has(sig)) refuse('conflict', `This envelope is already entry ${state.receipts.get(sig)}.`);
  if (['NodeChecked', 'ReplicationChecked', 'TopicBound'].includes(body.type) && pub !== state.keys.host) {
    refuse('forbidden', `Only the tree's host may sign ${body.type}.`);
  }

  switch (body.type) {
    case 'KeysChanged':
      if (pub !== state.owner)
        refuse('forbidden', `Only the tree's owner, ${shortId(state.owner)}, may change its keys.`);
      if (body.revision <= state.revision) {
        refuse('conflict', `The keys are at revision ${state.revision}. Read them again and sign a higher revision.`);
      }
      admitKeys(body.keys, state.keys);
      admitGrants(keysLacking(state, body.keys), body.grants);
      break;
    case 'TapeRecorded':
    case 'TrialsRecorded':
      if (!recordersOf(state).includes(pub)) {
        refuse(
          'forbidden',
          `Only this tree's recorders may add ${body.type === 'TapeRecorded' ? 'tapes' : 'trials'}. Ask its owner to run \`petri keys add --recorder ${pub}\`.`,
        );
      }
      if (body.type === 'TrialsRecorded') need(state.settings.commands === true, 'Only a command tree holds trials.');
      else if (body.recorder !== undefined && (pub !== state.owner || !state.settings.predecessor))
        refuse('forbidden', 'Only the owner of a successor may credit a tape to another recorder.');
      break;
    case 'TreeSucceeded':
      admitSuccession(state, pub);
      break;
    case 'NodeSubmitted':
      admitVersion(state, pub, body);
      break;
    case 'NodeChecked':
      admitCheck(state, body);
      break;
    case 'VerificationSigned':
      requireScored(named(state, body.node));
      need(
        state.settings.commands
          ? replayOf(body) !== undefined
          : Replay.keyof().options.every((count) => body[count] === undefined),
        "A report has a replay's counts on a command tree, and on no other.",
      );
      break;
    case 'StatusChanged':
      admitWithdrawal(state, pub, body);
      break;
    case 'ReplicationRecorded':
    case 'ReplicationChecked':
      admitReplicationMessage(state, pub, body);
      break;
    case 'TopicBound':
      break;
    default:
      admitSealed(state, pub, body);
  }
}

export function requireScored(version: Version): void {
  if (scoreOf(version)) return;
  refuse(
    'refused',
    `${numberOf(version)} is ${version.status} (${version.code}), and only a scored version can be verified. See \`petri show ${numberOf(version)}\`.`,
  );
}
