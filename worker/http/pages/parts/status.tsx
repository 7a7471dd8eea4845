// Each status has a shape of its own as well as a colour.

import type { FC, PropsWithChildren } from 'hono/jsx';
import { Status, type Totals, type VersionView } from '../../../../schema/views.ts';
import { grouped } from '../../../../schema/words.ts';
import { codeWords } from '../../../../tree/views/explain.ts';
import type { Search } from '../../../../tree/views/listing.ts';
import { listLink } from '../links.ts';

/** Drawn once on a page, each around the origin, for `Mark` to use. */
export const Glyphs: FC = () => (
  <svg class="glyphs" aria-hidden="true">
    <defs>
      <g id="glyph-accepted">
        <circle class="solid" r="7.5" />
        <path class="cut" d="M-3.3 .2l2.3 2.4 4.3-5" />
      </g>
      <g id="glyph-rejected">
        <circle class="hollow" r="6.7" />
        <path class="line" d="M-2.5-2.5l5 5m0-5l-5 5" />
      </g>
      <g id="glyph-pending">
        <circle class="hollow" r="6.7" />
        <path class="solid" d="M0-6.7a6.7 6.7 0 0 1 0 13.4z" />
      </g>
      <g id="glyph-contested">
        <path class="solid" d="M0-8.5l8.5 8.5-8.5 8.5-8.5-8.5z" />
        <path class="cut" d="M0-3.6v3.8m0 3.2v.1" />
      </g>
      <g id="glyph-blocked">
        <rect class="solid" x="-6.5" y="-6.5" width="13" height="13" rx="2" />
        <path class="cut" d="M-3.2 0h6.4" />
      </g>
      <g id="glyph-withdrawn">
        <circle class="hollow" r="6.7" />
        <path class="line" d="M-4.5 4.5l9-9" />
      </g>
    </defs>
  </svg>
);

/** A status's shape, inside a drawing. */
export const Mark: FC<{ status: Status; x?: number | string; y?: number | string }> = ({ status, x, y }) => (
  <use class={`mark ${status}`} href={`#glyph-${status}`} x={x} y={y} />
);

/** A status's shape, beside its name in a line of text. */
const Icon: FC<{ status: Status }> = ({ status }) => (
  <svg class="icon" viewBox="-9 -9 18 18" aria-hidden="true">
    <Mark status={status} />
  </svg>
);

/** A word in the shape and colour of a status. */
export const Tone: FC<PropsWithChildren<{ status: Status; word: string }>> = ({ status, word, children }) => (
  <span class={`badge ${status}`}>
    <Icon status={status} />
    <b>{word}</b> {children}
  </span>
);

export const Badge: FC<{ version: Pick<VersionView, 'status' | 'code' | 'metric' | 'actor' | 'kind'> }> = ({
  version,
}) => (
  <Tone status={version.status} word={version.status}>
    <span>{codeWords(version)}</span>
  </Tone>
);

const MEANINGS: Record<Status, string> = {
  accepted: 'Other keys re-ran it, and it won',
  rejected: 'Other keys re-ran it, and it did not win',
  pending: 'It has no verdict: it lacks a check, replies, keys or a look',
  contested: 'A listed verifier got other results',
  blocked: 'Stopped by a guard before it had a score',
  withdrawn: 'Taken back by its author',
};

/** A link for each status that some version has. The counts are of the whole tree, so a search leaves them out. */
export const StatusLinks: FC<{ tree: string; totals: Totals; search?: Search }> = ({ tree, totals, search = {} }) => (
  <>
    {Status.options
      .filter((status) => totals[status] > 0 || status === search.status)
      .map((status) => (
        <li>
          <a
            href={listLink(tree, { ...search, status })}
            title={MEANINGS[status]}
            aria-current={status === search.status && 'page'}
          >
            <Icon status={status} />
            {status} {!search.q && <b>{grouped(totals[status])}</b>}
          </a>
        </li>
      ))}
  </>
);

/** A list item for each status that some version has. */
export const Counts: FC<{ totals: Totals }> = ({ totals }) => (
  <>
    {Status.options
      .filter((status) => totals[status] > 0)
      .map((status) => (
        <li>
          <Icon status={status} />
          {grouped(totals[status])} {status}
        </li>
      ))}
  </>
);
