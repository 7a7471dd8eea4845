import type { FC } from 'hono/jsx';
import { shortId } from '../../../../schema/ids.ts';
import type { Anchor } from '../../../../schema/views.ts';
import { plural } from '../../../../schema/words.ts';

export const Trust: FC<{ lines: string[] }> = ({ lines }) => (
  <div class="trust" role="note">
    <b>How far to trust this</b>
    <ul>
      {lines.map((line) => (
        <li>{line}</li>
      ))}
    </ul>
  </div>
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
