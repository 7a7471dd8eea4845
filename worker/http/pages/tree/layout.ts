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

function curve(from: Card, to: Card): string {
  const start = from.x + from.width;
  const middle = (start + to.x) / 2;
  return `M${start} ${from.y}C${middle} ${from.y} ${middle} ${to.y} ${to.x} ${to.y}`;
}

/** It leaves each card `offset` below the middle, clear of the edges. */
function sidePath(one: Card, other: Card, offset: number): string {
  const [left, right] = (one.x <= other.x ? [one, other] : [other, one]).map((card) => ({
    ...card,
    y: card.y + offset,
  }));
  if (!left || !right) return '';
  if (left.x < right.x) return curve(left, right);
  const x = left.x + left.width;
  return `M${x} ${left.y}C${x + REPEAT_BULGE} ${left.y} ${x + REPEAT_BULGE} ${right.y} ${x} ${right.y}`;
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
      return other ? [sidePath(card, other, offset)] : [];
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
