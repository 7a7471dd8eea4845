import type { FC } from 'hono/jsx';
import type { FrontierView, TreeView } from '../../../../schema/views.ts';
import { pairText } from '../../../../tree/views/frontier.ts';
import { SHOWN_FRONTIER } from '../../../../tree/views/overview/overview.ts';
import { Section } from '../parts/layout.tsx';
import { VersionList } from '../parts/versions.tsx';

export const Frontier: FC<{ tree: TreeView; frontier: FrontierView }> = ({ tree, frontier: { versions, merges } }) => {
  if (versions.length === 0) return null;
  const hidden = versions.length > SHOWN_FRONTIER ? ' These have the best scores.' : '';
  return (
    <Section
      id="frontier"
      title="Frontier"
      note={`Whatever their verdicts, no other version beats these on both score and cost.${hidden}`}
    >
      <VersionList tree={tree} versions={versions.slice(0, SHOWN_FRONTIER)} idPrefix="frontier" brief />
      {merges.map((pair) => (
        <p class="quiet pairing">Worth merging: {pairText(pair.parent.number, pair.merges.number, pair)}.</p>
      ))}
    </Section>
  );
};
