import type { Command } from 'commander';
import { restoreTree } from '../../client/backups.ts';
import { PetriError } from '../../schema/errors.ts';
import { shortId } from '../../schema/ids.ts';
import type { Packed } from '../../schema/objects.ts';
import { plural, shellWord } from '../../schema/words.ts';
import { TreeFile } from '../backup/read.ts';
import { requireSound } from '../backup/server.ts';
import { note, progress } from '../print/output.ts';
import { examples, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';

function* objectsOf(file: TreeFile, ids: Iterable<string>, count: number): Generator<Packed> {
  const show = progress('Sending objects');
  let sent = 0;
  for (const id of ids) {
    yield { id, body: file.body(id) ?? '' };
    show(++sent, count);
  }
}

async function restore(session: Session, file: TreeFile): Promise<void> {
  const { path, header, lines } = file;
  if (!header)
    throw new PetriError('bad-input', `${path} is not an export: it has no header line. \`petri export\` makes one.`);
  const admin = session.admin();
  const { entries, head, objects = 0, named = [], ...audit } = await file.audit();
  requireSound(audit, 'Nothing was restored.');
  const tree = header.tree ?? '';
  if (session.namedTree && session.namedTree !== tree) {
    throw new PetriError(
      'bad-input',
      `${path} holds ${tree}, and a tree's name is signed, so it cannot become ${session.namedTree}. Leave out --tree and PETRI_TREE.`,
    );
  }

  const show = progress('Restoring entries');
  const backup = { tree, lines, objects: objectsOf(file, named, objects) };
  const restored = await restoreTree(admin.connection, backup, (seq) => show(seq, entries));
  session.noteRestored(tree);
  const [{ key }, { keys }] = await Promise.all([admin.host(), admin.tree(tree)]);
  const hosted = key === keys.host;
  session.print({ tree, entries, head, objects, restored, hosted }, () =>
    restored
      ? `Restored ${tree}: ${plural(entries, 'entry', 'entries')}, ${plural(objects, 'object')}, head ${shortId(head)}.`
      : `${tree} already holds every entry of ${path}. Any of its objects that was missing or altered is now mended.`,
  );
  if (hosted) return;
  const where = `${session.url ? ` --url ${shellWord(session.url)}` : ''} --tree ${tree}`;
  note(`It is a copy, which takes no new entries. Its owner moves the tree here with \`petri keys host${where}\`.`);
}

export function restoreCommand(program: Command): void {
  program
    .command('restore')
    .description("audit an export and put its tree on this server; with --url it needs the server's PETRI_ADMIN_TOKEN")
    .argument('<file>', 'an export; if a restore is interrupted, run it again')
    .addHelpText('after', examples('petri restore backup.jsonl'))
    .action(withSession((session, path: string) => TreeFile.read(path, (file) => restore(session, file))));
}
