// What a command says that it will spend, before it calls and again once it knows better.
import { type Cost, capText, costOf, costText, tokensOf, totalOf } from '../../model/cap.ts';
import type { LiveModel } from '../../model/model.ts';
import type { MissingReply } from '../../sandbox/api.ts';
import { type Models, modelFor } from '../../schema/settings.ts';
import { estimateInputTokens } from '../../schema/tape.ts';
import { plural } from '../../schema/words.ts';
import { note } from '../print/output.ts';

/** A guess at a reply's length, for a model that has not replied yet. */
const USUAL_OUTPUT_TOKENS = 1000;

/** An estimate is given again when a new one is this many times as large. */
const WORTH_REVISING = 1.5;

export class Estimate {
  readonly #live: LiveModel;
  #tokens = 0;
  #hasMeasured = false;

  constructor(live: LiveModel) {
    this.#live = live;
  }

  /** From the calls that are known so far. */
  ofCalls(models: Models, calls: readonly Pick<MissingReply, 'call' | 'role'>[]): Cost {
    const { replies, spent, cap } = this.#live;
    const usual = replies > 0 ? Math.ceil(spent.outputTokens / replies) : USUAL_OUTPUT_TOKENS;
    const cost = totalOf(
      calls.map(({ call, role }) => {
        const billed = { inputTokens: estimateInputTokens(call), outputTokens: Math.min(usual, call.maxTokens) };
        return costOf(modelFor(models, role), billed, cap);
      }),
    );
    const called = [...new Set(calls.map(({ role }) => modelFor(models, role)))].join(' and ') || models.model;
    const soFar = replies > 0 ? `, and ${costText(spent)} are spent` : '';
    this.#tokens = tokensOf(cost);
    note(
      `Estimate: at least ${plural(calls.length, 'call')} to ${called}, about ${costText(cost)} if a reply takes ${usual}. The cap is ${capText(cap)}${soFar}.`,
    );
    return cost;
  }

  /** A loop's later turns are most of its cost, and only a run to its end shows them. */
  revise(cost: Cost, basis: string): void {
    if (tokensOf(cost) <= this.#tokens * WORTH_REVISING) return;
    this.#tokens = tokensOf(cost);
    note(`Revised estimate: about ${costText(cost)}, going by ${basis}.`);
  }

  /** Takes the cost of each task as it ends. The first that cost anything stands for all `tasks`. */
  afterTask(cost: Cost, tasks: number): void {
    if (this.#hasMeasured || tokensOf(cost) === 0) return;
    this.#hasMeasured = true;
    this.revise(totalOf([cost], tasks), 'the first task');
  }
}
