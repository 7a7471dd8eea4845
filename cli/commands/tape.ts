import type { Command } from 'commander';
import type { Evaluator } from '../../bench/evaluate/evaluator.ts';
import { type Placement, placeSamples } from '../../bench/evaluate/place.ts';
import { nullWarning, parseSamples, type Sample } from '../../bench/files/samples.ts';
import { postReplies } from '../../client/owner.ts';
import { postSealedReplies } from '../../client/sealing.ts';
import { PetriError } from '../../schema/errors.ts';
import type { SourceFile } from '../../schema/fields.ts';
import type { Task } from '../../schema/task.ts';
import { isCode } from '../../schema/tree-task.ts';
import { plural } from '../../schema/words.ts';
import { numberOf } from '../../tree/rules/version.ts';
import { SealedTasks } from '../../verifier/sealed-tasks.ts';
import { readTextFile } from '../files/folders.ts';
import { progress, waitingFor, warn } from '../print/output.ts';
import { versionText } from '../print/version.ts';
import { examples, ID_HELP, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';

interface TaskSet {
  tasks: readonly Task[];
  evaluator: Evaluator;
  /** A sealed task is never named. */
  sealed: boolean;
}

async function place(set: TaskSet, harness: SourceFile[], samples: readonly Sample[]): Promise<Placement> {
  const groups = Map.groupBy(samples, (sample) => sample.task);
  const texts = new Map(set.tasks.map((task) => [task, (groups.get(task) ?? []).map((sample) => sample.text)]));
  const given = new Map([...texts].filter(([, ofTask]) => ofTask.length > 0));
  const { runs } = set.evaluator.settings;
  const short = set.tasks.filter((task) => (texts.get(task)?.length ?? 0) < runs);
  if (short[0] && set.sealed)
    warn(
      `${plural(short.length, 'sealed task has', 'sealed tasks have')} fewer samples here than a look's ${runs} runs.`,
    );
  else if (short[0]) {
    warn(
      `${plural(short.length, 'task has', 'tasks have')} fewer samples here than the tree has runs, such as ${short[0].id}.`,
    );
  }
  return placeSamples(set.evaluator, harness, given, progress('Finding requests'));
}

async function importTape(session: Session, path: string, options: { for: string }): Promise<void> {
  const text = await readTextFile(path);
  const tree = await session.audit(await session.treeName());
  const { state } = tree;
  if (state.settings.commands)
    throw new PetriError(
      'refused',
      `${tree.name} holds commands, whose trials are recorded whole, and it has no tape for samples. \`petri record ID\` runs a version.`,
    );
  const version = await tree.resolve(options.for);
  const name = numberOf(version);
  if (version.status === 'blocked') {
    throw new PetriError('refused', `${name} is blocked, so it sends no requests. Name another with --for.`);
  }

  const signer = await session.signer();
  const sandbox = session.sandbox();
  const [all, evaluator, harness] = await Promise.all([tree.tasks(), tree.evaluator(sandbox), tree.files(version)]);
  const tasks = all.filter(isCode);
  if (tasks.length === 0)
    throw new PetriError('refused', `Samples are programs, and ${tree.name} has no code task. Use \`petri record\`.`);
  const opened = state.sealed && (await SealedTasks.open(state, tree.objects, signer));
  const samples = parseSamples(text, path, [...tasks, ...(opened?.bench.tasks.filter(isCode) ?? [])]);
  const aboutNulls = nullWarning(samples, path);
  if (aboutNulls) warn(aboutNulls);
  const open = await place({ tasks, evaluator, sealed: false }, harness, samples);
  const sealed =
    opened &&
    (await place(
      { tasks: opened.bench.tasks.filter(isCode), evaluator: await opened.evaluator(sandbox), sealed: true },
      harness,
      samples,
    ));
  const total = (count: 'filled' | 'surplus' | 'unasked'): number => open[count] + (sealed?.[count] ?? 0);
  const added = open.replies.length + (sealed?.replies.length ?? 0);
  const counts = {
    samples: samples.length,
    added,
    filled: total('filled'),
    surplus: total('surplus'),
    unasked: total('unasked'),
  };
  const { filled, surplus, unasked } = counts;
  if (unasked === samples.length) {
    throw new PetriError('refused', `${name} sends no request for these tasks. See why with \`petri run ${name}\`.`);
  }
  if (unasked > 0) warn(`Left out ${plural(unasked, 'sample')} of tasks for which ${name} sends no request.`);
  if (surplus > 0)
    warn(`Left out ${plural(surplus, 'sample')} past the ${state.settings.budget.calls} calls that a task may make.`);

  await postReplies(session.client, signer, state.settings, open.replies, 'imported');
  if (sealed) await postSealedReplies(session.client, signer, state, sealed.replies, 'imported');
  const checked = await waitingFor("the host's check", session.client.checked(tree.name, version.id));
  const ofThem = sealed ? `, ${sealed.replies.length} of them sealed` : '';
  session.print({ tree: tree.name, ...counts, sealed: sealed?.replies.length, version: checked }, () =>
    [
      `Added ${plural(added, 'reply', 'replies')}${ofThem}, with estimated token counts. ${plural(filled, 'slot was', 'slots were')} already filled.`,
      versionText(checked),
    ].join('\n\n'),
  );
  session.caveats(checked.trust, 'score');
}

export function tapeCommand(program: Command): void {
  program
    .command('tape')
    .description("add to a tree's recorded replies")
    .command('import')
    .description(
      "file each task's samples under the first request that a version sends for it; those of sealed tasks are sealed",
    )
    .argument('<samples>', 'JSON Lines of {task_id, completion} or {task_id, solution}; the text is the reply')
    .option('--for <id>', ID_HELP, 'root')
    .addHelpText('after', examples('petri tape import samples.jsonl'))
    .action(withSession(importTape));
}
