// What a task asks, and how it is scored.
import type { FC } from 'hono/jsx';
import type { StoredCommandTask } from '../../../../schema/command-task.ts';
import type { SourceFile } from '../../../../schema/fields.ts';
import { languageOf, type Task } from '../../../../schema/task.ts';
import { printable } from '../../../../schema/text.ts';
import type { TextTask } from '../../../../schema/text-task.ts';
import { isCode } from '../../../../schema/tree-task.ts';
import { plural } from '../../../../schema/words.ts';
import { excerptsOf } from '../../../../tree/views/test-lines.ts';
import { LANGUAGES } from '../format.ts';
import { Words } from '../parts/versions.tsx';
import { Fold, FoldedText, Text } from './turns.tsx';

/** Of a task that Harbor ran, a job holds only the name. */
export type ShownTask =
  | Task
  | Pick<TextTask, 'format' | 'id' | 'prompt' | 'scorer' | 'expected' | 'rubric'>
  | Pick<StoredCommandTask, 'format' | 'id' | 'prompt' | 'test' | 'setup'>
  | { format: 'harbor'; id: string; prompt: string };

export function kindOf(task: ShownTask): string {
  if (task.format === 'text')
    return `A text task, scored by ${task.scorer === 'judge' ? 'a judge' : `the scorer “${task.scorer}”`}`;
  if (!isCode(task)) return 'A command task';
  const feedback = task.feedback ? `. A harness may run its tests ${plural(task.feedback, 'time')}.` : '';
  return `A ${LANGUAGES[languageOf(task)]} task${task.format === 'jest' ? ' with Jest tests' : ''}${feedback}`;
}

/** A generated test can have far more lines, or far longer ones, than a page should hold. */
const SHOWN_LINES = 2000;
const LONGEST_LINE = 600;

const Source: FC<{ lines: string[]; first?: number; marked?: number }> = ({ lines, first = 1, marked }) => (
  <pre class="source">
    {lines.map((text, i) => {
      const Tag = first + i === marked ? 'mark' : 'span';
      const shown = text.length > LONGEST_LINE ? `${text.slice(0, LONGEST_LINE).toWellFormed()}…` : text;
      return <Tag data-line={first + i}>{`${printable(shown)}\n`}</Tag>;
    })}
  </pre>
);

/** The lines of the tests that an output points at. */
export const TestLines: FC<{ tests: SourceFile[]; output: string }> = ({ tests, output }) => (
  <>
    {excerptsOf(tests, output).map(({ path, line, first, lines }) => (
      <>
        <p class="caption">
          <Words of={path} />, line {line}
        </p>
        <Source lines={lines} first={first} marked={line} />
      </>
    ))}
  </>
);

const TestFile: FC<SourceFile & { most: number }> = ({ path, contents, most }) => {
  const lines = contents.trimEnd().split(/\r?\n/);
  const cut = lines.length > most ? `, the first ${most} of ${lines.length} lines` : '';
  return (
    <Fold
      title={
        <>
          Test file{' '}
          <span class="quiet">
            <Words of={path} />
            {cut}
          </span>
        </>
      }
    >
      <Source lines={lines.slice(0, most)} />
    </Fold>
  );
};

/** A text this short is shown with no fold. */
const SHORT = 400;

const Brief: FC<{ title: string; text: string | undefined }> = ({ title, text }) => {
  if (!text) return null;
  if (text.length > SHORT) return <FoldedText title={title} text={text} />;
  return (
    <div class="brief">
      <p class="caption">{title}</p>
      <Text of={text} />
    </div>
  );
};

export const TheTask: FC<{ task: ShownTask; tests?: SourceFile[] }> = ({ task, tests = [] }) =>
  task.format === 'harbor' ? null : (
    <div class="side card asked">
      <Brief title={task.format === 'text' ? 'Input' : 'Prompt'} text={task.prompt} />
      {task.format === 'text' && (
        <>
          <Brief title="Expected" text={task.expected} />
          <Brief title="Rubric" text={task.rubric} />
        </>
      )}
      {task.format === 'command' && (
        <>
          <Brief title="Setup" text={task.setup} />
          <Brief title="Test" text={task.test} />
        </>
      )}
      {tests.map((file) => (
        <TestFile {...file} most={Math.ceil(SHOWN_LINES / tests.length)} />
      ))}
    </div>
  );
