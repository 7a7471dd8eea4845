// Chooses the next rounds, and gathers what the proposer is told in each.
import type { Metric } from '../../schema/fields.ts';
import { patchLimits, SAMPLE_MODEL } from '../../schema/settings.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import { type Briefing, SHOWN_TRACES } from './prompt.ts';
import { chooseMoves, type Leads, type Move, NO_LEADS } from './search.ts';
import { READ_TOOLS } from './tools.ts';

export interface Aim {
  proposer: string;
  metric: Metric;
  tools: boolean;
  headOnly?: boolean;
}

/** What a round knows that the tree does not. */
export type Circumstances = Pick<Briefing, 'setbacks' | 'siblings'>;

/** Being best on a task says nothing about cost. */
async function leadsOf({ client, name }: AuditedTree, { metric, headOnly }: Aim): Promise<Leads> {
  return headOnly || metric === 'tokens' ? NO_LEADS : client.frontier(name);
}

/** `unsubmitted` are this command's rounds that left no version, each with how many versions came before it. */
export async function nextMoves(
  tree: AuditedTree,
  aim: Aim,
  head: string,
  count: number,
  unsubmitted: readonly (Move & { after: number })[] = [],
): Promise<Move[]> {
  const made = tree.state.versions.flatMap(({ parent, merges, index }) => [
    ...(parent ? [{ parent: parent.id, merges: merges?.id }] : []),
    ...unsubmitted.filter(({ after }) => after === index + 1),
  ]);
  return chooseMoves(await leadsOf(tree, aim), head, made, count);
}

export async function briefingOn(
  { client, name, state }: AuditedTree,
  parent: string,
  { metric, tools }: Aim,
  circumstances: Circumstances = { setbacks: [], siblings: 0 },
): Promise<Briefing> {
  const { number, failures } = await client.version(name, parent);
  const worst = failures.toSorted((a, b) => b.failedRuns - a.failedRuns).slice(0, SHOWN_TRACES);
  const [{ text: digest }, files, traces] = await Promise.all([
    client.digest(name),
    client.files(name, parent),
    Promise.all(worst.map(({ trace }) => client.trace(trace))),
  ]);
  return {
    digest,
    parent: number,
    files,
    traces,
    metric,
    tools: tools ? READ_TOOLS : undefined,
    recordable: state.settings.model !== SAMPLE_MODEL,
    ...circumstances,
    limits: patchLimits(state.settings.policy),
    engine: state.settings.engine,
  };
}
