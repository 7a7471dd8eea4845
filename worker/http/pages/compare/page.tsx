// Any two versions: the answer, its figures, the diff and the tasks that moved.
import type { FC } from 'hono/jsx';
import type { Change } from '../../../../schema/patch.ts';
import { oneLine, printable } from '../../../../schema/text.ts';
import type { ComparisonView, TreeView, VersionView } from '../../../../schema/views.ts';
import { grouped, percent, percentChange, plural } from '../../../../schema/words.ts';
import type { Pair } from '../../../../tree/views/comparison.ts';
import { effectOf, spending } from '../format.ts';
import { apiLink, compareLink, listLink, pickerLink, treeLink, versionLink } from '../links.ts';
import { Layout, Section } from '../parts/layout.tsx';
import { Badge } from '../parts/status.tsx';
import { Caveats } from '../parts/trust.tsx';
import type { Site } from '../site.ts';
import { type SideName, Tag } from '../trace/turns.tsx';
import { ByRun } from '../version/by-run.tsx';
import { Changes } from '../version/diff.tsx';
import { Tasks } from '../version/tasks.tsx';
import { Answer } from './answer.tsx';

interface Shown {
  site: Site;
  tree: TreeView;
  pair: Pair<VersionView>;
  comparison: Omit<ComparisonView, 'diff'>;
  changes: Change[];
  whys: Map<string, string>;
  /** Every version, unless the tree has too many to list. */
  choices: VersionView[] | undefined;
}

/** Version B as its own page would have it, had it been measured against A. */
function asMeasured({ pair: [a, b], comparison }: Shown): VersionView & Pick<ComparisonView, 'tasks'> {
  const { deltaBp, intervalBp, pBp, gained, lost, tasks } = comparison;
  const against = { parent: a.id, baselineNumber: a.number, parentScoreBp: comparison.a.scoreBp };
  // Its aim is about its baseline alone.
  const metric = a.id === b.baseline ? b.metric : 'score';
  return { ...b, ...against, metric, deltaBp, intervalBp, pBp, gained, lost, tasks };
}

const Figures: FC<Shown> = (shown) => {
  const { tree, comparison } = shown;
  const { a, b, verdict, signed, standing, average, tokenDeltaBp = 0, gained = 0, lost = 0, tasksNeeded } = comparison;
  const measured = asMeasured(shown);
  const effect = effectOf(measured);
  if (!verdict || !effect) return null;
  const isMean = average === 'mean';
  return (
    <Answer
      verdict={verdict}
      names={[a.number, b.number]}
      scoresBp={[a.scoreBp ?? 0, b.scoreBp ?? 0]}
      scored={`The ${average} of ${plural(tree.runs, 'run')} of ${plural(tree.tasks, tree.sealed ? 'public task' : 'task')}`}
      effect={
        isMean
          ? effect
          : { ...effect, interval: `${effect.interval}, for the mean`, p: effect.p && `sign test ${effect.p}` }
      }
      cost={{
        values: [spending(a).value, spending(b).value],
        unit: b.costPerTask === undefined ? 'Tokens a task' : 'Cost of a task',
        change: `${percentChange(tokenDeltaBp)}${isMean ? '' : ', over all runs'}`,
      }}
      tasks={{ gained, lost, all: tree.tasks }}
      standing={
        <>
          {tasksNeeded !== undefined && <p>About {grouped(tasksNeeded)} tasks like these would decide the score.</p>}
          <p>
            <b>{signed ? 'A signed verdict.' : 'Not a signed verdict.'}</b> {standing}
          </p>
        </>
      }
    >
      <ByRun version={measured} />
    </Answer>
  );
};

const optionText = ({ id, number, motif = '', scoreBp }: VersionView, { head }: TreeView): string =>
  [`${number} ${oneLine(motif, 32)}`, scoreBp === undefined ? 'no score' : percent(scoreBp), id === head?.id && 'head']
    .filter(Boolean)
    .join(' · ');

const Choice: FC<Shown & { side: SideName; version: VersionView }> = ({ tree, choices, side, version }) => (
  <div class={`side card ${side}`}>
    <div class="field">
      <label for={`pick-${side}`}>
        <Tag side={side} name={side === 'a' ? 'From' : 'To'} />
      </label>
      {choices ? (
        <select id={`pick-${side}`} name={side}>
          {choices.toReversed().map((one) => (
            <option value={one.number} selected={one.id === version.id}>
              {optionText(one, tree)}
            </option>
          ))}
        </select>
      ) : (
        <input id={`pick-${side}`} name={side} value={version.number} maxlength={64} autocapitalize="none" required />
      )}
    </div>
    <p dir="auto">{printable(version.hypothesis)}</p>
    <p>
      <Badge version={version} /> · <a href={versionLink(tree.tree, version.number)}>Open {version.number}</a>
    </p>
  </div>
);

const Picker: FC<Shown> = (shown) => {
  const { tree, pair, choices } = shown;
  const [a, b] = pair;
  return (
    <form class="picker" action={pickerLink(tree.tree)} aria-label="The versions to compare">
      <div class="sides">
        <Choice {...shown} side="a" version={a} />
        <Choice {...shown} side="b" version={b} />
      </div>
      <p class="buttons">
        <button type="submit" class="button primary">
          Compare
        </button>
        <a class="button" href={compareLink(tree.tree, b.number, a.number)} rel="nofollow">
          Swap
        </a>
        {!choices && (
          <a class="button" href={listLink(tree.tree)}>
            Find a version's number
          </a>
        )}
      </p>
    </form>
  );
};

export const ComparePage: FC<Shown> = (shown) => {
  const { site, tree, pair, comparison, changes, whys } = shown;
  const [a, b] = pair;
  const title = `${b.number} against ${a.number}`;
  return (
    <Layout site={site} title={`${title} · ${tree.tree}`} trail={[[tree.tree, treeLink(tree.tree)], [title]]}>
      <header class="lead">
        <p class="eyebrow">
          {title}
          {tree.sealed && ', on the public tasks'} ·{' '}
          <a href={apiLink(tree.tree, `compare/${a.number}/${b.number}`)}>As JSON</a>
        </p>
        <h1 class="hypothesis">{comparison.summary}</h1>
      </header>
      <Figures {...shown} />
      <Picker {...shown} />
      <Caveats of={tree.trust} claim={comparison.signed ? 'verdict' : 'score'} />
      <Section
        id="diff"
        title="The diff"
        note={<a href={apiLink(tree.tree, `versions/${b.number}/diff?from=${a.number}`)}>As a plain diff</a>}
      >
        <Changes changes={changes} open />
      </Section>
      {comparison.verdict && <Tasks version={{ ...b, tasks: comparison.tasks }} against={a} whys={whys} />}
    </Layout>
  );
};
