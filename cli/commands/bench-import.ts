import { type Command, InvalidArgumentError } from 'commander';
import { type TriedDraft, tryDrafts } from '../../bench/evaluate/try-import.ts';
import { benchFiles, type LeftOut } from '../../bench/files/import/draft.ts';
import { textDraft } from '../../bench/files/text-tasks.ts';
import { PetriError } from '../../schema/errors.ts';
import { ModelId } from '../../schema/fields.ts';
import { parseShape } from '../../schema/parse.ts';
import { oneLine } from '../../schema/text.ts';
import { ScorerName } from '../../schema/text-task.ts';
import { plural, shellWord } from '../../schema/words.ts';
import { isTable, readBenchmark } from '../files/benchmark.ts';
import { requireEmpty, writeFolder } from '../files/folders.ts';
import { readMixedTasks, type TaskOptions } from '../files/task-folders.ts';
import { progress, warn } from '../print/output.ts';
import type { Session } from '../session/session.ts';

interface Options extends TaskOptions {
  out: string;
  feedback?: number;
}

function scorerNamed(text: string): ScorerName {
  const { data } = ScorerName.safeParse(text.trim().toLowerCase());
  if (data) return data;
  throw new InvalidArgumentError(`It must be one of ${ScorerName.options.join(', ')}.`);
}

/** Adds the options that say how a table becomes text tasks. */
export function withTaskOptions(command: Command): Command {
  return command
    .option('--input <column>', "a table's column of inputs (default: input)")
    .option('--expected <column>', 'its column of expected values (default: expected)')
    .option(
      '--scorer <name>',
      `${ScorerName.options.join(', ')} (default: json if every expected value is a JSON object, or else exact)`,
      scorerNamed,
    )
    .option('--rubric <file>', "the judge's instructions, with which no expected value is needed");
}

/** The same, with the model of a judge. */
export const withJudgeOptions = (command: Command): Command =>
  withTaskOptions(command.optionsGroup('Scoring text tasks:')).option('--judge <id>', "the judge's model", (text) =>
    parseShape(ModelId, text.trim(), '--judge'),
  );

async function importTable(session: Session, path: string, options: Options): Promise<void> {
  const { out, feedback } = options;
  if (feedback) throw new PetriError('bad-input', `Text tasks have no tests to run. Leave out --feedback.`);
  const { code, text: tasks, warnings } = await readMixedTasks(path, options);
  if (code.length > 0) throw new PetriError('bad-input', `${path} holds task folders already. Use it as it is.`);
  await writeFolder(out, benchFiles(tasks.map(textDraft)));
  for (const warning of warnings) warn(warning);
  const scorer = tasks[0]?.scorer;
  session.print(
    { dir: out, tasks: tasks.length, scorer, references: 0, leftOut: [], problems: [] },
    () =>
      `Wrote ${plural(tasks.length, 'text task')} to ${out}, with the ${scorer} scorer. Next:\n  petri compare A B --tasks ${shellWord(out)}`,
  );
}

/** A line for each cause, since a whole benchmark may share one. */
function byCause(tasks: readonly LeftOut[]): string[] {
  return [...Map.groupBy(tasks, ({ why }) => why)].map(([why, group]) => {
    const named = group.slice(0, 5).map(({ taskId }) => taskId);
    const rest = group.length > named.length ? ` and ${group.length - named.length} more` : '';
    return oneLine(`${named.join(', ')}${rest}: ${why}`);
  });
}

const cannotPass = ({ problem }: TriedDraft): boolean =>
  problem?.code === 'unsupported-api' || problem?.code === 'reference-fails';

export async function importBench(session: Session, path: string, options: Options): Promise<void> {
  const { out, feedback, input, expected, scorer, rubric } = options;
  if ((input ?? expected ?? scorer ?? rubric) !== undefined || (await isTable(path)))
    return importTable(session, path, options);
  const { kind, drafts, leftOut: unread } = await readBenchmark(path);
  // Trying the tasks takes a while, so a folder that is in use is refused first.
  await requireEmpty(out);
  const asked = drafts.map((draft) => (feedback ? { ...draft, manifest: { ...draft.manifest, feedback } } : draft));
  const tried = await tryDrafts(session.sandbox(), asked, progress('Trying'));

  // Every record is kept, because published samples are made for all of a file's tasks and may be matched by place.
  const dropped = kind === 'exercises' ? tried.filter(cannotPass) : [];
  const kept = tried.filter((one) => !dropped.includes(one));
  const leftOut = [...unread, ...dropped.flatMap(({ problem }) => problem ?? [])].map(({ taskId, why }) => ({
    taskId,
    why,
  }));
  if (kept.length === 0) {
    throw new PetriError('bad-input', `No exercise in ${path} can run here. ${byCause(leftOut).join(' ')}`);
  }
  await writeFolder(out, benchFiles(kept.map(({ draft }) => draft)));

  const problems = kept.flatMap(({ problem }) => problem ?? []);
  for (const line of byCause(leftOut)) warn(`Left out ${line}`);
  for (const line of byCause(problems)) warn(`Imported, but fix or remove ${line}`);
  const references = kept.filter(({ hasReference }) => hasReference).length;
  const without = leftOut.length > 0 ? `, and left out ${leftOut.length}` : '';
  session.print(
    { dir: out, tasks: kept.length, references, leftOut, problems },
    () =>
      `Wrote ${plural(kept.length, 'task')} to ${out}, ${references} with a reference${without}. Next:\n  petri bench check ${shellWord(out)}`,
  );
}
