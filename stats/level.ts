// What a rule is made of, and how much of its level a round may spend. The rule and its estimates both rest on this.
import { normalReach } from './chance.ts';
import { WHOLE } from './changes.ts';

export type Aim = 'score' | 'saving';

export interface Round {
  /** How many runs a task has when the round ends. */
  runs: number;
  /** The part of the level that the round spends. */
  shareBp: number;
  /** The rule gives up after this round when p is above this. */
  giveUpPBp: number;
}

export interface Terms {
  /** The most often that chance alone may give a verdict. 10000 turns the test off. */
  maxPBp: number;
  /** `same` means that the interval lies within this of zero. */
  marginBp: number;
  /** The least fall in cost that is a saving. */
  savingBp: number;
  /** The most score that a saving may lose. Below zero, it must gain. */
  allowedLossBp: number;
}

export interface Rule extends Terms {
  rounds: readonly Round[];
  /** A p at or below this gives a verdict. */
  level: number;
  /** 2 asks whether B differs from A, and 1 only whether B wins. */
  sides: 1 | 2;
  aim: Aim;
}

/** From this many runs on, a task that has never told the sides apart gets no more. */
export const RUNS_TO_SETTLE = 4;

export const lastRound = ({ rounds }: Rule): Round => rounds.at(-1) ?? { runs: 0, shareBp: 0, giveUpPBp: 0 };

/** The p to show and to hold against the level, given the round's share of it. */
export const allowing = ({ sides }: Rule, { shareBp }: Round, tail: number): number =>
  Math.min(1, sides * tail * (WHOLE / shareBp));

/** The normal deviate that a verdict needs in this round. */
export const zOf = ({ level, sides }: Rule, { shareBp }: Round): number =>
  normalReach((level * shareBp) / (WHOLE * sides));

/** The deviate for an interval, which stays at 95% or more when the rule asks less of a verdict. */
export const intervalZ = (rule: Rule, round: Round): number =>
  zOf({ ...rule, level: Math.min(rule.level, 0.025 * rule.sides) }, round);

/** The rule for a saving's loss: one-sided at `maxPBp`, which is not divided among looks. */
export const lossRule = (rule: Rule): Rule => ({ ...rule, level: rule.maxPBp / WHOLE, sides: 1 });
