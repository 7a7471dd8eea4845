import type { FC } from 'hono/jsx';
import { Outcome } from '../../../../schema/fields.ts';
import { oneLine } from '../../../../schema/text.ts';
import type { TaskRow, VersionDetail } from '../../../../schema/views.ts';
import { flippedRuns, runsText } from '../../../../tree/views/flips.ts';
import { traceLink } from '../links.ts';
import { Section } from '../parts/layout.tsx';
import { Runs } from '../parts/runs.tsx';
import { Words } from '../parts/versions.tsx';

/** A longer group starts closed, unless it holds what flipped. */
const OPEN_ROWS = 20;

interface Shown {
  version: VersionDetail;
  /** Why each task that fails does. */
  whys: Map<string, string>;
}

/** A task that the version always passes has no trace of its own, so a gain leads to the baseline's. */
const Why: FC<Shown & { row: TaskRow }> = ({ version: { tree, number, baselineNumber }, whys, row }) => {
  const why = whys.get(row.task);
  const flipped = row.change === 'same' ? [] : flippedRuns(row, row.change);
  if (why === undefined) {
    if (!baselineNumber || flipped.length === 0) return null;
    return (
      <a href={traceLink(tree, baselineNumber, row.task, flipped[0])}>
        <b>Why {baselineNumber} failed</b>
      </a>
    );
  }
  return (
    <a href={traceLink(tree, number, row.task)}>
      <b>{row.change === 'lost' ? `Trace of ${runsText(flipped.slice(0, 1))}` : 'Trace'}</b>{' '}
      <Words of={oneLine(why, 140)} />
    </a>
  );
};

interface Group extends Shown {
  id: string;
  title: string;
  rows: TaskRow[];
}

const TaskGroup: FC<Group> = ({ id, title, rows, version, whys }) => {
  if (rows.length === 0) return null;
  const { parent, baseline, baselineNumber } = version;
  const compared = parent !== 'root';
  return (
    <details id={`tasks-${id}`} open={rows.length <= OPEN_ROWS || id === 'gained' || id === 'lost'}>
      <summary>
        {title} <span class="quiet">{rows.length}</span>
      </summary>
      <table class="tasks">
        <thead>
          <tr>
            <th scope="col">Task</th>
            {compared && <th scope="col">{baseline === parent ? 'Parent' : baselineNumber}</th>}
            <th scope="col">This version</th>
            <th scope="col" class="why">
              {rows.some(({ task }) => whys.has(task)) && 'Why it fails'}
            </th>
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr>
              <th scope="row">
                <Words of={row.task} />
              </th>
              {compared && (
                <td>
                  <Runs outcomes={row.parentOutcomes} />
                </td>
              )}
              <td>
                <Runs outcomes={row.outcomes} parentOutcomes={row.parentOutcomes} />
              </td>
              <td class="why">
                <Why version={version} whys={whys} row={row} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </details>
  );
};

export const Tasks: FC<Shown> = ({ version, whys }) => {
  const groups = Map.groupBy(version.tasks, ({ change, outcomes }) => {
    if (version.parent !== 'root' && change !== 'same') return change;
    return outcomes.every((outcome) => outcome === 'pass') ? 'passing' : 'failing';
  });
  const other = version.baseline === version.parent ? 'the parent' : version.baselineNumber;
  const titles = [
    ['gained', `Gained: passes more runs than ${other}`],
    ['lost', `Lost: passes fewer runs than ${other}`],
    ['failing', version.parent === 'root' ? 'Fails in some run' : 'No change, and fails in some run'],
    ['passing', 'Passes every run'],
  ] as const;
  const key = Outcome.options.map((outcome) => (
    <span class="key">
      <Runs outcomes={[outcome]} /> {outcome.replace('-', ' ')}
    </span>
  ));
  if (version.baseline)
    key.push(
      <span class="key">
        <Runs outcomes={['fail']} parentOutcomes={['pass']} /> flipped from {other}
      </span>,
    );
  return (
    <Section id="tasks" title="Every task, every run" note={key}>
      <div class="groups card">
        {titles.map(([id, title]) => (
          <TaskGroup id={id} title={title} rows={groups.get(id) ?? []} version={version} whys={whys} />
        ))}
      </div>
    </Section>
  );
};
