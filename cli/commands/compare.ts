import { type Command, InvalidArgumentError, Option } from 'commander';
import { costText } from '../../model/cap.ts';
import type { LiveModel } from '../../model/model.ts';
import { PetriError } from '../../schema/errors.ts';
import { counted } from '../../schema/words.ts';
import { answerMarkdown, answerText, resultOf } from '../compare/answer.ts';
import { compareJobs } from '../compare/harbor-jobs.ts';
import { DEFAULT_MOST_RUNS, MOST_RUNS, type Plan, planOf, type Request, type Shard } from '../compare/plan.ts';
import { type Finished, type Listener, runComparison, runShard } from '../compare/run.ts';
import { addModelFlag } from '../init/models.ts';
import { finishingCalls } from '../live/signals.ts';
import { allowServedOption, type SpendOptions, spending, spendOptions } from '../live/spending.ts';
import { stateFolder } from '../local/state-folder.ts';
import { note, progress, warn } from '../print/output.ts';
import { examples, integer, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';
import { runCommandsOption } from '../trials/consent.ts';
import { withJudgeOptions } from './bench-import.ts';

interface Options extends Request, SpendOptions {
  gate?: boolean;
  markdown?: boolean;
}

function parseShard(text: string): Shard {
  const [index = 0, count = 0] = /^\s*(\d{1,6})\s*\/\s*(\d{1,6})\s*$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count) return { index, count };
  throw new InvalidArgumentError('It must be I/N, with I from 1 to N, such as 1/4.');
}

/** A small model can run on for many minutes, and with no word that looks like a hang. */
const QUIET_MS = 60_000;

/** Does the work under the command's cap, with its progress on stderr. */
function paying<T>(
  options: Options,
  { models, workshop }: Plan,
  work: (live: LiveModel, listener: Listener) => Promise<T>,
): Promise<T> {
  return spending({ ...options, anyModel: workshop !== undefined }, models, (live) => {
    const bars: ReturnType<typeof progress>[] = [];
    const quiet = setInterval(() => {
      if (workshop) note(`Still running. So far: ${counted(live.replies, 'call')}, ${costText(live.spent)}.`);
      else if (live.callsUnderWay > 0) note(`Still waiting for ${counted(live.callsUnderWay, 'reply', 'replies')}.`);
    }, QUIET_MS);
    const onProgress: Listener['onProgress'] = (done, total, round) => {
      quiet.refresh();
      bars[round] ??= progress(`Round ${round}: trial`);
      bars[round](done, total);
    };
    return finishingCalls(
      live,
      () => work(live, { note, onProgress }),
      () => workshop?.gate,
    ).finally(() => clearInterval(quiet));
  });
}

export async function compareAndPrint(session: Session, a: string, b: string, options: Options): Promise<void> {
  const ofJobs = compareJobs([a, b], options);
  if (ofJobs) return printAnswer(session, ofJobs, options);
  const plan = await planOf(session, [a, b], options, warn);
  const { shard } = options;
  if (shard) {
    const share = await paying(options, plan, (live, listener) => runShard(plan, shard, live, listener));
    const name = `${shard.index}/${shard.count}`;
    session.print({ shard: name, ...share }, () =>
      [
        `Shard ${name} ran ${counted(share.trials, 'trial')} of ${counted(share.tasks, 'task')}, and paid for ${counted(share.calls, 'call')}.`,
        `Copy every shard's ${stateFolder()} into one folder, and run this there without --shard for the answer.`,
      ].join('\n'),
    );
    return;
  }

  const finished = await paying(options, plan, (live, listener) => runComparison(plan, live, listener));
  await printAnswer(session, finished, options);
}

async function printAnswer(session: Session, finished: Finished, options: Options): Promise<void> {
  const { plan } = finished;
  const { report } = options;
  if (report !== undefined) {
    await (await import('../compare/report.tsx')).writeReport(report, finished);
    note(`Wrote ${report}.`);
  }
  const diff = options.markdown && (await import('../../schema/diff.ts')).unifiedDiff(plan.a.files, plan.b.files);
  const markdown = typeof diff === 'string' ? answerMarkdown(finished, diff) : undefined;
  session.print({ ...resultOf(finished), markdown }, () => markdown ?? answerText(finished));
  if (options.gate && finished.verdict === 'worse')
    throw new PetriError('refused', 'The gate failed: B is worse than A.');
}

const SIDE_HELP =
  'a prompt file, a folder with a harness.json or an index.ts, REF:PATH in this git repository, or a version of a tree';

export function compareCommand(program: Command): void {
  const command = program
    .command('compare')
    .description('say whether B is better than A on your tasks; needs no tree and no server')
    .argument('<a>', `what you have: ${SIDE_HELP}`)
    .argument('<b>', 'what may be better, likewise; or A and B are the folders of two Harbor jobs')
    .option(
      '--tasks <path>',
      "a CSV, TSV, JSON Lines, JSON or Parquet file, or a folder of tasks (default: the tree's)",
    )
    .option(
      '--model <[role=]id>',
      "the model, as openai:NAME for OpenAI's protocol (default: the tree's)",
      addModelFlag,
    )
    .option('--model-b <[role=]id>', 'another model for B alone', addModelFlag)
    .option('--runs <n>', `the most runs of a task (default: ${DEFAULT_MOST_RUNS})`, integer(1, MOST_RUNS))
    .option('--fresh', 'use no kept reply, and share none between the sides')
    .addOption(
      new Option('--shard <i/n>', 'run and keep one share of the trials, and give no verdict')
        .argParser(parseShard)
        .conflicts(['gate', 'report', 'markdown']),
    );
  withJudgeOptions(command)
    .optionsGroup('Output:')
    .option('--report <file>', "write one HTML file with both sides' answers, task by task")
    .option('--trajectories <dir>', "write each trial to this folder in ATIF, Harbor's format")
    .option('--markdown', 'print the answer as a comment for a pull request')
    .option('--gate', 'exit 4 if B is worse');
  spendOptions(command)
    .addOption(allowServedOption())
    .addOption(runCommandsOption())
    .addHelpText(
      'after',
      examples(
        'petri compare old.md new.md --tasks data.csv --model openai:NAME --report report.html',
        'petri compare prompt.md prompt.md --tasks data.csv --model openai:SMALL --model-b openai:LARGE',
        'petri compare main:prompt.md prompt.md --tasks data.csv --model openai:NAME --gate --markdown',
        'petri compare main:agent agent --tasks tasks --model openai:NAME',
        'petri compare root head',
        'petri compare jobs/before jobs/after',
      ),
    )
    .on('option:concurrency', () => command.setOptionValue('atOnce', command.getOptionValue('concurrency')))
    .action(withSession(compareAndPrint));
}
