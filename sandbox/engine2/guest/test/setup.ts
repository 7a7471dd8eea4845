// The last steps of building an image that tests start from.
import { installGlobals } from '../world/globals.ts';
import { lockIntrinsics } from '../world/lockdown.ts';
import { builtins, withdrawBuiltins } from './builtins.ts';
import { TestContext } from './context.ts';
import { EXTENSIBLE } from './extensions.ts';

export function installTestGlobals(): void {
  withdrawBuiltins();
  installGlobals();
  Object.defineProperty(globalThis, 'global', { value: globalThis });
}

/** What is in `open` may still gain members. */
export function lockTestWorld(roots: unknown[] = [], open: object[] = []): void {
  lockIntrinsics([builtins, TestContext, ...roots], [...EXTENSIBLE.values(), ...open]);
}
