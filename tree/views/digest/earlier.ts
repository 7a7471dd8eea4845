import type { EarlierTree, Lesson } from '../../../schema/succession.ts';
import { percentChange, signedPoints } from '../../../schema/words.ts';
import type { TreeState } from '../../rules/state.ts';
import { lines, quote, type Row, rowsOf, type Section } from './layout.ts';

const HYPOTHESIS_CHARACTERS = 200;

function measuredOn({ settings }: TreeState, { model, bench }: EarlierTree): string {
  return `${bench === settings.bench ? 'the same' : 'other'} tasks, ${model === settings.model ? 'the same model' : `model ${model}`}`;
}

function lessonRow(state: TreeState, tree: EarlierTree, lesson: Lesson): Row {
  const { number, code, area, motif, deltaBp, tokenDeltaBp, hypothesis } = lesson;
  const numbers = `${signedPoints(deltaBp)}, cost ${percentChange(tokenDeltaBp)}`;
  const facts = [`${tree.tree}/${number} ${code}`, `${area} / ${motif}`, numbers, measuredOn(state, tree)];
  return { text: `${facts.join(' | ')}\n  > ${quote(hypothesis, HYPOTHESIS_CHARACTERS)}` };
}

export function earlierSections(state: TreeState): Section[] {
  const section = (title: string, kind: 'won' | 'failed', noun: string): Section[] => {
    const all = state.earlier.flatMap((tree) => tree[kind].map((lesson) => ({ tree, lesson })));
    const optional = rowsOf(all, noun, ({ tree, lesson }) => lessonRow(state, tree, lesson));
    return all.length > 0 ? [{ fixed: lines(title), optional }] : [];
  };
  return [
    ...section('## 12. WON IN EARLIER TREES (measured there; the root may already hold these)', 'won', 'wins'),
    ...section(
      '## 13. FAILED IN EARLIER TREES (measured there, so they may fare otherwise here)',
      'failed',
      'failures',
    ),
  ];
}
