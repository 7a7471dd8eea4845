import type { FC } from 'hono/jsx';
import { Metric } from '../../../../schema/fields.ts';
import { whyNoWin } from '../../../../tree/views/explain.ts';
import type { Fork, Overview } from '../../../../tree/views/overview/overview.ts';
import { whyNoCandidate } from '../../../../tree/views/sealed.ts';
import { AIMS } from '../format.ts';
import { Command } from '../parts/command.tsx';
import { Section } from '../parts/layout.tsx';
import { petri } from '../site.ts';
import type { Subject } from './verdict.tsx';

const HYPOTHESES: Record<Metric, string> = {
  score: 'This change passes more tasks, because ...',
  tokens: 'This change saves tokens and loses no task, because ...',
};

function forkCommand({ site, version }: Subject, metric: Metric, fork: Fork): string {
  return petri(
    site,
    version.tree,
    ...['propose', '--parent', version.number, '--area', fork.area, '--motif', fork.motif, '--metric', metric],
    ...['--hypothesis', HYPOTHESES[metric]],
    ...(fork.saturated ? ['--why-not-untested', 'This area is worth another try, because ...'] : []),
    ...(fork.exhausted ? ['--contradicts', 'Unlike the earlier tries, this one ...'] : []),
  );
}

/** The style sheet shows the chosen aim's command, so the choice needs no script. */
export const ForkIt: FC<Subject & { forks: Overview['forks'] }> = ({ forks, ...subject }) => {
  const { tree, version } = subject;
  const improvable = version.failures.length;
  const noWin = tree.sealed
    ? whyNoCandidate(improvable)
    : whyNoWin(tree.policy, tree.tasks, version.scoreBp, improvable);
  return (
    <Section id="fork" title="Fork this version" note="Copy it, change one idea, and submit that as a new branch.">
      <div class="fork card">
        <fieldset>
          <legend>Aim at</legend>
          {Metric.options.map((metric) => (
            <label>
              <input type="radio" name="aim" id={`aim-${metric}`} checked={metric === (noWin ? 'tokens' : 'score')} />
              {AIMS[metric]}
            </label>
          ))}
        </fieldset>
        {Metric.options.map((metric) => (
          <div class={`aim-${metric}`}>
            <Command line={forkCommand(subject, metric, forks[metric])} />
            <p class="quiet">
              {metric === 'score' && noWin && <b>No fork can win on accuracy: {noWin}. </b>}
              Put in your own area, motif and reasons. It writes a folder to edit, and prints how to submit it.
              {forks[metric].saturated && ' This area is saturated, so say why you chose it.'}
              {forks[metric].exhausted && ' This motif is exhausted, so say what is different.'}
              {tree.looksLeft === 0 && ' No looks are left, so no fork can be confirmed in this tree.'}
              {tree.keys.authors.length > 0 && " Only the tree's listed authors can submit."}
            </p>
          </div>
        ))}
      </div>
    </Section>
  );
};
