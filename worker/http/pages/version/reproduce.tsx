import type { FC } from 'hono/jsx';
import { formatOf } from '../../../../schema/formats.ts';
import { isSampled } from '../../../../tree/views/trust.ts';
import { AuditSteps } from '../parts/audit.tsx';
import { HowToRun, Step } from '../parts/command.tsx';
import { Section } from '../parts/layout.tsx';
import { Trust } from '../parts/trust.tsx';
import { petri } from '../site.ts';
import type { Subject } from './verdict.tsx';

/** A command is offered only where it can work for any reader. */
export const Reproduce: FC<Subject> = ({ site, tree, version }) => {
  const on = (command: string, ...flags: string[]): string => petri(site, tree.tree, command, version.number, ...flags);
  const scored = version.scoreBp !== undefined;
  const commands = tree.kind === 'command';
  const anyKeyVotes = !site.readOnly && !commands && tree.keys.verifiers.length === 0;
  return (
    <Section id="check" title="Check it yourself" note={<HowToRun site={site} />}>
      <dl class="steps card">
        {!commands && (scored || version.code === 'NOT_SCORED') && (
          <Step name="Watch it work" line={on('run')}>
            {scored
              ? 'Three tasks, step by step: what was asked, what came back and how it scored.'
              : 'Names the tasks that lack replies, and shows their requests.'}
          </Step>
        )}
        {commands && scored && (
          <Step name="Watch it work" line={on('run')}>
            Three recorded trials, step by step: what was asked, what came back and how it scored. Runs nothing.
          </Step>
        )}
        {scored && (
          <Step name={commands ? 'See its scores' : 'Score it'} line={on('evals')}>
            {commands
              ? 'Every task in every run, as recorded. Runs nothing.'
              : 'Every task in every run. Signs nothing.'}
          </Step>
        )}
        {scored && anyKeyVotes && (
          <Step name="Verify it" line={`PETRI_HOME=~/my-verifier ${on('verify', '--show')}`}>
            Re-runs both sides and casts one vote, with a key that it makes in that folder. The author's key is refused.
          </Step>
        )}
        {scored && !anyKeyVotes && (
          <Step name="Verify it" line={on('verify', '--show', '--no-sign')}>
            {commands
              ? "Runs both sides on their recorded replies, and scores them. That runs this tree's programs on your machine, so it first asks you to add --run-commands."
              : "Re-runs both sides and compares them with the host's."}{' '}
            {site.readOnly ? 'This server takes no reports.' : 'Only listed verifiers may sign.'}
          </Step>
        )}
        {scored && version.baseline && formatOf(tree).extended && !isSampled(tree.trust) && !site.readOnly && (
          <Step name="Replicate it" line={on('replicate')}>
            Buys fresh replies for both sides with your own model key, and posts them beside the verdict.
          </Step>
        )}
        <AuditSteps site={site} tree={tree} />
      </dl>
      <Trust lines={version.trust} />
    </Section>
  );
};
