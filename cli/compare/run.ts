// Carries out a plan: it gives each side its replies, and hands both to `compare`.
import { type Comparison, compare, type Pace, runRounds, type Side } from '../../bench/trial.ts';
import type { LiveModel } from '../../model/model.ts';
import { unanswered } from '../../model/replies.ts';
import type { ReplySource } from '../../model/tape.ts';
import { PetriError } from '../../schema/errors.ts';
import { modelsOf, type Price, SAMPLE_MODEL } from '../../schema/settings.ts';
import { shellWord } from '../../schema/words.ts';
import { compareRule } from '../../stats/rule.ts';
import { Estimate, type Walker } from './estimate.ts';
import { Kept, ServerChanged } from './kept.ts';
import { type Outcome, outcomesOf } from './outcomes.ts';
import type { Plan, Shard } from './plan.ts';
import { type AnyTask, type Contender, type Trials, trialsOf } from './sides.ts';

export interface Finished extends Comparison<Outcome> {
  plan: Plan;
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

/** Nothing if the tape lacks a reply. A tape's replies are never mixed with a server's, which may be another's. */
async function fromTape(plan: Plan, live: LiveModel, listener: Listener): Promise<Finished | undefined> {
  const { tape, tasks, judge } = plan;
  if (!tape || judge) return undefined;
  const own: ReplySource = async (slots) => {
    const replies = await tape.replies(slots);
    if (unanswered(slots, replies).length > 0) throw new NotTaped();
    return replies;
  };
  const [a, b] = await bothTrials(plan, live);
  const side = (trials: Trials): Sides[0] => outcomesOf(plan, trials, () => ({ own }));
  try {
    const comparison = await compare(side(a), side(b), tasks, compareRule(tape.runs), paceOf(live, listener));
    return { ...comparison, plan, calls: 0, served: [], replayed: tape.tree };
  } catch (error) {
    if (error instanceof NotTaped) return undefined;
    throw error;
  }
}

function requireRealModels({ models, tape }: Plan): void {
  if (!modelsOf(models).includes(SAMPLE_MODEL)) return;
  const cause = tape ? `The tape of ${tape.tree} lacks replies that this needs` : 'This needs new replies';
  throw new PetriError('bad-input', `${cause}, and no server has the model "${SAMPLE_MODEL}". Name one with --model.`);
}

function keptSides(plan: Plan, walkers: Pair<Walker>, estimate: Estimate): Sides {
  const sideOf = ({ trials, replies }: Walker): Sides[0] => {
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
  };
  return [sideOf(walkers[0]), sideOf(walkers[1])];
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
  const [a, b] = await bothTrials(plan, live);
  const kept = new Kept(plan, live);
  const changes: ServerChanged[] = [];
  let hasAnswered = false;
  try {
    for (;;) {
      const [ofA, ofB] = kept.sides(changes);
      const walkers: Pair<Walker> = [
        { models: plan.a.settings, trials: a, replies: ofA },
        { models: plan.b.settings, trials: b, replies: ofB },
      ];
      try {
        const result = await work(keptSides(plan, walkers, new Estimate(plan, tasks, walkers, live, note)));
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
  const decide = async ([a, b]: Sides) => ({
    ...(await compare(a, b, tasks, compareRule(runs), paceOf(live, listener))),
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
  const oneRound = (_: unknown, round: number) => (round === 1 ? tasks.map(() => plan.runs) : undefined);
  const { calls } = await buying(plan, tasks, live, listener, async (sides) => {
    await runRounds(sides, tasks, oneRound, paceOf(live, listener));
    return {};
  });
  return { tasks: tasks.length, trials: 2 * tasks.length * plan.runs, calls };
}
