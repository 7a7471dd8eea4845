import type { FC } from 'hono/jsx';
import { plural, signedPoints } from '../../../../schema/words.ts';
import { budgetText } from '../../../../tree/views/costs.ts';
import { SOURCES } from '../../../../tree/views/trust.ts';
import { AIMS, barsOf, utcTime } from '../format.ts';
import { versionLink } from '../links.ts';
import { Fact, Section } from '../parts/layout.tsx';
import { AnchorLink, Hash } from '../parts/trust.tsx';
import { Words } from '../parts/versions.tsx';
import { Models } from '../tree/setup.tsx';
import type { Subject } from './verdict.tsx';

const Said: FC<{ name: string; text: string | undefined }> = ({ name, text }) => (
  <Fact name={name}>{text && <Words of={text} />}</Fact>
);

export const Experiment: FC<Subject> = ({ tree: view, version }) => {
  const { tree, parentNumber, baselineNumber, mergesNumber, repeatOfNumber, metric, diffArea, predictedDeltaBp } =
    version;
  return (
    <Section id="experiment" title="The experiment">
      <dl class="facts card">
        <Said
          name="Wrong if"
          text={version.falsifiedIf ?? (parentNumber && 'It misses its aim. The author named no other test.')}
        />
        {parentNumber ? (
          <>
            <Fact name="Aim">
              <b>{AIMS[metric]}</b>. {barsOf(view)[metric]}
            </Fact>
            <Fact name="Area">
              {version.area}
              {diffArea && `, though its diff belongs to ${diffArea}`}
            </Fact>
          </>
        ) : (
          <Fact name="Aim">To be the baseline that every change is measured from.</Fact>
        )}
        <Fact name="Motif">{version.motif}</Fact>
        <Fact name="Predicted">{predictedDeltaBp !== undefined && signedPoints(predictedDeltaBp)}</Fact>
        <Said name="Why this area" text={version.whyNotUntested} />
        <Said name="What is new" text={version.contradicts} />
        <Fact name="Parent">
          {parentNumber ? <a href={versionLink(tree, parentNumber)}>{parentNumber}</a> : 'None: it is the root.'}
        </Fact>
        {baselineNumber && baselineNumber !== parentNumber && (
          <Fact name="Baseline">
            <a href={versionLink(tree, baselineNumber)}>{baselineNumber}</a>, which it is measured against.
          </Fact>
        )}
        <Fact name="Merges">{mergesNumber && <a href={versionLink(tree, mergesNumber)}>{mergesNumber}</a>}</Fact>
        {repeatOfNumber && (
          <Fact name="Repeats">
            <a href={versionLink(tree, repeatOfNumber)}>{repeatOfNumber}</a>, which has the same harness.
          </Fact>
        )}
      </dl>
    </Section>
  );
};

export const Provenance: FC<Subject> = ({ tree, version: { author, proposer, recordings, anchor, ...version } }) => (
  <Section id="record" title="The record">
    <dl class="facts card">
      <Fact name="Author">
        Key <Hash of={author} />
      </Fact>
      <Said name="Idea by" text={proposer} />
      <Fact name="Submitted">
        {utcTime(version.submittedAt)}, as entry {version.seq}
      </Fact>
      <Fact name="Replies">
        {recordings.length === 0 && 'None is recorded yet.'}
        {recordings.map(({ key, source, replies }) => (
          <p>
            Key <Hash of={key} /> added {plural(replies, 'reply', 'replies')} {SOURCES[source]}.
          </p>
        ))}
      </Fact>
      <Fact name="Mode">
        {tree.kind === 'command'
          ? "A recorder's trials, which the host did not run"
          : `Replay of the tape, on engine ${tree.engine}`}
        , in a format {tree.format} tree
      </Fact>
      <Models tree={tree} />
      <Fact name="Budget">Each task gets {budgetText(tree)}.</Fact>
      <Fact name="Anchor">
        {anchor ? <AnchorLink anchor={anchor} /> : tree.topic ? 'Waiting for the next checkpoint.' : 'None.'}
      </Fact>
      <Fact name="Id">
        <code class="hash">{version.id}</code>
      </Fact>
    </dl>
  </Section>
);
