import { BUILTIN_MODULES } from '../guest/host.ts';
import type { Modules } from '../vm/vm.ts';
import { quoted, resolveRelative } from './paths.ts';

const refuse = (specifier: string, who: string): { refusal: string } => ({
  refusal: `Cannot import ${quoted(specifier)}: ${who} may import only its own files.`,
});

/** Compiling a module resolves its imports and keeps nothing of them, so an empty module can stand in for each. */
export const STAND_INS: Modules = { resolve: () => ({ name: 'stand-in' }), load: () => '' };

/** Only code called `testName` may import a built-in module, and nothing may import that code. */
export function testModules(files: Map<string, string>, testName: string, lacks: (name: string) => void): Modules {
  return {
    load(name) {
      const text = files.get(name) ?? '';
      return name.endsWith('.json') ? `export default JSON.parse(${JSON.stringify(text)});` : text;
    },
    resolve(importer, specifier) {
      const fromTest = importer === testName;
      const builtin = BUILTIN_MODULES.find((name) => name === specifier || name === `node:${specifier}`);
      if (fromTest && builtin) return { name: builtin };
      // Built-in modules are loaded already, so a file with the name of one would be taken for it.
      const path = resolveRelative(importer, specifier);
      if (path !== undefined && path !== testName && !path.includes(':') && files.has(path)) return { name: path };
      if (!fromTest) return refuse(specifier, 'a solution');
      if (path === undefined) lacks(specifier.slice(0, 100).toWellFormed());
      return { refusal: `Cannot find the module ${quoted(specifier)}.` };
    },
  };
}
