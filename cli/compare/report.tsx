// `--report`: one HTML file that holds its own style, runs no script and fetches nothing.

import { writeFile } from 'node:fs/promises';
import { raw } from 'hono/html';
import type { FC } from 'hono/jsx';
import { unifiedDiff } from '../../schema/diff.ts';
import { oneLine, printable } from '../../schema/text.ts';
import { counted, grouped, percent } from '../../schema/words.ts';
import { sum } from '../../stats/statistics.ts';
import { Line } from '../../worker/http/pages/version/diff.tsx';
import { REPORT_MARK } from '../files/command-harness.ts';
import { unwritable } from '../files/writable.ts';
import {
  basis,
  costText,
  findings,
  hasMoved,
  labelOf,
  type Row,
  remarks,
  rowsOf,
  SIDES,
  type SideName,
  tally,
  VERDICTS,
} from './answer.ts';
import type { Outcome } from './outcomes.ts';
import { STYLE } from './report-style.ts';
import type { Finished } from './run.ts';

/** How much of a task is shown: the characters of each text, and how many of a side's different answers. */
interface Detail {
  characters: number;
  answers: number;
}

const IN_FULL: Detail = { characters: 8000, answers: Infinity };
const IN_BRIEF: Detail = { characters: 160, answers: 1 };

/** Tasks are shown in full until their text comes to this, and in brief from there. */
const FULL_CHARACTERS = 1_500_000;
const OPEN_TASKS = 10;
const DIFF_LINES = 2000;

const Text: FC<{ of: string; detail: Detail }> = ({ of, detail }) => {
  const shown = of.length > detail.characters ? `${of.slice(0, detail.characters).toWellFormed()}…` : of;
  return of.trim() === '' ? <p class="quiet">No answer</p> : <pre dir="auto">{printable(shown)}</pre>;
};

const grade = (bp: number): string => (bp === 10_000 ? 'pass' : bp === 0 ? 'fail' : 'part');

/** Runs that went the same way are shown once, the lowest score first. */
function alike(outcomes: readonly Outcome[]): (Outcome & { runs: number[] })[] {
  const groups = Map.groupBy(outcomes.entries(), ([, { answer, scoreBp, why }]) =>
    JSON.stringify([answer, scoreBp, why]),
  );
  return [...groups.values()]
    .flatMap((group) => (group[0] ? { ...group[0][1], runs: group.map(([run]) => run + 1) } : []))
    .sort((one, other) => one.scoreBp - other.scoreBp);
}

/** A command task's answer is the harness's change to the working folder. */
const ChangeView: FC<{ of: string; detail: Detail }> = ({ of, detail }) => {
  if (of === '') return <p class="quiet">No change</p>;
  const lines = printable(of.slice(0, detail.characters).toWellFormed()).trimEnd().split('\n');
  return (
    <pre class="diff">
      {lines.map((text) => (
        <Line text={text} />
      ))}
    </pre>
  );
};

const Answers: FC<{ side: SideName; row: Row; detail: Detail }> = ({ side, row, detail }) => {
  const outcomes = row[side];
  const Answer = row.task.format === 'command' ? ChangeView : Text;
  const groups = alike(outcomes);
  return (
    <section>
      <h3>{side.toUpperCase()}</h3>
      {groups.slice(0, detail.answers).map(({ runs, scoreBp, answer = '', why, fault }) => (
        <>
          <p>
            <b class={grade(scoreBp)}>{percent(scoreBp)}</b> in {runs.length > 1 ? 'runs' : 'run'} {runs.join(', ')}
          </p>
          <Answer of={answer} detail={detail} />
          {(fault ?? why) && (
            <p class="why">{printable((fault ?? why ?? '').slice(0, detail.characters).toWellFormed())}</p>
          )}
        </>
      ))}
      {groups.length > detail.answers && (
        <p class="quiet">Run by run: {outcomes.map(({ scoreBp }) => percent(scoreBp)).join(' ')}</p>
      )}
    </section>
  );
};

const TaskView: FC<{ row: Row; detail: Detail; open: boolean }> = ({ row, detail, open }) => {
  const { task, aBp, bBp } = row;
  const expected = task.format === 'text' ? task.expected : undefined;
  return (
    <details open={open}>
      <summary>
        <code>{oneLine(task.id)}</code> <span>{oneLine(task.prompt, 80)}</span>{' '}
        <b class={hasMoved(row) ? (bBp > aBp ? 'pass' : 'fail') : 'quiet'}>
          {percent(aBp)} → {percent(bBp)}
        </b>
      </summary>
      {task.prompt !== '' && (
        <>
          <h3>Input</h3>
          <Text of={task.prompt} detail={detail} />
        </>
      )}
      {expected !== undefined && (
        <>
          <h3>Expected</h3>
          <Text of={expected} detail={detail} />
        </>
      )}
      <div class="sides">
        {SIDES.map((side) => (
          <Answers side={side} row={row} detail={detail} />
        ))}
      </div>
    </details>
  );
};

/** With an allowance for the markup around each text. */
function charactersOf({ task, a, b }: Row): number {
  const answers = [...alike(a), ...alike(b)].map(({ answer = '', why = '' }) => answer + why);
  const texts = [task.prompt, (task.format === 'text' && task.expected) || '', ...answers];
  return sum(texts.map((text) => Math.min(text.length, IN_FULL.characters) + 100));
}

const Tasks: FC<{ finished: Finished }> = ({ finished }) => {
  const rows = rowsOf(finished);
  let used = 0;
  const inFull = rows.filter((row) => {
    if (used <= FULL_CHARACTERS) used += charactersOf(row);
    return used <= FULL_CHARACTERS;
  }).length;
  const view = (row: Row, i: number) => (
    <TaskView row={row} detail={i < inFull ? IN_FULL : IN_BRIEF} open={i < OPEN_TASKS && (hasMoved(row) || i === 0)} />
  );
  return (
    <>
      <h2>Task by task</h2>
      <p>
        {tally(finished)} Those that moved most come first.
        {inFull < rows.length &&
          ` To keep this file small, the last ${counted(rows.length - inFull, 'task')} show only the start of each side's lowest-scored answer.`}
      </p>
      <div class="tasks">{rows.map(view)}</div>
    </>
  );
};

const Diff: FC<{ finished: Finished }> = ({ finished: { plan } }) => {
  const lines = unifiedDiff(plan.a.files, plan.b.files)
    .split('\n')
    .filter((line) => line !== '' && !line.startsWith('\\'))
    .slice(plan.a.kind === 'prompt' && plan.b.kind === 'prompt' ? 2 : 0);
  return (
    <>
      <h2>What B changes</h2>
      {lines.length === 0 ? (
        <p>Both sides have the same {plan.a.kind === 'prompt' ? 'prompt' : 'files'}.</p>
      ) : (
        <pre class="diff">
          {lines.slice(0, DIFF_LINES).map((text) => (
            <Line text={text} />
          ))}
          {lines.length > DIFF_LINES && <span class="hunk">And {grouped(lines.length - DIFF_LINES)} more lines.</span>}
        </pre>
      )}
    </>
  );
};

const Report: FC<{ finished: Finished }> = ({ finished }) => (
  <html lang="en">
    <head>
      <meta charset="utf-8" />
      <meta name="generator" content={REPORT_MARK} />
      <meta name="viewport" content="width=device-width, initial-scale=1" />
      <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'" />
      <title>{`${VERDICTS[finished.verdict]}: ${oneLine(labelOf(finished, 'b'))} against ${oneLine(labelOf(finished, 'a'))}`}</title>
      <style>{raw(STYLE)}</style>
    </head>
    <body>
      <main>
        <h1 class={finished.verdict}>{VERDICTS[finished.verdict]}</h1>
        <p class="lead">{findings(finished)}</p>
        {remarks(finished).map((remark) => (
          <p>{remark}</p>
        ))}
        <div class="scores">
          {SIDES.map((side) => (
            <p>
              <span>
                {side.toUpperCase()}: <code>{oneLine(labelOf(finished, side))}</code>
              </span>
              <b>{percent(finished[`${side}Bp`])}</b>
              {costText(finished, side) && <span class="quiet">{costText(finished, side)} a task</span>}
            </p>
          ))}
        </div>
        <p class="quiet">{basis(finished)}</p>
        <Diff finished={finished} />
        <Tasks finished={finished} />
      </main>
    </body>
  </html>
);

export async function writeReport(path: string, finished: Finished): Promise<void> {
  const html = `<!doctype html>${await (<Report finished={finished} />).toString()}\n`;
  await writeFile(path, html).catch((error: unknown) => {
    throw unwritable(path, error);
  });
}
