// A command tree's versions and tasks are other people's programs, in a weaker sandbox than wasm's. So nothing of a tree
// runs here until this user has agreed to that tree.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Option } from 'commander';
import { PetriError } from '../../schema/errors.ts';
import { shortId } from '../../schema/ids.ts';
import type { TreeState } from '../../tree/rules/state.ts';
import { homeFolder, readIdentity } from '../files/home.ts';
import { writePrivate } from '../files/private.ts';

export interface Consent {
  runCommands?: boolean | undefined;
}

export const runCommandsOption = (): Option =>
  new Option(
    '--run-commands',
    "agree to run a command tree's programs in this machine's sandbox; needed once for each tree",
  );

/** An agreement is to one tree, by the hash of its first entry, so another tree of the same name does not inherit it. */
export async function hasAgreed(
  { settings, origin, owner }: TreeState,
  { runCommands }: Consent = {},
): Promise<boolean> {
  if (!settings.commands || (await readIdentity())?.signer.pub === owner) return true;
  const path = join(homeFolder(), 'agreed', `${origin}.json`);
  if (runCommands) writePrivate(path, { tree: settings.tree, owner });
  return existsSync(path);
}

export async function requireConsent(state: TreeState, consent?: Consent): Promise<void> {
  if (await hasAgreed(state, consent)) return;
  throw new PetriError(
    'forbidden',
    `This would run programs that the owner of ${state.settings.tree}, ${shortId(state.owner)}, and its authors wrote. They run in a sandbox, but their setup commands have the network. Nothing was run. If you trust those people, add --run-commands, which is remembered for this tree.`,
  );
}
