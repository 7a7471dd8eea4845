// Which file an import in a harness means. The guards and the run both ask here, so they cannot disagree.
import type { SourceFile } from '../../../schema/fields.ts';
import { quoted, resolveRelative } from '../test/paths.ts';
import type { Modules } from '../vm/vm.ts';

export const isText = (path: string): boolean => /\.(md|txt)$/.test(path);
export const isJson = (path: string): boolean => path.endsWith('.json');

/** The path that it would have, whether or not the harness has it. `./a.js` means `a.ts`. */
export function importedPath(importer: string, specifier: string): string | undefined {
  const path = specifier.includes('\\') ? undefined : resolveRelative(importer, specifier);
  if (!path?.startsWith('harness/')) return undefined;
  if (path.endsWith('.js')) return `${path.slice(0, -3)}.ts`;
  return isText(path) || isJson(path) ? path : undefined;
}

function sourceOf({ path, contents }: SourceFile): string {
  if (isText(path)) return `export default ${JSON.stringify(contents)};`;
  return isJson(path) ? `export default JSON.parse(${JSON.stringify(contents)});` : contents;
}

/** `files` have had their types removed. */
export function harnessModules(files: SourceFile[]): Modules {
  const sources = new Map(files.map((file) => [file.path, sourceOf(file)]));
  return {
    load: (name) => sources.get(name) ?? '',
    resolve(importer, specifier) {
      const name = importedPath(importer, specifier);
      if (name !== undefined && sources.has(name)) return { name };
      return { refusal: `Cannot import ${quoted(specifier)}: a harness may import only its own files.` };
    },
  };
}
