import type { FC } from 'hono/jsx';
import { oneLine, printable } from '../../../../schema/text.ts';
import type { VersionView } from '../../../../schema/views.ts';
import { change, type Effect, effectOf, percent, spending } from '../format.ts';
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

const Row: FC<{ version: VersionView; reach: number; idPrefix: string }> = ({ version, reach, idPrefix }) => {
  const { tree, number, motif, hypothesis, scoreBp, repeatOfNumber, status } = version;
  const effect = effectOf(version);
  const cost = spending(version);
  return (
    <li id={`${idPrefix}-${number}`} class={status}>
      <div class="idea">
        <a href={versionLink(tree, number)}>
          <code>{number}</code> {motif}
        </a>
        {repeatOfNumber && <small> repeats {repeatOfNumber}</small>}
        <p dir="auto">{printable(hypothesis)}</p>
      </div>
      <div class={scoreBp === undefined ? 'unscored' : undefined}>
        <Badge version={version} />
        {scoreBp === undefined ? (
          <p>
            <Words of={oneLine(version.reason, 160)} />
          </p>
        ) : (
          <p>
            {percent(scoreBp)} passed · {cost.value} {cost.unit}
          </p>
        )}
      </div>
      {effect && (
        <div class="effect">
          <b>{change(effect.deltaBp)}</b>
          <Interval effect={effect} reach={reach} />
          <p>
            {effect.flips} · {effect.p}
            <br />
            95% interval {effect.interval}
          </p>
        </div>
      )}
    </li>
  );
};

export const VersionList: FC<{ versions: VersionView[]; idPrefix?: string }> = ({ versions, idPrefix = 'row' }) => {
  const reach = reachOf(versions.map(effectOf));
  return (
    <ul class="versions card">
      {versions.map((version) => (
        <Row version={version} reach={reach} idPrefix={idPrefix} />
      ))}
    </ul>
  );
};
