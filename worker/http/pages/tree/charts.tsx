// Positions are percentages, so a chart takes any width and its text keeps its size.

import type { FC } from 'hono/jsx';
import type { TreeView } from '../../../../schema/views.ts';
import { grouped, percent } from '../../../../schema/words.ts';
import { numberOf } from '../../../../tree/rules/version.ts';
import { dollars } from '../../../../tree/views/costs.ts';
import type { Plot, Point } from '../../../../tree/views/overview/plot.ts';
import { spending } from '../format.ts';
import { versionLink } from '../links.ts';
import { Mark } from '../parts/status.tsx';

interface Axis {
  ticks: number[];
  /** From 0 to 100. */
  place(value: number): number;
  label(value: number): string;
}

const CROWDED = 40;
const NAMED_WINS = 4;

const compact = (count: number): string =>
  count.toLocaleString('en-US', { notation: 'compact', maximumSignificantDigits: 4 });

const between = (low: number, high: number) => (value: number) => (100 * (value - low)) / (high - low);

/** Round ticks that hold all the values. */
function roundAxis(values: number[], leastStep: number, label: Axis['label']): Axis {
  const least = Math.min(...values);
  const most = Math.max(...values);
  const rough = Math.max(leastStep, (most - least) / 4);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const last = Math.max(1, Math.ceil(most / step));
  const first = Math.min(last - 1, Math.floor(least / step));
  const ticks = Array.from({ length: last - first + 1 }, (_, i) => (first + i) * step);
  return { ticks, place: between(first * step, last * step), label };
}

/** Versions in their order, evenly spaced, so that a pause in the work takes no room. */
function versionAxis(last: number): Axis {
  const span = Math.max(1, last);
  return {
    ticks: [...new Set([0, Math.round(last / 2), last])],
    place: between(-span * 0.04, span * 1.04),
    label: (index) => numberOf({ index }),
  };
}

/** An axis, and what it measures of a point. */
type Scale = Axis & { of(point: Point): number };

const across = (axis: Axis, value: number): string => `${axis.place(value).toFixed(2)}%`;
const down = (axis: Axis, value: number): string => `${(100 - axis.place(value)).toFixed(2)}%`;

interface Chart {
  id: string;
  title: string;
  note: string;
  tree: TreeView;
  points: Point[];
  x: Scale;
  y: Scale;
  /** A point's figures, in the chart's own units. */
  tell(point: Point): string;
  /** The heads, joined by a line of steps. */
  steps?: Point[];
}

/** Names the head, the root and, while they are few, the wins. A name that would cover an earlier one is left out. */
function namesOf({ tree, points, x, y }: Chart): Map<Point, string> {
  const wins = points.filter((point) => point.status === 'accepted');
  const wanted = [
    [tree.head?.number, 'head'],
    [tree.root?.number, 'root'],
    ...(wins.length <= NAMED_WINS ? wins.map(({ number }) => [number, number]) : []),
  ];
  const gap = (scale: Scale, a: Point, b: Point): number =>
    Math.abs(scale.place(scale.of(a)) - scale.place(scale.of(b)));
  const names = new Map<Point, string>();
  for (const [number, name = ''] of wanted) {
    const point = points.find((candidate) => candidate.number === number);
    if (point && ![...names.keys()].some((named) => gap(x, named, point) < 12 && gap(y, named, point) < 10))
      names.set(point, name);
  }
  return names;
}

const Steps: FC<Chart> = ({ steps = [], x, y }) => (
  <>
    {steps.map((step, i) => {
      const next = steps[i + 1];
      const [to, level] = [next ? across(x, x.of(next)) : '100%', down(y, y.of(step))];
      return (
        <>
          <line class="edge spine" x1={across(x, x.of(step))} x2={to} y1={level} y2={level} />
          {next && <line class="edge spine" x1={to} x2={to} y1={level} y2={down(y, y.of(next))} />}
        </>
      );
    })}
  </>
);

/**
 * A keyboard meets the points in the order given, after a link that skips them all. A point's tooltip has
 * the chart's top line to itself, where it shows on focus too and covers nothing.
 */
const Scatter: FC<Chart> = (chart) => {
  const { id, title, note, tree, points, x, y, tell } = chart;
  const names = namesOf(chart);
  return (
    <figure id={id} class={points.length > CROWDED ? 'chart card crowded' : 'chart card'}>
      <figcaption>
        <b>{title}</b> {note}
        <a class="skip" href={`#after-${id}`}>
          Skip this chart's points
        </a>
      </figcaption>
      {/* biome-ignore lint/a11y/noSvgWithoutTitle: its figure has a caption, and each link in it has a name. */}
      <svg>
        {y.ticks.map((tick) => (
          <>
            <line class="rule" x1="0" x2="100%" y1={down(y, tick)} y2={down(y, tick)} />
            <text class="left" x="-12" y={down(y, tick)} dy="4">
              {y.label(tick)}
            </text>
          </>
        ))}
        {x.ticks.map((tick) => (
          <text x={across(x, tick)} y="100%" dy="24">
            {x.label(tick)}
          </text>
        ))}
        <Steps {...chart} />
        {points.map((point) => {
          const tip = `${point.number}, ${point.status}: ${tell(point)}`;
          return (
            <a id={`${id}-${point.number}`} class="point" href={versionLink(tree.tree, point.number)} aria-label={tip}>
              <title>{tip}</title>
              <svg x={across(x, x.of(point))} y={down(y, y.of(point))} role="presentation">
                <circle class="halo" r="12" />
                <Mark status={point.status} />
              </svg>
              <text class="tip" x="-44" y="-30">
                {tip}
              </text>
            </a>
          );
        })}
        {[...names].map(([point, name]) => (
          <text class="name" x={across(x, x.of(point))} y={down(y, y.of(point))} dy="-13">
            {name}
          </text>
        ))}
      </svg>
      <span id={`after-${id}`} />
    </figure>
  );
};

export const Charts: FC<{ tree: TreeView; plot: Plot }> = ({ tree, plot: { points, records, scored } }) => {
  const scale = (of: Scale['of'], leastStep: number, label: Axis['label']): Scale => ({
    ...roundAxis(points.map(of), leastStep, label),
    of,
  });
  const score = scale((point) => point.scoreBp, 500, percent);
  const cost = scale((point) => spending(point).amount, 10, tree.prices ? dollars : compact);
  const order = { ...versionAxis(points.at(-1)?.index ?? 0), of: (point: Point) => point.index };
  const scoreText = (point: Point): string => percent(point.scoreBp);
  const costText = (point: Point): string => `${spending(point).value} ${spending(point).unit}`;
  const unit = tree.prices ? 'Dollars' : 'Tokens';
  const some = points.length < scored ? ` ${points.length} of ${grouped(scored)} scored versions are drawn.` : '';
  const overTime = { tree, points, x: order, steps: records };
  // A version that ties with the head has the same place, and must not cover it.
  const isHead = (point: Point): number => Number(point.number === tree.head?.number);
  const headLast = points.toSorted((a, b) => isHead(a) - isHead(b));
  const line = `by version. The line follows the head.${some}`;
  return (
    <div class="charts">
      <Scatter
        {...overTime}
        id="score"
        title="Score over time"
        note={`${tree.sealed ? 'On the public tasks' : 'In percent'}, ${line}`}
        y={score}
        tell={scoreText}
      />
      <Scatter
        {...overTime}
        id="cost"
        title="Cost over time"
        note={`${unit} a task, ${line}`}
        y={cost}
        tell={costText}
      />
      <Scatter
        id="trade"
        title="Score against cost"
        note={`${unit} a task. Up and to the left is better.${some}`}
        tree={tree}
        points={headLast}
        x={cost}
        y={score}
        tell={(point) => `${scoreText(point)} at ${costText(point)}`}
      />
    </div>
  );
};
