// The home page's picture: a made-up tree, growing in a dish.
import { type HierarchyPointNode, hierarchy, tree } from 'd3-hierarchy';
import type { FC } from 'hono/jsx';
import type { Status } from '../../../../schema/views.ts';
import { Mark } from '../parts/status.tsx';

type Colony = [Status, ...Colony[]];

const LATEST: Colony = ['accepted', ['pending'], ['accepted'], ['rejected'], ['pending']];
const COLONY: Colony = [
  'accepted',
  ['accepted', ['rejected'], ['accepted', ['blocked'], LATEST, ['rejected']], ['rejected', ['rejected']]],
  ['rejected', ['rejected'], ['blocked']],
  ['accepted', ['rejected'], ['accepted', ['pending'], ['rejected', ['rejected']]], ['blocked']],
  ['blocked'],
  ['rejected', ['accepted', ['rejected'], ['pending']], ['rejected']],
];

const RING = 37;

const polar = (angle: number, depth: number): [number, number] => [
  Math.round(Math.sin(angle) * depth * RING),
  Math.round(-Math.cos(angle) * depth * RING),
];

function stem({ x, depth }: HierarchyPointNode<Colony>, parent: HierarchyPointNode<Colony>): string {
  const bend = polar(parent.depth === 0 ? x : parent.x, depth - 0.5);
  return `M${polar(parent.x, parent.depth)}C${bend} ${polar(x, depth - 0.5)} ${polar(x, depth)}`;
}

export const Dish: FC = () => {
  const nodes = tree<Colony>()
    .size([2 * Math.PI, 1])
    .separation((a, b) => (a.parent === b.parent ? 1 : 1.3) / a.depth)(hierarchy(COLONY, ([, ...children]) => children))
    .descendants();
  return (
    <svg class="dish" viewBox="-182 -182 364 364" aria-hidden="true">
      <circle class="rim" r="180" />
      <circle class="agar" r="172" />
      {[1, 2, 3, 4].map((depth) => (
        <circle class="ring" r={depth * RING} />
      ))}
      {nodes.map(
        (node) =>
          node.parent && (
            <path class={node.data[0] === 'accepted' ? 'edge spine' : 'edge'} d={stem(node, node.parent)} />
          ),
      )}
      {nodes.map(({ x: angle, depth, data: [status] }) => {
        const [x, y] = polar(angle, depth);
        return <Mark status={status} x={x} y={y} />;
      })}
    </svg>
  );
};
