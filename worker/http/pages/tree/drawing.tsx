import type { FC } from 'hono/jsx';
import { oneLine } from '../../../../schema/text.ts';
import type { TreeView, VersionView } from '../../../../schema/views.ts';
import { grouped, percent, percentChange, plural } from '../../../../schema/words.ts';
import { codeWords, outcomeOf } from '../../../../tree/views/explain.ts';
import type { Branch, Fold } from '../../../../tree/views/overview/fold.ts';
import { effectOf } from '../format.ts';
import { branchLink, versionLink } from '../links.ts';
import { Scroller } from '../parts/layout.tsx';
import { Mark, StatusLinks } from '../parts/status.tsx';
import { tagsOf } from '../parts/versions.tsx';
import { CARD, type Card, layOutTree } from './layout.ts';

const MOTIF_CHARACTERS = 20;
const COST_WIDTH = 74;

/** A drawing no wider than this shrinks a little to fit a desktop. */
const FITS = 1450;

function describe(version: VersionView): string {
  const effect = effectOf(version);
  return [
    `${version.number} ${version.motif}: ${version.status}, ${codeWords(version)}`,
    ...(effect ? [`${effect.change}; ${effect.flips}; 95% interval ${effect.interval}`] : []),
    oneLine(version.hypothesis),
  ].join('\n');
}

/** A version that aims at cost shows its change in cost, above its score. */
const costOf = ({ metric, parent, tokenDeltaBp }: VersionView): string | undefined =>
  metric === 'tokens' && parent !== 'root' && tokenDeltaBp !== undefined
    ? `${percentChange(tokenDeltaBp)} cost`
    : undefined;

const Tag: FC<{ text: string }> = ({ text }) => {
  const width = 14 + text.length * 6.2;
  return (
    <g class="tag" transform={`translate(${CARD.width - 10 - width} -7)`}>
      <rect width={width} height="14" rx="7" />
      <text class="tag-text" x={width / 2} y="10.5">
        {text}
      </text>
    </g>
  );
};

const VersionCard: FC<{ card: Card; version: VersionView; tags: string[] }> = ({ card, version, tags }) => {
  const { tree, number, status, code, scoreBp, motif = '' } = version;
  const cost = costOf(version);
  const isHead = tags.includes('head');
  const tag = tags.join(', ');
  return (
    <a id={`card-${number}`} class={`node ${status}${isHead ? ' head' : ''}`} href={versionLink(tree, number)}>
      <title>{describe(version)}</title>
      <g transform={`translate(${card.x} ${card.y - CARD.height / 2})`}>
        <rect class="box" width={CARD.width} height={CARD.height} rx="9" />
        <Mark status={status} x={19} y={CARD.height / 2} />
        {/* An inner drawing clips a motif of wide letters. */}
        <svg x="35" width={CARD.width - 41 - (cost ? COST_WIDTH : 0)} height={CARD.height} role="presentation">
          <text class="motif" y="20">
            {oneLine(motif, cost ? MOTIF_CHARACTERS / 2 + 1 : MOTIF_CHARACTERS)}
          </text>
        </svg>
        {cost && (
          <text class="amount" x={CARD.width - 10} y="20">
            {cost}
          </text>
        )}
        <text x="35" y="36">
          {number} {code === 'NOT_SCORED' ? 'not scored' : outcomeOf(version)}
        </text>
        <text class="amount" x={CARD.width - 10} y="36">
          {scoreBp !== undefined && percent(scoreBp)}
        </text>
        {tag && <Tag text={tag} />}
      </g>
    </a>
  );
};

const FoldCard: FC<{ card: Card; fold: Fold; tree: string }> = ({ card: { x, y, width }, fold, tree }) => (
  <a id={`fold-${fold.from}`} class="node fold" href={branchLink(tree, fold)}>
    <title>{`Unfold ${plural(fold.versions, 'version')} from ${fold.from}`}</title>
    <rect class="box" x={x} y={y - 22} width={width} height="44" rx="22" />
    <text x={x + width / 2} y={y + 4}>
      {fold.steps ? `${plural(fold.steps, 'step')} …` : `+${grouped(fold.versions)} folded`}
    </text>
  </a>
);

export const TreeDrawing: FC<{ tree: TreeView; branch: Branch<VersionView> }> = ({ tree, branch }) => {
  const { width, height, cards, edges, repeats, merges } = layOutTree(branch);
  return (
    <div class="card">
      <Scroller class={width <= FITS ? 'drawing fits' : 'drawing'} label="The tree of versions">
        {/* biome-ignore lint/a11y/noSvgWithoutTitle: its box names it, and each link in it has a title. */}
        <svg viewBox={`0 0 ${width} ${height}`} width={width} height={height}>
          {edges.map(({ path, onSpine }) => (
            <path class={onSpine ? 'edge spine' : 'edge'} d={path} />
          ))}
          {repeats.map((path) => (
            <path class="edge repeat" d={path} />
          ))}
          {merges.map((path) => (
            <path class="edge merge" d={path} />
          ))}
          {cards.map((card) =>
            'fold' in card.branch ? (
              <FoldCard card={card} fold={card.branch.fold} tree={tree.tree} />
            ) : (
              <VersionCard card={card} version={card.branch.version} tags={tagsOf(card.branch.version, tree)} />
            ),
          )}
        </svg>
      </Scroller>
      <ul class="legend" aria-label="Legend">
        <StatusLinks tree={tree.tree} totals={tree.totals} />
        {[
          ['spine', 'way to the head'],
          ...(repeats.length > 0 ? [['repeat', 'same harness again']] : []),
          ...(merges.length > 0 ? [['merge', 'second parent of a merge']] : []),
        ].map(([kind, meaning]) => (
          <li>
            <svg class="sample" viewBox="0 0 24 8" aria-hidden="true">
              <path class={`edge ${kind}`} d="M2 4h20" />
            </svg>
            {meaning}
          </li>
        ))}
      </ul>
    </div>
  );
};
