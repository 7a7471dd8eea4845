import { z } from 'zod';
import { bulkObjects } from '../../client/backups.ts';
import { PetriError } from '../../schema/errors.ts';
import type { ObjectSource } from '../../schema/objects.ts';
import { plural } from '../../schema/words.ts';
import { type AuditResult, auditLog, type Log, lineAt } from '../../tree/audit/audit.ts';
import type { OnObject } from '../../tree/audit/object-audit.ts';
import { seenNow } from '../../verifier/audited-tree.ts';
import type { NewLog } from '../../verifier/links.ts';
import { rememberedTree } from '../files/home.ts';
import { progress } from '../print/output.ts';
import type { Session } from '../session/session.ts';
import { lineAs } from './read.ts';
import { DiskIds, DiskLog } from './scratch.ts';

export const chainOf = (line: string | undefined): string | undefined =>
  lineAs(z.object({ chain: z.string() }), line)?.chain;

export interface ServerAudit extends AuditResult {
  lines: Log;
  source: ObjectSource;
  newLog: NewLog;
}

/** Audits a server's tree, objects and all. A remote one must also extend what this user saw of it before. */
export async function auditServer(session: Session, tree: string, onObject?: OnObject): Promise<ServerAudit> {
  const memory = session.url ? rememberedTree(session.url, tree) : undefined;
  const seen = await memory?.load();
  const newLog = (): DiskLog => new DiskLog();
  const lines = newLog();
  try {
    for await (const line of session.client.log(tree)) lines.push(line);
  } catch (error) {
    if (!(seen && error instanceof PetriError && error.code === 'not-found')) throw error;
  }

  const show = progress('Checking entries');
  const source = bulkObjects(session.client.connection);
  const { state, problems, ...result } = await auditLog(
    lines,
    source,
    (seq) => show(seq, lines.length),
    onObject,
    new DiskIds(),
  );
  if (state && state.settings.tree !== tree)
    problems.unshift(`The host serves the log of ${state.settings.tree} as ${tree}.`);
  if (seen && chainOf(lineAt(lines, seen.seq)) !== seen.chain) {
    problems.unshift(
      `Entry ${seen.seq}: it is not the one seen before, so the host has rewritten or cut the history. ${memory?.howToForget}`,
    );
  }
  if (state && problems.length === 0) await memory?.save(seenNow(state, seen));
  return { ...result, ok: problems.length === 0, state, problems, lines, source, newLog };
}

/** `consequence` is a sentence that says what was therefore not done. */
export function requireSound({ problems }: Pick<AuditResult, 'problems'>, consequence = ''): void {
  if (problems.length === 0) return;
  throw new PetriError(
    'integrity',
    `${plural(problems.length, 'problem')} found. The first: ${problems[0]} ${consequence}`.trim(),
  );
}
