import type { FC } from 'hono/jsx';
import type { Status } from '../../../../schema/views.ts';
import { plural } from '../../../../schema/words.ts';
import { REPLICATION_CAVEAT, replicationOutcome } from '../../../../tree/views/replications.ts';
import { Section } from '../parts/layout.tsx';
import { Tone } from '../parts/status.tsx';
import { Hash } from '../parts/trust.tsx';
import type { Subject } from './verdict.tsx';

const KeyRow: FC<{ tone: Status; word: string; of: string; text: string; aside: string }> = (row) => (
  <li>
    <Tone status={row.tone} word={row.word} />
    <span>
      Key <Hash of={row.of} />
    </span>
    <div>{row.text}</div>
    <span class="quiet">{row.aside}</span>
  </li>
);

export const SealedLook: FC<Subject> = ({ tree: { sealed }, version: { confirmation } }) => {
  if (!sealed || !confirmation) return null;
  const { look, headNumber, reports } = confirmation;
  const size = `${plural(sealed.tasks, 'task')} and ${plural(sealed.runs, 'run')}`;
  return (
    <Section
      id="look"
      title="Its look at the sealed tasks"
      note={`Look ${look}, against ${headNumber}, over ${size}.${sealed.revealed ? ' The sealed key is revealed, so anyone can run it again.' : ''}`}
    >
      {reports.length === 0 ? (
        <p class="empty card">No verifier has reported on it.</p>
      ) : (
        <ul class="reports card">
          {reports.map(({ key, seq, passed, dissents }) => (
            <KeyRow
              tone={dissents ? 'contested' : passed ? 'accepted' : 'rejected'}
              word={passed ? 'passed' : 'failed'}
              of={key}
              text={
                dissents
                  ? 'Its results differ from those that ended the look.'
                  : "It ran both sides, and signed a salted hash of the results. No task's outcome is published."
              }
              aside={`entry ${seq}`}
            />
          ))}
        </ul>
      )}
    </Section>
  );
};

export const Replications: FC<Subject> = ({ version: { replications, average } }) =>
  replications.length === 0 ? null : (
    <Section id="replications" title="Replications" note={REPLICATION_CAVEAT}>
      <ul class="reports card">
        {replications.map((replication) => {
          const { held, key, model } = replication;
          return (
            <KeyRow
              tone={held === undefined ? 'pending' : held ? 'accepted' : 'rejected'}
              word={held === undefined ? 'no score' : held ? 'held' : 'not held'}
              of={key}
              text={`With ${model}, ${replicationOutcome(replication, average)}.`}
              aside=""
            />
          );
        })}
      </ul>
    </Section>
  );
