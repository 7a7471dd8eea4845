import { send } from '../host.ts';
import { installGlobals } from '../world/globals.ts';
import { lockIntrinsics } from '../world/lockdown.ts';
import { builtins, withdrawBuiltins } from './builtins.ts';
import { TestContext } from './context.ts';
import { EXTENSIBLE } from './extensions.ts';
import { describeFailure } from './failure.ts';
import { finishFile } from './runner.ts';

export { importError } from '../world/errors.ts';
export { nextTimer } from '../world/timers.ts';
export { offerBuiltins } from './builtins.ts';
export { open } from './extensions.ts';
export { prepareScript, runScript } from './script.ts';
export { nameTest } from './unsupported.ts';

export function lockDown(): void {
  withdrawBuiltins();
  installGlobals();
  lockIntrinsics([builtins, TestContext], [...EXTENSIBLE.values()]);
}

export function uncaught(error: unknown): void {
  send('uncaught', describeFailure(error));
}

export function runModule(evaluation: Promise<unknown>): void {
  evaluation.then(finishFile, uncaught);
}
