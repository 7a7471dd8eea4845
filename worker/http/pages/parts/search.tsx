import type { FC } from 'hono/jsx';
import { oneLine } from '../../../../schema/text.ts';
import type { Search } from '../../../../tree/views/listing.ts';
import { listLink } from '../links.ts';

export const LONGEST_SEARCH = 200;

export const SearchForm: FC<{ tree: string } & Search> = ({ tree, q, status }) => (
  <search>
    <form class="search" action={listLink(tree)}>
      <input
        type="search"
        name="q"
        value={q && oneLine(q)}
        maxlength={LONGEST_SEARCH}
        placeholder="Number, status or words"
        aria-label="Find a version by its number, id, motif, status or words"
        autocapitalize="none"
      />
      {status && <input type="hidden" name="status" value={status} />}
      <button type="submit" class="button">
        Find
      </button>
    </form>
  </search>
);
