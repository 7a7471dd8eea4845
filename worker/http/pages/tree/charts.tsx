// Positions are percentages, so a chart takes any width and its text keeps its size.

import type { FC, PropsWithChildren } from 'hono/jsx';
import type { TreeView } from '../../../../schema/views.ts';
import { grouped, percent } from '../../../../schema/words.ts';
import { dollars } from '../../../../tree/views/costs.ts';
import type { Plot, Point } from '../../../../tree/views/overview/plot.ts';
import { Mark } from '../parts/status.tsx';

interface Axis {
  ticks: number[];
  /** From 0 to 100. */
  place(value: number): number;
  label(value: number): string;
}

const MINUTE = 60_000;
const DAY = 1440 * MINUTE;
const CROWDED = 40;
const NAMED_WINS = 4;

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

function timeAxis(times: number[]): Axis {
  const start = Math.min(...times);
  const span = Math.max(2000, Math.max(...times) - start);
  const [from, to] = span > 2 * DAY ? [0, 10] : span > 10 * MINUTE ? [5, 16] : [11, 19];
  return {
    ticks: [start, start + span / 2, start + span],
    place: between(start - span * 0.04, start + span * 1.04),
    label: (time) => new Date(time).toISOString().slice(from, to).replace('T', ' '),
  };
}

const across = (axis: Axis, value: number): string => `${axis.place(value).toFixed(2)}%`;
const down = (axis: Axis, value: number): string => `${(100 - axis.place(value)).toFixed(2)}%`;

interface Chart {
  title: string;
  note: string;
  tree: TreeView;
  points: Point[];
  x: Axis;
  y: Axis;
  of: 'time' | 'tokensPerTask' | 'costPerTask';
}

/** Names the head, the root and, while they are few, the wins. A name that would cover an earlier one is left out. */
function namesOf({ tree, points, x, y, of }: Chart): Map<Point, string> {
  const wins = points.filter((point) => point.status === 'accepted');
  const wanted = [
    [tree.head?.number, 'head'],
    [tree.root?.number, 'root'],
    ...(wins.length <= NAMED_WINS ? wins.map(({ number }) => [number, number]) : []),
  ];
  const near = (a: Point, b: Point): boolean =>
    Math.abs(x.place(a[of]) - x.place(b[of])) < 12 && Math.abs(y.place(a.scoreBp) - y.place(b.scoreBp)) < 10;
  const names = new Map<Point, string>();
  for (const [number, name = ''] of wanted) {
    const point = points.find((candidate) => candidate.number === number);
    if (point && ![...names.keys()].some((named) => near(named, point))) names.set(point, name);
  }
  return names;
}

const Scatter: FC<PropsWithChildren<Chart>> = (chart) => {
  const { title, note, points, x, y, of, children } = chart;
  const names = namesOf(chart);
  // What matters most is drawn last, on top.
  const weight = (point: Point): number => Number(point.status === 'accepted') + 2 * Number(names.has(point));
  return (
    <figure class={points.length > CROWDED ? 'chart card crowded' : 'chart card'}>
      <figcaption>
        <b>{title}</b> {note}
      </figcaption>
      <svg role="img" aria-label={`${title}. The list of versions has the same numbers.`}>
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
        {children}
        {points
          .toSorted((a, b) => weight(a) - weight(b))
          .map((point) => (
            <svg x={across(x, point[of])} y={down(y, point.scoreBp)}>
              <title>{`${point.number}, ${point.status}: ${percent(point.scoreBp)} at ${grouped(point.tokensPerTask)} tokens a task`}</title>
              <Mark status={point.status} />
              {names.has(point) && (
                <text class="name" y="-13">
                  {names.get(point)}
                </text>
              )}
            </svg>
          ))}
      </svg>
    </figure>
  );
};

export const Charts: FC<{ tree: TreeView; plot: Plot }> = ({ tree, plot: { points, records, scored } }) => {
  const values = (field: Chart['of'] | 'scoreBp'): number[] => points.map((point) => point[field]);
  const score = roundAxis(values('scoreBp'), 500, percent);
  const time = timeAxis(values('time'));
  const spent = tree.prices ? 'costPerTask' : 'tokensPerTask';
  const cost = roundAxis(values(spent), 10, tree.prices ? dollars : grouped);
  const some = points.length < scored ? ` ${points.length} of ${grouped(scored)} scored versions are drawn.` : '';
  const shared = { tree, points, y: score };
  return (
    <div class="pair">
      <Scatter
        {...shared}
        title="Best accepted score over time"
        note={`By time of submission, UTC.${some}`}
        x={time}
        of="time"
      >
        {records.map((record, i) => {
          const next = records[i + 1];
          const x = next ? across(time, next.time) : '100%';
          const y = down(score, record.scoreBp);
          return (
            <>
              <line class="edge spine" x1={across(time, record.time)} x2={x} y1={y} y2={y} />
              {next && <line class="edge spine" x1={x} x2={x} y1={y} y2={down(score, next.scoreBp)} />}
            </>
          );
        })}
      </Scatter>
      <Scatter
        {...shared}
        title={tree.prices ? 'Score against cost' : 'Score against tokens'}
        note={`${tree.prices ? 'Dollars' : 'Tokens'} a task. Up and to the left is better.${some}`}
        x={cost}
        of={spent}
      />
    </div>
  );
};
