// `petri run HARNESS --tasks PATH`: one trial with no tree, shown as it happens.
import { commandRunner, type Watchers } from '../../bench/runners/command.ts';
import { type ScoredTrial, scoreTrial } from '../../bench/trial.ts';
import type { LiveModel } from '../../model/model.ts';
import { ModelProxy } from '../../model/proxy/proxy.ts';
import { Replies } from '../../model/replies.ts';
import { PetriError } from '../../schema/errors.ts';
import { oneLine } from '../../schema/text.ts';
import type { TraceEvent } from '../../schema/trace.ts';
import { counted, percent } from '../../schema/words.ts';
import { conversation, headingOf } from '../../tree/views/conversation.ts';
import { changeText } from '../print/change.ts';
import { indent, note, paint, printText } from '../print/output.ts';
import { block, shortened } from '../print/trace.ts';
import { comparedTrials } from '../trials/kept-trials.ts';
import { scorerOf } from './outcomes.ts';
import type { Plan } from './plan.ts';
import { type AnyTask, entrantOf, trialsOf } from './sides.ts';

function printEvent(event: TraceEvent): void {
  for (const passage of conversation([event]).flat()) {
    const heading = passage.kind === 'result' ? passage.title : headingOf(passage);
    printText(block(heading, shortened(passage.text)));
  }
}

/** Prints a command's output in whole lines, each marked with its stream. */
function outputPrinter(): { onOutput: NonNullable<Watchers['onOutput']>; flush(): void } {
  const rest = { stdout: '', stderr: '' };
  const onOutput = (text: string, stream: 'stdout' | 'stderr'): void => {
    const lines = (rest[stream] + text).split(/\r?\n/);
    rest[stream] = lines.pop() ?? '';
    for (const line of lines) printText(indent(`${paint('dim', `${stream} │`)} ${line}`.trimEnd()));
  };
  const flush = (): void => {
    for (const stream of ['stdout', 'stderr'] as const) if (rest[stream]) onOutput('\n', stream);
  };
  return { onOutput, flush };
}

export function chooseTask(tasks: readonly AnyTask[], id: string | undefined): AnyTask {
  const task = id === undefined ? tasks[0] : tasks.find((one) => one.id === id);
  if (task) return task;
  const ids = oneLine(tasks.map((one) => one.id).join(', '), 300);
  throw new PetriError('not-found', `There is no task ${JSON.stringify(id)}. The tasks are: ${ids}`);
}

export interface Showing {
  task: AnyTask;
  /** The run of a comparison to show, from 1, in place of a new trial. */
  kept: number | undefined;
  /** Whether to print as it goes. */
  aloud: boolean;
}

export interface Shown extends ScoredTrial {
  /** What the proxy refused or left out. */
  notes: string[];
  diff: string | undefined;
}

/** Runs the plan's side A once. A new trial is not kept: one that a person chose to repeat must not count in a verdict. */
export async function showTrial(plan: Plan, live: LiveModel, { task, kept, aloud }: Showing): Promise<Shown> {
  const { a, workshop, tasks, judge: judging } = plan;
  const judge = judging && {
    model: judging.model,
    replies: new Replies(live, { models: judging }).source,
    isKept: () => false,
  };
  const scorer = scorerOf(plan, judge, workshop?.scorer);
  const notes: string[] = [];
  let result: ScoredTrial | undefined;
  if (aloud) printText(`${paint('bold', oneLine(a.label))} on task ${paint('bold', oneLine(task.id))}`);

  if (workshop && a.command) {
    const entrant = entrantOf(a.command, a.settings);
    const printer = outputPrinter();
    const runNew = async () => {
      await workshop.requireStart(entrant, [task, ...tasks.filter((other) => other !== task)], note);
      await workshop.requireSound([task], note);
      const runner = commandRunner(workshop.sandbox, new ModelProxy(live, { env: process.env }), {
        onVoid: ({ message }) => note(`The trial starts again, through no fault of the harness. ${message}`),
        ...(aloud && { onOutput: printer.onOutput, onCall: ({ event }) => event && printEvent(event) }),
      });
      return runner.run(entrant, task, 0).finally(printer.flush);
    };
    const readKept = async (run: number) => {
      const trial = await comparedTrials(workshop.sandbox, entrant, tasks).get(task, run - 1);
      if (!trial) {
        throw new PetriError(
          'not-found',
          `No comparison has kept run ${run} of this harness on this task, model and server. Leave out --run for a new trial.`,
        );
      }
      if (aloud) trial.transcript.forEach(printEvent);
      if (aloud && trial.printed) printText(block('The end of its output', trial.printed));
      return trial;
    };
    const trial = await (kept === undefined ? runNew() : readKept(kept));
    notes.push(...trial.notes);
    result = await scoreTrial(scorer, task, trial);
  } else {
    if (kept !== undefined)
      throw new PetriError(
        'bad-input',
        'With no tree, only the kept trials of a command can be shown. Leave out --run.',
      );
    const replies = new Replies(live, { models: a.settings, answersTooLong: a.settings.engine > 1 });
    [result] = await (await trialsOf(a, plan.sandbox))(scorer, replies.source)(task, [0]);
    if (aloud) result?.trial.transcript.forEach(printEvent);
  }

  if (!result) throw new Error('The side left out its trial.');
  const diff = task.format === 'command' ? changeText(await task.starter.read(), result.trial.change ?? []) : undefined;
  return { ...result, notes, diff };
}

/** What follows the calls and the output. */
export function endingText(task: AnyTask, { trial, scoreBp, why, notes, diff }: Shown): string {
  const calls = trial.transcript.filter(({ type }) => type === 'call').length;
  const used = `${counted(calls, 'call')}, ${counted(trial.usage.inputTokens + trial.usage.outputTokens, 'token')}`;
  const unsaid = notes.filter((one) => !why?.includes(one));
  return [
    ...(unsaid.length > 0 ? [block('The proxy says', unsaid.join('\n'))] : []),
    ...(diff === undefined ? [] : [diff ? block('The change', diff) : block('It changed no file')]),
    ...trial.files.map(({ path, contents }) => block(`Code: ${path}`, contents)),
    ...(task.format === 'text' ? [block('Answer', shortened(trial.output))] : []),
    ...(why ? [block('Why', why)] : []),
    `${paint(scoreBp === 10_000 ? 'green' : 'red', `Score: ${percent(scoreBp)}`)} (${used})`,
  ].join('\n');
}
