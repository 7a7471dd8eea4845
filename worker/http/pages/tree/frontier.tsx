import type { FC } from 'hono/jsx';
import type { FrontierView } from '../../../../schema/views.ts';
import { pairText } from '../../../../tree/views/frontier.ts';
import { SHOWN_FRONTIER } from '../../../../tree/views/overview/overview.ts';
import { Section } from '../parts/layout.tsx';
import { VersionList } from '../parts/versions.tsx';

export const Frontier: FC<{ frontier: FrontierView }> = ({ frontier: { versions, merges } }) => {
  if (versions.length === 0) return null;
  const hidden = versions.length > SHOWN_FRONTIER ? ' These have the best scores.' : '';
  return (
    <Section id="frontier" title="Frontier" note={`No other version beats these on both score and cost.${hidden}`}>
      <VersionList versions={versions.slice(0, SHOWN_FRONTIER)} idPrefix="frontier" />
      {merges.map((pair) => (
        <p class="quiet pairing">Worth merging: {pairText(pair.parent.number, pair.merges.number, pair)}.</p>
      ))}
    </Section>
  );
};
