// Makes several rounds' proposals at once, under the command's one cap, and then submits them in turn.
import { isTurnedDown } from '../../model/failure.ts';
import { oneLine } from '../../schema/text.ts';
import type { VersionDetail } from '../../schema/views.ts';
import { numberOf } from '../../tree/rules/version.ts';
import type { RecordingContext } from '../live/recording.ts';
import { finishingCalls } from '../live/signals.ts';
import { note } from '../print/output.ts';
import { submitWorkspace } from '../workspace/submit.ts';
import { type Aim, nextMoves } from './briefing.ts';
import { askForProposal, asProblem, type Suggestion, whyRepeated } from './proposer.ts';
import { RoundJournal } from './round-journal.ts';
import type { Move } from './search.ts';

/** A round that submitted nothing has a problem in place of a version. */
export interface Round {
  version?: VersionDetail;
  problem?: string;
}

const SETBACKS_SHOWN = 3;

export class Rounds {
  /** How many have been started. */
  made = 0;
  readonly #context: RecordingContext;
  readonly #plan: Aim & { steps: number };
  readonly #unsubmitted: (Move & { after: number; problem: string })[] = [];

  constructor(context: RecordingContext, plan: Aim & { steps: number }) {
    this.#context = context;
    this.#plan = plan;
  }

  /** A round that fails with an error keeps its journal, and does not stop the others from being seen through. */
  async make(head: string, count: number, onRound: (round: Round) => Promise<void>): Promise<void> {
    const journals = await this.#open(head, count);
    try {
      const outcomes = await finishingCalls(this.#context.live, () =>
        Promise.allSettled(journals.map((journal, i) => this.#propose(journal, journals.slice(0, i)))),
      );
      for (const [i, journal] of journals.entries()) {
        const outcome = outcomes[i];
        if (outcome?.status === 'fulfilled') await onRound(await this.#submit(journal, outcome.value, i > 0));
        // The provider would refuse the same request in every later run.
        else if (isTurnedDown(outcome?.reason)) journal.end();
      }
      for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
    } finally {
      for (const journal of journals) journal.close();
    }
  }

  async #open(head: string, count: number): Promise<RoundJournal[]> {
    const { tree } = this.#context;
    const { origin } = tree.state;
    const resumed = RoundJournal.resume(origin, this.#plan, count);
    if (resumed.length > 0) return resumed;
    const moves = await nextMoves(tree, this.#plan, head, count, this.#unsubmitted);
    return moves.map((move) => RoundJournal.start(origin, this.#plan, move));
  }

  #propose(journal: RoundJournal, before: readonly RoundJournal[]): Promise<Suggestion> {
    const { move } = journal.saved;
    const { byId } = this.#context.tree.state;
    const names = [move.parent, move.merges].flatMap((id) => byId.get(id ?? '') ?? []).map(numberOf);
    const saved = journal.hasReplies ? ", with an earlier run's saved replies" : '';
    note(
      `Round ${++this.made} of ${this.#plan.steps}, ${move.merges ? 'merging' : 'from'} ${names.join(' and ')}${saved}.`,
    );
    return askForProposal(this.#context, this.#plan, journal, {
      setbacks: this.#unsubmitted.slice(-SETBACKS_SHOWN).map(({ problem }) => oneLine(problem, 600)),
      siblings: before.filter(({ saved: other }) => other.move.parent === move.parent && !other.move.merges).length,
    });
  }

  /** A version that is still blocked is submitted too: the digest then warns the next proposer. */
  async #submit(journal: RoundJournal, { workspace, problem = '' }: Suggestion, isLater: boolean): Promise<Round> {
    const { session, tree } = this.#context;
    // Another round of the batch may have made the same change since this one was checked.
    const repeated = workspace && isLater ? await whyRepeated(this.#context, workspace) : undefined;
    const round: Round =
      workspace && !repeated
        ? await submitWorkspace(session, workspace).then((version) => ({ version }), asProblem)
        : { problem: repeated ?? problem };
    journal.end();
    if (round.problem !== undefined)
      this.#unsubmitted.push({ ...journal.saved.move, after: tree.state.versions.length, problem: round.problem });
    return round;
  }
}
