import type { FC } from 'hono/jsx';
import { type AreaView, Status } from '../../../schema/views.ts';
import { AREA_GUIDE } from '../../../tree/digest/areas.ts';
import { change, grouped } from '../format.ts';
import { versionLink } from '../links.ts';
import { Icon } from '../parts/status.tsx';

const AreaTile: FC<{ tree: string; area: AreaView }> = ({ tree, area }) => (
  <li class={area.verdict.toLowerCase().replace(' ', '-')}>
    <h3>{area.area}</h3>
    <p class="eyebrow">{area.verdict.toLowerCase()}</p>
    {area.versions === 0 ? (
      <p>{AREA_GUIDE[area.area]}</p>
    ) : (
      <ul>
        {Status.options
          .filter((status) => area[status] > 0)
          .map((status) => (
            <li>
              <Icon status={status} />
              {grouped(area[status])} {status}
            </li>
          ))}
      </ul>
    )}
    {area.best && (
      <p class="top">
        Best <a href={versionLink(tree, area.best.number)}>{area.best.number}</a>, {change(area.best.deltaBp)}
      </p>
    )}
  </li>
);

export const AreaMap: FC<{ tree: string; areas: AreaView[] }> = ({ tree, areas }) => (
  <ul class="areas">
    {areas.map((area) => (
      <AreaTile tree={tree} area={area} />
    ))}
  </ul>
);
