import type { FC } from 'hono/jsx';
import type { TreeView, VersionDetail } from '../../../../schema/views.ts';
import { grouped, percent, percentChange, plural } from '../../../../schema/words.ts';
import { median, sum } from '../../../../stats/statistics.ts';
import { dollars, refusedText } from '../../../../tree/views/costs.ts';
import { effectOf } from '../format.ts';
import { Advice } from '../parts/command.tsx';
import { Fact, Figure } from '../parts/layout.tsx';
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

const Figures: FC<Subject> = ({ tree, version }) => {
  const { scoreBp, passed = [], counted, ignored, mismatched } = version;
  if (scoreBp === undefined) return null;
  const effect = effectOf(version);
  const isMean = version.average === 'mean';
  const needed = tree.policy.verifications;
  return (
    <dl class="figures">
      <Figure
        name="Score"
        value={String(isMean ? Math.round((10 * sum(passed)) / passed.length) / 10 : median(passed))}
        unit={`of ${plural(tree.tasks, tree.sealed ? 'public task' : 'task')}`}
      >
        {percent(scoreBp)}
        {effect && `, from ${percent(version.parentScoreBp ?? 0)} at ${version.baselineNumber}`}. The {version.average}{' '}
        of runs that pass {passed.join(', ')}.
      </Figure>
      {effect && (
        <Figure name={counted > 0 ? 'Change, by other keys' : 'Change, by the host alone'} value={effect.change}>
          {effect.flips} · <span class="whole">{isMean ? effect.p : `sign test ${effect.p}`}</span>
          <Interval effect={effect} reach={reachOf([effect])} />
          95% interval {effect.interval}
          {isMean || ', for the mean'}
        </Figure>
      )}
      <Figure name="Keys that agree" value={String(counted)}>
        {counted < needed ? `It needs ${needed - counted} more.` : `It needs ${needed}, so that is enough.`}{' '}
        {ignored > 0 && <a href="#keys">{plural(ignored, 'report')} ignored</a>}
        {mismatched > 0 && `, ${mismatched} with other results`}
      </Figure>
      <Cost version={version} />
    </dl>
  );
};

export const Verdict: FC<Subject> = (subject) => {
  const { site, version } = subject;
  return (
    <section id="verdict" class={`verdict card ${version.status}`} aria-label="Verdict">
      <div class="ruling">
        <Badge version={version} />
        <dl class="facts">
          <Fact name="Why">
            <Words of={version.reason} />
          </Fact>
          <Fact name="Tasks that lack replies">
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
      <Figures {...subject} />
      <ByRun version={version} />
    </section>
  );
};
