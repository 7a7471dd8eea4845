// A comparison's command harnesses. It checks the tasks and the harnesses before anything is paid, says what the trials
// will cost, and then gives each one from those that are kept or else runs it.

import { hash } from 'node:crypto';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import {
  type AnyTask,
  type CommandTrial,
  commandRunner,
  type Entrant,
  requireFit,
} from '../../bench/runners/command.ts';
import type { Scorer } from '../../bench/trial.ts';
import { type Cost, capText, costText, fits, totalOf } from '../../model/cap.ts';
import { endpointFor } from '../../model/endpoint.ts';
import type { LiveModel } from '../../model/model.ts';
import { ModelProxy } from '../../model/proxy/proxy.ts';
import type { SameServer } from '../../model/served.ts';
import manifest from '../../package.json' with { type: 'json' };
import type { Sandbox } from '../../sandbox/command/api.ts';
import { type CommandTask, commandTaskId } from '../../schema/command-task.ts';
import { mapConcurrently } from '../../schema/concurrent.ts';
import { charge } from '../../schema/derived.ts';
import { PetriError } from '../../schema/errors.ts';
import { oneLine } from '../../schema/text.ts';
import { counted, grouped } from '../../schema/words.ts';
import { compareRule } from '../../stats/rule.ts';
import { sum } from '../../stats/statistics.ts';
import type { ReadHarness } from '../files/command-harness.ts';
import { readPrivate, writePrivate } from '../files/private.ts';
import { localSandbox } from '../local/sandbox.ts';
import { Gate } from './gate.ts';
import { KeptTrials, trialNames } from './kept-trials.ts';
import { requireNoAnswers, requireStart } from './start.ts';

type Note = (message: string) => void;

export interface CommandEntrant extends Entrant {
  harness: ReadHarness;
}

/** An agent mostly waits for its model, but builds and tests between calls, and its clock runs while those queue. */
const usualAtOnce = (): number => Math.min(8, Math.max(2, availableParallelism()));

/** Lets a few pieces of work run at once, in the order that they came. After one fails, those that wait fail with it. */
function inTurns(atOnce: number): <T>(work: () => Promise<T>) => Promise<T> {
  const waiting: (() => void)[] = [];
  let free = atOnce;
  let failure: { error: unknown } | undefined;
  return async (work) => {
    if (free-- <= 0) await new Promise<void>((resolve) => waiting.push(resolve));
    try {
      if (failure) throw failure.error;
      return await work();
    } catch (error) {
      failure ??= { error };
      throw error;
    } finally {
      free++;
      waiting.shift()?.();
    }
  };
}

/** Says what is being waited for, once, if the wait is long. */
async function saying<T>(note: Note, message: string, work: Promise<T>): Promise<T> {
  const timer = setTimeout(() => note(message), 3000);
  return work.finally(() => clearTimeout(timer));
}

/** The sandbox of one `compare` or `run`. */
export class Workshop {
  readonly sandbox: Sandbox;
  readonly scorer: ReturnType<typeof localSandbox>['scorer'];
  /** How many trials run at once. */
  readonly atOnce: number;
  /** The way in for the comparison's trials, once it has begun. */
  gate: Gate | undefined;

  constructor(hidden: readonly string[], atOnce = usualAtOnce()) {
    ({ sandbox: this.sandbox, scorer: this.scorer } = localSandbox(hidden));
    this.atOnce = atOnce;
  }

  /** A task's own fault must not become a harness's zero, nor be found only after its trials are paid for. */
  async requireSound(all: readonly AnyTask[], note: Note): Promise<void> {
    const tasks = all.filter((task) => task.format === 'command');
    const checking = mapConcurrently(tasks, this.atOnce, async (task) => {
      const { problem } = await this.scorer.check(task);
      return problem ? { ...problem, id: oneLine(task.id) } : [];
    });
    const message = `Setting up and checking ${counted(tasks.length, 'task')}. Each is done once.`;
    const problems = (await saying(note, message, checking)).flat();
    const [first, ...more] = problems.filter(({ kind }) => kind !== 'passes-untouched');
    if (first) {
      const others = more.length > 0 ? `\nNor can ${oneLine(more.map(({ id }) => id).join(', '), 300)}.` : '';
      throw new PetriError(
        'bad-input',
        `Task ${first.id} cannot be scored. ${first.why}${others}\nNothing was paid. Mend it or take it out: \`petri bench check\` tries every task.`,
      );
    }
    if (problems.length === 0) return;
    const ids = oneLine(problems.map(({ id }) => id).join(', '), 300);
    note(`A harness that does nothing passes ${ids}, since the untouched starter does.`);
  }

  async requireFit(entrant: CommandEntrant, tasks: readonly AnyTask[]): Promise<void> {
    requireFit(entrant, tasks);
    await requireNoAnswers(entrant.harness, tasks);
  }

  async requireStart(entrant: CommandEntrant, tasks: readonly AnyTask[], note: Note): Promise<void> {
    // A missing key should not wait for an install.
    if (entrant.model) endpointFor(entrant.model, undefined, process.env);
    const message = `Setting up ${entrant.harness.label}, and checking that it starts. What it installs is kept.`;
    return saying(note, message, requireStart(this.sandbox, entrant, tasks));
  }
}

const KeptScore = z.object({ scoreBp: z.int(), why: z.string().optional() });

/** Scores a change to a task once. A changed test makes another task of it, whose kept trials are then scored again. */
export function keptScorer({ sandbox, scorer, atOnce }: Workshop, folder: string, fresh = false): Scorer<CommandTask> {
  const turn = inTurns(atOnce);
  return {
    async score(task, trial) {
      const scored = [manifest.version, commandTaskId(task), await sandbox.tools(task.image), trial.change];
      const path = join(folder, `${hash('sha256', JSON.stringify(scored)).slice(0, 40)}.json`);
      return turn(async () => {
        const kept = fresh ? undefined : readPrivate(path, KeptScore);
        const score = kept ?? (await scorer.score(task, trial));
        if (!kept) writePrivate(path, score);
        return score;
      });
    },
  };
}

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
  /** Its trials are read from the first of these folders, and written to each. */
  folders: [string, ...string[]];
}

interface Work {
  /** All of the comparison's tasks, and those that this command is to run. */
  tasks: readonly AnyTask[];
  share: readonly AnyTask[];
  runs: number;
  /** A shard runs every run, and a comparison may stop after any round. */
  mayStop: boolean;
  server: SameServer;
  note: Note;
  /** Hears of every trial that is used, and whether this command paid for it. */
  onTrial(trial: CommandTrial, isNew: boolean): void;
}

/** The estimate rests on this many trials. */
const TRIALS_TO_MEASURE = 4;

export class CommandTrials {
  readonly #shop: Workshop;
  readonly #live: LiveModel;
  readonly #work: Work;
  readonly #gate: Gate;
  readonly #runner: ReturnType<typeof commandRunner>;
  readonly #sides: Map<CommandSide, { nameOf: ReturnType<typeof trialNames>; stores: KeptTrials[] }>;
  /** How many trials it will run at the least and at the most, counted when the first is found lacking. */
  #due: Promise<[number, number]> | undefined;
  /** Two sides that are one harness wait for the same trial. */
  readonly #making = new Map<string, Promise<CommandTrial>>();
  readonly #measured: Cost[] = [];
  #paid = 0;

  constructor(shop: Workshop, live: LiveModel, sides: readonly CommandSide[], work: Work) {
    const { tasks, server, note } = work;
    this.#shop = shop;
    this.#live = live;
    this.#work = work;
    this.#gate = new Gate(live, shop.atOnce);
    shop.gate = this.#gate;
    this.#runner = commandRunner(shop.sandbox, new ModelProxy(live, { env: process.env, server }), {
      onVoid: ({ message }) => note(`A trial starts again, through no fault of the harness. ${message}`),
    });
    this.#sides = new Map(
      sides.map((side) => [
        side,
        {
          nameOf: trialNames(shop.sandbox, side.entrant, tasks),
          stores: side.folders.map((folder) => new KeptTrials(folder)),
        },
      ]),
    );
  }

  /** A harness with a kept trial has started before. */
  async requireStarts(): Promise<void> {
    const { tasks, share, note } = this.#work;
    await mapConcurrently([...this.#sides], this.#shop.atOnce, async ([{ entrant }, { nameOf, stores }]) => {
      const names = await Promise.all(share.map((task) => nameOf(task, 0)));
      if (names.length > 0 && !names.some((name) => stores.at(-1)?.has(name)))
        await this.#shop.requireStart(entrant, [...new Set([...share, ...tasks])], note);
    });
  }

  async trial(side: CommandSide, task: AnyTask, run: number): Promise<CommandTrial> {
    const { nameOf, stores: [store, ...others] = [] } = this.#sides.get(side) ?? {};
    if (!nameOf || !store) throw new Error('The side is not in this comparison.');
    const name = await nameOf(task, run);
    let isNew = false;
    const make = async (): Promise<CommandTrial> => {
      const trial = await this.#runner.run(side.entrant, task, run);
      for (const one of [store, ...others]) one.set(name, trial);
      isNew = true;
      return trial;
    };
    let trial = this.#kept(store, name);
    if (!trial) {
      this.#due ??= this.#estimate(run);
      await this.#due;
      const place = join(side.folders[0], name);
      const making =
        this.#making.get(place) ??
        this.#gate.run(() => store.alone(name, async () => this.#kept(store, name) ?? make()), costOf);
      this.#making.set(place, making);
      trial = await making.finally(() => this.#making.delete(place));
    }
    await priceTrial(trial, this.#live);
    this.#work.onTrial(trial, isNew);
    if (isNew) await this.#revise(trial);
    return trial;
  }

  /** A trial whose replies came under another name than this command's is passed over. */
  #kept(store: KeptTrials, name: string): CommandTrial | undefined {
    const trial = store.get(name);
    const reply = { text: '', stopReason: 'end_turn', inputTokens: 0, outputTokens: 0 } as const;
    const isSame = trial?.served.every(({ model, name: served }) =>
      this.#work.server.admits({ model, reply: { ...reply, served } }),
    );
    return isSame ? trial : undefined;
  }

  async #estimate(from: number): Promise<[number, number]> {
    const { share, runs, mayStop, note } = this.#work;
    const soonest = (mayStop && compareRule(runs).rounds.find((round) => round.runs > from)?.runs) || runs;
    const lacking = new Map<string, number>();
    let kept = 0;
    for (const [{ folders }, { nameOf, stores }] of this.#sides) {
      for (const task of share) {
        for (let run = 0; run < runs; run++) {
          const name = await nameOf(task, run);
          if (!stores[0]?.has(name)) lacking.set(join(folders[0], name), run);
          else if (kept++ < TRIALS_TO_MEASURE) {
            const trial = stores[0].get(name);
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
