const ENTITIES = { amp: '&', lt: '<', gt: '>', quot: '"', '#39': "'" };

const unescaped = (html) => html.replace(/&(amp|lt|gt|quot|#39);/g, (_, name) => ENTITIES[name]);

/** What a reader sees of some HTML, with one space between elements. */
export const textOf = (html) => unescaped(html.replace(/<[^>]*>/g, ' ').replace(/\s+/g, ' '));

/** Every piece of code on a page that reads as a `petri` command, however it is marked up. */
export const commandsIn = (html) =>
  [...html.matchAll(/<code[^>]*>(.*?)<\/code>/gs)]
    .map(([, code]) => unescaped(code.replace(/<[^>]*>/g, '')))
    .filter((code) => /^(\w+=\S+ )?petri /.test(code));

export const linksIn = (html) => [...html.matchAll(/<a [^>]*?href="([^"]*)"/g)].map(([, href]) => unescaped(href));

/** Every page that links lead to from the home page, by its path. It fails at a link that leads nowhere. */
export async function crawl(url) {
  const pages = new Map([['/', '']]);
  for (const path of pages.keys()) {
    const response = await fetch(url + path);
    if (!response.ok) throw new Error(`A link to ${path} gives ${response.status}.`);
    const html = await response.text();
    pages.set(path, html);
    for (const link of linksIn(html).map((href) => href.replace(/#.*/, ''))) {
      // These lead to every pair of versions and every run, whose pages differ only in their figures.
      if (/[?&](run|against)=/.test(link)) continue;
      if (/^\/(t|v1)\//.test(link) && !pages.has(link)) pages.set(link, '');
    }
  }
  return new Map([...pages].filter(([path]) => !path.startsWith('/v1/')));
}
