import { PetriError } from '../schema/errors.ts';
import { oneLine } from '../schema/text.ts';
import type { TreeListing } from '../schema/views.ts';

/** The tree that a request means when it names none. Among several, a guess would give another project's answer. */
export function onlyTree(trees: readonly TreeListing[], remedy = 'Name one as `tree`.'): string {
  const names = trees.map(({ tree }) => tree);
  const [first] = names;
  if (first === undefined)
    throw new PetriError('not-found', 'This ledger has no trees yet. `petri demo` or `petri init NAME` makes one.');
  if (names.length === 1) return first;
  throw new PetriError(
    'ambiguous',
    `This ledger has ${names.length} trees: ${oneLine(names.join(', '), 1000)}. ${remedy}`,
  );
}
