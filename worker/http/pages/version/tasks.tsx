// Every task's runs, beside those of a version's baseline or of any other version. Each row leads to the runs themselves.
import type { FC } from 'hono/jsx';
import { Outcome } from '../../../../schema/fields.ts';
import { oneLine } from '../../../../schema/text.ts';
import type { TaskRow, VersionView } from '../../../../schema/views.ts';
import { traceLink } from '../links.ts';
import { Section } from '../parts/layout.tsx';
import { Runs } from '../parts/runs.tsx';
import { Words } from '../parts/versions.tsx';

/** A longer group starts closed, unless it holds what moved. */
const OPEN_ROWS = 20;

interface Shown {
  version: VersionView & { tasks: TaskRow[] };
  /** The version on the other side, when that need not be the baseline. */
  against?: VersionView;
  /** Why each task that fails does. */
  whys: Map<string, string>;
}

interface Group extends Shown {
  id: string;
  title: string;
  rows: TaskRow[];
}

const TaskGroup: FC<Group> = ({ id, title, rows, version, against, whys }) => {
  if (rows.length === 0) return null;
  const other = against?.number ?? version.baselineNumber;
  const hasMoved = id === 'gained' || id === 'lost';
  return (
    <details id={`tasks-${id}`} open={hasMoved || (!against && rows.length <= OPEN_ROWS)}>
      <summary>
        {title} <span class="quiet">{rows.length}</span>
      </summary>
      <table class="tasks">
        <thead>
          <tr>
            <th scope="col">Task</th>
            {other && <th scope="col">{other}</th>}
            <th scope="col">{version.number}</th>
            <th scope="col" class="why">
              {id !== 'gained' && rows.some(({ task }) => whys.has(task)) && 'Why it fails'}
            </th>
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr>
              <th scope="row">
                <Words of={row.task} />
              </th>
              {other && (
                <td>
                  <Runs outcomes={row.parentOutcomes} scoresBp={row.parentScoresBp} />
                </td>
              )}
              <td>
                <Runs {...row} />
              </td>
              <td class="why">
                <a href={traceLink(version.tree, version, row.task, { against })}>
                  <b>{hasMoved ? 'Side by side' : 'Trace'}</b>{' '}
                  {id !== 'gained' && <Words of={oneLine(whys.get(row.task) ?? '', 140)} />}
                </a>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </details>
  );
};

export const Tasks: FC<Shown> = (shown) => {
  const { version, against } = shown;
  const other = against?.number ?? version.baselineNumber;
  const groups = Map.groupBy(version.tasks, ({ change, outcomes }) => {
    if (other && change !== 'same') return change;
    return outcomes.every((outcome) => outcome === 'pass') ? 'passing' : 'failing';
  });
  const titles = [
    ['gained', `Gained: scores higher than ${other}`],
    ['lost', `Lost: scores lower than ${other}`],
    ['failing', other ? 'No change, and fails in some run' : 'Fails in some run'],
    ['passing', 'Passes every run'],
  ] as const;
  const seen = new Set(version.tasks.flatMap((row) => [...row.outcomes, ...row.parentOutcomes]));
  const key = [
    ...Outcome.options
      .filter((outcome) => seen.has(outcome))
      .map((outcome) => [<Runs outcomes={[outcome]} />, outcome.replace('-', ' ')]),
    version.tasks.some((row) => row.scoresBp ?? row.parentScoresBp) && [
      <Runs outcomes={['fail']} scoresBp={[5000]} />,
      'percent scored',
    ],
    other && [<Runs outcomes={['fail']} parentOutcomes={['pass']} />, `differs from ${other}`],
  ].map(
    (entry) =>
      entry && (
        <span class="key">
          {entry[0]} {entry[1]}
        </span>
      ),
  );
  return (
    <Section id="tasks" title="Every task, every run" note={key}>
      <div class="groups card">
        {titles.map(([id, title]) => (
          <TaskGroup {...shown} id={id} title={title} rows={groups.get(id) ?? []} />
        ))}
      </div>
    </Section>
  );
};
