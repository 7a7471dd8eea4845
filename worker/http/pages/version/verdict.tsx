import type { FC } from 'hono/jsx';
import type { Confirmation, TreeView, VersionDetail } from '../../../../schema/views.ts';
import { grouped, percent, percentChange, plural, pointsBetween } from '../../../../schema/words.ts';
import { carriedCaveat, carriedNote } from '../../../../tree/views/carried.ts';
import { runsBehind } from '../../../../tree/views/change.ts';
import { dollars, refusedText } from '../../../../tree/views/costs.ts';
import { restsOnText } from '../../../../tree/views/reports.ts';
import { lookTest } from '../../../../tree/views/sealed.ts';
import { effectOf } from '../format.ts';
import { versionLink } from '../links.ts';
import { Advice } from '../parts/command.tsx';
import { Fact, Figure, Section } from '../parts/layout.tsx';
import { Badge } from '../parts/status.tsx';
import { Interval, reachOf, Words } from '../parts/versions.tsx';
import type { Site } from '../site.ts';
import { ByRun } from './by-run.tsx';

export interface Subject {
  site: Site;
  tree: TreeView;
  version: VersionDetail;
}

const NAMED_TASKS = 40;

function namesOf(tasks: readonly string[]): string {
  const more = tasks.length > NAMED_TASKS ? ` and ${tasks.length - NAMED_TASKS} more` : '';
  return tasks.slice(0, NAMED_TASKS).join(', ') + more;
}

const Cost: FC<Pick<Subject, 'version'>> = ({ version }) => {
  const { tokensPerTask = 0, costPerTask, tokenDeltaBp = 0, refusedCalls } = version;
  const priced = costPerTask !== undefined;
  const against = version.baseline === version.parent ? 'its parent' : version.baselineNumber;
  const notes = [
    effectOf(version) &&
      `${percentChange(tokenDeltaBp)} on ${against}${version.average === 'mean' ? '' : ', over all runs'}`,
    priced && `${grouped(tokensPerTask)} tokens`,
    refusedCalls && refusedText(refusedCalls),
  ];
  return (
    <Figure
      name="Cost"
      value={priced ? dollars(costPerTask) : grouped(tokensPerTask)}
      unit={priced ? 'a task' : 'tokens a task'}
    >
      {notes.filter(Boolean).join(' · ')}
    </Figure>
  );
};

/** A look's own verifiers are the keys that decide it. A version that no more keys can help asks for none. */
const Agreement: FC<Subject> = ({ tree, version }) => {
  const { confirmation, code, ignored, mismatched } = version;
  if (confirmation?.state === 'abandoned' || confirmation?.state === 'recording') return null;
  if (!confirmation && code === 'UNCONFIRMED') return null;
  const needed = tree.policy.verifications;
  const byResult = Map.groupBy(confirmation?.reports ?? [], ({ results }) => results);
  const agree = confirmation ? Math.max(0, ...[...byResult.values()].map((same) => same.length)) : version.counted;
  return (
    <Figure
      name={
        confirmation
          ? 'Keys that agree on its look'
          : version.kind === 'command'
            ? 'Keys that replayed it'
            : 'Keys that agree'
      }
      value={String(agree)}
    >
      {agree < needed ? `It needs ${needed - agree} more.` : `It needs ${needed}, so that is enough.`}{' '}
      {ignored > 0 && <a href="#keys">{plural(ignored, 'report')} ignored</a>}
      {mismatched > 0 && `, ${mismatched} with other results`}
    </Figure>
  );
};

/** What a version did on the public tasks. */
const PublicFigures: FC<Subject> = ({ tree, version }) => {
  const { scoreBp = 0, counted } = version;
  const effect = effectOf(version);
  const isMean = version.average === 'mean';
  const source = version.kind === 'command' ? 'as recorded' : counted > 0 ? 'by other keys' : 'by the host alone';
  return (
    <>
      <Figure name={tree.sealed ? 'Public score' : 'Score'} value={percent(scoreBp)}>
        {effect && `From ${percent(version.parentScoreBp ?? 0)} at ${version.baselineNumber}. `}
        {`The ${runsBehind(version, tree.tasks)}.`}
      </Figure>
      {effect && (
        <Figure name={`Change, ${source}`} value={effect.change}>
          {effect.flips}
          {effect.p && (
            <>
              {' '}
              · <span class="whole">{isMean ? effect.p : `sign test ${effect.p}`}</span>
            </>
          )}
          <Interval effect={effect} reach={reachOf([effect])} />
          95% interval {effect.interval}
          {isMean || ', for the mean'}
        </Figure>
      )}
      <Cost version={version} />
    </>
  );
};

/** A look that passed is what decided, so its totals are the answer. */
const LookFigures: FC<Subject & { look: Confirmation }> = ({ version, look }) => {
  const { scoreBp = 0, headScoreBp = 0, headNumber, gained, lost, pBp = 10_000, tokenDeltaBp = 0 } = look;
  return (
    <>
      <Figure name="Sealed score" value={percent(scoreBp)}>
        From {percent(headScoreBp)} at {headNumber}.
      </Figure>
      <Figure name="Sealed change" value={pointsBetween(headScoreBp, scoreBp)}>
        {[`${gained} gained, ${lost} lost`, lookTest(pBp, version)].filter(Boolean).join(' · ')}
      </Figure>
      <Figure name="Sealed cost" value={percentChange(tokenDeltaBp)}>
        on {headNumber}
      </Figure>
    </>
  );
};

export const Verdict: FC<Subject> = (subject) => {
  const { site, version } = subject;
  const look = version.confirmation?.passed ? version.confirmation : undefined;
  return (
    <section id="verdict" class={`verdict card ${version.status}`} aria-label="Verdict">
      <div class="ruling">
        <Badge version={version} />
        <dl class="facts">
          <Fact name="Why">
            <Words of={version.reason} />
          </Fact>
          <Fact name="Rests on">{restsOnText(version)}</Fact>
          {version.carries && (
            <Fact name="Carries">
              {version.carries.map((edit) => (
                <p>
                  <a href={versionLink(version.tree, edit.number)}>{edit.number}</a> {carriedNote(edit)}
                </p>
              ))}
              {carriedCaveat(version.carries)}
            </Fact>
          )}
          <Fact name={version.kind === 'command' ? 'Tasks that lack trials' : 'Tasks that lack replies'}>
            {version.missingTasks && <Words of={namesOf(version.missingTasks)} />}
          </Fact>
          <Fact name="Who acts next">
            {site.readOnly && version.actor !== 'nobody' ? (
              'Nobody can, while this server is read-only.'
            ) : (
              <Advice site={site} tree={version.tree} number={version.number} text={version.next} />
            )}
          </Fact>
        </dl>
      </div>
      {version.scoreBp !== undefined && (
        <dl class="figures">
          {look ? <LookFigures {...subject} look={look} /> : <PublicFigures {...subject} />}
          <Agreement {...subject} />
        </dl>
      )}
      {!look && <ByRun version={version} />}
    </section>
  );
};

/** The public figures of a version whose verdict gives the sealed ones. */
export const OnPublicTasks: FC<Subject> = (subject) =>
  subject.version.confirmation?.passed ? (
    <Section
      id="public"
      title="On the public tasks"
      note="These earned it a look. They are other tasks, so their figures differ."
    >
      <div class="verdict card accepted">
        <dl class="figures">
          <PublicFigures {...subject} />
        </dl>
        <ByRun version={subject.version} />
      </div>
    </Section>
  ) : null;
