import type { Command } from 'commander';
import { readObject } from '../../schema/objects.ts';
import { Bench, languageOf, Task } from '../../schema/task.ts';
import { settingsFile } from '../files/checkout.ts';
import { writeFolder } from '../files/folders.ts';
import { warn } from '../print/output.ts';
import { versionLabel } from '../print/version.ts';
import { ID_HELP, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';

async function checkout(session: Session, ref: string, dir: string): Promise<void> {
  const name = await session.treeName();
  const [tree, version] = await Promise.all([session.client.tree(name), session.client.version(name, ref)]);
  const files = await session.client.files(name, version.id);
  const [first] = (await readObject(session.client.objects, tree.bench, Bench)).tasks;
  const task = first && (await readObject(session.client.objects, first.object, Task));
  const posed = { format: task?.format, language: task && languageOf(task), feedback: task?.feedback };
  const settings = settingsFile({ ...tree, ...posed });
  await writeFolder(dir, [...files, settings]);
  if (version.status !== 'accepted') warn(`${version.number} is ${version.status} (${version.code}).`);
  session.print(
    { id: version.id, dir, files: files.map((file) => file.path), settings: settings.path },
    () => `Wrote the harness of ${versionLabel(version)} to ${dir}.`,
  );
}

export function checkoutCommand(program: Command): void {
  program
    .command('checkout')
    .description("write a version's harness to DIR/harness, and its tree's models and budget to DIR/petri.json")
    .argument('<id>', ID_HELP)
    .argument('<dir>', 'a new or empty folder')
    .action(withSession(checkout));
}
