import type { Command } from 'commander';
import { seedName } from '../../bench/evaluate/solve.ts';
import { mapConcurrently } from '../../schema/concurrent.ts';
import { PetriError } from '../../schema/errors.ts';
import { readObject } from '../../schema/objects.ts';
import { Bench, languageOf } from '../../schema/task.ts';
import { isCode, TreeTask } from '../../schema/tree-task.ts';
import { versionView } from '../../tree/views/views.ts';
import { settingsFile } from '../files/checkout.ts';
import { writeFolder } from '../files/folders.ts';
import { standaloneFiles } from '../files/standalone.ts';
import { warn } from '../print/output.ts';
import { versionLabel } from '../print/version.ts';
import { examples, ID_HELP, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';

const FETCHES = 8;

async function checkout(session: Session, ref: string, dir: string, options: { standalone?: boolean }): Promise<void> {
  // The files will run in the user's own program, so the host is not asked which version a name means.
  const audited = await session.audit(await session.treeName());
  const { objects, state } = audited;
  const tree = state.settings;
  if (tree.commands && options.standalone)
    throw new PetriError(
      'bad-input',
      'A command needs no engine: it runs as its harness.json says. Leave out --standalone.',
    );
  const found = await audited.resolve(ref);
  const version = versionView(state, found);
  const files = await audited.files(found);
  const listed = (await readObject(objects, tree.bench, Bench)).tasks;
  // A standalone folder needs Python if any task does. The settings need only the first task.
  const tasks = await mapConcurrently(options.standalone ? listed : listed.slice(0, 1), FETCHES, ({ object }) =>
    readObject(objects, object, TreeTask),
  );
  const first = tasks.slice(0, 1).find(isCode);
  const posed = { format: first?.format, language: first && languageOf(first), feedback: first?.feedback };
  const settings = settingsFile({
    ...tree,
    seed: seedName(tree),
    ...posed,
    text: tree.textTasks ? true : undefined,
  });
  const withPython = tasks.some(({ format }) => format === 'python');
  const runtime = options.standalone ? await standaloneFiles(tree.engine, withPython) : [];
  const written = [...files, settings, ...runtime];
  await writeFolder(dir, written);
  if (version.status !== 'accepted') warn(`${version.number} is ${version.status} (${version.code}).`);

  const bytes = written.reduce((total, { contents }) => total + Buffer.byteLength(contents), 0);
  const standalone = options.standalone && { entry: 'index.js', bytes };
  const usage = standalone
    ? ` With its engine it takes ${(bytes / 1e6).toFixed(1)} MB. Import solve from its index.js.`
    : '';
  session.print(
    { id: version.id, dir, files: files.map((file) => file.path), settings: settings.path, standalone },
    () => `Wrote the harness of ${versionLabel(version)} to ${dir}.${usage}`,
  );
}

export function checkoutCommand(program: Command): void {
  program
    .command('checkout')
    .description("write a version's harness to DIR/harness, and its tree's models and budget to DIR/petri.json")
    .argument('<id>', ID_HELP)
    .argument('<dir>', 'a new or empty folder')
    .option('--standalone', 'also write DIR/index.js, which runs the harness on Node or Deno with no package installed')
    .addHelpText('after', examples('petri checkout head winner', 'petri checkout head winner --standalone'))
    .action(withSession(checkout));
}
