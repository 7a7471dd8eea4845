import { send } from '../host.ts';
import { admitMembers } from './extensions.ts';
import { describeFailure } from './failure.ts';
import { recordMatchesOf } from './last-match.ts';
import { finishFile } from './runner.ts';
import { settings } from './scope.ts';
import { installTestGlobals, lockTestWorld } from './setup.ts';
import { nameTestFiles } from './unsupported.ts';

export { importError } from '../world/errors.ts';
export { nextTimer } from '../world/timers.ts';
export { offerBuiltins } from './builtins.ts';
export { define } from './commonjs.ts';
export { prepareScript, runScript } from './script.ts';

export function lockDown(): void {
  installTestGlobals();
  lockTestWorld();
}

/** The first call of every run, before any code that is not ours. */
export function open(testFiles: string, addedMembers: string, matchReaders: string, runSkipped: string): void {
  nameTestFiles(testFiles);
  settings.runSkipped = runSkipped !== '';
  recordMatchesOf(matchReaders);
  admitMembers(addedMembers);
}

export function uncaught(error: unknown): void {
  send('uncaught', describeFailure(error));
}

export function runModule(evaluation: Promise<unknown>): void {
  evaluation.then(finishFile, uncaught);
}
