import type { Child, FC, PropsWithChildren } from 'hono/jsx';
import { assetLink } from '../assets.ts';
import type { Site } from '../site.ts';
import { Glyphs } from './status.tsx';

interface Page {
  site: Site;
  title: string;
  /** The way here from the home page. The last step has no link. */
  trail?: [label: string, href?: string][];
}

export const Layout: FC<PropsWithChildren<Page>> = ({ site, title, trail = [], children }) => (
  <html lang="en">
    <head>
      <meta charset="utf-8" />
      <meta name="viewport" content="width=device-width, initial-scale=1" />
      <meta name="color-scheme" content="light dark" />
      <title>{title} · Petri</title>
      <link rel="icon" type="image/svg+xml" href={assetLink('/assets/icon.svg')} />
      <link rel="stylesheet" href={assetLink('/assets/style.css')} />
      <script type="module" src={assetLink('/assets/script.js')} />
    </head>
    <body data-etag={site.etag}>
      <a class="skip" href="#main">
        Skip to the content
      </a>
      <Glyphs />
      <p id="connection" role="status" />
      <p id="announced" role="status" />
      <nav class="trail" aria-label="Breadcrumb">
        <a class="brand" href="/">
          <img src={assetLink('/assets/icon.svg')} alt="" width="26" height="26" />
          Petri
        </a>
        {trail.map(([label, href]) => (
          <span>{href ? <a href={href}>{label}</a> : <bdi aria-current="page">{label}</bdi>}</span>
        ))}
      </nav>
      <main id="main">{children}</main>
      <footer>
        <p>
          For agents: <a href="/llms.txt">llms.txt</a> · <a href="/openapi.json">openapi.json</a>
        </p>
      </footer>
    </body>
  </html>
);

export const Section: FC<PropsWithChildren<{ id: string; title: string; note?: Child }>> = (section) => (
  <section id={section.id}>
    <header>
      <h2>{section.title}</h2>
      {section.note && <p>{section.note}</p>}
    </header>
    {section.children}
  </section>
);

/** A named value in a `dl`. It is left out when there is no value. */
export const Fact: FC<PropsWithChildren<{ name: string }>> = ({ name, children }) =>
  children ? (
    <div>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  ) : null;

/** A headline number in a `dl`, with the small print under it. The "points" of a change are set as its unit. */
export const Figure: FC<PropsWithChildren<{ name: string; value: string; unit?: string }>> = (figure) => {
  const [, value = figure.value, unit = figure.unit] = /^(\S+) (points?)$/.exec(figure.value) ?? [];
  return (
    <div>
      <dt>{figure.name}</dt>
      <dd class="value">
        {value} {unit && <small>{unit}</small>}
      </dd>
      <dd>{figure.children}</dd>
    </div>
  );
};

/** A box that scrolls on its own, which a keyboard must be able to reach. */
export const Scroller: FC<PropsWithChildren<{ label: string; class: string }>> = (box) => (
  <section class={`scroller ${box.class}`} aria-label={box.label} tabindex={0}>
    {box.children}
  </section>
);
