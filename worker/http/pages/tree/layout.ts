// Where each card of a drawing goes, and the lines between them.
import { hierarchy, tree } from 'd3-hierarchy';
import type { VersionView } from '../../../../schema/views.ts';
import type { Branch } from '../../../../tree/views/overview/fold.ts';

export const CARD = { width: 204, height: 46 };
const FOLD_WIDTH = 112;
const ROW = 58;
const MARGIN = 20;
/** The room between columns shrinks as they multiply, so that a drawing fills this width before it scrolls. */
const FULL_WIDTH = 1080;
const GAP = { least: 44, most: 96 };
const REPEAT_BULGE = 34;

/** `x` is its left edge and `y` its middle. */
export interface Card {
  branch: Branch<VersionView>;
  x: number;
  y: number;
  width: number;
}

export interface Drawing {
  width: number;
  height: number;
  /** Each parent comes just before its branches, which is the order that a keyboard visits them in. */
  cards: Card[];
  edges: { path: string; onSpine: boolean }[];
  repeats: string[];
  /** From each merge to its second parent, where both are drawn. */
  merges: string[];
}

const bend = (x0: number, y0: number, x1: number, y1: number): string =>
  `C${(x0 + x1) / 2} ${y0} ${(x0 + x1) / 2} ${y1} ${x1} ${y1}`;

const curve = (from: Card, to: Card): string =>
  `M${from.x + from.width} ${from.y}${bend(from.x + from.width, from.y, to.x, to.y)}`;

/** The height nearest `wanted` at which a level line clears all of these cards, and the tags above them. */
function laneAmong(cards: readonly Card[], wanted: number): number {
  const [above, below] = [CARD.height / 2 + 12, CARD.height / 2 + 4];
  const lanes = [wanted, ...cards.flatMap(({ y }) => [y - above, y + below])];
  const clear = lanes.filter((lane) => cards.every(({ y }) => lane <= y - above || lane >= y + below));
  return clear.sort((a, b) => Math.abs(a - wanted) - Math.abs(b - wanted))[0] ?? wanted;
}

/** It leaves each card `offset` below the middle, clear of the edges, and goes round the cards between them. */
function sidePath(ends: [Card, Card], offset: number, cards: readonly Card[]): string {
  const [left, right] = ends.toSorted((a, b) => a.x - b.x).map((card) => ({ ...card, y: card.y + offset }));
  if (!left || !right) return '';
  const x = left.x + left.width;
  if (left.x === right.x)
    return `M${x} ${left.y}C${x + REPEAT_BULGE} ${left.y} ${x + REPEAT_BULGE} ${right.y} ${x} ${right.y}`;
  const between = cards.filter((card) => card.x > left.x && card.x < right.x);
  if (between.length === 0) return curve(left, right);
  const lane = laneAmong(between, (left.y + right.y) / 2);
  const [from, to] = [x + GAP.least, right.x - GAP.least];
  return `M${x} ${left.y}${bend(x, left.y, from, lane)}H${to}${bend(to, lane, right.x, right.y)}`;
}

const widthOf = (branch: Branch<VersionView>): number => ('fold' in branch ? FOLD_WIDTH : CARD.width);

export function layOutTree(top: Branch<VersionView>): Drawing {
  const root = tree<Branch<VersionView>>()
    .nodeSize([ROW, 1])
    .separation(() => 1)(hierarchy(top));
  const nodes = root.descendants();
  const columns = Array.from({ length: root.height + 1 }, (_, depth) =>
    Math.max(...nodes.filter((node) => node.depth === depth).map((node) => widthOf(node.data))),
  );
  const before = (depth: number): number => columns.slice(0, depth).reduce((sum, width) => sum + width, 0);
  const spare = (FULL_WIDTH - 2 * MARGIN - before(columns.length)) / Math.max(1, root.height);
  const gap = Math.floor(Math.min(GAP.most, Math.max(GAP.least, spare)));
  const highest = Math.min(...nodes.map((node) => node.x)) - CARD.height / 2 - MARGIN;

  const cardOf = ({ data, depth, x }: typeof root): Card => ({
    branch: data,
    x: MARGIN + before(depth) + gap * depth,
    y: Math.round(x - highest),
    width: widthOf(data),
  });
  const cards: Card[] = [];
  root.eachBefore((node) => cards.push(cardOf(node)));
  const byId = new Map(cards.flatMap((card) => ('version' in card.branch ? [[card.branch.version.id, card]] : [])));
  const sidePaths = (field: 'repeatOf' | 'merges', offset: number): string[] =>
    cards.flatMap((card) => {
      const other = 'version' in card.branch && byId.get(card.branch.version[field] ?? '');
      return other ? [sidePath([card, other], offset, cards)] : [];
    });
  return {
    width: Math.max(...cards.map((card) => card.x + card.width)) + MARGIN + 8,
    height: Math.max(...cards.map((card) => card.y)) + CARD.height / 2 + MARGIN,
    cards,
    edges: root
      .links()
      .map(({ source, target }) => ({ path: curve(cardOf(source), cardOf(target)), onSpine: target.data.onSpine }))
      .sort((a, b) => Number(a.onSpine) - Number(b.onSpine)),
    repeats: sidePaths('repeatOf', 12),
    merges: sidePaths('merges', -12),
  };
}
