// Compares any two versions by the tree's own rule, from the runs that their checks stored. Those are of public tasks alone.
import type { Measurement } from '../../schema/messages.ts';
import { type ObjectSource, readObject } from '../../schema/objects.ts';
import { Report, type Side } from '../../schema/report.ts';
import { ComparedVersion, type ComparisonView, type TreeView, type VersionView } from '../../schema/views.ts';
import { percent, plural, points } from '../../schema/words.ts';
import { judge } from '../rules/acceptance.ts';
import { intervalBp, measure, readSide, taskRows } from '../rules/measure.ts';
import { termsOf } from '../rules/terms.ts';
import { changeView } from './change.ts';
import { restsOnText } from './reports.ts';

export type Pair<T> = [a: T, b: T];

type Verdict = NonNullable<ComparisonView['verdict']>;

/** The chunks of each side's runs. Where `b` was measured against `a`, both are those of that check. */
export async function chunksOfPair(
  source: ObjectSource,
  a: VersionView | undefined,
  b: VersionView,
): Promise<Pair<string[]>> {
  const reportOf = async (version?: VersionView): Promise<Report | undefined> =>
    version?.report ? readObject(source, version.report, Report) : undefined;
  const [ofA, ofB] = await Promise.all([reportOf(a), reportOf(b)]);
  return [(a && a.id === b.baseline ? ofB?.parent : undefined) ?? ofA?.candidate ?? [], ofB?.candidate ?? []];
}

function verdictOf(numbers: Measurement, { policy }: TreeView): Verdict {
  if (numbers.finding) return numbers.finding.verdict;
  const { code } = judge(numbers, 'score', policy);
  return code === 'WIN' ? 'better' : code === 'REGRESSION' ? 'worse' : 'undecided';
}

/** A change in cost that is as large as the tree asks of a saving. Only from format 3 on is it tested for chance. */
function costWords({ finding, tokenDeltaBp }: Measurement, { policy }: TreeView): string | undefined {
  if (Math.abs(tokenDeltaBp) < Math.max(1, policy.tokenMarginBp)) return undefined;
  const isShown = !finding || finding.cost === 'cheaper' || finding.cost === 'dearer';
  return `${isShown ? 'costs' : 'may cost'} ${percent(Math.abs(tokenDeltaBp))} ${tokenDeltaBp < 0 ? 'less' : 'more'}`;
}

function summaryOf(tree: TreeView, [a, b]: Pair<string>, numbers: Measurement): string {
  const cost = costWords(numbers, tree);
  const and = cost ? `, and ${cost}` : '';
  const deltaBp = numbers.deltaMedianBp;
  const leaning = `Undecided: ${b} may score ${deltaBp < 0 ? 'lower' : 'higher'} than ${a}${and}`;
  const level = cost
    ? `${b} ${cost} than ${a}, with no clear difference in score`
    : `No clear difference between ${b} and ${a}`;
  const sentences: Record<Verdict, string> = {
    better: `${b} scores higher than ${a}${and}`,
    worse: `${b} scores lower than ${a}${and}`,
    same: `${b} scores the same as ${a}, to within ${points(tree.policy.marginBp)}${and}`,
    undecided: Math.abs(deltaBp) >= Math.max(1, tree.policy.marginBp) ? leaning : level,
  };
  return sentences[verdictOf(numbers, tree)];
}

/** Whether a comparison is a signed verdict, and if it is not, why. */
function standingOf(tree: TreeView, [a, b]: Pair<VersionView>): Pick<ComparisonView, 'signed' | 'standing'> {
  const unsigned = (why: string) => ({ signed: false, standing: why });
  if (a.id !== b.baseline) {
    const reversed = a.baseline === b.id ? `It is ${a.number} that was measured against ${b.number}. ` : '';
    return unsigned(
      `${reversed}No key has signed these figures: the host worked them out from each version's ${tree.kind === 'command' ? 'recorded trials' : 'own runs'}. Among many pairs, some differ by chance.`,
    );
  }
  const measured = `${b.number} was measured against ${a.number}, and these are the figures of that check`;
  if (b.confirmation || b.code === 'UNCONFIRMED')
    return unsigned(
      `${measured}, on the public tasks. In this tree it is the sealed tasks that decide a win, and ${b.number} is ${b.status}.`,
    );
  if (b.code === 'NOT_REPRODUCED')
    return unsigned(`${measured}. A verifier's own run did not bear them out, so it is rejected.`);
  if (b.status === 'pending')
    return unsigned(
      `${measured}. It is pending, with ${b.counted} of the ${plural(tree.policy.verifications, 'key')} that it needs.`,
    );
  if (b.status !== 'accepted' && b.status !== 'rejected') return unsigned(`${measured}. It is ${b.status}.`);
  const grounds = b.restsOn ? ` ${restsOnText(b)}` : '';
  return {
    signed: true,
    standing: `${measured}. On the reports of ${plural(b.counted, 'other key')}, it is ${b.status}.${grounds}`,
  };
}

/** Why two versions have no figures, if they have none. */
function lackOf([a, b]: Pair<VersionView>): string | undefined {
  if (a.id === b.id) return `Both sides are ${a.number}`;
  const unscored = [a, b].filter(({ report }) => !report).map(({ number }) => number);
  if (unscored.length === 0) return undefined;
  return `${unscored.join(' and ')} ${unscored.length > 1 ? 'have' : 'has'} no score, so only the files can be compared`;
}

export async function compareVersions(
  source: ObjectSource,
  tree: TreeView,
  pair: Pair<VersionView>,
): Promise<Omit<ComparisonView, 'diff'>> {
  const [a, b] = pair;
  const about = { tree: tree.tree, a: ComparedVersion.parse(a), b: ComparedVersion.parse(b), trust: tree.trust };
  const lack = lackOf(pair);
  if (lack) return { summary: lack, signed: false, standing: 'There are no figures to sign.', ...about, tasks: [] };
  const chunks = await chunksOfPair(source, a, b);
  const [before, after]: Pair<Side> = await Promise.all([readSide(source, chunks[0]), readSide(source, chunks[1])]);
  const numbers = measure(after, before, termsOf({ ...tree, sealed: undefined }));
  const { results: _, parentScoreBp, ...change } = changeView(numbers);
  return {
    verdict: verdictOf(numbers, tree),
    summary: summaryOf(tree, [a.number, b.number], numbers),
    ...standingOf(tree, pair),
    ...about,
    a: { ...about.a, scoreBp: parentScoreBp },
    average: b.average,
    ...change,
    intervalBp: intervalBp(after, before, numbers),
    tasks: taskRows(after, before),
  };
}
