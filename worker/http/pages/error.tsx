import type { FC } from 'hono/jsx';
import type { PetriError } from '../../../schema/errors.ts';
import { TreeName } from '../../../schema/fields.ts';
import { treeLink, versionLink } from './links.ts';
import { Advice } from './parts/command.tsx';
import { Layout } from './parts/layout.tsx';
import type { Site } from './site.ts';

/** The versions that a refusal offers in place of the one asked for. */
const SUGGESTED = /(?<=[0-9a-f]{8} \()n\d+(?=\))|(?<=Did you mean )(?:head|root)/g;

export const ErrorPage: FC<{ site: Site; error: PetriError; tree?: string }> = ({ site, error, tree: asked }) => {
  const title = error.status === 404 ? 'Not found' : error.status < 500 ? 'That address is unclear' : 'Try again';
  const tree = error.message.startsWith('There is no tree') ? undefined : TreeName.safeParse(asked).data;
  return (
    <Layout site={site} title={title}>
      <header class="lead">
        <p class="eyebrow">Error {error.status}</p>
        <h1>{title}</h1>
        <p class="lede">
          <Advice site={site} tree={tree} text={error.message} />
        </p>
        <p class="buttons">
          {tree &&
            error.message.match(SUGGESTED)?.map((number) => (
              <a class="button primary" href={versionLink(tree, number)}>
                Open {number}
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
    </Layout>
  );
};
