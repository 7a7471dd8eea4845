// One round's proposal: a merge that needs no model, or a model's change with its one repair turn.
import { type ErrorCode, PetriError } from '../../schema/errors.ts';
import { harnessId } from '../../schema/ids.ts';
import { applyPatch } from '../../schema/patch.ts';
import { oneLine } from '../../schema/text.ts';
import { parseProposal } from '../files/proposal.ts';
import type { RecordingContext } from '../live/recording.ts';
import { note } from '../print/output.ts';
import { draftMerge, type MergeDraft } from '../workspace/merge.ts';
import { tryWorkspace } from '../workspace/try.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { requireInBounds } from './bounds.ts';
import { type Aim, briefingOn, type Circumstances } from './briefing.ts';
import { Conversation } from './conversation.ts';
import { proposalCall } from './prompt.ts';
import { readProposed } from './reply.ts';
import type { RoundJournal } from './round-journal.ts';

/** A blocked workspace has a problem, and can still be submitted. */
export interface Suggestion {
  workspace?: Workspace;
  problem?: string;
}

/** The refusals that a better proposal would avoid. */
const REPAIRABLE: ErrorCode[] = ['bad-input', 'too-large', 'empty-patch', 'area-saturated', 'motif-exhausted'];

export function asProblem(error: unknown): { problem: string } {
  if (error instanceof PetriError && REPAIRABLE.includes(error.code)) return { problem: error.message };
  throw error;
}

export async function whyRepeated({ tree }: RecordingContext, workspace: Workspace): Promise<string | undefined> {
  const harness = harnessId(workspace.harness);
  const twin = (await tree.client.versions(tree.name)).find(
    (version) => version.harness === harness && version.parent === workspace.proposal.parent,
  );
  return twin && `${twin.number} has already made exactly this change (${twin.code}). Try another idea.`;
}

async function vet(context: RecordingContext, workspace: Workspace): Promise<Suggestion> {
  const trial = await tryWorkspace(context.session, workspace);
  const repeated = await whyRepeated(context, workspace);
  if (repeated) return { problem: repeated };
  return trial.outcome === 'blocked' ? { workspace, problem: `${trial.code}: ${trial.reason}` } : { workspace };
}

/** Has `unfinished` when a model could still make something of it. */
async function tryMerge(
  context: RecordingContext,
  aim: Aim,
  draft: MergeDraft,
): Promise<Suggestion & { unfinished?: string }> {
  const { sides, fields, harness, conflicts } = draft;
  if (conflicts.length > 0) return { unfinished: `Both sides changed the same lines of ${conflicts.join(', ')}.` };
  const hypothesis = `${sides[0].number} and ${sides[1].number} pass different tasks, so together they pass more than either.`;
  const proposal = { ...fields, hypothesis, proposer: aim.proposer };
  const vetted: Suggestion = await vet(context, { dir: fields.motif, proposal, harness }).catch(asProblem);
  return { ...vetted, unfinished: vetted.workspace && vetted.problem };
}

export async function askForProposal(
  context: RecordingContext,
  aim: Aim,
  journal: RoundJournal,
  circumstances: Circumstances,
): Promise<Suggestion> {
  const { tree } = context;
  const { parent, merges } = journal.saved.move;
  const draft = merges === undefined ? undefined : await draftMerge(tree.client, tree.name, { parent, merges });
  const merged = draft && (await tryMerge(context, aim, draft));
  if (merged && !merged.unfinished) return merged;

  const briefing = await briefingOn(tree, parent, aim, circumstances);
  const start = draft?.harness ?? briefing.files;
  const merge = draft && { other: draft.sides[1].number, problem: merged?.unfinished ?? '' };
  const call = journal.prompt(() => proposalCall({ ...briefing, files: start, merge }));
  const conversation = new Conversation(context, journal, call);

  /** Gives no `text` when a repair could not help. */
  async function turn(): Promise<Suggestion & { text?: string }> {
    const { text, stopReason } = await conversation.reply();
    const { proposer, metric } = aim;
    if (stopReason === 'refusal')
      return { problem: `${proposer} declined to propose: it stopped with refusal. ${oneLine(text, 300)}`.trim() };
    try {
      const { fields, files, remove } = readProposed(text, stopReason);
      const fixed = { proposer, metric, tree: tree.name, parent, merges };
      const proposal = parseProposal({ ...draft?.fields, ...fields, ...fixed }, 'The proposal');
      const harness = applyPatch(start, files, remove);
      if (tree.state.settings.commands) requireInBounds(briefing.files, harness, aim, start);
      return { text, ...(await vet(context, { dir: proposal.motif, proposal, harness })) };
    } catch (error) {
      return { text, ...asProblem(error) };
    }
  }

  const first = await turn();
  if (first.problem === undefined || first.text === undefined) return first;
  note(`Asking for a repair. ${oneLine(first.problem, 300)}`);
  conversation.askForRepair(first.text, first.problem);
  const second = await turn();
  return second.workspace || !first.workspace ? second : first;
}
