import { percent } from '../../../schema/words.ts';
import type { TreeState } from '../../rules/state.ts';
import { scoreBpOf } from '../../rules/tally.ts';
import { numberOf, type Version } from '../../rules/version.ts';
import { dollars, refusedNote } from '../costs.ts';
import { mergesWorthTrying, pairText, tiesText, tradesOf } from '../frontier.ts';
import { lines, type Row, rowsOf, type Section } from './layout.ts';

function frontierRow({ version, ties }: { version: Version; ties: Version[] }): Row {
  const { tokensPerTask, costPerTask } = version.found ?? {};
  const cost = costPerTask === undefined ? `${tokensPerTask} tok` : dollars(costPerTask);
  return {
    text: `${numberOf(version)} ${version.status} | ${percent(scoreBpOf(version))}${refusedNote(version.found)} | ${cost}/task${ties.length > 0 ? ` | ${tiesText(ties)}` : ''}`,
    names: [version],
  };
}

/** Each is left out when it has nothing to add: the header already gives the head. */
export function frontierSections(state: TreeState, head: Version | undefined): Section[] {
  const frontier = tradesOf(state);
  const pairs = mergesWorthTrying(state);
  const trades = {
    fixed: lines('## 10. FRONTIER (no other version beats these on both score and cost)'),
    optional: rowsOf(frontier, 'versions', frontierRow),
  };
  const merges = {
    fixed: lines('## 11. MERGES WORTH TRYING (`petri merge A B`, or the merge tool)'),
    optional: rowsOf(pairs, 'pairs', (pair) => ({
      text: pairText(numberOf(pair.parent), numberOf(pair.merges), pair),
      names: [pair.parent, pair.merges],
    })),
  };
  return [...(frontier.some(({ version }) => version !== head) ? [trades] : []), ...(pairs.length > 0 ? [merges] : [])];
}
