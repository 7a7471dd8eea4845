// Who may spend a look, report on one, or publish the sealed key.
import { shortId } from '../../schema/ids.ts';
import type { LookOpened, LookSigned, SealedKeyRevealed, SealedMessage } from '../../schema/messages.ts';
import type { Grant } from '../../schema/sealed.ts';
import { barred } from './acceptance.ts';
import { named, refuse } from './refuse.ts';
import { looksLeft, openLook } from './sealed.ts';
import { recordersOf, type SealedState, type TreeState, tiedTo } from './state.ts';
import { headOf } from './survey.ts';
import { type Look, numberOf, type Version } from './version.ts';

export function requireSealed({ sealed, settings }: TreeState): SealedState {
  return sealed ?? refuse('refused', `Tree ${settings.tree} has no sealed tasks. \`petri init --sealed\` makes one.`);
}

/** `lacking` are the keys that must hold the sealed key and do not yet. Each gets it, and no other key does. */
export function admitGrants(lacking: readonly string[], grants: readonly Grant[] = []): void {
  const left = new Set(lacking);
  const stray = grants.find(({ key }) => !left.delete(key));
  if (stray) refuse('refused', `Key ${shortId(stray.key)} is not due a grant of the sealed key.`);
  for (const key of left)
    refuse('refused', `Key ${shortId(key)} needs a grant of the sealed key. \`petri keys add\` makes one.`);
}

export function requireLookRecorder(state: TreeState, key: string): void {
  if (recordersOf(state).includes(key)) return;
  refuse(
    'forbidden',
    `Only this tree's owner and recorders may open or record a look. Ask its owner to run \`petri keys add --recorder ${key}\`.`,
  );
}

export function requireNoOpenLook(sealed: SealedState): void {
  const open = openLook(sealed);
  if (!open) return;
  const number = numberOf(open.version);
  refuse(
    'conflict',
    `The look at ${number} is still open. Finish it with \`petri confirm ${number}\` and its verifiers, or end it with \`petri confirm ${number} --abandon\`.`,
  );
}

/** Throws unless `key` may spend a look on the version now. */
export function admitLook(state: TreeState, key: string, version: Version): void {
  const sealed = requireSealed(state);
  const number = numberOf(version);
  requireLookRecorder(state, key);
  if (version.look) refuse('conflict', `${number} has had its look, and a version gets only one.`);
  if (version.code !== 'UNCONFIRMED')
    refuse('refused', `${number} is no candidate (${version.code}), so it gets no look. See \`petri show ${number}\`.`);
  if (looksLeft(sealed) === 0)
    refuse('refused', 'This tree has no looks left. `petri succeed NEW --sealed DIR` goes on with new sealed tasks.');
  requireNoOpenLook(sealed);
  const able = new Set(state.keys.verifiers.filter((verifier) => !barred(state, version, verifier))).size;
  const { verifications } = state.settings.policy;
  if (able < verifications) {
    refuse(
      'refused',
      `A look needs ${verifications} listed verifiers other than the author, and ${number} has ${able}. The owner lists them with \`petri keys add --verifier KEY\`.`,
    );
  }
}

/** The message that spends the tree's next look on a version. */
export function lookOpening(state: TreeState, version: Version): LookOpened {
  const look = requireSealed(state).looks.length + 1;
  return { type: 'LookOpened', ...tiedTo(state), node: version.id, look, head: headOf(state)?.id ?? '' };
}

function admitOpening(state: TreeState, sealed: SealedState, key: string, body: LookOpened): void {
  admitLook(state, key, named(state, body.node));
  if (body.look !== sealed.looks.length + 1 || body.head !== headOf(state)?.id)
    refuse('conflict', 'Another look was opened or ended meanwhile, and none was spent now. Run this again.');
}

/** Why a key may not report on a look, if it may not. */
export function barredFromLook(state: TreeState, { version, tapes, end }: Look, key: string): string | undefined {
  if (!state.keys.verifiers.includes(key) || barred(state, version, key))
    return 'Only a listed verifier who is not the author may report on a look.';
  if (end === 'abandoned') return 'The look was abandoned.';
  if (state.sealed?.identity) return 'The sealed key is public, so anyone can run the look with `petri fsck --rerun`.';
  if (tapes === undefined) return 'The replies of the look are still being recorded.';
  return version.counted.has(key) ? undefined : 'A verifier reports on the public tasks first.';
}

function admitReport(state: TreeState, look: Look, key: string, body: LookSigned): void {
  const bar = barredFromLook(state, look, key);
  if (bar) refuse('forbidden', bar);
  if (body.passed !== (body.totals !== undefined))
    refuse('refused', 'A report gives the totals of a look that passed, and never those of one that failed.');
  if (body.passed && body.undecided) refuse('refused', 'A look that passed is not undecided.');
  if (body.earlier !== look.reports.filter((report) => report.key === key).length)
    refuse('conflict', "`earlier` must count this key's reports on the look so far.");
}

/** The one place that says when the sealed key may be published. */
export function admitReveal(state: TreeState, key: string, { close }: Pick<SealedKeyRevealed, 'close'>): void {
  const sealed = requireSealed(state);
  if (key !== state.owner) refuse('forbidden', "Only the tree's owner may reveal its sealed key.");
  if (sealed.identity) refuse('conflict', 'The sealed key is already public.');
  requireNoOpenLook(sealed);
  const { succeeded } = state;
  if (close) return;
  if (!succeeded) {
    refuse(
      'refused',
      `This tree has no successor, and can confirm nothing once its key is public. Run \`petri succeed NEW --sealed DIR\` first, or end the line for good with \`petri reveal --close\`.`,
    );
  }
  if (succeeded.sharesSealed) {
    refuse(
      'refused',
      `Some of these tasks are sealed in ${succeeded.successor.tree} too, and this would publish them. Once that tree is revealed, run \`petri reveal --close\` on this one.`,
    );
  }
}

function admitEnding(state: TreeState, look: Look, key: string, type: 'LookRecorded' | 'LookAbandoned'): void {
  const number = numberOf(look.version);
  requireLookRecorder(state, key);
  if (look.end) refuse('conflict', `The look at ${number} has ended.`);
  if (type === 'LookRecorded' && look.tapes !== undefined)
    refuse('conflict', `The look at ${number} is already recorded.`);
  if (type === 'LookAbandoned' && key !== state.owner && key !== look.openedBy)
    refuse('forbidden', "Only the tree's owner, or the key that opened a look, may abandon it.");
}

export function admitSealed(state: TreeState, key: string, body: SealedMessage): void {
  const sealed = requireSealed(state);
  if (body.type === 'SealedKeyRevealed') admitReveal(state, key, body);
  else if (body.type === 'LookOpened') admitOpening(state, sealed, key, body);
  else if (body.type === 'SealedTapeRecorded') {
    requireLookRecorder(state, key);
    if (sealed.identity) refuse('refused', 'The sealed key is public, so no look can use more replies.');
  } else {
    const version = named(state, body.node);
    const look = version.look ?? refuse('refused', `No look at ${numberOf(version)} has been opened.`);
    if (body.type === 'LookSigned') admitReport(state, look, key, body);
    else admitEnding(state, look, key, body.type);
  }
}
