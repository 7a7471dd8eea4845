import { BUILTIN_MODULES, JEST_MODULES, type Resolved, SHARED_MODULES } from '../guest/host.ts';
import type { Modules } from '../vm/vm.ts';
import { candidatesFor, quoted, resolveRelative } from './paths.ts';
import type { ScriptFormat, Source } from './sources.ts';

/** Compiling a module resolves its imports and keeps nothing of them, so an empty module can stand in for each. */
export const STAND_INS: Modules = { resolve: () => ({ name: 'stand-in' }), load: () => '' };

export interface RunFiles {
  format: ScriptFormat;
  entry: string;
  /** The files that the task itself expects of a solution. */
  declared: Set<string>;
  /** The support files. */
  support: Map<string, Source>;
  /** The test file that is running. */
  testName: string;
  solution: Map<string, Source>;
}

const OWN_PREFIX = './';

/**
 * Who may import what. A module's name carries its rights: the test's files have their paths as names, and no file of
 * a solution is ever given one of those. Neither side can then see or hide a file of the other's with the same path.
 */
export class Imports implements Modules {
  readonly #files: RunFiles;
  readonly #lacks: (name: string) => void;

  constructor(files: RunFiles, lacks: (name: string) => void) {
    this.#files = files;
    this.#lacks = lacks;
  }

  isTests(name: string): boolean {
    return name === this.#files.testName || this.#files.support.has(name);
  }

  /** The name under which a solution's file runs. */
  nameOf(path: string): string {
    return this.isTests(path) ? OWN_PREFIX + path : path;
  }

  sourceOf(name: string): Source | undefined {
    return this.#files.support.get(name) ?? this.#files.solution.get(pathOf(name));
  }

  load(name: string): string {
    const source = this.sourceOf(name);
    if (!source || source.kind === 'broken') return '';
    return source.kind === 'json' ? `export default JSON.parse(${JSON.stringify(source.code)});` : source.code;
  }

  resolve(importer: string, specifier: string, by: 'import' | 'require' = 'import'): Resolved {
    const fromTest = this.isTests(importer);
    const builtin = this.#builtins(fromTest, by).find((name) => name === specifier || name === `node:${specifier}`);
    if (builtin) return { name: builtin };

    const path = resolveRelative(pathOf(importer), specifier);
    const name = path === undefined ? undefined : this.#find(candidatesFor(path), fromTest);
    const source = name === undefined ? undefined : this.sourceOf(name);
    if (source?.kind === 'broken') return { refusal: source.error };
    if (name !== undefined && source) {
      // A script has run before its test starts, and the prelude has its exports.
      const isScript = this.#files.format === 'script' && fromTest && name === this.nameOf(this.#files.entry);
      const fits = by === 'import' ? source.kind !== 'commonjs' : source.kind !== 'module' || isScript;
      if (fits) return { name };
    }
    if (fromTest) {
      if (path === undefined) this.#lacks(specifier.slice(0, 100).toWellFormed());
      return { refusal: `Cannot find the module ${quoted(specifier)}.` };
    }
    const own = by === 'require' && this.#files.format === 'script' ? '' : 'its own files and ';
    return {
      refusal: `Cannot ${by} ${quoted(specifier)}: a solution may load only ${own}${SHARED_MODULES.join(', ')}.`,
    };
  }

  #builtins(fromTest: boolean, by: 'import' | 'require'): readonly string[] {
    if (!fromTest) return SHARED_MODULES;
    return this.#files.format === 'jest' && by === 'require' ? [...BUILTIN_MODULES, ...JEST_MODULES] : BUILTIN_MODULES;
  }

  /** The files that the task names come first, so a solution's extra `cases.js` cannot stand in for `cases.json`. */
  #find(candidates: string[], fromTest: boolean): string | undefined {
    const { support, declared, solution } = this.#files;
    const named = fromTest ? candidates.find((path) => support.has(path) || declared.has(path)) : undefined;
    if (named !== undefined && support.has(named)) return named;
    // Built-in modules are loaded already, so a file with the name of one would be taken for it.
    const path = named ?? candidates.find((it) => solution.has(it) && !/[:\0]|^vitest$|^@jest\//.test(it));
    return path === undefined ? undefined : this.nameOf(path);
  }
}

const pathOf = (name: string): string => (name.startsWith(OWN_PREFIX) ? name.slice(OWN_PREFIX.length) : name);
