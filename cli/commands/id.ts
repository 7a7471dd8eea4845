import type { Command } from 'commander';
import { PetriError } from '../../schema/errors.ts';
import { ensureIdentity, type Identity, keyPath, readIdentity } from '../files/home.ts';
import { table } from '../print/output.ts';
import { withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';

function show(session: Session, { label, seed, signer }: Identity, secret = false): void {
  const fields = { key: signer.pub, label, path: keyPath(), ...(secret ? { secret: seed } : {}) };
  session.print(fields, () => table(Object.entries(fields)));
}

export function idCommand(program: Command): void {
  const id = program.command('id').description('make or show your signing key, which is kept in PETRI_HOME');

  id.command('create')
    .description('make a key; it never overwrites one')
    .option('--label <label>', 'a name for it, kept only on this machine', 'default')
    .action(
      withSession(async (session, { label }: { label: string }) => {
        const identity = await ensureIdentity(label);
        if (!identity.created)
          throw new PetriError(
            'conflict',
            `${keyPath()} already holds a key. For another, set PETRI_HOME to another folder.`,
          );
        show(session, identity);
      }),
    );

  id.command('show', { isDefault: true })
    .description('show your public key')
    .option('--secret', 'also print the secret, as PETRI_VERIFIER_KEY and PETRI_HOST_KEY take it')
    .action(
      withSession(async (session, { secret }: { secret?: boolean }) => {
        const identity = await readIdentity();
        if (!identity)
          throw new PetriError('not-found', `There is no key in ${keyPath()}. Make one with \`petri id create\`.`);
        show(session, identity, secret);
      }),
    );
}
