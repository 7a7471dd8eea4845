import type { FC } from 'hono/jsx';
import { percent } from '../../../../schema/words.ts';
import { changeText } from '../../../../tree/views/change.ts';
import { Advice } from '../parts/command.tsx';
import { Section } from '../parts/layout.tsx';
import { Tone } from '../parts/status.tsx';
import { AnchorLink, Hash } from '../parts/trust.tsx';
import type { Subject } from './verdict.tsx';

export const Keys: FC<Subject> = ({ site, tree, version }) => {
  const { verifications, counted, ignored, parent } = version;
  const some = verifications.length < counted + ignored ? ` ${verifications.length} are shown.` : '';
  return (
    <Section
      id="keys"
      title="Checks by other keys"
      note={`${counted} counted, ${ignored} ignored.${some}${version.kind === 'command' ? ' Each report has its own numbers.' : ''}`}
    >
      {verifications.length === 0 ? (
        <p class="empty card">No key has re-run it yet.</p>
      ) : (
        <ul class="reports card">
          {verifications.map((report) => {
            const look = report.counted
              ? report.holds === false
                ? 'rejected'
                : 'accepted'
              : report.mismatch
                ? 'contested'
                : 'withdrawn';
            return (
              <li id={`report-${report.seq}`}>
                <Tone status={look} word={report.counted ? 'counted' : 'ignored'} />
                <span>
                  Key <Hash of={report.key} />
                </span>
                <div>
                  {parent === 'root'
                    ? `It passes ${percent(report.scoreBp)}`
                    : `${version.baseline === parent ? 'Parent' : version.baselineNumber} ${percent(report.parentScoreBp)} → this ${percent(report.scoreBp)}`}
                  , over {tree.runs} {tree.runs === 1 ? 'run' : 'runs'}.
                  {parent !== 'root' && ` The change is ${changeText({ ...report, average: version.average })}.`}
                  <p class="quiet">
                    <Advice site={site} tree={tree.tree} number={version.number} text={report.why} />
                  </p>
                </div>
                <span class="quiet">
                  {report.anchor ? <AnchorLink anchor={report.anchor} /> : `entry ${report.seq}`}
                </span>
              </li>
            );
          })}
        </ul>
      )}
    </Section>
  );
};
