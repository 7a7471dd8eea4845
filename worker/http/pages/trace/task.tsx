import type { FC } from 'hono/jsx';
import type { SourceFile } from '../../../../schema/fields.ts';
import type { Task } from '../../../../schema/task.ts';
import { printable } from '../../../../schema/text.ts';
import { excerptsOf } from '../../../../tree/views/test-lines.ts';
import { Section } from '../parts/layout.tsx';
import { Words } from '../parts/versions.tsx';
import { Block } from './steps.tsx';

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
      <div class="groups card excerpt">
        <p class="aside">
          <Words of={path} />, line {line}
        </p>
        <Source lines={lines} first={first} marked={line} />
      </div>
    ))}
  </>
);

export const TheTask: FC<{ task: Task; tests: SourceFile[] }> = ({ task, tests }) => (
  <Section id="task" title="The task">
    <div class="groups card">
      <Block title="Prompt" note={task.title} text={task.prompt} />
      {tests.map(({ path, contents }) => {
        const lines = contents.trimEnd().split(/\r?\n/);
        const most = Math.ceil(SHOWN_LINES / tests.length);
        return (
          <details>
            <summary>
              Test file{' '}
              <span class="quiet">
                <Words of={path} />
                {lines.length > most && `, the first ${most} of ${lines.length} lines`}
              </span>
            </summary>
            <Source lines={lines.slice(0, most)} />
          </details>
        );
      })}
    </div>
  </Section>
);
