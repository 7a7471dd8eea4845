import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import type { Command } from 'commander';
import { PetriError } from '../../schema/errors.ts';
import { plural, shellWord } from '../../schema/words.ts';
import { localSandbox } from '../local/sandbox.ts';
import type { LeftOut } from '../mine/candidate.ts';
import { LOG, type MineOptions, mine } from '../mine/mine.ts';
import { indent, note, progress, table } from '../print/output.ts';
import { examples, integer, withSession } from '../session/command.ts';
import type { Session } from '../session/session.ts';

const HINT_AFTER_MS = 30_000;

const REASONS: Record<LeftOut['reason'], string> = {
  merge: 'a merge',
  'no-parent': 'no commit before it',
  revert: 'a revert',
  'no-test-change': 'no change to tests',
  'no-source-change': 'no change to source',
  submodule: 'a change to a submodule',
  'odd-name': 'a file name that a task cannot hold',
  'too-large': 'too large',
  rename: 'only a rename',
  duplicate: 'the same change as another',
  'setup-fails': 'setup fails',
  environment: 'tests lack a package, a program or the network',
  'fails-after': 'tests fail after it',
  'passes-before': 'tests pass before it',
  'too-slow': 'tests run out of time',
  flaky: 'flaky tests',
  'gives-away': 'tests hold a copy of the fix',
  removed: 'its task was removed',
};

async function mineBench(session: Session, repository: string, options: MineOptions): Promise<void> {
  const { out } = options;
  const workshop = { ...localSandbox([out, repository]), onProgress: progress('Testing commits') };
  const hint = `Each commit runs all of --test ${2 * options.runs} times. Put {tests} in it to run only the commit's own tests.`;
  const slow = /\{(tests|files)\}/.test(options.test) ? undefined : setTimeout(note, HINT_AFTER_MS, hint);
  const outcomes = await mine(repository, options, workshop).finally(() => clearTimeout(slow));
  const mined = outcomes.filter((one) => 'task' in one);
  const leftOut = outcomes.filter((one) => 'reason' in one);
  const { merge: merges = [], other: others = [] } = Object.groupBy(leftOut, ({ reason }) =>
    reason === 'merge' ? 'merge' : 'other',
  );
  const commits = outcomes.length - merges.length;
  const counts = [...Map.groupBy(others, ({ reason }) => reason)]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([reason, group]) => [String(group.length), REASONS[reason]]);
  const isCut = commits < options.commits && leftOut.some(({ why }) => why.includes('shallow clone'));
  const andMerges = merges.length > 0 ? ` and ${plural(merges.length, 'merge')}` : '';

  session.print({ dir: out, tasks: mined.length, commits, mined, leftOut }, () =>
    [
      `Made ${plural(mined.length, 'task')} in ${out} from ${plural(commits, 'commit')}.`,
      indent(table(mined.map(({ task, subject }) => [task, subject]))),
      leftOut.length > 0 &&
        `Left out ${plural(others.length, 'commit')}${andMerges}. ${join(out, LOG)} says why for each.`,
      indent(table(counts)),
      isCut && 'This clone is shallow. `git fetch --unshallow` gets the commits before these.',
      mined.length > 0 && `Next:\n  petri compare A B --tasks ${shellWord(out)}`,
    ]
      .filter(Boolean)
      .join('\n'),
  );
  if (mined.length > 0) return;
  const sawTests = others.some(({ reason }) => !['no-test-change', 'no-parent', 'revert'].includes(reason));
  const remedy = sawTests ? 'Try more with --commits.' : 'If they do change tests, say which files with --test-files.';
  throw new PetriError('bad-input', `None of these commits makes a task. ${remedy}`);
}

export function benchMineCommand(bench: Command): void {
  bench
    .command('mine')
    .description('make a task of each commit whose tests fail before it and pass after it')
    .argument('<repo>', 'a git checkout, a bare repository or a bundle')
    .requiredOption(
      '--test <command>',
      "runs the tests, with no network. {tests} stands for the commit's own tests, and {files} for their files",
    )
    .requiredOption('--out <dir>', 'a new or empty folder, or one to go on mining into')
    .option('--setup <command>', 'installs what the tests need, with the network')
    .option('--commits <n>', 'how many of the last commits to try, not counting merges', integer(1), 100)
    .option('--from <ref>', 'the branch, tag or commit to go back from (default: HEAD)')
    .option(
      '--test-files <glob>',
      'the files that are tests, where their names do not show it. Repeat it for more',
      (glob: string, globs: string[] = []) => [...globs, glob],
    )
    .option('--image <name>', 'a container image to run in')
    .option('--timeout <seconds>', 'how long the tests may run (default: 600)', integer(1, 86_400))
    .option('--runs <n>', 'how often the tests must fail before a commit and pass after it', integer(2, 100), 3)
    .option('--concurrency <n>', 'commits to test at once', integer(1, 64), Math.min(availableParallelism(), 8))
    .addHelpText(
      'after',
      examples(
        'petri bench mine . --setup "pip install -e . pytest" --test "pytest -q {tests}" --out ../tasks',
        'petri bench mine . --setup "npm ci" --test "npx vitest run {tests}" --out ../tasks',
      ),
    )
    .action(withSession(mineBench));
}
