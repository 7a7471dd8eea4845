// What other keys did with a version: their reports, why each counts or does not, and what its verdict so rests on.
import { shortId } from '../../schema/ids.ts';
import type { Replay } from '../../schema/messages.ts';
import type { VerificationView, VersionView } from '../../schema/views.ts';
import { plural } from '../../schema/words.ts';
import { judge, judgePublic, matchesHost } from '../rules/acceptance.ts';
import { LEAST_REPLAYED_PERCENT, MOST_DIFFERING_PERCENT, replayOf, replayShows } from '../rules/commands.ts';
import type { TreeState } from '../rules/state.ts';
import { type Standing, scoreOf, type Version, type Vote } from '../rules/version.ts';
import { isListed, replicationView } from './replications.ts';

const SHOWN_VOTES = 100;

export const STANDINGS: Record<Standing, string> = {
  counted: "Its results match the host's.",
  author: 'The author cannot verify their own version.',
  host: 'The host never votes.',
  unlisted: "This key is not one of the tree's listed verifiers.",
  mismatch: "Its results differ from the host's. `petri verify --no-sign` shows who is wrong.",
  unreplayed: `It scored the stored outputs again, but a report counts only if ${LEAST_REPLAYED_PERCENT}% of each side's trials replay.`,
  repeat: 'This key has already voted. One key is one vote, and its first report counts.',
};

function replayText(replay: Replay, hasBaseline: boolean): string {
  const { trials, replayed, differing, parentReplayed, parentDiffering, flaky } = replay;
  const theirs = (count: number): string => (hasBaseline ? ` (baseline: ${count})` : '');
  const ties = flaky > 0 ? ` ${plural(flaky, 'flaky task counts', 'flaky tasks count')} as no change.` : '';
  return `It replayed ${replayed} of ${plural(trials, 'trial')}${theirs(parentReplayed)}, and ${differing}${theirs(parentDiffering)} differed from the recording.${ties}`;
}

function voteView({ settings }: TreeState, version: Version, { key, seq, standing, claim }: Vote): VerificationView {
  const { candMedianBp: scoreBp, parentMedianBp: parentScoreBp, deltaMedianBp: deltaBp } = claim;
  const view = { key, counted: standing === 'counted', seq, scoreBp, parentScoreBp, deltaBp };
  const replay = replayOf(claim);
  if (!replay) return { ...view, why: STANDINGS[standing], mismatch: !matchesHost(version, claim) };

  const hasBaseline = version.baseline !== undefined;
  const mismatch = replayShows(replay, hasBaseline) === 'differs';
  const check = scoreOf(version);
  const wins = check && hasBaseline && judgePublic(check, version.metric, settings).status === 'accepted';
  const holds = wins ? judge(claim, version.metric, settings.policy).status === 'accepted' : undefined;
  const notes: Partial<Record<Standing, string>> = {
    counted: holds === false ? 'On its own numbers the version does not win.' : '',
    mismatch: mismatch
      ? `A report that differs on more than ${MOST_DIFFERING_PERCENT}% of a side's trials contests the version.`
      : 'It names another parent.',
  };
  const why = `${replayText(replay, hasBaseline)} ${notes[standing] ?? STANDINGS[standing]}`.trimEnd();
  return { ...view, ...replay, why, mismatch, holds };
}

export function voteViews(state: TreeState, version: Version): VerificationView[] {
  const matters = (vote: Vote): number => Number(vote.listed) * 2 + Number(vote.standing === 'counted');
  return version.votes
    .toSorted((a, b) => matters(b) - matters(a))
    .slice(0, SHOWN_VOTES)
    .sort((a, b) => a.seq - b.seq)
    .map((vote) => voteView(state, version, vote));
}

/** The counted reports on whose own numbers a recorded win is none, by their keys' short names. */
export const doubters = (state: TreeState, version: Version): { name: string; claim: Vote['claim'] }[] =>
  version.votes
    .filter((vote) => vote.standing === 'counted' && voteView(state, version, vote).holds === false)
    .map(({ key, claim }) => ({ name: shortId(key), claim }));

/**
 * Anyone can post a replication, and an author could choose among them. So only those of the tree's own model, by listed
 * keys other than the author's, bear out a verdict, and only while none of them found otherwise.
 */
function isReplicated(state: TreeState, version: Version): boolean {
  const check = scoreOf(version);
  if (!check || version.replications.length === 0) return false;
  const gained = judgePublic(check, version.metric, state.settings).status !== 'rejected';
  const found = version.replications
    .filter(({ key, model }) => model === state.settings.model && key !== version.author && isListed(state, key))
    .map((replication) => replicationView(state, replication))
    .filter(({ held, undecided }) => held !== undefined && !undecided);
  return (
    version.status === (gained ? 'accepted' : 'rejected') &&
    found.length > 0 &&
    found.every(({ held }) => held === gained)
  );
}

export function restsOn(state: TreeState, version: Version): VersionView['restsOn'] {
  if (!scoreOf(version)) return undefined;
  if (version.counted.size > 0) return isReplicated(state, version) ? 'replicated' : 'replayed';
  return version.votes.some(({ standing }) => standing === 'unreplayed') ? 'scored-again' : 'unverified';
}

const GROUNDS: Record<NonNullable<VersionView['restsOn']>, string> = {
  unverified: "The host's own replay. No other key's report counts yet.",
  'scored-again':
    'Scored again: another key scored the stored outputs. That checks the scores, but not that this harness gave those outputs.',
  replayed:
    'Replayed on the recorded replies. That checks the harness and its scores, and says nothing of how the model would answer again.',
  replicated: 'Replicated with fresh replies on the public tasks, as well as replayed on the recorded ones.',
};

export function restsOnText({ restsOn, kind }: Pick<VersionView, 'restsOn' | 'kind'>): string | undefined {
  if (restsOn === 'unverified' && kind === 'command')
    return "The recorder's word. The host ran nothing, and no other key's report counts yet.";
  return restsOn && GROUNDS[restsOn];
}

/** A word for a row, where a verdict rests on more or less than the replay that every tree asks for. */
export const restsOnMark = (grounds: VersionView['restsOn']): string | undefined =>
  grounds === 'replicated' || grounds === 'scored-again' ? grounds.replace('-', ' ') : undefined;
