// What a comparison will cost, said before it pays for anything. It walks each task's trials on the kept replies alone,
// up to the first reply that is lacking.

import { judgeCall } from '../../bench/scorers/judge.ts';
import type { Scorer } from '../../bench/trial.ts';
import { type Cap, type Cost, capText, costOf, fits, tokensOf, totalOf } from '../../model/cap.ts';
import type { LiveModel } from '../../model/model.ts';
import { unanswered } from '../../model/replies.ts';
import type { ReplySource } from '../../model/tape.ts';
import { mapConcurrently } from '../../schema/concurrent.ts';
import { type Models, modelFor } from '../../schema/settings.ts';
import { estimateInputTokens, type MissingReply, type ModelCall } from '../../schema/tape.ts';
import { counted, grouped } from '../../schema/words.ts';
import { compareRule, type Result } from '../../stats/rule.ts';
import { sum } from '../../stats/statistics.ts';
import { dollars } from '../../tree/views/costs.ts';
import type { SideReplies, TaskReplies } from './kept.ts';
import { scorerOf } from './outcomes.ts';
import type { Plan } from './plan.ts';
import type { AnyTask, Trials } from './sides.ts';

export interface Walker {
  models: Models;
  trials: Trials;
  replies: SideReplies;
}

/** Stops a trial at replies that would have to be bought. It is no `Error`, since thousands may be thrown. */
class Lack {
  readonly slots: MissingReply[];
  readonly models: Models;

  constructor(slots: MissingReply[], models: Models) {
    this.slots = slots;
    this.models = models;
  }
}

const orLack =
  ({ held }: TaskReplies, models: Models): ReplySource =>
  async (slots) => {
    const replies = await held(slots);
    const lacking = unanswered(slots, replies);
    if (lacking.length > 0) throw new Lack(lacking, models);
    return replies;
  };

/** A call that is lacking in run `from` of a task, and so in every later run. */
interface Due {
  model: string;
  inputTokens: number;
  maxTokens: number;
  from: number;
}

interface Survey {
  due: Due[];
  /** The trials that are kept whole, and the replies that they took. */
  trials: number;
  replies: number;
  outputTokens: number;
}

const UNSCORED: Scorer<AnyTask> = { score: async () => ({ scoreBp: 0 }) };

async function surveyTask(plan: Plan, task: AnyTask, walkers: readonly Walker[], survey: Survey): Promise<void> {
  const judged = task.format === 'text' && task.scorer === 'judge' ? task : undefined;
  const shared = new Set<string>();
  for (const { models, trials, replies } of walkers) {
    const graded = judged && replies.judge?.(task);
    const scorer =
      graded && plan.judge
        ? scorerOf(plan, { model: plan.judge.model, replies: orLack(graded, plan.judge), isKept: graded.isKept })
        : UNSCORED;
    const side = trials(scorer, orLack(replies.own(task), models));
    let from = 0;
    const add = (model: string, call: ModelCall): number =>
      survey.due.push({ model, inputTokens: estimateInputTokens(call), maxTokens: call.maxTokens, from });
    try {
      for (; from < plan.runs; from++) {
        const calls = (await side(task, [from])).flatMap(({ trial }) =>
          trial.transcript.filter((e) => e.type === 'call'),
        );
        survey.trials++;
        survey.replies += calls.length;
        survey.outputTokens += sum(calls.map(({ outputTokens }) => outputTokens));
      }
    } catch (lack) {
      if (!(lack instanceof Lack)) throw lack;
      const slots = lack.slots.filter(({ request }) => plan.fresh || !shared.has(request));
      for (const { request, role, call } of slots) {
        shared.add(request);
        add(modelFor(lack.models, role), call);
      }
      if (judged && plan.judge && slots.length > 0 && lack.models !== plan.judge)
        add(plan.judge.model, judgeCall(judged, ''));
    }
  }
}

interface Amount {
  calls: number;
  cost: Cost;
}

function amountOf(due: readonly Due[], runs: number, usualOutput: number, cap: Cap): Amount {
  const times = ({ from }: Due): number => Math.max(0, runs - from);
  const costs = due.map((call) => {
    const billed = { inputTokens: call.inputTokens, outputTokens: Math.min(usualOutput, call.maxTokens) };
    return totalOf([costOf(call.model, billed, cap)], times(call));
  });
  return { calls: sum(due.map(times)), cost: totalOf(costs) };
}

/** A guess at a reply's length, when none is kept to go by. */
const USUAL_OUTPUT_TOKENS = { text: 200, code: 1000 };

/** The estimate is weighed again after this many trials, and given again if they took this many times as much. */
const TRIALS_TO_MEASURE = 16;
const WORTH_REVISING = 1.5;

export class Estimate {
  readonly #plan: Plan;
  readonly #tasks: readonly AnyTask[];
  readonly #walkers: readonly Walker[];
  readonly #live: LiveModel;
  readonly #note: (message: string) => void;
  /** Once it has been given: the tokens that it took a trial to use. */
  #given: Promise<number> | undefined;
  readonly #measured: number[] = [];

  constructor(plan: Plan, tasks: AnyTask[], walkers: Walker[], live: LiveModel, note: (message: string) => void) {
    this.#plan = plan;
    this.#tasks = tasks;
    this.#walkers = walkers;
    this.#live = live;
    this.#note = note;
  }

  /** A source that buys nothing until the estimate is given. A comparison that lacks no reply gets none. */
  before({ source, held }: TaskReplies): ReplySource {
    return async (slots) => {
      if (!this.#given) {
        const replies = await held(slots);
        const [lacking] = unanswered(slots, replies);
        if (!lacking) return replies;
        this.#given ??= this.#give(lacking.run);
      }
      await this.#given;
      return source(slots);
    };
  }

  /** A loop's later turns and a model's thinking are most of their cost, and only finished trials show them. */
  async revise(results: readonly Result[]): Promise<void> {
    const measured = this.#measured;
    if (!this.#given || measured.length >= TRIALS_TO_MEASURE) return;
    measured.push(...results.map(({ inputTokens, outputTokens }) => inputTokens + outputTokens));
    if (measured.length < TRIALS_TO_MEASURE) return;
    const tokens = Math.round(sum(measured) / measured.length);
    const times = Number((tokens / (await this.#given)).toPrecision(2));
    if (times > WORTH_REVISING)
      this.#note(`Revised estimate: a trial takes about ${grouped(tokens)} tokens, so expect ${times} times as much.`);
  }

  async #give(run: number): Promise<number> {
    const [plan, tasks, { cap, concurrency }] = [this.#plan, this.#tasks, this.#live];
    const survey: Survey = { due: [], trials: 0, replies: 0, outputTokens: 0 };
    await mapConcurrently(tasks, concurrency, (task) => surveyTask(plan, task, this.#walkers, survey));
    const guess = USUAL_OUTPUT_TOKENS[tasks.every(({ format }) => format === 'text') ? 'text' : 'code'];
    const usual = survey.replies > 0 ? Math.ceil(survey.outputTokens / survey.replies) : guess;
    const round = plan.shard ? undefined : compareRule(plan.runs).rounds.find(({ runs }) => runs > run);
    const most = amountOf(survey.due, plan.runs, usual, cap);
    const least = round && round.runs < plan.runs ? amountOf(survey.due, round.runs, usual, cap) : most;
    const range = (show: (amount: Amount) => string): string => [...new Set([least, most].map(show))].join(' to ');

    const models = [...new Set(survey.due.map(({ model }) => model))].join(' and ');
    const calls = `${range((amount) => grouped(amount.calls))} ${most.calls === 1 ? 'call' : 'calls'} to ${models}`;
    const tokens = range(({ cost }) => grouped(Number(tokensOf(cost).toPrecision(2))));
    const money = most.cost.usd ? ` (${range(({ cost }) => dollars((cost.usd ?? 0) * 1e9))})` : '';
    const flag = cap.usd === undefined ? '--max-tokens' : '--max-usd';
    const sentences = [
      `Estimate: ${calls}, or about ${tokens} tokens${money} if a reply takes ${grouped(usual)}.`,
      least.calls < most.calls && 'It stops at the first round that can answer.',
      [plan.a, plan.b].some(({ kind }) => kind === 'wasm') && "That counts a trial's first calls alone.",
      survey.trials > 0 && `${counted(survey.trials, 'trial is', 'trials are')} kept already.`,
      `The cap is ${capText(cap)}.`,
      !fits(least.cost, cap) && `It may stop there, and lose nothing: raise ${flag}, or run it again to go on.`,
    ];
    this.#note(sentences.filter(Boolean).join(' '));
    return tokensOf(most.cost) / Math.max(1, this.#walkers.length * tasks.length * plan.runs - survey.trials);
  }
}
