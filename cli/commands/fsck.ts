import type { Command } from 'commander';
import { PetriError } from '../../schema/errors.ts';
import { shortId } from '../../schema/ids.ts';
import type { ObjectSource } from '../../schema/objects.ts';
import { plural } from '../../schema/words.ts';
import type { AuditResult } from '../../tree/audit/audit.ts';
import { auditLinks, type LinkAudit, linksOf } from '../../verifier/links.ts';
import { rerunLooks } from '../../verifier/looks.ts';
import { rerunChecks } from '../../verifier/rerun-checks.ts';
import { TreeFile } from '../backup/read.ts';
import { auditServer, requireSound } from '../backup/server.ts';
import { paint, progress } from '../print/output.ts';
import { totalsText } from '../print/tree.ts';
import { examples, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';
import { type Consent, requireConsent, runCommandsOption } from '../trials/consent.ts';
import { commandReplayer } from '../trials/replayer.ts';

const SHOWN_PROBLEMS = 50;

interface Options extends Consent {
  rerun?: boolean;
}

function linkText({ tree, is, checked, problems }: LinkAudit): string {
  if (!checked) return `The link to its ${is}, ${tree}, was not checked: that needs a server with both trees.`;
  return `The link to its ${is}, ${tree}, ${problems.length === 0 ? 'holds' : 'is broken'}.`;
}

/** `source` is absent for a bare log. */
async function report(
  session: Session,
  audit: AuditResult,
  source: ObjectSource | undefined,
  options: Options,
  links = audit.state ? linksOf(audit.state) : [],
): Promise<void> {
  const { entries, head, totals, state } = audit;
  const { rerun } = options;
  if (rerun && audit.ok && state) await requireConsent(state, options);
  const replayer = state && source && commandReplayer(state, source, false);
  const again =
    rerun && audit.ok && state && source
      ? await rerunChecks(state, source, session.sandbox(), progress('Running checks again'), replayer)
      : undefined;
  const revealed = state?.sealed?.identity !== undefined;
  const looks =
    again && revealed && state && source
      ? await rerunLooks({ state, objects: source }, session.sandbox(), progress('Running looks again'), replayer)
      : undefined;
  const problems = [
    ...(again ?? audit).problems,
    ...(looks?.problems ?? []),
    ...links.flatMap((link) => link.problems),
  ];
  const ok = problems.length === 0;
  const hidden = problems.length - SHOWN_PROBLEMS;
  session.print(
    {
      ok,
      entries,
      head,
      totals,
      problems,
      objectsChecked: !!source,
      checksRerun: again?.checks ?? 0,
      replicationsRerun: again?.replications ?? 0,
      looksRerun: looks?.looks ?? 0,
      ...(again && state?.settings.commands && { replayed: again.replayed, unreplayed: again.unreplayed }),
      links,
    },
    () =>
      [
        ...problems.slice(0, SHOWN_PROBLEMS).map((problem) => paint('red', problem)),
        hidden > 0 && `and ${hidden} more, which --json lists`,
        `${ok ? paint('green', 'ok') : paint('red', 'broken')}: ${plural(entries, 'entry', 'entries')} checked, head ${shortId(head) || 'none'}`,
        totalsText(totals),
        ...links.map(linkText),
        !source && 'Objects were not checked, nor the numbers that follow from them: a log holds none.',
        again && `${plural(again.checks, 'host check')} run again on this machine.`,
        again?.replayed && `${plural(again.replayed, 'trial')} replayed.`,
        ...(again?.unreplayed ?? []).map((sentence) => paint('yellow', sentence)),
        again?.replications &&
          `${plural(again.replications, 'replication')} ${state?.settings.commands ? 'added up' : 'scored'} again.`,
        looks && `${plural(looks.looks, 'look')} run again on the revealed tasks.`,
        revealed && !rerun && 'The sealed key is public, so --rerun runs every look again.',
        state?.sealed && !revealed && "Looks rest on their verifiers' signatures until the sealed key is revealed.",
        rerun && !again && 'No check was run again, because the record is broken.',
      ]
        .filter(Boolean)
        .join('\n'),
  );
  requireSound({ problems });
}

async function fsck(session: Session, path: string | undefined, options: Options): Promise<void> {
  if (path === undefined) {
    const audit = await auditServer(session, await session.treeName());
    const { ok, state } = audit;
    const links = ok && state ? await auditLinks(session.client, { ...audit, state }) : [];
    return report(session, audit, audit.source, options, links);
  }
  return TreeFile.read(path, async (file) => {
    if (options.rerun && !file.header)
      throw new PetriError(
        'bad-input',
        `--rerun needs objects, and ${path} is not an export. \`petri export\` makes one.`,
      );
    await report(session, await file.audit(), file.header && file.source, options);
  });
}

export function fsckCommand(program: Command): void {
  program
    .command('fsck')
    .description('check the chain, every signature, every object and every number')
    .argument('[file]', "a log or an export, which needs no server (default: the server's tree)")
    .option(
      '--rerun',
      "also run each of the host's checks again on this machine, and each look once the sealed key is revealed",
    )
    .addOption(runCommandsOption())
    .addHelpText('after', examples('petri fsck', 'petri fsck backup.jsonl --rerun'))
    .action(withSession(fsck));
}
