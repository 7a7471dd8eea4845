// How many tokens of output a call is allowed. The cap sets aside the cost of all of them, and agents ask for far more
// than they use, or name no limit. So under a tight cap a call gets less, and a reply that needed more is not used.
import { type Cost, fits, mostCost, totalOf } from '../cap.ts';
import type { LiveModel } from '../model.ts';

/** No request gets more. */
export const MOST_OUTPUT = 128_000;
/** For a request that names no limit. */
const USUAL_OUTPUT = 32_000;
/** A call gets no less than this merely to let others run beside it. */
const AMPLE_OUTPUT = 8000;
/** A cap with no room for this has been reached. */
const LEAST_OUTPUT = 1000;

export interface Wants {
  model: string;
  mostInput: number;
  /** The request's own limit. */
  limit: number | undefined;
  /** What it sets aside for thinking, which the limit must pass. */
  thinking: number;
  /** How many replies it asks for at once. */
  choices: number;
}

/** A reply that uses this many tokens has had all that it could. */
export const fullAllowance = ({ limit = MOST_OUTPUT }: Wants): number => Math.min(limit, MOST_OUTPUT);

export const costAt = ({ model, mostInput, choices }: Wants, allowance: number, { cap }: LiveModel): Cost =>
  mostCost(model, { inputTokens: mostInput, outputTokens: allowance * choices }, cap);

/** With `roomy`, a call gets all that the cap has left, and other calls wait for it. */
export function allowanceFor(wants: Wants, live: LiveModel, roomy: boolean): number {
  let allowance = roomy || wants.limit !== undefined ? fullAllowance(wants) : USUAL_OUTPUT;
  function lowerUntil(calls: number, least: number): void {
    const floor = wants.thinking + least;
    while (
      allowance > floor &&
      !fits(totalOf([live.spent, totalOf([costAt(wants, allowance, live)], calls)]), live.cap)
    )
      allowance = Math.max(floor, allowance >> 1);
  }
  if (!roomy) lowerUntil(live.concurrency, AMPLE_OUTPUT);
  lowerUntil(1, LEAST_OUTPUT);
  return allowance;
}
