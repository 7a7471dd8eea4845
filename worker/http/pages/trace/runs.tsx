// One run of a task, or two side by side: how each ended, what it left, and its turns. The pages and `--report` show this.
import type { Child, FC, PropsWithChildren } from 'hono/jsx';
import type { Outcome, SourceFile } from '../../../../schema/fields.ts';
import type { RunTrace } from '../../../../schema/trace.ts';
import { isCode } from '../../../../schema/tree-task.ts';
import { counted, percent } from '../../../../schema/words.ts';
import { conversation, filesShown, isGap, type Turn } from '../../../../tree/views/conversation.ts';
import { callsIn, partingOf, type Row, rowsOf } from '../../../../tree/views/side-by-side.ts';
import { OUTCOMES } from '../format.ts';
import { Scroller } from '../parts/layout.tsx';
import { Runs } from '../parts/runs.tsx';
import { Words } from '../parts/versions.tsx';
import { Patch } from '../version/diff.tsx';
import { type ShownTask, TestLines } from './task.tsx';
import { Fold, type SideName, Tag, Text, Turns, TurnsBeside } from './turns.tsx';

export interface ShownRun {
  side: SideName;
  name: string;
  outcome: Outcome;
  scoreBp: number;
  tokens: number;
  /** As much of its steps as was kept. */
  trace?: Partial<RunTrace>;
  /** What is missing, and how to get it. */
  remark?: Child;
}

const hasPart = ({ scoreBp }: ShownRun): boolean => scoreBp > 0 && scoreBp < 10_000;

export function outcomeWords(run: ShownRun, task: ShownTask): string {
  if (hasPart(run)) return `scores ${percent(run.scoreBp)}`;
  return run.outcome === 'timeout' && !isCode(task) ? 'runs too long' : OUTCOMES[run.outcome];
}

const STOPS: Record<string, string> = {
  max_tokens: 'Its last reply was cut off at its limit of tokens.',
  refusal: 'The model refused its last request.',
  request_too_long: 'The provider refused its last request as too long.',
};

/** What the harness said at its end, and anything amiss with its last call. */
function whyEnded({ outcome, trace: { notes, events = [] } = {} }: ShownRun): string {
  const last = events.findLast((event) => event.type === 'call');
  const stop = last && Object.hasOwn(STOPS, last.stopReason) && STOPS[last.stopReason];
  const wentOn = outcome !== 'pass' && last?.toolCalls?.length && 'It stopped while the model was still calling tools.';
  return [notes?.trim(), stop || (!notes && wentOn)].filter(Boolean).join('\n');
}

function outputTitle({ outcome }: ShownRun, task: ShownTask): string {
  if (outcome === 'harness-error' || (!isCode(task) && outcome !== 'pass' && outcome !== 'fail')) return 'The error';
  if (task.format !== 'text') return 'The tests say';
  return task.scorer === 'judge' ? "The judge's reason" : 'The scorer says';
}

/** A longer text scrolls in a box, so that what follows it stays near. */
const LONG = { lines: 14, characters: 1200 };

const Part: FC<{ title: string; text: string | undefined; run: ShownRun }> = ({ title, text, run }) => {
  if (text === undefined) return null;
  const isLong = text.length > LONG.characters || text.split('\n').length > LONG.lines;
  return (
    <>
      <p class="caption">{title}</p>
      {isLong ? (
        <Scroller class="long" label={`${run.name}: ${title}`}>
          <Text of={text} />
        </Scroller>
      ) : (
        <Text of={text} />
      )}
    </>
  );
};

const Ending: FC<{ run: ShownRun; task: ShownTask; tests: SourceFile[] }> = ({ run, task, tests }) => {
  const { side, name, outcome, scoreBp, tokens, trace = {}, remark } = run;
  const { answer, output = '', events = [] } = trace;
  const calls = events.filter(({ type }) => type === 'call').length;
  const isWhole = !events.some(isGap);
  return (
    <div class={`side card ending ${side}`}>
      <p class="outcome">
        <Tag side={side} name={name} /> <Runs outcomes={[outcome]} scoresBp={[scoreBp]} />{' '}
        <b>{outcomeWords(run, task)}</b>{' '}
        <span class="quiet">
          {calls > 0 && isWhole && `${counted(calls, 'turn')}, `}
          {counted(tokens, 'token')}
        </span>
      </p>
      <Part run={run} title="How it ended" text={whyEnded(run) || undefined} />
      <Part run={run} title="Its answer" text={answer} />
      <Part run={run} title={outputTitle(run, task)} text={output.trim() ? output : undefined} />
      {outcome !== 'pass' && <TestLines tests={tests} output={output} />}
      {remark && <div class="remark">{remark}</div>}
    </div>
  );
};

const filesOf = ({ trace }: ShownRun): SourceFile[] => filesShown(trace);

const workOf = (run: ShownRun): string => JSON.stringify([run.trace?.diff, filesOf(run)]);

const Work: FC<{ run: ShownRun; beside?: ShownRun }> = ({ run, beside }) => {
  const diff = run.trace?.diff;
  const files = filesOf(run);
  const theirs = (path: string): string | undefined =>
    beside && filesOf(beside).find((file) => file.path === path)?.contents;
  return (
    <>
      {diff && <Patch diff={diff} beside={beside?.trace?.diff} />}
      {files.map(({ path, contents }) => (
        <Fold title={<Words of={path} />} open={!diff}>
          <Text of={contents} beside={theirs(path)} />
        </Fold>
      ))}
      {!diff && files.length === 0 && <p class="aside quiet">It changed no file.</p>}
    </>
  );
};

const Works: FC<{ runs: ShownRun[] }> = ({ runs }) => {
  const [one, other] = runs;
  if (one && other && workOf(one) === workOf(other))
    return (
      <div class="side card">
        <p class="caption">The same in both</p>
        <Work run={one} />
      </div>
    );
  return (
    <div class="sides">
      {runs.map((run) => (
        <div class={`side card ${run.side}`}>
          <p class="caption">
            <Tag {...run} />
          </p>
          <Work run={run} beside={run === one ? other : one} />
        </div>
      ))}
    </div>
  );
};

function partingText(rows: Row[]): string {
  const { differs, acts } = partingOf(rows);
  if (!differs) return 'They take the same steps, but for any times, ids and temporary names.';
  if (differs.turn === undefined) return 'They are the same as far as their steps were kept.';
  if (differs.turn > callsIn(rows.flatMap((row) => ('shared' in row ? row.shared : [row.a ?? [], row.b ?? []]))))
    return 'They differ only in what the harness did outside its turns.';
  const first = `They first differ in turn ${differs.turn}`;
  if (!acts) return `${first}, but the model gives the same replies in both.`;
  return acts.turn === undefined || acts.turn === differs.turn
    ? `${first}.`
    : `${first}, and the model first replies differently in turn ${acts.turn}.`;
}

interface Shown {
  task: ShownTask;
  tests?: SourceFile[];
  /** One, or A's and then B's. */
  runs: ShownRun[];
  /** What holds each part, under its title. */
  Frame: FC<PropsWithChildren<{ id: string; title: string; note?: Child }>>;
}

export const SideBySide: FC<Shown> = ({ task, tests = [], runs, Frame }) => {
  const turnsOf = ({ trace }: ShownRun): Turn[] => conversation(trace?.events ?? []);
  const traced = runs.filter(({ trace }) => trace?.events !== undefined);
  const [one, other] = traced;
  const rows = one && other && rowsOf(turnsOf(one), turnsOf(other));
  const worked = runs.filter(({ trace }) => trace?.files !== undefined);
  const hasWork = worked.some((run) => run.trace?.diff !== undefined || filesOf(run).length > 0);
  return (
    <>
      <div class="sides">
        {runs.map((run) => (
          <Ending run={run} task={task} tests={tests} />
        ))}
      </div>
      {(hasWork || (task.format === 'command' && worked.length > 0)) && (
        <Frame id="work" title={worked.flatMap(filesOf).length > 0 ? 'The solution' : 'The change to the workspace'}>
          <Works runs={worked} />
        </Frame>
      )}
      {one && traced.some(({ trace }) => trace?.events?.length) && (
        <Frame id="turns" title="Turn by turn" note={rows ? partingText(rows) : runs.length > 1 && `${one.name} alone`}>
          {rows ? (
            <TurnsBeside rows={rows} names={{ a: one.name, b: other.name }} />
          ) : (
            <Turns turns={turnsOf(one)} side={one.side} />
          )}
        </Frame>
      )}
    </>
  );
};
