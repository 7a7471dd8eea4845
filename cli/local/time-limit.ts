import { createContext, Script } from 'node:vm';
import type { TimeLimit } from '../../bench/scorers/text.ts';

const call = new Script('work()');
let context: { work?: () => unknown } | undefined;

/** Stops work that never yields, such as a pattern that backtracks. No web API can, so the scorers are given this. */
export const timeLimit: TimeLimit = (work, timeout) => {
  context ??= createContext({});
  context.work = work;
  try {
    return call.runInContext(context, { timeout });
  } catch (error) {
    if (Reflect.get(Object(error), 'code') === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined;
    throw error;
  }
};
