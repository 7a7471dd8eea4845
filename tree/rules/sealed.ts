// A tree's sealed set, as the reducer keeps it.
import type { Entry } from '../../schema/envelope.ts';
import { contentId } from '../../schema/ids.ts';
import type { LookSigned, SealedMessage } from '../../schema/messages.ts';
import type { Grant, LookResult, LookTotals, SealedSet } from '../../schema/sealed.ts';
import type { TreeKeys } from '../../schema/settings.ts';
import type { SealedState, TreeState } from './state.ts';
import type { Look, LookReport, Version } from './version.ts';

export function createSealed(set: SealedSet, grants: readonly Grant[] = []): SealedState {
  const granted = new Map(grants.map(({ key, wrapped }) => [key, wrapped]));
  return { set, grants: granted, tapes: [], looks: [], head: undefined, identity: undefined, closed: false };
}

/** The keys that must hold the sealed key. A host is never given it, whatever list it is on. */
export function keyHolders(owner: string, keys: TreeKeys, hosts: ReadonlySet<string> = new Set()): string[] {
  const listed = [...keys.verifiers, ...keys.recorders].filter((key) => key !== keys.host && !hosts.has(key));
  return [...new Set([owner, ...listed])];
}

/** Those of them that a change to `keys` must give it to. */
export function keysLacking({ sealed, owner, hosts }: TreeState, keys: TreeKeys): string[] {
  return sealed && !sealed.identity ? keyHolders(owner, keys, hosts).filter((key) => !sealed.grants.has(key)) : [];
}

/** In this tree, and in the earlier ones that had the same set. */
export const looksSpent = ({ set, looks }: SealedState): number =>
  (set.spent ?? 0) + looks.filter(({ givenBack }) => !givenBack).length;

export const looksLeft = (sealed: SealedState): number =>
  sealed.closed ? 0 : Math.max(0, sealed.set.looks - looksSpent(sealed));

/** One look is open at a time, so the head cannot move during one. */
export function openLook(sealed: SealedState | undefined): Look | undefined {
  const last = sealed?.looks.at(-1);
  return last?.end ? undefined : last;
}

export const hasPassed = ({ look }: Version): boolean => typeof look?.end === 'object' && look.end.passed;

/** The totals of the looks that passed, in order. Each is of the head after it against the head before. */
export const confirmedTotals = (looks: readonly Look[]): LookTotals[] =>
  looks.flatMap(({ end }) => (typeof end === 'object' && end.totals) || []);

/** How far the head's sealed score has fallen from the best that any head has had. */
export const fallOf = (looks: readonly Look[]): number =>
  confirmedTotals(looks).reduce((fall, { scoreBp, headScoreBp }) => Math.max(0, fall + headScoreBp - scoreBp), 0);

/** The latest report of each key that is still listed. */
export function standingReports({ reports }: Look, verifiers: readonly string[]): LookReport[] {
  return [...new Map(reports.map((report) => [report.key, report])).values()].filter(({ key }) =>
    verifiers.includes(key),
  );
}

export const isSameResult = (a: LookResult, b: LookResult): boolean => contentId(a) === contentId(b);

/** The first result that enough listed keys stand by ends the look for good. Until then, any two results contest it. */
export function countReports({ keys, settings, format }: TreeState, sealed: SealedState, look: Look): void {
  if (look.end) return;
  const byResult = [...Map.groupBy(standingReports(look, keys.verifiers), ({ result }) => contentId(result)).values()];
  look.end = byResult.find((same) => same.length >= settings.policy.verifications)?.[0]?.result;
  look.contested = !look.end && byResult.length > 1;
  if (!hasPassed(look.version)) return;
  sealed.head = look.version;
  // This keeps the bound on false wins, since the first of them is still one of the set's looks that could have failed.
  if (format.rule === 'rounds') look.givenBack = true;
}

function addReport(
  state: TreeState,
  sealed: SealedState,
  look: Look,
  body: LookSigned,
  { envelope, seq }: Entry,
): void {
  const { passed, results, totals, undecided } = body;
  look.reports.push({ key: envelope.pub, seq, result: { passed, results, totals, undecided } });
  countReports(state, sealed, look);
}

/** Folds in an admitted message. The caller then decides the status of the version that it names. */
export function reduceSealed(state: TreeState, sealed: SealedState, body: SealedMessage, entry: Entry): void {
  const { pub } = entry.envelope;
  if (body.type === 'SealedTapeRecorded') sealed.tapes.push({ parts: body.parts, source: body.source });
  else if (body.type === 'SealedKeyRevealed') Object.assign(sealed, { identity: body.identity, closed: true });
  else if (body.type === 'LookOpened') {
    const version = state.byId.get(body.node);
    const against = state.byId.get(body.head);
    if (!version || !against) return;
    version.look = {
      number: body.look,
      version,
      against,
      openedBy: pub,
      authorHeldKey: sealed.grants.has(version.author),
      tapes: undefined,
      reports: [],
      contested: false,
      end: undefined,
    };
    sealed.looks.push(version.look);
  } else {
    const look = state.byId.get(body.node)?.look;
    if (!look) return;
    if (body.type === 'LookRecorded') look.tapes = sealed.tapes.length;
    else if (body.type === 'LookSigned') addReport(state, sealed, look, body, entry);
    else Object.assign(look, { end: 'abandoned', contested: false });
  }
}
