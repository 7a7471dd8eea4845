// The figures of a comparison, as the page and `--report` both show them.
import type { Child, FC, PropsWithChildren } from 'hono/jsx';
import type { ComparisonView } from '../../../../schema/views.ts';
import { percent } from '../../../../schema/words.ts';
import type { Pair } from '../../../../tree/views/comparison.ts';
import type { Effect } from '../format.ts';
import { Figure } from '../parts/layout.tsx';
import { Interval, reachOf } from '../parts/versions.tsx';

interface Shown {
  verdict: NonNullable<ComparisonView['verdict']>;
  /** What the figures rest on. */
  standing: Child;
  names: Pair<string>;
  scoresBp: Pair<number>;
  /** What the scores are of. */
  scored: string;
  effect: Effect;
  /** What a task costs on each side. Two Harbor jobs may not say. */
  cost?: { values: Pair<string>; unit: string; change: string };
  tasks: { gained: number; lost: number; all: number };
}

export const Answer: FC<PropsWithChildren<Shown>> = (shown) => {
  const { verdict, standing, names, scoresBp, scored, effect, cost, tasks, children } = shown;
  return (
    <section id="answer" class={`verdict answer card ${verdict}`} aria-label="The figures">
      <dl class="figures">
        <Figure name={`Score, ${names.join(' → ')}`} value={scoresBp.map(percent).join(' → ')}>
          {scored}
        </Figure>
        <Figure name="Change" value={effect.change}>
          <Interval effect={effect} reach={reachOf([effect])} />
          95% interval {effect.interval}
          <br />
          {effect.p}
        </Figure>
        {cost && (
          <Figure name={cost.unit} value={cost.values.join(' → ')}>
            {cost.change}
          </Figure>
        )}
        <Figure name="Tasks that moved" value={String(tasks.gained + tasks.lost)} unit={`of ${tasks.all}`}>
          {effect.flips}
        </Figure>
      </dl>
      {children}
      <div class="standing">{standing}</div>
    </section>
  );
};
