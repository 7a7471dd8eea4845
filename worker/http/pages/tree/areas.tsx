import type { FC } from 'hono/jsx';
import type { AreaView, TreeView } from '../../../../schema/views.ts';
import { changeText } from '../../../../tree/views/change.ts';
import { areaGuide } from '../../../../tree/views/digest/areas.ts';
import { versionLink } from '../links.ts';
import { Counts } from '../parts/status.tsx';

const AreaTile: FC<{ tree: TreeView; area: AreaView }> = ({ tree, area }) => (
  <li class={area.verdict.toLowerCase().replace(' ', '-')}>
    <h3>{area.area}</h3>
    <p class="eyebrow">{area.verdict.toLowerCase()}</p>
    {area.versions === 0 ? (
      <p>{areaGuide(area.area, tree)}</p>
    ) : (
      <ul>
        <Counts totals={area} />
      </ul>
    )}
    {area.undecided && <p>{area.undecided} of the rejected did not fail</p>}
    {area.earlier && (
      <p>
        Won {area.earlier.wins} of {area.earlier.tried} in earlier trees
      </p>
    )}
    {area.best && (
      <p class="top">
        Best change: <a href={versionLink(tree.tree, area.best.number)}>{area.best.number}</a>, {changeText(area.best)}
      </p>
    )}
  </li>
);

export const AreaMap: FC<{ tree: TreeView; areas: AreaView[] }> = ({ tree, areas }) => (
  <ul class="areas">
    {areas.map((area) => (
      <AreaTile tree={tree} area={area} />
    ))}
  </ul>
);
