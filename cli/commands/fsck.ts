import { readFile } from 'node:fs/promises';
import type { Command } from 'commander';
import { PetriError } from '../../schema/errors.ts';
import { plural, shortId } from '../../schema/text.ts';
import { type AuditResult, auditLog, logLines } from '../../tree/audit.ts';
import { withSession } from '../command.ts';
import { errnoOf } from '../files/private.ts';
import { paint, progress } from '../print/output.ts';
import { totalsText } from '../print/tree.ts';
import type { Session } from '../session.ts';

async function auditFile(file: string): Promise<AuditResult> {
  // Bytes that are not UTF-8 must reach the audit, which names the entry that holds them.
  const text = await readFile(file, 'utf8').catch((error: unknown) => {
    throw errnoOf(error) === 'ENOENT' ? new PetriError('not-found', `${file} does not exist.`) : error;
  });
  return auditLog(logLines(text));
}

async function auditServer(session: Session): Promise<AuditResult> {
  const lines: string[] = [];
  for await (const line of session.client.log(await session.treeName())) lines.push(line);
  const show = progress('Checking entries');
  return auditLog(lines, session.client.objects, (seq) => show(seq, lines.length));
}

async function fsck(session: Session, file: string | undefined): Promise<void> {
  const { ok, entries, head, totals, problems } = await (file === undefined ? auditServer(session) : auditFile(file));
  session.print({ ok, entries, head, totals, problems }, () =>
    [
      ...problems.map((problem) => paint('red', problem)),
      `${ok ? paint('green', 'ok') : paint('red', 'broken')}: ${plural(entries, 'entry', 'entries')} checked, head ${shortId(head) || 'none'}`,
      totalsText(totals),
    ].join('\n'),
  );
  if (!ok) throw new PetriError('integrity', `${plural(problems.length, 'problem')} found. The first: ${problems[0]}`);
}

export function fsckCommand(program: Command): void {
  program
    .command('fsck')
    .description('check the chain, every signature, every object and every number')
    .argument('[file]', "a log, which needs no server (default: the server's tree)")
    .action(withSession(fsck));
}
