// What any reader of a server can check.
import type { PetriClient } from '../../client/client.ts';
import { NEWEST_ENGINE } from '../../sandbox/engines.ts';
import { type Finding, fail, ok, warn } from '../../schema/doctor.ts';
import { isLoopback } from '../../schema/environment.ts';
import { messageOf } from '../../schema/errors.ts';
import type { HostView } from '../../schema/views.ts';
import { plural } from '../../schema/words.ts';

/** Reading a tree wakes its ledger, so a large host has only its newest read. */
const TREES_READ = 20;

export function checkTransport(url: string): Finding {
  if (url.startsWith('https:')) return ok('transport', 'HTTPS.');
  if (isLoopback(url)) return ok('transport', 'Plain HTTP, on loopback.');
  return warn('transport', 'Plain HTTP shows the tokens to the network.', 'Serve it over HTTPS.');
}

export function checkHost({ version, engines, readOnly }: HostView): Finding[] {
  const release = `Petri ${version}, with ${engines.length > 1 ? 'engines' : 'engine'} ${engines.join(' and ')}.`;
  return [
    engines.includes(NEWEST_ENGINE)
      ? ok('release', release)
      : warn('release', release, `Upgrade the server for engine ${NEWEST_ENGINE}.`),
    readOnly
      ? warn('writes', 'The server is read-only, and checks nothing.', 'Unset PETRI_READ_ONLY.')
      : ok('writes', 'The server is not read-only.'),
  ];
}

async function treeFault(client: PetriClient, host: HostView, tree: string): Promise<Finding | undefined> {
  const { keys } = await client.tree(tree);
  if (keys.host !== host.key) {
    const remedy = 'Set PETRI_HOST_KEY to the key that it had, or have its owner run `petri keys host`.';
    return warn('trees', `${tree} names another host's key, so it takes no entries here.`, remedy);
  }
  const stuck = (await client.versions(tree, { status: 'pending' })).filter(({ actor }) => actor === 'operator');
  if (stuck.length === 0) return undefined;
  const remedy = 'Find check-failed in the logs and mend its cause, then POST /v1/admin/retry.';
  return fail('trees', `${tree} has ${plural(stuck.length, 'version')} whose check keeps failing.`, remedy);
}

export async function checkTrees(client: PetriClient, host: HostView): Promise<Finding[]> {
  const all = await client.trees();
  const newest = all.toSorted((a, b) => b.createdAt.localeCompare(a.createdAt)).slice(0, TREES_READ);
  const unread = (tree: string, error: unknown): Finding =>
    fail('trees', `${tree} cannot be read: ${messageOf(error)}`, 'Check the LEDGER binding. The logs give the cause.');
  const faults = await Promise.all(
    newest.map(({ tree }) => treeFault(client, host, tree).catch((error: unknown) => unread(tree, error))),
  );
  const found = faults.filter((fault) => fault !== undefined);
  if (found.length > 0) return found;
  if (all.length === 0) return [ok('trees', 'It has none.')];
  const which = all.length > newest.length ? `the newest ${newest.length} of ${all.length}` : all.length;
  return [ok('trees', `It read ${which}. Each names this host, and none has a stuck check.`)];
}
