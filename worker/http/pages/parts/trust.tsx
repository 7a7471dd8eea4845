import type { FC } from 'hono/jsx';
import { shortId } from '../../../../schema/ids.ts';
import type { Anchor } from '../../../../schema/views.ts';
import { plural } from '../../../../schema/words.ts';
import { type Claim, caveatsOf } from '../../../../tree/views/trust.ts';

/** Lines about trust, which come after the answer. */
export const Trust: FC<{ lines: string[]; title?: string }> = ({ lines, title = 'How far to trust this' }) =>
  lines.length === 0 ? null : (
    <div class="trust" role="note">
      <b>{title}</b>
      <ul>
        {lines.map((line) => (
          <li>{line}</li>
        ))}
      </ul>
    </div>
  );

/** Only those that weaken the answer above them. */
export const Caveats: FC<{ of: string[]; claim?: Claim }> = ({ of, claim = 'verdict' }) => (
  <Trust title="Note" lines={caveatsOf(of, claim)} />
);

/** A key or a content id, cut short. */
export const Hash: FC<{ of: string }> = ({ of }) => (
  <code class="hash" title={of}>
    {shortId(of)}
  </code>
);

export const AnchorLink: FC<{ anchor: Anchor }> = ({ anchor: { url, topicSequence, network, topic, seq } }) => {
  const title = `Topic ${topic} on ${network}. This checkpoint covers ${plural(seq, 'entry', 'entries')}.`;
  return url ? (
    <a href={url} title={title}>
      Hedera #{topicSequence} ↗
    </a>
  ) : (
    <span title={title}>
      Hedera #{topicSequence} ({network} network)
    </span>
  );
};
