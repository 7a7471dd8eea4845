// Runs a command tree's recorded trials again on this machine, and scores them. It needs no key and calls no model.
import { join } from 'node:path';
import { z } from 'zod';
import type { AnyTask, CommandTrial } from '../../bench/runners/command.ts';
import { replay } from '../../bench/runners/replay.ts';
import { RepliesMissing } from '../../bench/runners/wasm.ts';
import { engineScorer } from '../../bench/scorers/tests.ts';
import type { Score } from '../../bench/trial.ts';
import manifest from '../../package.json' with { type: 'json' };
import { canonical } from '../../schema/canonical.ts';
import { Blob } from '../../schema/command-task.ts';
import { mapConcurrently } from '../../schema/concurrent.ts';
import { PetriError } from '../../schema/errors.ts';
import { contentId, harnessId } from '../../schema/ids.ts';
import { type ObjectSource, readObject, readVersionFiles } from '../../schema/objects.ts';
import { StoredTrial, spendingOf } from '../../schema/recording.ts';
import { ReportedRun, scoreOfRun } from '../../schema/report.ts';
import type { TreeState } from '../../tree/rules/state.ts';
import { numberOf, type Version } from '../../tree/rules/version.ts';
import type { Checked, ReplayBench, Replayer, ReplayJob } from '../../verifier/replays.ts';
import { taskFrom, trialFrom } from '../files/command-objects.ts';
import { homeFolder } from '../files/home.ts';
import { requireConsent } from './consent.ts';
import { entrantIn, reportedAs } from './in-tree.ts';
import { KeptFiles } from './kept-trials.ts';
import { type CommandEntrant, Workshop, withSealedWorkshop } from './workshop.ts';

/** How often an output is tested again when its score is not the recorded one. A fair coin hides from this once in 256. */
const RETESTS = 8;

const isBroken = (error: unknown): error is PetriError =>
  error instanceof PetriError && ['integrity', 'missing-objects', 'refused', 'bad-input'].includes(error.code);

interface Subject {
  entrant: CommandEntrant;
  harness: string;
}

/** The trials of one bench. */
class Replays {
  readonly #state: TreeState;
  readonly #objects: ObjectSource;
  readonly #bench: ReplayBench;
  readonly #shop: Workshop;
  readonly #tasks: Map<string, { task: AnyTask; id: string }>;
  readonly #subjects = new Map<Version, Promise<Subject>>();
  /** The tasks that have been seen to be flaky, whose outputs need no more tests. */
  readonly #flaky = new Set<string>();

  constructor(state: TreeState, objects: ObjectSource, bench: ReplayBench, shop: Workshop) {
    this.#state = state;
    this.#objects = objects;
    this.#bench = bench;
    this.#shop = shop;
    const source = bench.sealed?.objects ?? objects;
    this.#tasks = new Map(bench.tasks.map((task) => [task.id, { task: taskFrom(source, task), id: contentId(task) }]));
  }

  /** Names a job by all that could change its result. */
  async nameOf({ version, task: name, run, recorded }: ReplayJob): Promise<string> {
    const { task, id } = this.#task(name);
    const tools = await this.#shop.sandbox.tools(task.format === 'command' ? task.image : undefined);
    const { harness } = await this.#subject(version);
    return canonical([manifest.version, this.#state.origin, harness, id, run, recorded, tools]);
  }

  async check(job: ReplayJob): Promise<Checked> {
    const { trial, tokens, outputTokens, cost, solution } = job.recorded;
    const spent = { trial, tokens, outputTokens, cost };
    const stored = await this.#stored(job);
    if (typeof stored === 'string') return { ...spent, solution, outcome: 'fail', foreign: true, why: stored };

    const { task } = this.#task(job.task);
    const { entrant } = await this.#subject(job.version);
    const others = job.other ? [(await this.#subject(job.other)).entrant.harness] : [];
    let found = await replay(this.#shop.sandbox, entrant, task, stored, { others, starts: this.#shop.isSealed });
    let score = await this.#score(task, found.trial);
    if (!score && found.replayed) {
      found = {
        ...found,
        trial: stored,
        replayed: false,
        why: 'Its answer is not the one that the judge was asked about.',
      };
      score = await this.#score(task, stored);
    }
    score ??= { scoreBp: 0 };
    const differs = !found.foreign && score.scoreBp !== scoreOfRun(job.recorded);
    return {
      ...{ ...spent, ...reportedAs(found.trial, score), why: found.why, drift: found.drift },
      ...(found.replayed && { replayed: true }),
      ...(found.foreign && { foreign: true }),
      ...(differs && (await this.#isFlaky(task, found.trial, score)) && { flaky: true }),
    };
  }

  /** Whether a job's further tests show its task to be flaky. They take the stored output, so they need no replay. */
  async wavers(job: ReplayJob, checked: Checked): Promise<boolean> {
    const { task } = this.#task(job.task);
    if (job.retests === 0 || task.format !== 'command' || checked.flaky || checked.foreign) return false;
    const stored = await this.#stored(job);
    for (let again = 0; again < job.retests && typeof stored !== 'string'; again++) {
      const score = await this.#score(task, stored);
      if (score && score.scoreBp !== scoreOfRun(checked)) return this.#isFlaky(task, stored, score);
    }
    return false;
  }

  #task(id: string): { task: AnyTask; id: string } {
    const found = this.#tasks.get(id);
    if (!found) throw new PetriError('integrity', "The host's report names a task that the tree does not have.");
    return found;
  }

  #subject(version: Version): Promise<Subject> {
    const subject =
      this.#subjects.get(version) ??
      readVersionFiles(this.#objects, version.id).then((files) => ({
        entrant: entrantIn(this.#state.settings, files, numberOf(version)),
        harness: harnessId(files),
      }));
    this.#subjects.set(version, subject);
    return subject;
  }

  /** The trial that a run names, or else why it cannot be that run's. The host may not have looked, or could not. */
  async #stored({ version, task, run, recorded }: ReplayJob): Promise<CommandTrial | string> {
    const { sealed } = this.#bench;
    const source = sealed?.objects ?? this.#objects;
    let stored: StoredTrial;
    try {
      stored = await readObject(source, recorded.trial ?? '', StoredTrial);
      for (const id of stored.more ?? []) await readObject(source, id, Blob);
    } catch (error) {
      // The host answers for a public object, and the recorder for a sealed one.
      if (sealed && isBroken(error)) return error.message;
      throw error;
    }
    const { model, prices } = this.#state.settings;
    const { tokens, outputTokens, cost } = recorded;
    const due = [(await this.#subject(version)).harness, this.#task(task).id, run, model];
    if (due.join() !== [stored.harness, stored.task, stored.run, stored.model].join())
      return 'It is a trial of another harness, task, run or model.';
    if (
      canonical(spendingOf(stored, prices)) !== canonical({ tokens, outputTokens, cost }) ||
      (prices && cost === undefined)
    )
      return 'Its tokens or its cost are not those of its bills.';
    return trialFrom(source, stored).catch((error: unknown) =>
      isBroken(error) ? error.message : Promise.reject(error),
    );
  }

  /** Nothing where the tape lacks the judge's reply. */
  async #score(task: AnyTask, trial: CommandTrial): Promise<Score | undefined> {
    if (trial.fault) return { scoreBp: 0 };
    if (task.format === 'command') return this.#shop.scorer.score(task, trial);
    return engineScorer(this.#bench.evaluator)
      .score(task, trial)
      .catch((error: unknown) => (error instanceof RepliesMissing ? undefined : Promise.reject(error)));
  }

  /** Only this machine's own tests can show that a task is flaky. A recorder's other score does not. */
  async #isFlaky(task: AnyTask, trial: CommandTrial, first: Score): Promise<boolean> {
    if (task.format !== 'command' || trial.fault) return false;
    for (let again = 0; again < RETESTS && !this.#flaky.has(task.id); again++)
      if ((await this.#score(task, trial))?.scoreBp !== first.scoreBp) this.#flaky.add(task.id);
    return this.#flaky.has(task.id);
  }
}

const Kept = ReportedRun.extend({ why: z.string().optional(), drift: z.int().optional() });

/**
 * A replayer for one tree, which runs nothing until this user has agreed to that tree. With `keeps`, each trial that
 * bears its recording out is kept for later commands, so a baseline is replayed once. Any other is tried again, since
 * the fault may have been this machine's.
 */
export function commandReplayer(state: TreeState, objects: ObjectSource, keeps = true): Replayer {
  const known = new Map<string, Checked>();
  return async (bench, jobs, progress) => {
    await requireConsent(state);
    const files = keeps ? new KeptFiles(join(homeFolder(), 'replays'), bench.sealed?.secret) : undefined;
    const work = (shop: Workshop): Promise<Checked[]> => {
      const replays = new Replays(state, objects, bench, shop);
      let done = 0;
      return mapConcurrently(jobs, shop.atOnce, async (job) => {
        const name = await replays.nameOf(job);
        let checked = known.get(name) ?? files?.get(name, (bytes) => Kept.parse(JSON.parse(String(bytes))));
        if (!checked) {
          checked = { ...(await replays.check(job)), ...(bench.sealed && { why: undefined }) };
          const agrees = checked.replayed && (checked.flaky || scoreOfRun(checked) === scoreOfRun(job.recorded));
          if (agrees) files?.set(name, Buffer.from(JSON.stringify(checked)));
        }
        if (!files) known.set(name, checked);
        if (await replays.wavers(job, checked)) checked = { ...checked, flaky: true };
        progress?.(++done, jobs.length);
        return checked;
      });
    };
    return bench.sealed ? withSealedWorkshop(work) : work(new Workshop([]));
  };
}
