import { statSync } from 'node:fs';
import type { Command } from 'commander';
import { PetriError } from '../../schema/errors.ts';
import { shortId } from '../../schema/ids.ts';
import { plural } from '../../schema/words.ts';
import { lineAt } from '../../tree/audit/audit.ts';
import { endLine, headerLine, objectLine } from '../backup/format.ts';
import { TreeFile } from '../backup/read.ts';
import { auditServer, chainOf, requireSound } from '../backup/server.ts';
import { writeLines } from '../backup/write.ts';
import { examples, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';

/** The last entry of the export that is about to be replaced. Any other file is never replaced. */
async function earlierHead(path: string, tree: string): Promise<{ seq: number; chain?: string } | undefined> {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found || (found.isFile() && found.size === 0)) return undefined;
  const taken = new PetriError(
    'bad-input',
    `${path} exists, and is not an export of ${tree}. Choose another file name.`,
  );
  if (!found.isFile()) throw taken;
  return TreeFile.read(path, async ({ header, lines }) => {
    if (header?.tree !== tree) throw taken;
    // A file that was cut short ends in half a line.
    let seq = lines.length;
    while (seq > 0 && chainOf(lineAt(lines, seq)) === undefined) seq--;
    return { seq, chain: chainOf(lineAt(lines, seq)) };
  });
}

async function exportTree(session: Session, path: string): Promise<void> {
  const tree = await session.treeName();
  const earlier = await earlierHead(path, tree);
  const end = await writeLines(path, async (write) => {
    let objects = 0;
    write(headerLine(tree));
    const audit = await auditServer(session, tree, (object) => {
      write(objectLine(object));
      objects++;
    });
    requireSound(audit, 'Nothing was written. `petri fsck` lists every problem.');
    if (earlier && chainOf(lineAt(audit.lines, earlier.seq)) !== earlier.chain) {
      throw new PetriError(
        'integrity',
        `${path} holds entry ${earlier.seq}, which the server has lost or rewritten. The file was kept: choose another name.`,
      );
    }
    for (const line of audit.lines) write(line);
    const totals = { entries: audit.entries, head: audit.head, objects };
    write(endLine(totals));
    return totals;
  });
  session.print(
    { tree, file: path, ...end },
    () =>
      `Exported ${tree} to ${path}: ${plural(end.entries, 'entry', 'entries')}, ${plural(end.objects, 'object')}, head ${shortId(end.head)}.`,
  );
}

export function exportCommand(program: Command): void {
  program
    .command('export')
    .description('audit a tree and write all of it, log and objects, to one file')
    .argument('<file>', 'a new file, or an earlier export of the same tree to replace')
    .addHelpText('after', examples('petri export backup.jsonl'))
    .action(withSession(exportTree));
}
