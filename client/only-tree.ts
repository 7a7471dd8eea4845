import { PetriError } from '../schema/errors.ts';
import { oneLine } from '../schema/text.ts';
import type { PetriClient } from './client.ts';

/** The tree that a request means when it leaves out its `tree` field. */
export async function onlyTree(client: PetriClient): Promise<string> {
  const { url } = client.connection;
  const names = (await client.trees()).map(({ tree }) => tree);
  const [first] = names;
  if (first === undefined) throw new PetriError('not-found', `${url} has no trees yet.`);
  if (names.length === 1) return first;
  throw new PetriError(
    'ambiguous',
    `${url} has ${names.length} trees: ${oneLine(names.join(', '), 300)}. Name one as \`tree\`.`,
  );
}
