import type { FC, PropsWithChildren } from 'hono/jsx';
import { petri, type Site } from '../site.ts';

/** It wraps only between options, so that no line ends in a dash. */
const Line: FC<{ line: string }> = ({ line }) => (
  <code data-command>
    {line.split(/ (?=--)/).map((part, i) => (
      <>
        {i > 0 && ' '}
        <span class={/^--(url|tree) /.test(part) ? 'target' : undefined}>{part}</span>
      </>
    ))}
  </code>
);

/** Its button copies the text of the last element before it. */
export const Copyable: FC<PropsWithChildren<{ name: string }>> = ({ name, children }) => (
  <div class="command">
    {children}
    <button type="button" data-copy aria-label={`Copy ${name}`}>
      Copy
    </button>
  </div>
);

export const Command: FC<{ line: string }> = ({ line }) => (
  <Copyable name="the command">
    <Line line={line} />
  </Copyable>
);

/** A command in a `dl`, with what it is for. */
export const Step: FC<PropsWithChildren<{ name: string; line: string }>> = ({ name, line, children }) => (
  <div>
    <dt>
      {name} <span>{children}</span>
    </dt>
    <dd>
      <Command line={line} />
    </dd>
  </div>
);

/** What someone must know before running any command on a page. */
export const HowToRun: FC<{ site: Site }> = ({ site }) => (
  <>
    These need no API key. In a checkout, <code>petri</code> is <code class="whole">npm run -s petri --</code>
    {site.private && (
      <>
        <br />
        This server is private, so set <code>PETRI_READ_TOKEN</code> first.
      </>
    )}
  </>
);

/** Only Petri's own advice matches, so text that a message quotes cannot make up a command. */
const ADVISED = /`petri (trees?|tape import|(?:verify|record|confirm)(?: n\d+)?(?: --no-sign)?)`/;

interface Advised {
  site: Site;
  tree?: string;
  /** The version that the advice is about. */
  number?: string;
  text: string;
}

function complete({ site, tree, number }: Advised, command: string): string {
  if (command === 'tape import') return 'petri tape import --help';
  if (command === 'trees') return petri(site, undefined, command);
  const [name = '', ...rest] = command.split(' ');
  return petri(site, tree, name, ...(number && !rest.includes(number) ? [number] : []), ...rest);
}

/** One of Petri's own sentences, with each command in it made ready to run against this server. */
export const Advice: FC<Advised> = (advice) => (
  <>{advice.text.split(ADVISED).map((part, i) => (i % 2 === 0 ? part : <Line line={complete(advice, part)} />))}</>
);
