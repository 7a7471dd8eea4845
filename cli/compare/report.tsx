// `--report`: one HTML file that runs no script and fetches nothing. It is made of the parts and the style of the host's pages.
import { writeFile } from 'node:fs/promises';
import { raw } from 'hono/html';
import type { Child, FC, PropsWithChildren } from 'hono/jsx';
import { changesBetween } from '../../schema/patch.ts';
import { outcomeOfScore } from '../../schema/report.ts';
import { oneLine } from '../../schema/text.ts';
import { isCode } from '../../schema/tree-task.ts';
import { counted, formatP, intervalText, percent, percentChange, pointsBetween } from '../../schema/words.ts';
import { runsOfRow } from '../../tree/rules/measure.ts';
import { runsText, tellingRun } from '../../tree/views/flips.ts';
import { testFilesOf } from '../../tree/views/test-lines.ts';
import { ASSETS } from '../../worker/http/pages/assets.ts';
import { Answer } from '../../worker/http/pages/compare/answer.tsx';
import { Section } from '../../worker/http/pages/parts/layout.tsx';
import { Runs } from '../../worker/http/pages/parts/runs.tsx';
import { Words } from '../../worker/http/pages/parts/versions.tsx';
import { type ShownRun, SideBySide } from '../../worker/http/pages/trace/runs.tsx';
import { TheTask } from '../../worker/http/pages/trace/task.tsx';
import { Tag } from '../../worker/http/pages/trace/turns.tsx';
import { Changes } from '../../worker/http/pages/version/diff.tsx';
import { REPORT_MARK } from '../files/command-harness.ts';
import { unwritable } from '../files/writable.ts';
import { basis, costText, hasMoved, labelOf, type Row, remarks, rowsOf, SIDES, tally, VERDICTS } from './answer.ts';
import { type Outcome, stepsOf } from './outcomes.ts';
import type { Finished } from './run.ts';

/** The characters that runs may take in all. Tasks that moved most get them first, and each task's first run before its others. */
const ROOM = 6_000_000;

/** Tasks that moved start open until they come to this many characters, so that the list of the rest stays near. */
const OPEN = 12_000;

/** What a task that has no room keeps of each side. */
const BRIEF = 100;

const Frame: FC<PropsWithChildren<{ title: string; note?: Child }>> = ({ title, note, children }) => (
  <section>
    <h3>
      {title} <span class="quiet">{note}</span>
    </h3>
    {children}
  </section>
);

const reported = ({ scoreBp, inputTokens, outputTokens }: Outcome) => ({
  ...outcomeOfScore(scoreBp),
  tokens: inputTokens + outputTokens,
});

const pairedOf = ({ a, b }: Row) => runsOfRow(b.map(reported), a.map(reported));

function shownRuns(row: Row, run: number): ShownRun[] {
  return SIDES.flatMap((side) => {
    const outcome = row[side][run];
    if (!outcome) return [];
    const { scoreBp, fault, why } = outcome;
    const trace = { ...stepsOf(outcome), notes: fault, output: why === fault ? undefined : why };
    return { side, name: side.toUpperCase(), ...reported(outcome), scoreBp, trace };
  });
}

/** A task's runs, with those that went the same way on both sides together. The one that tells most is first. */
function alike(row: Row): number[][] {
  const first = tellingRun(pairedOf(row));
  const way = (run: number): string =>
    JSON.stringify(SIDES.map((side) => row[side][run]).map((one) => [one?.scoreBp, one?.why, one?.steps]));
  const runs = (row.a.length > row.b.length ? row.a : row.b).keys();
  const groups = [...Map.groupBy(runs, way).values()];
  return groups.sort((one, other) => Number(other.includes(first)) - Number(one.includes(first)));
}

const RunsView: FC<{ row: Row; runs: number[]; isFirst: boolean; engine: number }> = (shown) => {
  const { row, runs, isFirst, engine } = shown;
  const { task } = row;
  const both = shownRuns(row, runs[0] ?? 0);
  const tests = isCode(task) ? testFilesOf(task, engine) : [];
  const view = <SideBySide task={task} tests={tests} runs={both} Frame={Frame} />;
  return (
    <>
      {isFirst && <TheTask task={task} />}
      {Math.max(row.a.length, row.b.length) === 1 ? (
        view
      ) : (
        <details class="shared" open={isFirst}>
          <summary>
            <span>{runsText(runs).replace('r', 'R')}</span>
            <Runs outcomes={both.map(({ outcome }) => outcome)} scoresBp={both.map(({ scoreBp }) => scoreBp)} />
          </summary>
          <div class="inside">{view}</div>
        </details>
      )}
    </>
  );
};

const Briefly: FC<{ row: Row }> = ({ row }) => (
  <>
    {shownRuns(row, tellingRun(pairedOf(row))).map(({ name, trace }) => (
      <p>
        {name}: <Words of={oneLine((trace?.answer ?? trace?.notes ?? trace?.output ?? '').slice(0, 1000), BRIEF)} />
      </p>
    ))}
  </>
);

/** Each task's runs as HTML, as many as there is room for. */
function fitted(rows: Row[], engine: number): { groups: number[][]; shown: string[] }[] {
  const tasks = rows.map((row) => ({ row, groups: alike(row), shown: [] as string[] }));
  const wanted = tasks.flatMap((task) => task.groups.map((runs, place) => ({ task, runs, place })));
  let left = ROOM;
  for (const { task, runs, place } of wanted.sort((one, other) => one.place - other.place)) {
    if (left <= 0) break;
    const html = String(<RunsView row={task.row} runs={runs} isFirst={place === 0} engine={engine} />);
    left -= html.length;
    task.shown.push(html);
  }
  return tasks;
}

const Tasks: FC<{ finished: Finished }> = ({ finished }) => {
  const rows = rowsOf(finished);
  const { settings } = finished.plan.b;
  const tasks = fitted(rows, 'engine' in settings ? settings.engine : 0);
  let opened = 0;
  const brief = tasks.filter(({ shown }) => shown.length === 0).length;
  const isCut = tasks.some(({ groups, shown }) => shown.length < groups.length);
  const cut = brief > 0 ? `the last ${counted(brief, 'task')} show only a line of each side` : 'some runs are left out';
  return (
    <Section
      id="tasks"
      title="Task by task"
      note={`${tally(finished)} Those that moved most come first.${isCut ? ` To keep this file small, ${cut}.` : ''}`}
    >
      <div class="groups card">
        {rows.map((row, i) => {
          const { task, aBp, bBp } = row;
          const shown = tasks[i]?.shown ?? [];
          opened += shown[0]?.length ?? OPEN;
          return (
            <details class="task" open={i === 0 || (hasMoved(row) && opened <= OPEN)}>
              <summary class="row">
                <code>
                  <Words of={oneLine(task.id)} />
                </code>
                <span class="gist">
                  <Words of={oneLine(task.prompt.slice(0, 1000), BRIEF)} />
                </span>
                <b class={hasMoved(row) ? `move ${bBp > aBp ? 'better' : 'worse'}` : 'move'}>
                  {percent(aBp)} → {percent(bBp)}
                </b>
              </summary>
              <div class="inside">{shown.length > 0 ? raw(shown.join('')) : <Briefly row={row} />}</div>
            </details>
          );
        })}
      </div>
    </Section>
  );
};

const Figures: FC<{ finished: Finished }> = ({ finished }) => {
  const { verdict, aBp, bBp, changeBp, intervalBp, pBp, gained, lost, cost, plan } = finished;
  const [costA, costB] = SIDES.map((side) => costText(finished, side)?.replace(/ tokens?$/, ''));
  const chance = cost.verdict === 'undecided' && cost.changeBp !== 0 ? ', which may be chance' : '';
  return (
    <Answer
      verdict={verdict}
      names={['A', 'B']}
      scoresBp={[aBp, bBp]}
      scored={`The mean of ${counted(plan.tasks.length, 'task')}`}
      effect={{
        ...{ deltaBp: changeBp, lowBp: intervalBp[0], highBp: intervalBp[1] },
        ...{ change: pointsBetween(aBp, bBp), interval: intervalText(intervalBp), p: formatP(pBp) },
        flips: `${gained} gained, ${lost} lost`,
      }}
      cost={
        costA && costB
          ? {
              values: [costA, costB],
              unit: cost.basis === 'money' ? 'Cost of a task' : 'Tokens a task',
              change: percentChange(cost.changeBp) + chance,
            }
          : undefined
      }
      tasks={{ gained, lost, all: plan.tasks.length }}
      standing={[...remarks(finished), basis(finished)].map((remark) => <p>{remark}</p>)}
    />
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
      <style>{raw(ASSETS['/assets/style.css'].body)}</style>
    </head>
    <body>
      <main class="report">
        <header class="lead">
          <h1>{VERDICTS[finished.verdict]}</h1>
          <p class="legend">
            {SIDES.map((side) => (
              <span>
                <Tag side={side} name={side.toUpperCase()} />{' '}
                <code>
                  <Words of={oneLine(labelOf(finished, side))} />
                </code>
              </span>
            ))}
          </p>
        </header>
        <Figures finished={finished} />
        <Section id="diff" title="What B changes">
          <Changes changes={changesBetween(finished.plan.a.files, finished.plan.b.files)} open />
        </Section>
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
