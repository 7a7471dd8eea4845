import type { Entry } from '../../schema/envelope.ts';
import { type ObjectSource, readVersionFiles } from '../../schema/objects.ts';
import { baselineUnder } from '../rules/acceptance.ts';
import type { TreeState } from '../rules/state.ts';
import { scoreOf } from '../rules/version.ts';

/**
 * A version is inspected against its parent's files and its baseline's report, which may lie far back in a long log.
 * Asked for together, they cost a batched source a few round trips, and not a few for each version.
 */
export async function readAhead(state: TreeState, entries: readonly Entry[], source: ObjectSource): Promise<void> {
  const named = entries.flatMap(({ envelope: { body } }) =>
    body.type === 'NodeSubmitted' ? (state.byId.get(body.parent) ?? []) : [],
  );
  const parents = [...new Set(named)];
  const reports = parents.flatMap((parent) => scoreOf(baselineUnder(state, parent))?.report ?? []);
  // An object that is missing or altered is reported when its entry is inspected.
  await Promise.allSettled([
    ...parents.map(({ id }) => readVersionFiles(source, id)),
    ...reports.map((id) => source(id)),
  ]);
}
