import type { Evidence } from '../../../schema/report.ts';
import { percent, percentChange, plural, pointsBetween } from '../../../schema/words.ts';
import type { Groups } from '../../rules/groups.ts';
import type { TreeState } from '../../rules/state.ts';
import type { Version } from '../../rules/version.ts';
import { numberOf, scoreOf } from '../../rules/version.ts';
import { measuredChange } from '../change.ts';
import { dollars, refusedNote } from '../costs.ts';
import { replicationViews } from '../replications.ts';
import { restsOn, restsOnMark } from '../reports.ts';
import { lines, quote, type Row, rowsOf, type Section } from './layout.ts';

const SHOWN_REPEATS = 5;

const idea = ({ about, parent }: Version): string => (parent && about ? `${about.area} / ${about.motif}` : 'root');
const heading = (title: string, rows: number): Row[] => lines(title, ...(rows > 0 ? [] : ['none']));

function numbers(version: Version): string {
  const score = scoreOf(version);
  if (!score) return 'no score';
  const { tokensPerTask, costPerTask } = version.found ?? {};
  const cost = `${tokensPerTask} tok/task${costPerTask === undefined ? '' : `, ${dollars(costPerTask)}/task`}`;
  if (!version.parent) return `${percent(score.candMedianBp)}, ${cost}`;
  const against = version.baseline && version.baseline !== version.parent ? ` over ${numberOf(version.baseline)}` : '';
  const change = `${measuredChange(score)}${against}, ${score.gained} gained, ${score.lost} lost`;
  return `${percent(score.candMedianBp)} (${change}), ${cost} (${percentChange(score.tokenDeltaBp)})`;
}

function lookMark({ look, code }: Version): string | undefined {
  if (typeof look?.end !== 'object') return look?.end && 'its look was abandoned';
  const { totals } = look.end;
  const head = numberOf(look.against);
  return totals
    ? `sealed ${pointsBetween(totals.headScoreBp, totals.scoreBp)} over ${head}`
    : `${code === 'UNDECIDED' ? 'not shown to' : 'did not'} beat ${head} on the sealed tasks`;
}

/** Any key can post a replication, so its model's name is left to the version's own page. */
function replicationMark(state: TreeState, version: Version): string | undefined {
  const scored = replicationViews(state, version).filter(({ held, undecided }) => held !== undefined && !undecided);
  const held = scored.filter((replication) => replication.held).length;
  return scored.length > 0 ? `held in ${held} of ${plural(scored.length, 'replication')}` : undefined;
}

function summary(state: TreeState, version: Version): Row {
  const { repeatOf, parent, merges, baseline, status, code, about } = version;
  const marks = [
    merges && `merges ${numberOf(merges)}`,
    repeatOf && `repeat of ${numberOf(repeatOf)}`,
    version.onlyUndoes && 'only undoes its parent',
    about?.diffArea && `its diff is ${about.diffArea}`,
    lookMark(version),
    restsOnMark(restsOn(state, version)),
    replicationMark(state, version),
  ];
  const parts = [
    `${numberOf(version)} ${status} ${code}`,
    idea(version),
    numbers(version) + refusedNote(version.found),
    ...marks.filter(Boolean),
  ];
  return {
    text: `${parts.join(' | ')}\n  > ${quote(version.hypothesis)}`,
    names: [version, merges, repeatOf, baseline === parent ? undefined : baseline].filter(
      (named) => named !== undefined,
    ),
  };
}

/** The head and its ancestors, the head first. */
export function lineage(head: Version | undefined): Version[] {
  const path: Version[] = [];
  for (let version = head; version; version = version.parent) path.push(version);
  return path;
}

export function spine(state: TreeState, path: Version[]): Section {
  return {
    fixed: heading("## 1. ACCEPTED SPINE (from the root to the head, with each step's own status)", path.length),
    optional: { ...rowsOf(path, 'steps', (version) => summary(state, version)), reversed: true },
  };
}

/** Versions with one harness make one row, whatever motifs they came under. The latest row is first. */
function grouped({ ranked }: Groups, row: (version: Version) => Row, noun = 'failures'): Section['optional'] {
  return rowsOf(ranked, noun, ({ versions }) => {
    const [latest, ...shown] = versions.slice(0, 1 + SHOWN_REPEATS);
    const { text, names = [] } = latest ? row(latest) : { text: '' };
    if (shown.length === 0) return { text, names };
    const hidden = versions.length - 1 - shown.length;
    const more = hidden > 0 ? ` and ${hidden} more` : '';
    const list = shown.map((version) => `${numberOf(version)} (${idea(version)})`).join(', ');
    return {
      text: `${text}\n  the same harness also ${noun === 'failures' ? 'failed' : 'ran'} as ${list}${more}`,
      names: [...names, ...shown],
    };
  });
}

export function notableFailures(state: TreeState): Section {
  const { rejected } = state.tally;
  return {
    fixed: heading('## 5. NOTABLE FAILURES (ran, and were rejected)', rejected.ranked.length),
    optional: grouped(rejected, (version) => summary(state, version)),
  };
}

export function undecidedIdeas(state: TreeState): Section[] {
  const { undecided } = state.tally;
  if (undecided.ranked.length === 0) return [];
  const doubted = state.settings.commands ? ', or a win did not hold for a verifier' : '';
  const fixed = lines(`### UNDECIDED (the tasks were too few to tell${doubted}, so these ideas have not failed)`);
  return [{ fixed, optional: grouped(undecided, (version) => summary(state, version), 'undecided versions') }];
}

export function mechanicalFailures(state: TreeState): Section {
  const stopped = state.tally.unscorable;
  const row = (version: Version): Row => {
    const refusal = version.providerRefusal ? `; the provider refused: ${quote(version.providerRefusal, 200)}` : '';
    const why =
      version.status === 'blocked'
        ? quote(version.found?.summary ?? '')
        : state.settings.commands
          ? `${version.found?.missing} trials are not recorded`
          : `at least ${version.found?.missing} replies are missing${refusal}`;
    const text = `${numberOf(version)} ${version.status} ${version.code} | ${idea(version)} | ${why}`;
    return { text: `${text}\n  > ${quote(version.hypothesis)}`, names: [version] };
  };
  return {
    fixed: heading('## 7. MECHANICAL FAILURES (never scored, so their ideas are still open)', stopped.ranked.length),
    optional: grouped(stopped, row),
  };
}

export function failingTasks(state: TreeState, evidence: Evidence | undefined): Section {
  const title = '## 9. TASKS THE HEAD STILL FAILS';
  if (!evidence?.failures) return { fixed: lines(title, 'unknown: the head is not scored') };
  const failures = evidence.failures.toSorted((a, b) => b.failedRuns - a.failedRuns);
  return {
    fixed: heading(title, failures.length),
    optional: rowsOf(failures, 'tasks', ({ task, failedRuns, outcome, why }) => ({
      text: `${quote(task)} ${outcome} in ${failedRuns} of ${state.settings.runs} runs: ${quote(why)}`,
    })),
  };
}
