import type { Command } from 'commander';
import { sealedKeyOf } from '../../client/sealing.ts';
import { PetriError } from '../../schema/errors.ts';
import type { Signer } from '../../schema/keys.ts';
import { admitReveal } from '../../tree/rules/admit-sealed.ts';
import { looksLeft, openLook } from '../../tree/rules/sealed.ts';
import { tiedTo } from '../../tree/rules/state.ts';
import type { AuditedTree } from '../../verifier/audited-tree.ts';
import { SealedTasks } from '../../verifier/sealed-tasks.ts';
import { knownTrees } from '../init/known-tasks.ts';
import { examples, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';

/** Refuses to publish tasks on which another of the owner's trees can still take a look. */
async function requireUnshared(session: Session, { state, objects, name }: AuditedTree, owner: Signer): Promise<void> {
  const { tasks } = (await SealedTasks.open(state, objects, owner)).bench;
  const other = (await knownTrees(session, owner, name)).find(
    ({ origin, sealed, hides }) =>
      origin !== state.origin && sealed && (looksLeft(sealed) > 0 || openLook(sealed)) && tasks.some(hides),
  );
  if (!other) return;
  throw new PetriError(
    'refused',
    `Some of these tasks still decide the verdicts of ${other.name}, and this would publish them. Move that tree on with \`petri succeed NEW --tree ${other.name} --sealed DIR\` first, or add --shared.`,
  );
}

async function reveal(session: Session, { close, shared }: { close?: true; shared?: true }): Promise<void> {
  const tree = await session.audit(await session.treeName());
  const { state, name } = tree;
  const owner = await session.signer();
  // The request holds the key, so it must not be sent to a host that would only refuse it.
  admitReveal(state, owner.pub, { close });
  if (!shared) await requireUnshared(session, tree, owner);
  const identity = await sealedKeyOf(state, owner);
  await session.client.append(owner, { type: 'SealedKeyRevealed', ...tiedTo(state), identity, close });
  session.print(
    { tree: name, identity, looks: state.sealed?.looks.length },
    () =>
      `The sealed tasks of ${name} are public now, and it takes no more looks. Anyone can run its looks again with \`petri fsck --rerun\`.`,
  );
}

export function revealCommand(program: Command): void {
  program
    .command('reveal')
    .description("publish the key of a tree's sealed tasks, once it has a successor; it cannot be undone")
    .option('--close', 'reveal it even with no successor, or with one that was given some of its sealed tasks')
    .option('--shared', 'reveal it even though another tree still takes looks on some of its tasks')
    .addHelpText('after', examples('petri reveal'))
    .action(withSession(reveal));
}
