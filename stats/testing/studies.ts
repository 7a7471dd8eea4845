// The seeded simulations behind docs/rule.md. `rule.slow.test.ts` holds them to their bounds, and `figures.ts` prints them.

import { fewestTasks, likelyGainBp, tasksToShow } from '../estimates.ts';
import { compareRule, fixedRule, isCandidate, lookRule, type Rule } from '../rule.ts';
import {
  agents,
  alike,
  balanced,
  type Chances,
  changeOf,
  cheaper,
  drawn,
  mean,
  multiplE,
  type Population,
  paired,
  pick,
  type Random,
  realGain,
  realPairs,
  SCORINGS,
  seeded,
  shuffled,
  simulate,
  times,
} from './populations.ts';

const COMPARE = compareRule(8);
const PUBLIC = fixedRule(5);
const LOOK = lookRule();
const SAVING = lookRule(16, { aim: 'saving' });
const SEALED = 53;
const LOOKS = 10;

/** A bench, and the true change of the population that it stands for. */
type Case = { bench: Population; truth: number };

const whole = (bench: Population): Case => ({ bench, truth: changeOf(bench) });

/** A population of a few kinds of task, each given as how many there are and the two sides' rates. B is 30% cheaper. */
const kinds = (...all: [count: number, a: number, b: number][]): Population =>
  all.flatMap(([count, a, b]) => times(count, () => ({ a: { rate: a, tokens: 1000 }, b: { rate: b, tokens: 700 } })));

/** How often each thing happens, and the mean runs of a side, when the rule is given `count` cases. */
function rates(rule: Rule, count: number, random: Random, next: () => Case, scoring = SCORINGS.passOrFail) {
  const all = times(count, () => {
    const { bench, truth } = next();
    const { answer, runs } = simulate(rule, bench, random, scoring);
    return { ...answer, runs, tasks: bench.length, truthBp: Math.round(10_000 * truth) };
  });
  const often = (happened) => mean(all.map((one) => +happened(one)));
  return {
    better: often(({ verdict }) => verdict === 'better'),
    differs: often(({ verdict }) => verdict === 'better' || verdict === 'worse'),
    costDiffers: often(({ cost }) => cost.verdict === 'cheaper' || cost.verdict === 'dearer'),
    cheaper: often(({ cost }) => cost.verdict === 'cheaper'),
    saves: often(({ saves }) => saves),
    covers: often(({ intervalBp: [low, high], truthBp }) => low <= truthBp && truthBp <= high),
    runs: often(({ runs }) => runs),
    runsOfTask: often(({ runs, tasks }) => runs / tasks),
  };
}

/**
 * Proposes versions until ten looks have failed or one has confirmed a false claim. `propose` is told whether the real
 * gain has been confirmed, and gives a version's public and sealed tasks against the head's.
 */
function campaign(rule: Rule, random: Random, propose) {
  let [failed, gained] = [0, false];
  while (failed < LOOKS) {
    const { open, sealed, isReal = false } = propose(gained);
    if (!isCandidate(simulate(PUBLIC, open, random).answer, rule.aim)) continue;
    const { verdict, saves } = simulate(rule, sealed, random).answer;
    if (!(rule.aim === 'score' ? verdict === 'better' : saves)) failed++;
    else if (isReal) gained = true;
    else return { falseWin: true, gained };
  }
  return { falseWin: false, gained };
}

/** Each study's count is multiplied by `scale`. All draw from one stream, so a study depends on those run before it. */
export function studies(seed: number, scale = 1) {
  const random = seeded(seed);
  const [harnesses, pairs, gain] = [[...agents().values()], realPairs(), realGain()];
  const [js, py] = [multiplE('js'), multiplE('py')];
  const run = (rule, count, next, scoring = undefined) => rates(rule, count * scale, random, next, scoring);
  const like = (population: Population, tasks: number): Case => ({
    bench: drawn(population, tasks, random),
    truth: changeOf(population),
  });
  const some = (population: Population, tasks: number) => whole(shuffled(population, random).slice(0, tasks));
  const itself = () => alike(pick(harnesses, random));
  const withSaving = (harness: Chances[]) => paired(harness, cheaper(harness, 0.3));
  const campaigns = (rule, count, start) => {
    const all = times(count * scale, () => campaign(rule, random, start()));
    return { falseWin: mean(all.map((one) => +one.falseWin)), gained: mean(all.map((one) => +one.gained)) };
  };
  /** An author who has fitted the public tasks passes them all, at half the cost. */
  const fitted = (open: Population) => open.map(({ a }) => ({ a, b: { rate: 1, tokens: a.tokens / 2 } }));
  const split = (population: Population) => {
    const all = shuffled(population, random);
    return { open: all.slice(SEALED), sealed: all.slice(0, SEALED) };
  };
  const sizeFor = (rule: Rule, population: Population) => {
    let tasks = fewestTasks(rule);
    while (!(likelyGainBp(rule, tasks) <= Math.round(10_000 * changeOf(population)))) tasks++;
    return tasks;
  };
  /** No two real agents are more than 46 points apart, so for larger gains B is made to solve a part of the tasks. */
  const widened = pairs.map((population) => population.map(({ a, b }, i) => ({ a, b: i % 3 ? { ...b, rate: 1 } : b })));

  return {
    noEffect: {
      agents: () => run(COMPARE, 500, () => whole(itself())),
      'agents that differ task by task': () => run(COMPARE, 1000, () => like(balanced(pick(pairs, random)), 80)),
      'agents, with three fields': () => run(COMPARE, 400, () => whole(itself()), SCORINGS.fields),
      'agents, with graded scores': () => run(COMPARE, 600, () => whole(itself()), SCORINGS.graded),
      'MultiPL-E': () => run(COMPARE, 200, () => whole(alike(pick([js, py], random)))),
    },
    noEffectInOneRound: (tasks) => run(PUBLIC, 1000, () => some(alike(js), tasks)),
    noEffectInALook: {
      agents: () => run(LOOK, 300, () => some(itself(), SEALED)),
      'MultiPL-E': () => run(LOOK, 150, () => some(alike(js), 107)),
    },
    coverage: {
      'pairs of agents, 10 tasks': () => run(COMPARE, 300, () => like(pick(pairs, random), 10)),
      'pairs of agents, 80 tasks': () => run(COMPARE, 300, () => like(pick(pairs, random), 80)),
      'pairs of agents, graded': () => run(COMPARE, 200, () => like(pick(pairs, random), 40), SCORINGS.graded),
      'pairs of agents, in one round': () => run(PUBLIC, 500, () => like(pick(pairs, random), 27)),
      'MultiPL-E, JavaScript against Python': () => run(COMPARE, 150, () => like(paired(js, py), 161)),
      'one task in twenty wholly lost': () => run(COMPARE, 400, () => like(kinds([19, 1, 1], [1, 1, 0]), 60)),
    },
    realGain: {
      'compare, on its 80 tasks': () => run(COMPARE, 300, () => whole(gain)),
      'compare, on 80 tasks like them': () => run(COMPARE, 300, () => like(gain, 80)),
      'a look, on 53 of its tasks': () => run(LOOK, 200, () => some(gain, SEALED)),
    },
    /** Small gains on most tasks, which whole losses on a few cancel. The permutation test is not exact for this. */
    lopsided: (tasks) => run(COMPARE, 300, () => like(kinds([5, 0.4, 0.6], [1, 1, 0]), tasks)),
    realSaving: (tasks) => run(SAVING, 150, () => like(withSaving(pick(harnesses, random)), tasks)),
    /** Cheaper, but `lost` tasks in a hundred are wholly lost. */
    rareLoss: (tasks, lost) => run(SAVING, 300, () => like(kinds([100 - lost, 1, 1], [lost, 1, 0]), tasks)),
    evenLoss: () => run(SAVING, 600, () => like(kinds([1, 0.55, 0.5]), 20)),
    /** Each pair of agents with a gain in the range, on the fewest tasks for which `likelyGainBp` promises that gain. */
    promisedGain(rule: Rule, least: number, most: number) {
      const within = [...pairs, ...(least >= 0.5 ? widened : [])].filter(
        (one) => changeOf(one) >= least && changeOf(one) < most,
      );
      const sized = within.map((population): [Population, number] => [population, sizeFor(rule, population)]);
      return run(rule, 400, () => like(...pick(sized, random)));
    },
    /** A look at as many tasks as `tasksToShow` asks for, after five runs on a pair's own 80 tasks. */
    askedTasks() {
      const clear = pairs.filter((population) => changeOf(population) >= 0.2);
      return run(LOOK, 200, () => {
        const population = pick(clear, random);
        return like(population, tasksToShow(LOOK, simulate(PUBLIC, population, random).tasks));
      });
    },
    campaigns: {
      'honest authors, and one real gain': () =>
        campaigns(LOOK, 100, () => {
          const real = split(gain);
          const before = Math.floor(random() * LOOKS);
          let proposed = 0;
          return (gained) => {
            if (proposed++ === before) return { ...real, isReal: true };
            const head = (tasks: Population) => alike(tasks.map(({ a, b }) => (gained ? b : a)));
            return { open: head(real.open), sealed: head(real.sealed) };
          };
        }),
      'every author fits the public tasks': () =>
        campaigns(LOOK, 300, () => {
          // The head and every version take each task's rate from one of two agents, by a coin. So none is better.
          const { open, sealed } = split(pick(pairs, random));
          const version = () => sealed.map(({ a, b }) => (random() < 0.5 ? a : b));
          const head = version();
          return () => ({ open: fitted(open), sealed: paired(head, version()) });
        }),
      'every author fakes a saving on the public tasks': () =>
        campaigns(SAVING, 200, () => {
          const [open, sealed] = [fitted(drawn(itself(), 10, random)), drawn(itself(), 20, random)];
          return () => ({ open, sealed });
        }),
    },
  };
}
