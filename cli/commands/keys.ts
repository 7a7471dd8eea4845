import type { Command } from 'commander';
import { changeKeys } from '../../client/owner.ts';
import { PetriError } from '../../schema/errors.ts';
import { Key } from '../../schema/fields.ts';
import { shortId } from '../../schema/ids.ts';
import { parseShape } from '../../schema/parse.ts';
import type { TreeKeys } from '../../schema/settings.ts';
import type { TreeView } from '../../schema/views.ts';
import { keyHolders } from '../../tree/rules/sealed.ts';
import { treeView } from '../../tree/views/views.ts';
import { note, table, warn } from '../print/output.ts';
import { withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';

const ROLES = [
  ['verifier', 'verifiers', 'any key'],
  ['recorder', 'recorders', 'only the owner'],
  ['author', 'authors', 'any key'],
] as const;

type Named = Partial<Record<(typeof ROLES)[number][0], string[]>> & { open?: boolean };

function show(
  session: Session,
  { tree, owner, revision, keys }: Pick<TreeView, 'tree' | 'owner' | 'revision' | 'keys'>,
): void {
  const rows = ROLES.flatMap(([role, list, none]) =>
    (keys[list].length > 0 ? keys[list] : [none]).map((key) => [role, key]),
  );
  session.print({ tree, owner, revision, keys }, () => table([['owner', owner], ['host', keys.host], ...rows]));
}

async function change(session: Session, edit: (keys: TreeKeys) => TreeKeys): Promise<void> {
  // The owner signs whole lists, so they come from the audited log: a host could slip a key of its own into its view.
  const { state } = await session.audit(await session.treeName());
  const view = treeView(state);
  const keys = edit(view.keys);
  if (JSON.stringify(keys) === JSON.stringify(view.keys)) return show(session, view);
  const { revision, grants } = await changeKeys(session.client, await session.signer(), state, keys);
  if (grants) note(`Gave the sealed key to ${grants.map(({ key }) => shortId(key)).join(', ')}.`);
  const holders = (of: TreeKeys): string[] => keyHolders(view.owner, of);
  if (view.sealed && holders(view.keys).some((key) => !holders(keys).includes(key)))
    warn('A key that was listed keeps the sealed key, and can still read the sealed tasks.');
  for (const [role, list, none] of ROLES) {
    if (none !== 'any key') continue;
    if (keys[list].length === 0 && view.keys[list].length > 0)
      note(`The tree now lists no ${role}, so any key may be one.`);
    if (keys[list].length > 0 && view.keys[list].length === 0) warn(`From now on only listed keys may be ${list}.`);
  }
  const short = view.policy.verifications - keys.verifiers.length;
  if (keys.verifiers.length > 0 && short > 0)
    warn(`A verdict needs ${view.policy.verifications} verifiers. List ${short} more.`);
  show(session, { ...view, revision, keys });
}

function edited(keys: TreeKeys, named: Named, adding: boolean): TreeKeys {
  if (ROLES.every(([role]) => !named[role]))
    throw new PetriError('bad-input', 'Name a key with --verifier, --recorder or --author.');
  const result = { ...keys };
  for (const [role, list, none] of ROLES) {
    const given = (named[role] ?? []).map((key) => parseShape(Key, key.trim().toLowerCase(), `--${role}`));
    const absent = given.find((key) => !keys[list].includes(key));
    if (!adding && absent)
      throw new PetriError('not-found', `${absent} is not one of the tree's ${list}. \`petri keys\` lists them.`);
    result[list] = adding ? [...new Set([...keys[list], ...given])] : keys[list].filter((key) => !given.includes(key));
    if (none === 'any key' && given.length > 0 && result[list].length === 0 && !named.open) {
      throw new PetriError(
        'refused',
        `With no ${role} listed, any key could be one, so nothing was changed. List another first with \`petri keys add --${role} KEY\`, which may be your own, or add --open.`,
      );
    }
  }
  return result;
}

export function keysCommand(program: Command): void {
  const keys = program.command('keys').description("list a tree's keys, or as its owner change who may do what");

  keys
    .command('list', { isDefault: true })
    .description("list the tree's keys")
    .action(withSession(async (session) => show(session, await session.client.tree(await session.treeName()))));

  for (const [verb, description] of [
    ['add', 'give keys a role'],
    ['remove', 'take a role from keys; their earlier entries stand'],
  ] as const) {
    const command = keys.command(verb).description(description);
    for (const [role] of ROLES) command.option(`--${role} <key...>`, `a public key, as \`petri id show\` prints it`);
    if (verb === 'remove') command.option('--open', 'remove the last author or verifier, so that any key may be one');
    command.action(
      withSession((session, named: Named) => change(session, (current) => edited(current, named, verb === 'add'))),
    );
  }

  keys
    .command('host')
    .description('name this server as the host of a tree that was restored to it')
    .action(
      withSession(async (session) => {
        const { key } = await session.client.host();
        await change(session, (current) => ({ ...current, host: key }));
      }),
    );
}
