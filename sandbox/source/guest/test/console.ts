import { send } from '../host.ts';
import { assertionFailed, console } from '../world/console.ts';
import { framesOf } from '../world/errors.ts';
import { countAssertion } from './failure.ts';

/** Only the test gets this console. A solution's own `console.assert` just logs, as it does under Node. */
export const testConsole = {
  ...console,
  assert(condition: unknown, ...values: unknown[]): void {
    countAssertion();
    if (!condition) send('failure', `${assertionFailed(values).slice(0, 1000)}\n  at ${framesOf(new Error())[0]}`);
  },
};
