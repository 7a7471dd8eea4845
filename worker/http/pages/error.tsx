import type { FC } from 'hono/jsx';
import { PetriError } from '../../../schema/errors.ts';
import { treeLink } from './links.ts';
import { Advice } from './parts/command.tsx';
import { Layout } from './parts/layout.tsx';
import { SearchForm } from './parts/search.tsx';
import type { Site } from './site.ts';

export type Suggestion = [label: string, href: string];

/** A refusal whose page knows the places that its address may have meant. */
export class Misdirected extends PetriError {
  readonly suggestions: Suggestion[];

  constructor({ code, message }: PetriError, suggestions: Suggestion[]) {
    super(code, message);
    this.suggestions = suggestions;
  }
}

interface Shown {
  site: Site;
  error: PetriError;
  /** The tree that the address names, if it exists. */
  tree: string | undefined;
  suggestions: Suggestion[];
}

function titleOf({ code, status }: PetriError): string {
  if (code === 'ambiguous') return 'Which version?';
  if (status === 404) return 'Not found';
  return status === 429 || status >= 500 ? 'Try again' : 'That address is unclear';
}

export const ErrorPage: FC<Shown> = ({ site, error, tree, suggestions }) => (
  <Layout site={site} title={titleOf(error)}>
    <header class="lead">
      <p class="eyebrow">Error {error.status}</p>
      <h1>{titleOf(error)}</h1>
      <p class="lede">
        <Advice site={site} tree={tree} text={error.message} />
      </p>
      <p class="buttons">
        {suggestions.map(([label, href]) => (
          <a class="button primary" href={href}>
            {label}
          </a>
        ))}
        {tree && (
          <a class="button" href={treeLink(tree)}>
            Back to {tree}
          </a>
        )}
        <a class="button" href="/">
          All trees
        </a>
      </p>
    </header>
    {tree && (
      <div class="tools">
        <SearchForm tree={tree} />
      </div>
    )}
  </Layout>
);
