// Makes a command tree's trials: for a recording, a look, a replication or an unsigned run. They come by the same way as
// those of `petri compare`, and leave as the objects that a tree stores.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Evaluator } from '../../bench/evaluate/evaluator.ts';
import { repliesFor } from '../../bench/evaluate/recorder.ts';
import type { AnyTask, CommandTrial } from '../../bench/runners/command.ts';
import { engineScorer } from '../../bench/scorers/tests.ts';
import type { Score, Side } from '../../bench/trial.ts';
import { scoreTrial } from '../../bench/trial.ts';
import type { RecordedTrial } from '../../client/owner.ts';
import type { Journal } from '../../model/journal.ts';
import { DEFAULT_CONCURRENCY, type LiveModel } from '../../model/model.ts';
import { RecordWriter } from '../../model/proxy/record.ts';
import type { Replies } from '../../model/replies.ts';
import type { SameServer } from '../../model/served.ts';
import type { ReplySource } from '../../model/tape.ts';
import type { Entry } from '../../schema/command-task.ts';
import { mapConcurrently } from '../../schema/concurrent.ts';
import type { SourceFile } from '../../schema/fields.ts';
import { contentId, harnessId } from '../../schema/ids.ts';
import { LIMITS } from '../../schema/limits.ts';
import type { TreeCreated } from '../../schema/messages.ts';
import { spendingOf } from '../../schema/recording.ts';
import { Price } from '../../schema/settings.ts';
import { oneLine } from '../../schema/text.ts';
import type { RunTrace } from '../../schema/trace.ts';
import { type PackedTrial, packTrial, storeTrial } from '../files/command-objects.ts';
import { note } from '../print/output.ts';
import { entrantIn, reportedAs, runTraceOf, type TaskIds } from '../trials/in-tree.ts';
import { comparedTrials, KeptFiles, KeptTrials } from '../trials/kept-trials.ts';
import { keptScorer } from '../trials/scorer.ts';
import { type CommandSide, CommandTrials } from '../trials/trials.ts';
import { Discreet, type Workshop } from '../trials/workshop.ts';
import { type JournalName, journalsFolder } from './journals.ts';
import { type Filing, filingOf, keptRepliesFolder, NewestFirst } from './kept-replies.ts';
import { finishingCalls } from './signals.ts';

/** A harness whose trials are wanted. */
export interface Entered extends Pick<CommandSide, 'isRecorded' | 'onFailure'> {
  files: SourceFile[];
  label: string;
  /** What its trials are kept under until they are posted. The default is its harness's id. */
  keptAs?: string;
  /** Whether trials that `compare` has paid for may stand. */
  reuses: boolean;
}

export interface Setting {
  settings: TreeCreated;
  live: LiveModel;
  shop: Workshop;
  /** Scores code and text tasks. Its replies are those of the judge's that the tree already has. */
  evaluator: Evaluator;
  tasks: TaskIds;
  /** The runs that a task has after each round. */
  rounds: readonly number[];
  server: SameServer;
  /** It keeps the judge's replies, and the trials lie beside it. */
  journal: Journal;
  named: JournalName;
}

export interface Made extends RecordedTrial {
  trace(): Promise<RunTrace & { run: number }>;
}

/** `--concurrency` bounds the trials too, if the user gave it. */
export const trialsAtOnce = ({ concurrency }: LiveModel): number | undefined =>
  concurrency === DEFAULT_CONCURRENCY ? undefined : concurrency;

/** A trial that is too large for a tree loses its largest files, which a replay makes again, and at worst its calls. */
async function fitted(trial: CommandTrial): Promise<PackedTrial> {
  let packed = packTrial(trial);
  for (let most = LIMITS.trialBytes; packed.data.length > LIMITS.trialBytes; most = Math.floor(most / 8)) {
    const kept = (entry: Entry): Entry =>
      JSON.stringify(entry).length > most ? { kind: 'left-out', path: entry.path } : entry;
    packed = packTrial({
      ...trial,
      output: trial.output.slice(0, most).toWellFormed(),
      files: trial.files.filter(({ contents }) => contents.length <= most),
      change: most > 0 ? trial.change.map(kept) : [],
      notes: [...trial.notes, 'It was too large to store whole.'],
      record: most > 0 ? trial.record : await new RecordWriter().close(),
    });
  }
  return packed;
}

export class TreeTrials {
  /** The judge's replies. */
  readonly judged: Replies;
  readonly #setting: Setting;
  readonly #filed: Filing<AnyTask>;
  readonly #folder: string;
  readonly #files: KeptFiles;
  readonly #sides: Map<Entered, CommandSide>;
  readonly #trials: CommandTrials;
  readonly #tests: ReturnType<typeof keptScorer>;
  /** How many trials cost this command nothing. */
  kept = 0;

  constructor(setting: Setting, entered: readonly Entered[]) {
    const { settings, live, shop, tasks, rounds, server, journal, named, evaluator } = setting;
    const all = [...tasks.keys()];
    this.#setting = setting;
    this.#folder = join(journalsFolder(), `${named.name}-trials`);
    this.#files = new KeptFiles(this.#folder, named.secret);
    this.#tests = keptScorer(shop, this.#files);
    this.judged = repliesFor(evaluator, live, { journal, server });
    this.#filed = filingOf(all);
    this.#sides = new Map(
      entered.map((one) => {
        const { files, label, keptAs = harnessId(files), reuses, isRecorded, onFailure } = one;
        const entrant = entrantIn(settings, files, label);
        // No server or tool is in the name, so to change one draws nothing again.
        const kept = new KeptTrials(this.#files, async (task, run) => `${keptAs} ${tasks.get(task)} ${run}`, true);
        const borrows = reuses ? comparedTrials(shop.sandbox, entrant, all) : undefined;
        return [
          one,
          { entrant, kept, borrows, isRecorded, onFailure, ...(shop.isSealed ? { pins: true } : { shares: borrows }) },
        ];
      }),
    );
    const onTrial = (_: CommandTrial, isNew: boolean): void => {
      if (!isNew) this.kept++;
    };
    this.#trials = new CommandTrials(shop, live, [...this.#sides.values()], {
      tasks: all,
      share: all,
      rounds,
      server,
      note,
      onTrial,
    });
  }

  /** Refuses what is sure to fail, before anything is paid. */
  async requireReady(): Promise<void> {
    const { shop, tasks } = this.#setting;
    for (const { entrant } of this.#sides.values()) await shop.requireFit(entrant, [...tasks.keys()]);
    await this.#trials.requireStarts();
    await shop.requireSound([...tasks.keys()], note);
  }

  /** During `work`, Ctrl-C waits for the trials under way, which are kept. */
  async paying<T>(work: () => Promise<T>): Promise<T> {
    const { live, shop } = this.#setting;
    live.confidential = shop.isSealed;
    return finishingCalls(live, work, () => shop.gate).finally(() => {
      live.confidential = false;
    });
  }

  side(entered: Entered): Side<AnyTask, Made> {
    const side = this.#sides.get(entered);
    if (!side) throw new Error('The harness was not entered.');
    const { settings, tasks } = this.#setting;
    const harness = harnessId(entered.files);
    return (task, runs) =>
      mapConcurrently(runs, runs.length, async (run): Promise<Made> => {
        const trial = await this.#trials.trial(side, task, run);
        const score = await scoreTrial({ score: () => this.#score(task, trial, entered.reuses) }, task, trial);
        const about = { harness, task: tasks.get(task) ?? '', model: settings.model, prices: this.#pricesFor(trial) };
        const objects = storeTrial(await fitted(trial), about);
        const spent = spendingOf(objects[0], settings.prices);
        const listed = { task: task.id, run, trial: contentId(objects[0]), ...reportedAs(trial, score), ...spent };
        return { listed, objects, trace: async () => ({ ...(await runTraceOf(task, trial, score)), run }) };
      });
  }

  /** Once all is posted, nothing need be kept. */
  forget(): void {
    rmSync(this.#folder, { recursive: true, force: true });
  }

  /** With `reuses`, a judge's reply that `compare` has paid for stands too. */
  #score(task: AnyTask, trial: CommandTrial, reuses: boolean): Promise<Score> {
    if (task.format === 'command') return this.#tests.score(task, trial);
    const { evaluator, journal, server } = this.#setting;
    const replies: ReplySource = async (slots) => {
      for (const slot of reuses ? await this.judged.lacking(slots) : []) {
        const kept = new NewestFirst(keptRepliesFolder()).get(this.#filed(evaluator.settings, task, slot));
        const bought = kept.find((one) => server.admits(one));
        if (bought) journal.save({ ...bought, reply: { ...bought.reply, request: slot.request } });
      }
      return this.judged.source(slots);
    };
    return engineScorer({ ...evaluator, replies }).score(task, trial);
  }

  /** A tree with prices weighs every call, so a trial brings the prices of the further models that it called. */
  #pricesFor({ bills }: CommandTrial): Price[] | undefined {
    const { settings, live, shop } = this.#setting;
    const priced = settings.prices?.map(({ model }) => model);
    const further = [...new Set(bills.map(({ model }) => model))].filter((model) => priced?.includes(model) === false);
    const prices = further.map((model) => {
      const price = Price.safeParse({ model, ...live.cap.prices?.get(model) }).data;
      if (price) return price;
      const [which, flag] = shop.isSealed ? ['a further model', ''] : [oneLine(model), `${oneLine(model)}=`];
      throw new Discreet(
        'bad-input',
        `A trial called ${which}, and ${settings.tree} weighs cost by price. Run this again with --price ${flag}IN,OUT, in dollars for a million tokens with at most three decimals. The trials so far are kept.`,
      );
    });
    return prices.length > 0 ? prices : undefined;
  }
}
