// Carries out a plan: it gives each side its replies, and hands both to `compare`.

import { join } from 'node:path';
import { type Comparison, compare, oneRound, type Pace, runRounds, type Side, sideOf } from '../../bench/trial.ts';
import type { LiveModel } from '../../model/model.ts';
import { unanswered } from '../../model/replies.ts';
import type { SameServer } from '../../model/served.ts';
import type { ReplySource } from '../../model/tape.ts';
import { mapConcurrently } from '../../schema/concurrent.ts';
import { PetriError } from '../../schema/errors.ts';
import { modelsOf, type Price, SAMPLE_MODEL } from '../../schema/settings.ts';
import { shellWord } from '../../schema/words.ts';
import { compareRule } from '../../stats/rule.ts';
import type { RecordedTrials } from '../trials/in-tree.ts';
import { comparedTrials, KeptFiles } from '../trials/kept-trials.ts';
import { keptScorer } from '../trials/scorer.ts';
import { withTrajectories } from './atif.ts';
import { Estimate, type Walker } from './estimate.ts';
import { Kept, ServerChanged, type SideReplies } from './kept.ts';
import { type Outcome, outcomesOf, type Sources } from './outcomes.ts';
import type { Plan, Shard } from './plan.ts';
import { type AnyTask, type Contender, entrantOf, type Trials, trialsOf } from './sides.ts';

/** Puts someone else's text into a sentence, in the way that is safe where the sentence goes. */
export type Quote = (text: string) => string;

/** The agent of a Harbor job, and a task of which the job holds only the name. */
export type JobSide = Pick<Contender, 'label' | 'files'> & { kind: 'job'; settings: { model: string } };
export type JobTask = Pick<AnyTask, 'id' | 'prompt'> & { format: 'harbor' };

export interface Finished extends Comparison<Outcome> {
  plan: Pick<Plan, 'runs' | 'fresh' | 'judge'> &
    Record<'a' | 'b', Contender | JobSide> & { tasks: (AnyTask | JobTask)[] };
  /** Of two Harbor jobs: the trials that report what they used, and what was left out. */
  jobs?: { metered: Comparison<Outcome>['results']; remarks(quote: Quote): string[] };
  /** How many replies this command paid for. */
  calls: number;
  /** The names that servers gave for the sides' models. */
  served: string[];
  /** The tree whose tape gave every reply. */
  replayed?: string;
}

export interface Listener extends Pick<Pace, 'onProgress'> {
  note(message: string): void;
}

type Pair<T> = [T, T];
type SideName = 'a' | 'b';
type Sides = Pair<Side<AnyTask, Outcome>>;

/** A side's cost is weighed by the prices that the cap has, if it has one for each of the side's models. */
function priced(side: Contender, { cap }: LiveModel): Contender {
  const models = modelsOf(side.settings);
  const prices = models.flatMap((model): Price[] => {
    const price = cap.prices?.get(model);
    return price ? [{ model, ...price }] : [];
  });
  return { ...side, settings: { ...side.settings, prices: prices.length === models.length ? prices : undefined } };
}

const bothTrials = ({ a, b, sandbox }: Plan, live: LiveModel): Promise<Pair<Trials>> =>
  Promise.all([trialsOf(priced(a, live), sandbox), trialsOf(priced(b, live), sandbox)]);

const paceOf = ({ concurrency }: LiveModel, { onProgress }: Listener): Pace => ({
  tasksAtOnce: concurrency,
  onProgress,
});

class NotTaped extends Error {}

/** A recorded trial keeps its recorded score, so nothing runs. */
const fromRecording =
  (recorded: RecordedTrials): Trials =>
  () =>
  (task, runs) =>
    mapConcurrently(runs, runs.length, async (run) => {
      const listed = recorded.listed(task.id, run);
      if (!listed) throw new PetriError('integrity', `The tree's recordings lack run ${run + 1} of one of its tasks.`);
      const { trial, score } = await recorded.open(listed);
      return { ...score, ...trial.usage, trial };
    });

/** Nothing if the tape lacks a reply. A tape's replies are never mixed with a server's, which may be another's. */
async function fromTape(plan: Plan, live: LiveModel, listener: Listener): Promise<Finished | undefined> {
  const { tape, tasks, judge } = plan;
  if (!tape) return undefined;
  const own: ReplySource = async (slots) => {
    const replies = await tape.replies(slots);
    if (unanswered(slots, replies).length > 0) throw new NotTaped();
    return replies;
  };
  const graded = judge && { model: judge.model, replies: own, isKept: () => true };
  const [a, b] = tape.recorded
    ? [fromRecording(tape.recorded[0]), fromRecording(tape.recorded[1])]
    : await bothTrials(plan, live);
  const side = (trials: Trials): Sides[0] => outcomesOf(plan, trials, () => ({ own, judge: graded }));
  try {
    const sides = await withTrajectories(plan, [side(a), side(b)]);
    const comparison = await compare(...sides, tasks, compareRule(tape.runs), paceOf(live, listener));
    return { ...comparison, plan, calls: 0, served: [], replayed: tape.tree };
  } catch (error) {
    if (error instanceof NotTaped) return undefined;
    throw error;
  }
}

function requireRealModels({ models, tape }: Plan): void {
  if (!models || !modelsOf(models).includes(SAMPLE_MODEL)) return;
  const cause = tape ? `The tape of ${tape.tree} lacks replies that this needs` : 'This needs new replies';
  throw new PetriError('bad-input', `${cause}, and no server has the model "${SAMPLE_MODEL}". Name one with --model.`);
}

/** A side whose replies are kept one by one: a prompt, or a wasm harness. */
function repliedSide(plan: Plan, { trials, replies }: Walker, estimate: Estimate): Sides[0] {
  const side = outcomesOf(plan, trials, (task) => {
    const graded = replies.judge?.(task);
    return {
      own: estimate.before(replies.own(task)),
      judge: graded &&
        plan.judge && { model: plan.judge.model, replies: estimate.before(graded), isKept: graded.isKept },
    };
  });
  return async (task, runs) => {
    const outcomes = await side(task, runs);
    await estimate.revise(outcomes);
    return outcomes;
  };
}

interface Purchase {
  plan: Plan;
  /** The tasks that this command is to run. */
  share: AnyTask[];
  live: LiveModel;
  kept: Kept;
  note: Listener['note'];
}

/** The sides that are commands, whose trials are kept whole. Nothing is paid until the tasks and they are checked. */
async function commandSides(
  { plan, share, live, kept, note }: Purchase,
  replies: Record<SideName, SideReplies>,
  server: SameServer,
): Promise<Partial<Record<SideName, Sides[0]>>> {
  const { workshop, tasks, runs, judge } = plan;
  if (!workshop) return {};
  const { CommandTrials } = await import('../trials/trials.ts');
  const sides = (['a', 'b'] as const).flatMap((name) => {
    const { command, settings } = plan[name];
    if (!command) return [];
    const entrant = entrantOf(command, settings);
    const inFolder = (folder: string) => comparedTrials(workshop.sandbox, entrant, tasks, folder);
    const [own, shared] = kept.trialFolders(name);
    return { name, entrant, kept: inFolder(own), shares: shared ? inFolder(shared) : undefined };
  });
  const commands = new CommandTrials(workshop, live, sides, {
    ...{ tasks, share, server, note },
    // A shard runs every run.
    rounds: plan.shard ? [runs] : compareRule(runs).rounds.map((round) => round.runs),
    onTrial(trial, isNew) {
      if (isNew) kept.calls += trial.replies;
      for (const { name } of trial.served) kept.served.add(name);
    },
  });
  await commands.requireStarts();
  await workshop.requireSound(share, note);
  const tests = keptScorer(workshop, new KeptFiles(join(kept.folder, 'scores')), plan.fresh);
  const entries = sides.map((side) => {
    const runner = { run: (_: unknown, task: AnyTask, run: number) => commands.trial(side, task, run) };
    const sources: Sources = (task) => {
      const graded = replies[side.name].judge?.(task);
      const own = replies[side.name].own(task).source;
      return {
        own,
        tests,
        judge: graded && judge && { model: judge.model, replies: graded.source, isKept: graded.isKept },
      };
    };
    return [side.name, outcomesOf(plan, (scorer, own) => sideOf(side, runner, scorer, own), sources)];
  });
  return Object.fromEntries(entries);
}

async function keptSides(purchase: Purchase, changes: readonly ServerChanged[]): Promise<Sides> {
  const { plan, share, live, kept, note } = purchase;
  const [a, b, server] = kept.sides(changes);
  const replies = { a, b };
  const commands = await commandSides(purchase, replies, server);
  const walkers: Walker[] = [];
  const estimate = new Estimate(plan, share, walkers, live, note);
  const side = async (name: SideName): Promise<Sides[0]> => {
    const command = commands[name];
    if (command) return command;
    const trials = await trialsOf(priced(plan[name], live), plan.sandbox);
    const walker = { models: plan[name].settings, trials, replies: replies[name] };
    walkers.push(walker);
    return repliedSide(plan, walker, estimate);
  };
  return [await side('a'), await side('b')];
}

/**
 * Does `work` on kept replies, and buys the rest. Only a new reply can show that a server has changed since those were
 * kept. The work then starts again, without them.
 */
async function buying<T>(
  plan: Plan,
  tasks: AnyTask[],
  live: LiveModel,
  { note }: Listener,
  work: (sides: Sides) => Promise<T>,
): Promise<T & Pick<Finished, 'calls' | 'served'>> {
  requireRealModels(plan);
  const kept = new Kept(plan, live);
  const changes: ServerChanged[] = [];
  let hasAnswered = false;
  try {
    for (;;) {
      try {
        const result = await work(await keptSides({ plan, share: tasks, live, kept, note }, changes));
        hasAnswered = !plan.shard;
        return { ...result, calls: kept.calls, served: [...kept.served] };
      } catch (change) {
        if (!(change instanceof ServerChanged)) throw change;
        const before = changes.find(
          (one) => one.ofJudge === change.ofJudge && one.served.model === change.served.model,
        );
        if (before) {
          throw new PetriError(
            'environment',
            `${change.message}, and a moment ago as ${JSON.stringify(before.served.name)}. Replies from two models cannot be compared. Check the server. If it is one model under two names, add --allow-served ${shellWord(change.served.name)}.`,
          );
        }
        changes.push(change);
        note(`${change.message}, so replies that it gave under another name are not used. Starting again.`);
      }
    }
  } finally {
    kept.close(hasAnswered);
  }
}

export async function runComparison(plan: Plan, live: LiveModel, listener: Listener): Promise<Finished> {
  const { tasks, runs } = plan;
  const decide = async (sides: Sides) => ({
    ...(await compare(...(await withTrajectories(plan, sides)), tasks, compareRule(runs), paceOf(live, listener))),
    plan,
  });
  return (await fromTape(plan, live, listener)) ?? buying(plan, tasks, live, listener, decide);
}

export interface Share {
  tasks: number;
  trials: number;
  calls: number;
}

/** Buys every run of the shard's tasks, since no shard can know where the rounds will stop. */
export async function runShard(
  plan: Plan,
  { index, count }: Shard,
  live: LiveModel,
  listener: Listener,
): Promise<Share> {
  const tasks = plan.tasks.filter((_, i) => i % count === index - 1);
  const { calls } = await buying(plan, tasks, live, listener, async (sides) => {
    await runRounds(
      await withTrajectories(plan, sides),
      tasks,
      oneRound(tasks.length, plan.runs),
      paceOf(live, listener),
    );
    return {};
  });
  return { tasks: tasks.length, trials: 2 * tasks.length * plan.runs, calls };
}
