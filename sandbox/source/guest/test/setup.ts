// The last steps of building an image that tests start from.
import { Buffer } from '../world/buffer.ts';
import { install, installGlobals } from '../world/globals.ts';
import { intl } from '../world/intl.ts';
import { lockIntrinsics } from '../world/lockdown.ts';
import { URL } from '../world/url.ts';
import { URLSearchParams } from '../world/url-search.ts';
import { builtins, withdrawBuiltins } from './builtins.ts';
import { TestContext } from './context.ts';
import { Hash } from './crypto.ts';
import { EXTENSIBLE } from './extensions.ts';
import { installLastMatch, LAST_MATCH_ROOTS } from './last-match.ts';

export function installTestGlobals(): void {
  withdrawBuiltins();
  installGlobals();
  // A harness goes without these, since its image is copied at every turn of a chat.
  install(globalThis, { Buffer, Intl: intl, URL, URLSearchParams });
  installLastMatch();
  Object.defineProperty(globalThis, 'global', { value: globalThis });
}

/** What is in `open` may still gain members. */
export function lockTestWorld(roots: unknown[] = [], open: object[] = []): void {
  lockIntrinsics(
    [builtins, TestContext, Hash, ...LAST_MATCH_ROOTS, ...roots],
    [...EXTENSIBLE.values(), ...open],
    [RegExp.prototype],
  );
}
