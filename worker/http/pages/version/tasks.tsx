import type { FC } from 'hono/jsx';
import { Outcome } from '../../../../schema/fields.ts';
import { oneLine } from '../../../../schema/text.ts';
import type { TaskRow, VersionDetail } from '../../../../schema/views.ts';
import { traceLink } from '../links.ts';
import { Section } from '../parts/layout.tsx';
import { Words } from '../parts/versions.tsx';

const SIGNS: Record<Outcome, string> = { pass: '✓', fail: '✕', timeout: 'T', crash: 'C', 'harness-error': 'E' };

/** A longer group starts closed, unless it holds what flipped. */
const OPEN_ROWS = 20;

const Runs: FC<{ outcomes: Outcome[] }> = ({ outcomes }) => (
  <span class="runs" role="img" aria-label={outcomes.join(', ')}>
    {outcomes.map((outcome) => (
      <i class={outcome}>{SIGNS[outcome]}</i>
    ))}
  </span>
);

interface Group {
  id: string;
  title: string;
  rows: TaskRow[];
  version: VersionDetail;
}

const TaskGroup: FC<Group> = ({
  id,
  title,
  rows,
  version: { tree, number, parent, baseline, baselineNumber, failures },
}) => {
  if (rows.length === 0) return null;
  const compared = parent !== 'root';
  const whys = new Map(failures.map(({ task, why }) => [task, why]));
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
          {rows.map(({ task, outcomes, parentOutcomes }) => (
            <tr>
              <th scope="row">
                <Words of={task} />
              </th>
              {compared && (
                <td>
                  <Runs outcomes={parentOutcomes} />
                </td>
              )}
              <td>
                <Runs outcomes={outcomes} />
              </td>
              <td class="why">
                {whys.has(task) && (
                  <a href={traceLink(tree, number, task)}>
                    <b>Trace</b> <Words of={oneLine(whys.get(task) ?? '', 140)} />
                  </a>
                )}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </details>
  );
};

export const Tasks: FC<{ version: VersionDetail }> = ({ version }) => {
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
  return (
    <Section id="tasks" title="Every task, every run" note={key}>
      <div class="groups card">
        {titles.map(([id, title]) => (
          <TaskGroup id={id} title={title} rows={groups.get(id) ?? []} version={version} />
        ))}
      </div>
    </Section>
  );
};
