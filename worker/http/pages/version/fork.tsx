import type { FC } from 'hono/jsx';
import { Metric } from '../../../../schema/fields.ts';
import { PLACEHOLDERS } from '../../../../tree/rules/placeholders.ts';
import type { Fork, Overview } from '../../../../tree/views/overview/overview.ts';
import { whyNoWin } from '../../../../tree/views/power.ts';
import { AIMS } from '../format.ts';
import { Command } from '../parts/command.tsx';
import { Section } from '../parts/layout.tsx';
import { petri } from '../site.ts';
import type { Subject } from './verdict.tsx';

function forkCommand({ site, version }: Subject, metric: Metric, fork: Fork): string {
  return petri(
    site,
    version.tree,
    ...['propose', '--parent', version.number, '--area', fork.area, '--motif', PLACEHOLDERS.motif, '--metric', metric],
    ...['--hypothesis', PLACEHOLDERS.hypothesis[metric]],
    ...(fork.saturated ? ['--why-not-untested', PLACEHOLDERS.whyNotUntested] : []),
  );
}

/** The style sheet shows the chosen aim's command, so the choice needs no script. */
export const ForkIt: FC<Subject & { forks: Overview['forks'] }> = ({ forks, ...subject }) => {
  const { tree, version } = subject;
  const improvable = version.failures.length;
  const noWin = whyNoWin(tree, improvable, version.scoreBp);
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
              It writes a folder to edit, and prints how to submit it. Put in your own motif and finish the hypothesis,
              here or in the folder's proposal.json: until then it is refused.
              {forks[metric].saturated && ' This area is saturated, so say why you chose it.'}
              {tree.successor && ` The work goes on in ${tree.successor.tree}, so fork there.`}
              {tree.looksLeft === 0 && ' No looks are left, so no fork can be confirmed in this tree.'}
              {(tree.keys.authors.length > 0 || tree.kind === 'command') &&
                " Only the tree's owner and listed authors can submit."}
              {version.kind !== 'wasm' && ' It gets a score once a recorder has run it.'}
            </p>
          </div>
        ))}
      </div>
    </Section>
  );
};
