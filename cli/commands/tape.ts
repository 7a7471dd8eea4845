import type { Command } from 'commander';
import { placeSamples } from '../../bench/evaluate/place.ts';
import { parseSamples } from '../../bench/files/samples.ts';
import { postReplies } from '../../client/owner.ts';
import { PetriError } from '../../schema/errors.ts';
import { numberOf } from '../../tree/rules/version.ts';
import { plural } from '../../tree/views/words.ts';
import { readTextFile } from '../files/folders.ts';
import { banner, progress, waitingFor, warn } from '../print/output.ts';
import { versionText } from '../print/version.ts';
import { examples, ID_HELP, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';

async function importTape(session: Session, path: string, options: { for: string }): Promise<void> {
  const text = await readTextFile(path);
  const tree = await session.audit(await session.treeName());
  const { settings } = tree.state;
  const version = await tree.resolve(options.for);
  const name = numberOf(version);
  if (version.status === 'blocked') {
    throw new PetriError('refused', `${name} is blocked, so it sends no requests. Name another with --for.`);
  }

  const tasks = await tree.tasks();
  const samples = parseSamples(text, path, tasks);
  const groups = [...Map.groupBy(samples, (sample) => sample.task)];
  const texts = new Map(groups.map(([task, group]) => [task, group.map((sample) => sample.text)]));
  const [evaluator, harness] = await Promise.all([tree.evaluator(session.sandbox()), tree.files(version)]);
  const { replies, filled, surplus, unasked } = await placeSamples(
    evaluator,
    harness,
    texts,
    progress('Finding requests'),
  );
  if (unasked === samples.length) {
    throw new PetriError('refused', `${name} sends no request for these tasks. See why with \`petri run ${name}\`.`);
  }

  const short = tasks.filter((task) => (texts.get(task)?.length ?? 0) < settings.runs);
  if (short[0]) {
    warn(
      `${plural(short.length, 'task has', 'tasks have')} fewer samples here than the tree has runs, such as ${short[0].id}.`,
    );
  }
  if (unasked > 0) warn(`Left out ${plural(unasked, 'sample')} of tasks for which ${name} sends no request.`);
  if (surplus > 0)
    warn(`Left out ${plural(surplus, 'sample')} past the ${settings.budget.calls} calls that a task may make.`);

  await postReplies(session.client, await session.signer(), settings, replies, 'imported');
  const checked = await waitingFor("the host's check", session.client.checked(tree.name, version.id));
  const counts = { samples: samples.length, added: replies.length, filled, surplus, unasked };
  banner(checked.trust);
  session.print({ tree: tree.name, ...counts, version: checked }, () =>
    [
      `Added ${plural(replies.length, 'reply', 'replies')}, with estimated token counts. ${plural(filled, 'slot was', 'slots were')} already filled.`,
      versionText(checked),
    ].join('\n\n'),
  );
}

export function tapeCommand(program: Command): void {
  program
    .command('tape')
    .description("add to a tree's recorded replies")
    .command('import')
    .description("file each task's samples under the first request that a version sends for it")
    .argument('<samples>', 'JSON Lines of {task_id, completion} or {task_id, solution}; the text is the reply')
    .option('--for <id>', ID_HELP, 'root')
    .addHelpText('after', examples('petri tape import samples.jsonl'))
    .action(withSession(importTape));
}
