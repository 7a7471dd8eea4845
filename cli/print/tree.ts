import { oneLine } from '../../schema/text.ts';
import { Status, type Totals, type TreeView, type VersionView } from '../../schema/views.ts';
import { percent, plural } from '../../schema/words.ts';
import { CHANGE_RULE, changeCaveat, changeText, liftText, sealedScoreText } from '../../tree/views/change.ts';
import { budgetText, dollars, modelLines, modelName, refusedText } from '../../tree/views/costs.ts';
import { restsOnMark } from '../../tree/views/reports.ts';
import { paint, table } from './output.ts';
import { statusText, versionLabel } from './version.ts';

/** Past this depth a long line of descent stops moving right. */
const DEEPEST_INDENT = 16;

export function totalsText(totals: Totals): string {
  const counts = Status.options.filter((status) => totals[status] > 0).map((status) => `${totals[status]} ${status}`);
  return [plural(totals.versions, 'version'), ...(counts.length > 0 ? [counts.join(', ')] : [])].join(': ');
}

function row(branch: string, version: VersionView, tree: TreeView): string[] {
  const isRoot = version.parent === 'root';
  const marks = [
    version.id === tree.head?.id && paint('cyan', '← head'),
    version.mergesNumber && `(merges ${version.mergesNumber})`,
    version.repeatOfNumber && `(repeat of ${version.repeatOfNumber})`,
    version.refusedCalls && `(${refusedText(version.refusedCalls)})`,
    version.undoes && '(only undoes its parent)',
    restsOnMark(version.restsOn) && `(${restsOnMark(version.restsOn)})`,
    version.mismatched > 0 && paint('red', 'MISMATCH'),
  ];
  return [
    paint('dim', branch) + versionLabel(version),
    statusText(version),
    version.scoreBp === undefined ? '' : percent(version.scoreBp),
    version.deltaBp === undefined || isRoot ? '' : changeText(version),
    ...(tree.prices ? [version.costPerTask === undefined ? '' : dollars(version.costPerTask)] : []),
    [isRoot ? 'root' : `${version.area}/${version.motif}`, ...marks.filter(Boolean)].join(' '),
  ];
}

export function treeText(tree: TreeView, versions: readonly VersionView[]): string {
  const children = Map.groupBy(versions, (version) => version.parent);
  const rows: string[][] = [];
  const stack = (children.get('root') ?? []).toReversed().map((version) => ({ version, stem: '', branch: '' }));
  for (let next = stack.pop(); next; next = stack.pop()) {
    const { version, stem, branch } = next;
    rows.push(row(branch, version, tree));
    for (const [i, child] of (children.get(version.id) ?? []).toReversed().entries()) {
      const deeper = (stem + (i === 0 ? '  ' : '│ ')).slice(-2 * DEEPEST_INDENT);
      stack.push({ version: child, stem: deeper, branch: stem + (i === 0 ? '└ ' : '├ ') });
    }
  }
  const name = tree.title === tree.tree ? tree.tree : `${tree.tree}: ${oneLine(tree.title)}`;
  const lift = tree.liftBp === undefined ? '' : ` Lift ${liftText(tree)}.`;
  const title = `${paint('bold', name)} × ${modelName(tree)} (${plural(tree.tasks, 'task')}, ${plural(tree.runs, 'run')})`;
  const settings = [
    ...modelLines(tree),
    `A task gets ${budgetText(tree)}.`,
    ...(tree.predecessor ? [`It succeeds ${tree.predecessor.tree}.`] : []),
    ...(tree.successor ? [`The work goes on in its successor, ${tree.successor.tree}.`] : []),
  ];
  const standing = `${totalsText(tree.totals)}.${[lift, ...sealedScoreText(tree)].join(' ')}`;
  const notes = [
    ...settings,
    'A verdict rests on a replay of recorded replies, unless its row says otherwise.',
    ...(versions.some(changeCaveat) ? [CHANGE_RULE] : []),
  ];
  return `${title}\n\n${table(rows)}\n\n${standing}\n${paint('dim', notes.join('\n'))}`;
}
