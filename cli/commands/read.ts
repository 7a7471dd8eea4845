// The commands that only show what the server says.

import { once } from 'node:events';
import type { Command } from 'commander';
import { PetriError } from '../../schema/errors.ts';
import { oneLine } from '../../schema/text.ts';
import type { VersionDetail, VersionView } from '../../schema/views.ts';
import { hasFailed } from '../../tree/rules/groups.ts';
import { DIGEST_TOKENS } from '../../tree/views/digest/digest.ts';
import { runsText } from '../../tree/views/flips.ts';
import { type KeptRuns, keptRuns } from '../../tree/views/traces.ts';
import { indent, note, paint, printRaw, table, warn } from '../print/output.ts';
import { stepText } from '../print/trace.ts';
import { treeText } from '../print/tree.ts';
import { statusText, versionLabel, versionText } from '../print/version.ts';
import { ID_HELP, integer, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';

export function printVersion(session: Session, version: VersionDetail): void {
  session.print(version, () => versionText(version));
  session.caveats(version.trust, version.status === 'accepted' ? 'verdict' : 'score');
}

async function trees(session: Session): Promise<void> {
  const all = session.hasLedger ? await session.client.trees() : [];
  const rows = all.map(({ tree, model, solo, createdAt, title }) => [
    tree,
    model,
    solo ? 'self-verified' : '',
    createdAt.slice(0, 10),
    title === tree ? '' : title,
  ]);
  session.print({ trees: all }, () =>
    all.length > 0 ? table(rows) : 'No trees yet. Run `petri demo` or `petri init NAME`.',
  );
}

async function tree(session: Session): Promise<void> {
  const name = await session.treeName();
  const [view, versions] = await Promise.all([session.client.tree(name), session.client.versions(name)]);
  session.print({ ...view, versions }, () => treeText(view, versions));
  session.caveats(view.trust, 'verdict');
}

function colourDiff(diff: string): string {
  return diff.replace(/^[-+@].*$/gm, (line) => {
    if (/^(\+\+\+|---) /.test(line)) return paint('bold', line);
    return paint(line.startsWith('@') ? 'cyan' : line.startsWith('+') ? 'green' : 'red', line);
  });
}

async function diff(session: Session, first: string, second: string | undefined): Promise<void> {
  const name = await session.treeName();
  const { id, parent } = await session.client.version(name, second ?? first);
  const from = second === undefined ? undefined : (await session.client.version(name, first)).id;
  const text = await session.client.diff(name, id, from);
  session.print({ id, parent, from, diff: text }, () => colourDiff(text) || 'The two have the same harness.');
}

async function trace(session: Session, ref: string, task: string, { run }: { run?: number }): Promise<void> {
  const name = await session.treeName();
  const whole = await session.client.taskTrace(name, ref, task);
  const kept = keptRuns(whole);
  const isWanted = ({ runs }: KeptRuns): boolean => run === undefined || runs.includes(run - 1);
  if (!kept.some(isWanted)) {
    const runs = kept.flatMap(({ runs }) => runs).sort((a, b) => a - b);
    throw new PetriError('not-found', `The tree keeps no steps of run ${run}. It keeps those of ${runsText(runs)}.`);
  }
  session.print({ task, failures: whole.failures.filter(isWanted), passes: whole.passes?.filter(isWanted) ?? [] }, () =>
    kept.flatMap((one) => (isWanted(one) ? stepText({ task, ...one }) : [])).join('\n\n'),
  );
}

function deadEndText(version: VersionView): string {
  const repeat = version.repeatOfNumber ? ` (repeat of ${version.repeatOfNumber})` : '';
  const title = `${paint('bold', versionLabel(version))}  ${statusText(version)}  ${version.area ?? 'root'}/${version.motif}${repeat}`;
  return `${title}\n${indent(`> ${version.hypothesis}\n${oneLine(version.reason)}`)}`;
}

async function deadEnds(session: Session): Promise<void> {
  const name = await session.treeName();
  const [view, all] = await Promise.all([session.client.tree(name), session.client.versions(name)]);
  const versions = all.filter((version) => hasFailed(version) || version.status === 'blocked');
  session.print(
    { tree: name, versions, trust: view.trust },
    () => versions.map(deadEndText).join('\n\n') || 'No version has failed or been blocked.',
  );
  session.caveats(view.trust, 'verdict');
}

async function digest(session: Session, { maxTokens, at }: { maxTokens: number; at?: number }): Promise<void> {
  const answer = await session.client.digest(await session.treeName(), { maxTokens, at });
  if (answer.tokens > maxTokens) warn(`The parts of a digest that always stay take ${answer.tokens} tokens.`);
  session.print(answer, () => answer.text);
  if (answer.anchoring) note(answer.anchoring);
}

async function log(session: Session, { after }: { after: number }): Promise<void> {
  let count = 0;
  for await (const line of session.client.log(await session.treeName(), after)) {
    printRaw(session.json ? `${count++ === 0 ? '[' : ','}\n${line}` : `${line}\n`);
    if (process.stdout.writableNeedDrain) await once(process.stdout, 'drain');
  }
  if (session.json) printRaw(count === 0 ? '[]\n' : '\n]\n');
}

export function readCommands(program: Command): void {
  program.command('trees').description('list the trees').action(withSession(trees));
  program.command('tree').description('draw the tree, with each status').action(withSession(tree));
  program
    .command('show')
    .description('show a version: its status, the reason, its numbers and who must act next')
    .argument('<id>', ID_HELP)
    .action(
      withSession(async (session, ref: string) =>
        printVersion(session, await session.client.version(await session.treeName(), ref)),
      ),
    );
  program
    .command('diff')
    .description("show a version's change from its parent, or the change from one version to another")
    .argument('<id>', ID_HELP)
    .argument('[other]', 'the version to compare it with')
    .action(withSession(diff));
  program
    .command('trace')
    .description("show a version's runs of one task as the tree keeps them, failed and passed; runs nothing")
    .argument('<id>', ID_HELP)
    .argument('<task>', "a public task's id")
    .option('--run <n>', 'only this run (default: each way in which a run went)', integer(1))
    .action(withSession(trace));
  program
    .command('dead-ends')
    .description('list the rejected and blocked versions, with their reasons')
    .action(withSession(deadEnds));
  program
    .command('digest')
    .description('print what won, what failed and what nobody has tried')
    .option('--max-tokens <n>', 'its largest size, at four characters a token', integer(1, 100_000), DIGEST_TOKENS)
    .option('--at <seq>', 'as it stood at this entry', integer(1))
    .action(withSession(digest));
  program
    .command('log')
    .description("print the ledger's entries as JSON Lines")
    .option('--after <seq>', 'only the entries after this one', integer(0), 0)
    .action(withSession(log));
}
