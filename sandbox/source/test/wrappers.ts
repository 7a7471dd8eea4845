import { HELPERS_MODULE, JEST_GLOBALS } from '../guest/host.ts';

const IDENTIFIER = /^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u;

/** Words that cannot name a variable, and those that the wrappers need for themselves. */
const RESERVED = new Set(
  `arguments await break case catch class const continue debugger default delete do else enum eval export extends false
  finally for function if implements import in instanceof interface let new null package private protected public return
  static super switch this throw true try typeof var void while with yield require module exports console`.split(/\s+/),
);

const usable = (name: string): boolean => IDENTIFIER.test(name) && !RESERVED.has(name) && !name.startsWith('$petri');
export const withoutShebang = (source: string): string => source.replace(/^\ufeff?#!/, '//');

export const exportableNames = (names: string[]): string[] => [...new Set(names.filter(usable))];

/**
 * A script solution as a function that gives a reader for each of `names`. Nothing follows the source that could
 * complete a broken statement. The prelude compares the function's text with `inner`, so a source that closes the
 * function and opens another is caught.
 */
export function wrapSolution(source: string, names: string[]): { outer: string; inner: string } {
  const readers = names.map((name) => `()=>${name}`).join(',');
  const inner = `function(){${withoutShebang(source)}\nconst $petri=[${readers}];return $petri}`;
  return { outer: `(function(require,module,exports){return ${inner}})`, inner };
}

/** Every name that the source might assign without declaring it. A few too many do no harm. */
function assignedNames(source: string): string[] {
  const plain = source.matchAll(/(?<![\w$.])([\w$]+)(?=\s{0,8}=(?![=>])| (?:in|of)\b)/g);
  const patterns = source.matchAll(/[[{]([\w$, ]{1,200})[\]}](?= ?=(?![=>])| of\b)/g);
  return [...plain, ...patterns].flatMap((match) => match[1]?.split(/[, ]+/) ?? []);
}

/**
 * A script test as a function that sees the solution's names through `$petriScope`. Its implicit globals become its own
 * variables, so the solution can neither read nor rig them.
 */
export function wrapScriptTest(source: string): string {
  const own = exportableNames(assignedNames(source)).map((name) => `var ${name}=this.${name};`);
  const parameters = '$petriScope,$petriAwait,require,module,exports,console';
  return `(function(${parameters}){${own.join('')}with($petriScope)return function(){${withoutShebang(source)}\n}})`;
}

/** A CommonJS module as a function. Its body is nested, so it may declare the names that it is given. */
export const wrapCommonJs = (source: string): string =>
  `(function(require,module,exports){return function(){${source}\n}})`;

/** The same for a file of the test's. It is strict, so that it has no implicit globals for a solution to rig. */
export function wrapTestCommonJs(source: string, { awaits }: { awaits: boolean }): string {
  const parameters = `require,module,exports,{$petriAwait,$petriExport,console,${JEST_GLOBALS}}`;
  // The transpiler's call of an import would otherwise fail with words about `call`, which is in nobody's code.
  const body = source.replace(/(?<![\w$.])(_[\w$]+)\.([\w$]+)(?=\.call\(void 0, )/g, "$$petriExport($1,'$2')");
  return `(function(${parameters}){return ${awaits ? 'async ' : ''}function(){'use strict';${body}\n}})`;
}

/** A module test with the helpers that it needs, imported on its first line so that its line numbers stand. */
export function wrapModuleTest(source: string): string {
  const helpers = [
    ...(source.includes('$petriAwait') ? ['waiting as $petriAwait'] : []),
    ...(source.includes('console.assert') && !/\b(const|let|var|import) console\b/.test(source) ? ['console'] : []),
  ];
  return helpers.length > 0 ? `import{${helpers}}from'${HELPERS_MODULE}';${withoutShebang(source)}` : source;
}

/** The members that a solution's text adds to built-ins, such as `Array.prototype.sum`. */
export function addedMembers(sources: Iterable<string>): string[] {
  const added =
    /\b((?:Array|String|Number|Set|Map)(?:\.prototype)?|Math)(?:\.([\w$]+) ?=(?!=)|, ?['"]([\w$]+)['"] ?, ?\{)/g;
  const found = [...sources].flatMap((source) => [...source.matchAll(added)]);
  return [...new Set(found.map(([, owner, assigned, defined]) => `${owner} ${assigned ?? defined}`))];
}

/** The files whose text names `RegExp.$1` or one of its kin. */
export function matchReaders(files: (readonly [name: string, text: string])[]): string[] {
  const reads = /\bRegExp(?:\.(?:\$|input|last[MP]|leftC|rightC)|\[)/;
  return files.filter(([, text]) => reads.test(text)).map(([name]) => name);
}
