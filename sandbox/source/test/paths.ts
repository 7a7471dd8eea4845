import type { SourceFile } from '../../../schema/fields.ts';

/** The file that a relative import means, or undefined when it is not relative or leads out of the task's folder. */
export function resolveRelative(importer: string, specifier: string): string | undefined {
  if (!/^\.\.?(\/|$)/.test(specifier)) return undefined;
  const segments = importer.split('/').slice(0, -1);
  for (const segment of specifier.split('/')) {
    if (segment === '..') {
      if (segments.pop() === undefined) return undefined;
    } else if (segment !== '.' && segment !== '') segments.push(segment);
  }
  return segments.join('/');
}

const EXTENSIONS = ['.js', '.mjs', '.cjs', '.ts', '.mts', '.cts', '.json'];

/** The files that an import of `path` may mean, best first. TypeScript imports `a.ts` as `a.js`. */
export function candidatesFor(path: string): string[] {
  const index = path ? `${path}/index` : 'index';
  const completed = [path, index].flatMap((stem) => EXTENSIONS.map((extension) => stem + extension));
  return [path, path.replace(/\.([cm]?)js$/, '.$1ts'), ...completed];
}

export const isTypeScript = (path: string): boolean => /\.[cm]?ts$/.test(path);

/** Contents by path. A later layer wins. */
export function overlay(...layers: readonly (readonly SourceFile[])[]): Map<string, string> {
  return new Map(layers.flat().map(({ path, contents }) => [path.replace(/^(\.\/)+/, ''), contents]));
}

/** Someone's specifier, short enough for a message. */
export const quoted = (specifier: string): string => `'${specifier.slice(0, 100).toWellFormed()}'`;
