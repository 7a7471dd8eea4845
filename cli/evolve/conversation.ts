// The proposer's side of a round. A reply that the round's journal holds is never bought again.
import type { Answer } from '../../model/answer.ts';
import { Replies } from '../../model/replies.ts';
import type { Models } from '../../schema/settings.ts';
import type { ModelCall, ToolResult } from '../../schema/tape.ts';
import { Estimate } from '../live/estimate.ts';
import type { RecordingContext } from '../live/recording.ts';
import { waitingFor } from '../print/output.ts';
import { MOST_READS, repairCall } from './prompt.ts';
import { type RoundJournal, slotOfTurn } from './round-journal.ts';
import { runTool } from './tools.ts';

/** A model that has a role in the tree is reached at that role's endpoint. Any other has the role `proposer`. */
export function proposerRole({ model, models = [] }: Models, proposer: string): string {
  return (proposer !== model && models.find((named) => named.model === proposer)?.role) || 'proposer';
}

export class Conversation {
  readonly #context: RecordingContext;
  readonly #journal: RoundJournal;
  readonly #replies: Replies;
  #call: ModelCall;
  #turns = 0;
  #reads = 0;

  constructor(context: RecordingContext, journal: RoundJournal, call: ModelCall) {
    this.#context = context;
    this.#journal = journal;
    this.#replies = new Replies(context.live, { models: { model: journal.saved.proposer }, journal: journal.replies });
    this.#call = call;
  }

  /** Answers the model's tool calls until it stops making them, or makes more after it was told that none is left. */
  async reply(): Promise<Answer> {
    for (;;) {
      const answer = await this.#next();
      const { text: content, toolCalls, payload } = answer;
      if (!toolCalls || this.#reads > MOST_READS) return answer;
      const toolResults: ToolResult[] = [];
      for (const call of toolCalls) {
        const spent = { id: call.id, content: 'You have no reads left. Send your proposal.', isError: true } as const;
        toolResults.push(++this.#reads > MOST_READS ? spent : await runTool(this.#context.tree, call));
      }
      const messages: ModelCall['messages'] = [
        ...this.#call.messages,
        { role: 'assistant', content, toolCalls, payload },
        { role: 'user', content: '', toolResults },
      ];
      this.#call = { ...this.#call, messages };
    }
  }

  askForRepair(reply: string, problem: string): void {
    this.#call = repairCall(this.#call, reply, problem);
  }

  async #next(): Promise<Answer> {
    const { live, tree } = this.#context;
    const { proposer } = this.#journal.saved;
    if (!this.#journal.hasReplies) new Estimate(live).ofCalls({ model: proposer }, [{ call: this.#call }]);
    const role = proposerRole(tree.state.settings, proposer);
    return waitingFor(proposer, this.#replies.ask(this.#call, { role, ...slotOfTurn(this.#turns++) }));
  }
}
