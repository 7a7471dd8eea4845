import type { FC } from 'hono/jsx';
import type { TreeView } from '../../../../schema/views.ts';
import { percent, plural } from '../../../../schema/words.ts';
import type { Overview } from '../../../../tree/views/overview/overview.ts';
import { LOOK_STATES } from '../format.ts';
import { versionLink } from '../links.ts';
import { Section } from '../parts/layout.tsx';
import { Tone } from '../parts/status.tsx';

export const Looks: FC<{ tree: TreeView; overview: Overview }> = ({
  tree: { tree, sealed, looksLeft },
  overview: { looks, looksNote },
}) => {
  if (!sealed) return null;
  const size = `${plural(sealed.tasks, 'task')}, each in ${plural(sealed.runs, 'run')}`;
  const key = sealed.revealed ? ' The key is revealed in the log, so anyone can run the looks again.' : '';
  return (
    <Section id="looks" title="Sealed tasks" note={`${size}, with ${looksNote}.${key}`}>
      {looks.length === 0 ? (
        <p class="empty card">
          {looksLeft ? 'No version has had a look yet.' : 'No version had a look in this tree.'} A look runs one against
          the head on these tasks.
        </p>
      ) : (
        <ul class="reports card">
          {looks.map(({ look, state, number, headNumber, scoreBp, headScoreBp = 0 }) => (
            <li>
              <Tone status={LOOK_STATES[state]} word={state} />
              <div>
                <a href={`${versionLink(tree, number)}#look`}>{number}</a> against {headNumber}
                {scoreBp !== undefined && `: ${percent(headScoreBp)} → ${percent(scoreBp)} of the sealed tasks`}
              </div>
              <span class="quiet">look {look}</span>
            </li>
          ))}
        </ul>
      )}
    </Section>
  );
};
