// One proposal from a model, with its one repair turn.
import { type ErrorCode, PetriError } from '../../schema/errors.ts';
import type { Metric } from '../../schema/fields.ts';
import { harnessId } from '../../schema/ids.ts';
import { type Models, patchLimits, SAMPLE_MODEL } from '../../schema/settings.ts';
import type { ModelCall } from '../../schema/tape.ts';
import { oneLine } from '../../schema/text.ts';
import type { VersionDetail } from '../../schema/views.ts';
import { applyPatch } from '../../tree/rules/patch.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import { parseProposal } from '../files/proposal.ts';
import { Estimate } from '../live/estimate.ts';
import type { RecordingContext } from '../live/recording.ts';
import { note, waitingFor } from '../print/output.ts';
import { tryWorkspace } from '../workspace/try.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { type Briefing, proposalCall, repairCall, SHOWN_TRACES } from './prompt.ts';
import { readProposed } from './reply.ts';

export interface Aim {
  proposer: string;
  metric: Metric;
}

/** A blocked workspace has a problem, and can still be submitted. */
export interface Suggestion {
  workspace?: Workspace;
  problem?: string;
}

/** The refusals that a better proposal would avoid. */
const REPAIRABLE: ErrorCode[] = ['bad-input', 'too-large', 'empty-patch', 'area-saturated', 'motif-exhausted'];

/** A model that has a role in the tree is reached at that role's endpoint. Any other has the role `proposer`. */
export function proposerRole({ model, models = [] }: Models, proposer: string): string {
  return (proposer !== model && models.find((named) => named.model === proposer)?.role) || 'proposer';
}

export async function briefingOn(
  { client, name, state }: AuditedTree,
  head: VersionDetail,
  metric: Metric,
  setbacks: readonly string[] = [],
): Promise<Briefing> {
  const worst = head.failures.toSorted((a, b) => b.failedRuns - a.failedRuns).slice(0, SHOWN_TRACES);
  const [{ text: digest }, files, traces] = await Promise.all([
    client.digest(name),
    client.files(name, head.id),
    Promise.all(worst.map(({ trace }) => client.trace(trace))),
  ]);
  const recordable = state.settings.model !== SAMPLE_MODEL;
  return {
    digest,
    head: head.number,
    files,
    traces,
    metric,
    recordable,
    setbacks,
    limits: patchLimits(state.settings.policy),
    engine: state.settings.engine,
  };
}

async function vet({ session, tree }: RecordingContext, workspace: Workspace): Promise<Suggestion> {
  const trial = await tryWorkspace(session, workspace);
  const harness = harnessId(workspace.harness);
  const twin = (await tree.client.versions(tree.name)).find(
    (version) => version.harness === harness && version.parent === workspace.proposal.parent,
  );
  if (twin) return { problem: `${twin.number} has already made exactly this change (${twin.code}). Try another idea.` };
  return trial.outcome === 'blocked' ? { workspace, problem: `${trial.code}: ${trial.reason}` } : { workspace };
}

export async function askForProposal(
  context: RecordingContext,
  aim: Aim,
  parent: string,
  briefing: Briefing,
): Promise<Suggestion> {
  const { tree, live } = context;
  const role = proposerRole(tree.state.settings, aim.proposer);

  /** Gives no `text` when a repair could not help. */
  async function turn(call: ModelCall): Promise<Suggestion & { text?: string }> {
    const { text, stopReason } = await waitingFor(aim.proposer, live.ask(aim.proposer, call, { role }));
    if (stopReason === 'refusal')
      return { problem: `${aim.proposer} declined to propose: it stopped with refusal. ${oneLine(text, 300)}`.trim() };
    try {
      const { fields, files, remove } = readProposed(text, stopReason);
      const proposal = parseProposal({ ...fields, ...aim, tree: tree.name, parent }, 'The proposal');
      const harness = applyPatch(briefing.files, files, remove);
      return { text, ...(await vet(context, { dir: proposal.motif, proposal, harness })) };
    } catch (error) {
      if (error instanceof PetriError && REPAIRABLE.includes(error.code)) return { text, problem: error.message };
      throw error;
    }
  }

  const call = proposalCall(briefing);
  new Estimate(live).ofCalls({ model: aim.proposer }, [{ call }]);
  const first = await turn(call);
  if (first.problem === undefined || first.text === undefined) return first;
  note(`Asking for a repair. ${oneLine(first.problem, 300)}`);
  const second = await turn(repairCall(call, first.text, first.problem));
  return second.workspace || !first.workspace ? second : first;
}
