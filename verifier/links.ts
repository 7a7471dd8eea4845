// Checks a tree against its predecessor and its successor, where the server holds them.
import type { PetriClient } from '../client/client.ts';
import { PetriError } from '../schema/errors.ts';
import type { ObjectSource } from '../schema/objects.ts';
import { auditLog, type Log } from '../tree/audit/audit.ts';
import type { TreeState } from '../tree/rules/state.ts';
import { linkFaults } from '../tree/rules/succession.ts';

export interface LinkAudit {
  /** The other tree. */
  tree: string;
  is: 'predecessor' | 'successor';
  /** False when its log was not to be had. */
  checked: boolean;
  problems: string[];
}

/** Makes an empty log to fill. */
export type NewLog = () => Log & { push(line: string): unknown };

async function logOf(client: PetriClient, tree: string, newLog: NewLog): Promise<Log | undefined> {
  const lines = newLog();
  try {
    for await (const line of client.log(tree)) lines.push(line);
    return lines;
  } catch (error) {
    if (error instanceof PetriError && error.code === 'not-found') return undefined;
    throw error;
  }
}

const upTo = (log: Log, seq: number): Iterable<string> => ({
  *[Symbol.iterator]() {
    let left = seq;
    for (const line of log) if (left-- > 0) yield line;
  },
});

async function problemsBetween(older: Log, newer: Log, source: ObjectSource): Promise<string[]> {
  const [now, successor] = await Promise.all([auditLog(older), auditLog(newer)]);
  const before = await auditLog(upTo(older, successor.state?.settings.predecessor?.seq ?? older.length), source);
  const broken = [before, now, successor].find(({ ok }) => !ok);
  if (broken || !before.state || !now.state || !successor.state)
    return [`A linked tree is broken. ${broken?.problems[0] ?? 'Its log is not that of a tree.'}`];
  return linkFaults({ before: before.state, now: now.state, successor: successor.state });
}

/** The links that a tree's own log names, with nothing checked. */
export function linksOf({ settings, succeeded }: TreeState, successor = succeeded?.successor.tree): LinkAudit[] {
  const link = (tree: string | undefined, is: LinkAudit['is']): LinkAudit[] =>
    tree ? [{ tree, is, checked: false, problems: [] }] : [];
  return [...link(settings.predecessor?.tree, 'predecessor'), ...link(successor, 'successor')];
}

/** `lines` are the tree's own log, which has passed its audit. */
export async function auditLinks(
  client: PetriClient,
  { state, lines, source, newLog }: { state: TreeState; lines: Log; source: ObjectSource; newLog?: NewLog },
): Promise<LinkAudit[]> {
  // Only the host can say that a format 1 tree has a successor. The successor's own log then bears that out, or not.
  const claimed = state.format.extended ? undefined : (await client.tree(state.settings.tree)).successor?.tree;
  return Promise.all(
    linksOf(state, claimed).map(async (link) => {
      const other = await logOf(client, link.tree, newLog ?? ((): string[] => []));
      if (!other) return link;
      const checking =
        link.is === 'successor' ? problemsBetween(lines, other, source) : problemsBetween(other, lines, source);
      return { ...link, checked: true, problems: await checking };
    }),
  );
}
