import type { FC } from 'hono/jsx';
import { oneLine, printable } from '../../../../schema/text.ts';
import type { TreeView, VersionView } from '../../../../schema/views.ts';
import { percent } from '../../../../schema/words.ts';
import { changeCaveat } from '../../../../tree/views/change.ts';
import { refusedText } from '../../../../tree/views/costs.ts';
import { restsOnMark } from '../../../../tree/views/reports.ts';
import { type Effect, effectOf, spending } from '../format.ts';
import { versionLink } from '../links.ts';
import { Badge } from './status.tsx';

/** Someone else's words, kept apart from the direction of the text around them. */
export const Words: FC<{ of: string }> = ({ of }) => <bdi>{printable(of)}</bdi>;

/** Half the width of an axis that holds all of these effects. */
export const reachOf = (effects: (Effect | undefined)[]): number =>
  1.05 * Math.max(1000, ...effects.flatMap((at) => (at ? [at.lowBp, at.highBp, at.deltaBp].map(Math.abs) : [])));

/** The change as a dot on its 95% interval, against a line at zero. The same numbers always stand beside it. */
export const Interval: FC<{ effect: Effect; reach: number }> = ({ effect, reach }) => {
  const x = (bp: number): string => `${(50 + (50 * bp) / reach).toFixed(1)}%`;
  return (
    <svg class="interval" aria-hidden="true">
      <line class="axis" x1="0" x2="100%" y1="50%" y2="50%" />
      <line class="zero" x1="50%" x2="50%" y1="0" y2="100%" />
      <line class="range" x1={x(effect.lowBp)} x2={x(effect.highBp)} y1="50%" y2="50%" />
      <circle cx={x(effect.deltaBp)} cy="50%" r="4" />
    </svg>
  );
};

/** What sets a version apart from a plain child of its parent. */
export function tagsOf({ id, repeatOfNumber, mergesNumber, restsOn }: VersionView, { head }: TreeView): string[] {
  const tags = [
    id === head?.id && 'head',
    repeatOfNumber && `repeats ${repeatOfNumber}`,
    mergesNumber && `merges ${mergesNumber}`,
    restsOnMark(restsOn),
  ];
  return tags.filter((tag) => typeof tag === 'string');
}

const Numbers: FC<{ version: VersionView; effect: Effect | undefined; reach: number }> = ({
  version,
  effect,
  reach,
}) => {
  const { scoreBp, parentScoreBp = 0, refusedCalls } = version;
  if (scoreBp === undefined) return null;
  const cost = spending(version);
  const caveat = effect && changeCaveat(version);
  return (
    <div class="effect">
      <p>
        {effect && `${percent(parentScoreBp)} → `}
        <b>{percent(scoreBp)}</b> ·{' '}
        <span class="whole">
          {cost.value} {cost.unit}
        </span>
        {refusedCalls ? ` · ${refusedText(refusedCalls)}` : ''}
      </p>
      {effect && (
        <>
          <b>{effect.change}</b>
          <Interval effect={effect} reach={reach} />
          <p>
            {[effect.flips, effect.p].filter(Boolean).join(' · ')}
            <br />
            95% interval {effect.interval}
          </p>
        </>
      )}
      {caveat && <p class="caveat">{caveat}</p>}
    </div>
  );
};

interface Listed {
  tree: TreeView;
  versions: (VersionView & { ties?: string })[];
  idPrefix?: string;
  /** Leaves out each hypothesis, reason and comparison. */
  brief?: boolean;
}

export const VersionList: FC<Listed> = ({ tree, versions, idPrefix = 'row', brief }) => {
  const reach = reachOf(versions.map(effectOf));
  return (
    <ul class="versions card">
      {versions.map((version) => (
        <li id={`${idPrefix}-${version.number}`} class={version.status}>
          <div class="idea">
            <a href={versionLink(tree.tree, version.number)}>
              <code>{version.number}</code> {version.motif}
            </a>{' '}
            {tagsOf(version, tree).map((tag) => (
              <small class={tag === 'head' ? 'pill head' : 'pill'}>{tag}</small>
            ))}
            {version.ties && <p>{version.ties}</p>}
            {!brief && <p dir="auto">{printable(version.hypothesis)}</p>}
          </div>
          <div class={version.scoreBp === undefined ? 'unscored' : undefined}>
            <Badge version={version} />
            {!brief && (
              <p>
                <Words of={oneLine(version.reason)} />
              </p>
            )}
          </div>
          <Numbers version={version} effect={brief ? undefined : effectOf(version)} reach={reach} />
        </li>
      ))}
    </ul>
  );
};
