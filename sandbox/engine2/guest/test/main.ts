import { send } from '../host.ts';
import { installGlobals } from '../world/globals.ts';
import { lockIntrinsics } from '../world/lockdown.ts';
import { builtins, withdrawBuiltins } from './builtins.ts';
import { TestContext } from './context.ts';
import { admitMembers, EXTENSIBLE } from './extensions.ts';
import { describeFailure } from './failure.ts';
import { finishFile } from './runner.ts';
import { nameTest } from './unsupported.ts';

export { importError } from '../world/errors.ts';
export { nextTimer } from '../world/timers.ts';
export { offerBuiltins } from './builtins.ts';
export { prepareScript, runScript } from './script.ts';

export function lockDown(): void {
  withdrawBuiltins();
  installGlobals();
  Object.defineProperty(globalThis, 'global', { value: globalThis });
  lockIntrinsics([builtins, TestContext], [...EXTENSIBLE.values()]);
}

/** The first call of every run, before any code that is not ours. */
export function open(testName: string, addedMembers: string): void {
  nameTest(testName);
  admitMembers(addedMembers);
}

export function uncaught(error: unknown): void {
  send('uncaught', describeFailure(error));
}

export function runModule(evaluation: Promise<unknown>): void {
  evaluation.then(finishFile, uncaught);
}
