// Chooses the part of a tree that one drawing shows. Whatever is left out lies behind a fold, which is a link.
import type { Status } from '../../../schema/views.ts';
import type { TreeState } from '../../rules/state.ts';
import { headOf } from '../../rules/survey.ts';
import type { Version } from '../../rules/version.ts';
import { numberOf } from '../../rules/version.ts';
import { lineage } from '../digest/history.ts';

/** Where a drawing starts: at a version, leaving out the first `skip` of its branches. */
export interface Window {
  from?: string;
  skip?: number;
}

export interface Fold extends Window {
  versions: number;
  /** Set when it stands for a stretch of the way to the head. */
  steps?: number;
}

export type Branch<Shown> = ({ version: Shown } | { fold: Fold }) & { onSpine: boolean; children: Branch<Shown>[] };

/** A small tree is drawn whole. A large one gets a drawing that fits on a screen or two. */
const SMALL_TREE = 40;
const SMALL = { versions: SMALL_TREE, fan: SMALL_TREE, liveFan: SMALL_TREE, depth: 12 };
const LARGE = { versions: 22, fan: 4, liveFan: 10, depth: 4 };

/** A branch is as alive as its liveliest version. At 0 it is dead, and is the first to be folded. */
const LIFE: Record<Status, number> = { contested: 3, pending: 2, accepted: 1, rejected: 0, blocked: 0, withdrawn: 0 };
const SPINE_LIFE = 4;

interface Node {
  version: Version;
  children: Node[];
  size: number;
  life: number;
}

interface Placed {
  node: Node;
  depth: number;
  /** How many of its branches, liveliest first, come before the first that is drawn. */
  skip: number;
  drawn: Placed[];
  /** The stretch of the spine that is folded just before it. */
  gap?: Fold;
}

function survey(state: TreeState, spine: readonly Version[]): Node[] {
  const onSpine = new Set(spine);
  const nodes = state.versions.map(
    (version): Node => ({
      version,
      children: [],
      size: 1,
      life: onSpine.has(version) ? SPINE_LIFE : LIFE[version.status],
    }),
  );
  // A child follows its parent in the log, so going backwards meets every branch whole, and the newest first.
  for (const node of nodes.toReversed()) {
    node.children.sort((a, b) => b.life - a.life);
    const parent = node.version.parent && nodes[node.version.parent.index];
    if (!parent) continue;
    parent.children.push(node);
    parent.size += node.size;
    parent.life = Math.max(parent.life, node.life);
  }
  return nodes;
}

const undrawn = ({ node, skip, drawn }: Placed): Node[] => node.children.slice(skip + drawn.length);

/** Adds the liveliest branch that fits, until the drawing is full. `opened` is the version whose fold was opened. */
function grow(placed: Placed[], limits: typeof LARGE, opened: Placed | undefined): void {
  const offer = (parent: Placed): { parent: Placed; node: Node; rank: number }[] => {
    const count = parent.drawn.length;
    const node = parent.node.children[parent.skip + count];
    if (!node || parent.depth >= limits.depth) return [];
    // Someone who opens a fold has come for its branches, dead or not.
    if (parent === opened) return [{ parent, node, rank: count < limits.liveFan ? SPINE_LIFE : node.life }];
    return count < (node.life > 0 ? limits.liveFan : limits.fan) ? [{ parent, node, rank: node.life }] : [];
  };
  while (placed.length < limits.versions) {
    const [best] = placed.flatMap(offer).sort((a, b) => b.rank - a.rank || b.parent.node.life - a.parent.node.life);
    if (!best) return;
    const child = { node: best.node, depth: best.parent.depth + 1, skip: 0, drawn: [] };
    best.parent.drawn.push(child);
    placed.push(child);
  }
}

function branchOf<Shown>(at: Placed, show: (version: Version) => Shown): Branch<Shown> {
  const children = at.drawn
    .toSorted((a, b) => a.node.version.index - b.node.version.index)
    .map((child) => branchOf(child, show));
  const versions = undrawn(at).reduce((sum, node) => sum + node.size, 0);
  if (versions > 0) {
    const fold = { from: numberOf(at.node.version), skip: at.skip + at.drawn.length, versions };
    children.push({ fold, onSpine: undrawn(at)[0]?.life === SPINE_LIFE, children: [] });
  }
  const branch = { version: show(at.node.version), onSpine: at.node.life === SPINE_LIFE, children };
  return at.gap ? { fold: at.gap, onSpine: true, children: [branch] } : branch;
}

/** Without `from`, it starts at the root and always reaches the head. */
export function foldTree<Shown>(
  state: TreeState,
  from: Version | undefined,
  skip: number,
  show: (version: Version) => Shown,
): Branch<Shown> | undefined {
  const spine = lineage(headOf(state)).reverse();
  const nodes = survey(state, spine);
  const nodeOf = (version: Version | undefined): Node | undefined => version && nodes[version.index];
  const node = nodeOf(from ?? state.root);
  if (!node) return undefined;

  const limits = node.size <= SMALL_TREE ? SMALL : LARGE;
  const top: Placed = { node, depth: 0, skip: from ? skip : 0, drawn: [] };
  const placed = [top];
  const first = nodeOf(spine[1]);
  const resumed = nodeOf(spine.at(-2));
  if (!from && spine.length > limits.depth && first && resumed) {
    const gap = { from: numberOf(first.version), versions: first.size - resumed.size, steps: spine.length - 3 };
    const after = { node: resumed, depth: 2, skip: 0, drawn: [], gap };
    top.drawn.push(after);
    placed.push(after);
  }
  grow(placed, limits, from && top);
  return branchOf(top, show);
}
