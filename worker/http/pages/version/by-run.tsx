import type { FC } from 'hono/jsx';
import type { VersionDetail, VersionView } from '../../../../schema/views.ts';
import { median } from '../../../../stats/statistics.ts';
import { changeCaveat } from '../../../../tree/views/change.ts';
import { Scroller } from '../parts/layout.tsx';

const signed = (count: number): string => (count > 0 ? `+${count}` : String(count).replace('-', '−'));

/** The working of a change that is not the gap between its two scores. */
export const ByRun: FC<{ version: VersionView & Pick<VersionDetail, 'tasks'> }> = ({ version }) => {
  const { tasks, passed = [], number, baselineNumber = '' } = version;
  const caveat = changeCaveat(version);
  if (!caveat) return null;
  const passesIn = (run: number): number => tasks.filter((row) => row.parentOutcomes[run] === 'pass').length;
  const before = passed.map((_, run) => passesIn(run));
  const rows = [
    [baselineNumber, before, String],
    [number, passed, String],
    ['Difference', passed.map((count, run) => count - (before[run] ?? 0)), signed],
  ] as const;
  return (
    <div id="by-run" class="by-run">
      <p>{caveat} These are the tasks passed in each:</p>
      <Scroller class="counts" label="Tasks passed in each run">
        <table>
          <thead>
            <tr>
              <th scope="col">Run</th>
              {passed.map((_, run) => (
                <th scope="col">{run + 1}</th>
              ))}
              <th scope="col">Median</th>
            </tr>
          </thead>
          <tbody>
            {rows.map(([name, counts, text]) => (
              <tr>
                <th scope="row">{name}</th>
                {[...counts, median(counts)].map((count) => (
                  <td>{text(count)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </Scroller>
    </div>
  );
};
