// Checking an anchor, with what this user knows of the tree.
import { PetriError } from '../schema/errors.ts';
import { plural } from '../schema/words.ts';
import type { AuditedTree } from '../verifier/audited-tree.ts';
import { checkAnchor, type Expected } from '../verifier/hedera/check.ts';
import type { Matched } from '../verifier/hedera/compare.ts';
import { networkSetting } from '../verifier/hedera/settings.ts';
import type { AnchorReport } from '../verifier/hedera/verdict.ts';
import { rememberedTree } from './files/home.ts';
import { indent, note, paint, table, waitingFor, warn } from './print/output.ts';
import type { Session } from './session/session.ts';

export type NamedTopic = Pick<Expected, 'topic' | 'network'>;

export async function anchorReport(session: Session, tree: AuditedTree, given?: NamedTopic): Promise<AnchorReport> {
  const memory = session.url ? rememberedTree(session.url, tree.name) : undefined;
  const seen = await memory?.load();
  const expected: Expected[] = [];
  // An id means another topic on each network, so the checker's own network is part of what it asked for.
  if (given)
    expected.push({ ...given, network: given.network ?? networkSetting(process.env), source: 'that you gave' });
  if (memory && seen?.topic)
    expected.push({ topic: seen.topic, network: seen.network, source: 'seen before', remedy: memory.howToForget });
  const report = await waitingFor('the mirror', checkAnchor(tree, { env: process.env, expected }));
  for (const warning of report.warnings) warn(warning);
  return report;
}

const placeText = ({ seq, topicSequence, time }: Matched): string =>
  `entry ${seq}, in message ${topicSequence}, at ${time}`;

export function reportText(report: AnchorReport): string {
  const { ok, status, tree, network, topic, mirror, entries, anchored, first, latest, problems } = report;
  const title = `${paint('bold', tree)}  ${paint(ok ? 'green' : status === 'tampered' ? 'red' : 'yellow', status)}`;
  const skipped = `${plural(report.copies, 'copy', 'copies')} and ${report.strangers} from strangers skipped`;
  const rows = [
    ...(topic ? [['Topic', `${network} ${topic}${mirror ? `, read from ${mirror}` : ''}`]] : []),
    ...(report.messages > 0
      ? [['Messages', `${report.messages}: ${plural(report.checkpoints, 'matching checkpoint')}; ${skipped}`]]
      : []),
    ...(first ? [['First', placeText(first)]] : []),
    ...(latest ? [['Latest', placeText(latest)]] : []),
    ...(report.mirrorTime ? [['As of', report.mirrorTime]] : []),
    ['Covered', `${anchored} of ${plural(entries, 'entry', 'entries')}`],
  ];
  return [title, table(rows), ...(problems.length > 1 ? [indent(problems.join('\n'))] : [])].join('\n\n');
}

export type AnchorOutcome = AnchorReport | { ok: false; status: 'unchecked'; reason: string };

/** For `verify --no-sign`. A mirror that cannot be read is no difference, so it gets a warning and no exit code. */
export async function anchorOutcome(session: Session, tree: AuditedTree): Promise<AnchorOutcome | undefined> {
  if (!tree.state.topic) return undefined;
  const outcome = await anchorReport(session, tree).catch((error: unknown) => {
    if (!(error instanceof PetriError) || error.code === 'integrity') throw error;
    return { ok: false, status: 'unchecked', reason: error.message } as const;
  });
  if (outcome.ok) {
    const { network, topic, anchored, entries } = outcome;
    note(
      `Hedera ${network} topic ${topic} matches the log, and covers ${anchored} of its ${entries} entries.`,
      'green',
    );
  } else if (outcome.status !== 'tampered') warn(`The anchor is not confirmed. ${outcome.reason}`);
  return outcome;
}
