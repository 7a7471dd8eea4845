// The one way in which `compare` and a tree's recorder get a command's trials. It says what they will cost, and then gives
// each one from those that are kept, or else runs it once the cap has room.
import { type AnyTask, type CommandRunner, type CommandTrial, commandRunner } from '../../bench/runners/command.ts';
import { type Cost, capText, costText, fits, totalOf } from '../../model/cap.ts';
import type { LiveModel } from '../../model/model.ts';
import { ModelProxy } from '../../model/proxy/proxy.ts';
import { metLimit, type SameServer } from '../../model/served.ts';
import { mapConcurrently } from '../../schema/concurrent.ts';
import { charge } from '../../schema/derived.ts';
import { counted, grouped } from '../../schema/words.ts';
import { sum } from '../../stats/statistics.ts';
import { Gate } from './gate.ts';
import type { KeptTrials } from './kept-trials.ts';
import type { CommandEntrant, Note, Workshop } from './workshop.ts';

/** Weighs a trial at this command's prices, whatever they were when it ran. */
async function priceTrial(trial: CommandTrial, live: LiveModel): Promise<CommandTrial> {
  const costs: number[] = [];
  for (const { model, billed } of trial.bills) {
    await live.requirePrices([model]);
    const tariff = live.cap.prices?.get(model);
    if (tariff) costs.push(charge(billed, tariff));
  }
  trial.usage.cost = costs.length === trial.bills.length ? Math.round(sum(costs)) : undefined;
  return trial;
}

const costOf = ({ usage }: CommandTrial): Cost => ({
  ...usage,
  usd: usage.cost === undefined ? undefined : usage.cost / 1e9,
});

export interface CommandSide {
  entrant: CommandEntrant;
  /** Its trials are read from here first, and written here. */
  kept: KeptTrials;
  /** Trials that were paid for earlier, and that may stand for those that it lacks. */
  borrows?: KeptTrials | undefined;
  /** Whether a borrowed trial is copied to `kept`, so that no later draw can take its place. */
  pins?: boolean;
  /** Its new trials are written here too. */
  shares?: KeptTrials | undefined;
  /** Whether a trial will not be asked for, since a tree has it. */
  isRecorded?(task: AnyTask, run: number): boolean;
  /** Hears why a trial of its own could not be made. Any side's waiting trials then reject with the same. */
  onFailure?(error: unknown): void;
}

interface Work {
  /** All of the tasks, and those that this command is to run. */
  tasks: readonly AnyTask[];
  share: readonly AnyTask[];
  /** The runs that a task has after each round. The work may stop after any. */
  rounds: readonly number[];
  server: SameServer;
  note: Note;
  /** Hears of every trial that is used, and whether this command paid for it. */
  onTrial?(trial: CommandTrial, isNew: boolean): void;
}

/** The estimate rests on this many trials. */
const TRIALS_TO_MEASURE = 4;

export class CommandTrials {
  readonly #shop: Workshop;
  readonly #live: LiveModel;
  readonly #work: Work;
  readonly #gate: Gate;
  readonly #runner: CommandRunner;
  readonly #sides: readonly CommandSide[];
  /** How many trials it will run at the least and at the most, counted when the first is found lacking. */
  #due: Promise<[number, number]> | undefined;
  /** Two sides that are one harness wait for the same trial. */
  readonly #making = new Map<string, Promise<CommandTrial>>();
  readonly #measured: Cost[] = [];
  #paid = 0;

  constructor(shop: Workshop, live: LiveModel, sides: readonly CommandSide[], work: Work) {
    const { server, note } = work;
    this.#shop = shop;
    this.#live = live;
    this.#work = work;
    this.#sides = sides;
    this.#gate = new Gate(live, shop.atOnce);
    shop.gate = this.#gate;
    this.#runner = commandRunner(shop.sandbox, new ModelProxy(live, { env: process.env, server }), {
      onVoid: (error) => note(`A trial starts again, through no fault of the harness. ${shop.shown(error).message}`),
      scoresFailedStart: shop.isSealed,
    });
  }

  /** A harness with a kept trial has started before. */
  async requireStarts(): Promise<void> {
    const { tasks, share, note } = this.#work;
    await mapConcurrently(this.#sides, this.#shop.atOnce, async ({ entrant, kept, shares = kept }) => {
      const found = await Promise.all(share.map((task) => shares.has(task, 0)));
      if (found.length > 0 && !found.includes(true))
        await this.#shop.requireStart(entrant, [...new Set([...share, ...tasks])], note);
    });
  }

  async trial(side: CommandSide, task: AnyTask, run: number): Promise<CommandTrial> {
    let isNew = false;
    const make = async (): Promise<CommandTrial> => {
      const trial = await this.#runner.run(side.entrant, task, run).catch((error: unknown) => {
        side.onFailure?.(error);
        throw error;
      });
      for (const store of [side.kept, side.shares]) await store?.set(task, trial);
      isNew = true;
      return trial;
    };
    let trial = await this.#kept(side, task, run);
    if (!trial) {
      this.#due ??= this.#estimate(run);
      await this.#due;
      const place = await side.kept.pathOf(task, run);
      const once = async (): Promise<CommandTrial> => (await this.#kept(side, task, run)) ?? make();
      const making = this.#making.get(place) ?? this.#gate.run(() => side.kept.alone(task, run, once), costOf);
      this.#making.set(place, making);
      trial = await making.finally(() => this.#making.delete(place));
    }
    this.#work.server.learn(trial.heard);
    await priceTrial(trial, this.#live);
    this.#work.onTrial?.(trial, isNew);
    if (isNew) await this.#revise(trial);
    return trial;
  }

  /** A trial whose replies came under another name or context than this command's is passed over, unless it is final. */
  async #kept({ kept, borrows, pins }: CommandSide, task: AnyTask, run: number): Promise<CommandTrial | undefined> {
    const reply = { text: '', stopReason: 'end_turn', inputTokens: 0, outputTokens: 0 } as const;
    for (const store of [kept, borrows]) {
      const trial = await store?.get(task, run);
      const named = trial?.served.map(({ model, name }) => ({ model, reply: { ...reply, served: name } })) ?? [];
      const isSame = [...named, ...(trial?.heard ?? [])].every((heard) => this.#work.server.admits(heard));
      if (!trial || !(isSame || store?.isFinal)) continue;
      // A tree would be held for good to the context that a borrowed trial ran into.
      if (store === borrows && metLimit(trial.heard)) continue;
      if (pins && store !== kept) await kept.set(task, trial);
      return trial;
    }
    return undefined;
  }

  async #estimate(from: number): Promise<[number, number]> {
    const { share, rounds, note } = this.#work;
    const runs = rounds.at(-1) ?? 0;
    const soonest = rounds.find((after) => after > from) ?? runs;
    const lacking = new Map<string, number>();
    let kept = 0;
    for (const side of this.#sides) {
      for (const task of share) {
        for (let run = 0; run < runs; run++) {
          if (side.isRecorded?.(task, run)) continue;
          const store = (await side.borrows?.has(task, run)) ? side.borrows : side.kept;
          if (!(await store?.has(task, run))) lacking.set(await side.kept.pathOf(task, run), run);
          else if (kept++ < TRIALS_TO_MEASURE) {
            const trial = await store?.get(task, run);
            if (trial) this.#measured.push(costOf(await priceTrial(trial, this.#live)));
          }
        }
      }
    }
    const most = Math.max(1, lacking.size);
    const least = Math.max(1, [...lacking.values()].filter((run) => run < soonest).length);
    const sentences = [
      `Estimate: ${least < most ? `${grouped(least)} to ` : ''}${counted(most, 'trial')}, up to ${Math.min(most, this.#shop.atOnce)} at a time.`,
      kept > 0 && `${counted(kept, 'trial is', 'trials are')} kept already.`,
      kept > 0
        ? this.#forecast([least, most])
        : `The first few will show what one costs. The cap is ${capText(this.#live.cap)}.`,
    ];
    note(sentences.filter(Boolean).join(' '));
    // What was kept may be the other side's alone, and an edit can change the cost a great deal.
    this.#measured.length = 0;
    return [least, most];
  }

  async #revise(trial: CommandTrial): Promise<void> {
    const [least = 0, most = 0] = (await this.#due) ?? [];
    this.#measured.push(costOf(trial));
    const paid = ++this.#paid;
    if (paid === TRIALS_TO_MEASURE && most > paid)
      this.#work.note(this.#forecast([Math.max(1, least - paid), most - paid]));
  }

  #forecast(counts: [number, number]): string {
    const { cap, spent } = this.#live;
    const times = (count: number): Cost => totalOf(this.#measured, count / Math.max(1, this.#measured.length));
    const about = (count: number): string => {
      const { inputTokens, outputTokens, usd } = times(count);
      return costText({ inputTokens: Number((inputTokens + outputTokens).toPrecision(2)), outputTokens: 0, usd });
    };
    const flag = cap.usd === undefined ? '--max-tokens' : '--max-usd';
    const advice = fits(totalOf([spent, times(counts[0])]), cap)
      ? ''
      : ` It will stop there, and keep the trials that finished: raise ${flag}, or run it again to go on.`;
    return `A trial takes about ${about(1)}, so expect ${[...new Set(counts)].map(about).join(' to ')} for the rest. The cap is ${capText(cap)}.${advice}`;
  }
}
