import type { FC } from 'hono/jsx';
import { budgetText, modelLines } from '../../../../tree/views/costs.ts';
import { SOURCES } from '../../../../tree/views/views.ts';
import { plural } from '../../../../tree/views/words.ts';
import { AIMS, change, utcTime } from '../format.ts';
import { versionLink } from '../links.ts';
import { Fact, Section } from '../parts/layout.tsx';
import { AnchorLink, Hash } from '../parts/trust.tsx';
import { Words } from '../parts/versions.tsx';
import type { Subject } from './verdict.tsx';

const Said: FC<{ name: string; text: string | undefined }> = ({ name, text }) => (
  <Fact name={name}>{text && <Words of={text} />}</Fact>
);

export const Experiment: FC<Subject> = ({ tree: { tree, policy, prices, sealed }, version }) => {
  const { parentNumber, mergesNumber, repeatOfNumber, metric, diffArea, predictedDeltaBp } = version;
  const margin = `${policy.tokenMarginBp / 100}%`;
  const saving = prices ? `cost ${margin} less` : `use ${margin} fewer tokens`;
  const bars = sealed
    ? {
        tokens: `It must ${saving} and score within ${policy.marginBp}bp, on the public tasks and then on the sealed ones.`,
        score: 'It must gain a public task in a mean run, and then beat the head on the sealed tasks.',
      }
    : {
        tokens: `It must ${saving} and score no lower.`,
        score: `It must gain ${policy.marginBp}bp and pass a sign test at p ≤ ${policy.maxPBp / 10_000}.`,
      };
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
              <b>{AIMS[metric]}</b>. {bars[metric]}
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
        <Fact name="Predicted">{predictedDeltaBp !== undefined && change(predictedDeltaBp)}</Fact>
        <Said name="Why this area" text={version.whyNotUntested} />
        <Said name="What is new" text={version.contradicts} />
        <Fact name="Parent">
          {parentNumber ? <a href={versionLink(tree, parentNumber)}>{parentNumber}</a> : 'None: it is the root.'}
        </Fact>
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
        {recordings.length === 0 && 'None is on tape yet.'}
        {recordings.map(({ key, source, replies }) => (
          <p>
            Key <Hash of={key} /> added {plural(replies, 'reply', 'replies')} {SOURCES[source]}.
          </p>
        ))}
      </Fact>
      <Fact name="Mode">Replay of {tree.model}: every run reads the same tape.</Fact>
      <Fact name="Models">{modelLines(tree).length > 0 && modelLines(tree).map((line) => <p>{line}</p>)}</Fact>
      <Fact name="Budget">{budgetText(tree.budget)} for each task</Fact>
      <Fact name="Anchor">
        {anchor ? <AnchorLink anchor={anchor} /> : tree.topic ? 'Waiting for the next checkpoint.' : 'None.'}
      </Fact>
      <Fact name="Id">
        <code class="hash">{version.id}</code>
      </Fact>
    </dl>
  </Section>
);
