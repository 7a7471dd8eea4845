import type { Command } from 'commander';
import { sealedKeyOf } from '../../client/sealing.ts';
import { admitReveal } from '../../tree/rules/admit-sealed.ts';
import { tiedTo } from '../../tree/rules/state.ts';
import { examples, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';

async function reveal(session: Session, { close }: { close?: true }): Promise<void> {
  const { state, name } = await session.audit(await session.treeName());
  const owner = await session.signer();
  // The request holds the key, so it must not be sent to a host that would only refuse it.
  admitReveal(state, owner.pub, { close });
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
    .option('--close', 'reveal it even with no successor, or with one that shares sealed tasks')
    .addHelpText('after', examples('petri reveal'))
    .action(withSession(reveal));
}
