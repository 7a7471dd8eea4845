import type TypeScript from 'engine1-typescript';
import type { SourceFile } from '../../../schema/fields.ts';
import { isJson, isText } from '../solve/imports.ts';
import { type Compiler, place } from './compiler.ts';

/** The build fills this in. */
declare const LIBRARY_DECLARATIONS: Record<string, string>;

const PROBE_PATH = '/contract-probe.ts';
const PROBE = `import type { HarnessContext, Solution, TaskView } from './harness/contract.js';
import { solve } from './harness/index.js';
export const probe: (task: TaskView, ctx: HarnessContext) => Promise<Solution> = solve;`;

const TEXT_MODULE = 'declare const text: string; export default text;';

export interface HarnessProgram {
  program: TypeScript.Program;
  /** The harness's TypeScript. */
  files: TypeScript.SourceFile[];
  /** The paths of all its files. */
  paths: Set<string>;
  /** A file of ours that typechecks only if the harness keeps its contract. */
  probe: TypeScript.SourceFile;
}

function parse(ts: Compiler, path: string, text: string): TypeScript.SourceFile {
  const file = ts.createSourceFile(
    path,
    text,
    {
      languageVersion: ts.ScriptTarget.ES2025,
      // A file with no import or export is still a module when it runs.
      setExternalModuleIndicator: path.startsWith('/lib.')
        ? undefined
        : (it) => Object.assign(it, { externalModuleIndicator: true }),
      jsDocParsingMode: 1,
    },
    !path.startsWith('/lib.'),
  );
  // Comments cannot turn the checker off: `@ts-nocheck`, `@ts-ignore` and `@ts-expect-error` are forgotten here.
  return Object.assign(file, { checkJsDirective: undefined, commentDirectives: undefined });
}

export function createHarnessProgram(ts: Compiler, harness: SourceFile[]): HarnessProgram {
  const files = harness
    .filter(({ path }) => path.endsWith('.ts'))
    .map(({ path, contents }) => parse(ts, `/${path}`, contents));
  const data = harness.flatMap(({ path, contents }) => {
    if (isText(path)) return [parse(ts, `/${path.replace(/\.(\w+)$/, '.d.$1.ts')}`, TEXT_MODULE)];
    return isJson(path) ? [ts.createSourceFile(`/${path}`, contents, ts.ScriptTarget.JSON, true)] : [];
  });
  const libraries = Object.entries(LIBRARY_DECLARATIONS).map(([name, text]) => parse(ts, `/${name}`, text));
  const probe = parse(ts, PROBE_PATH, PROBE);
  const all = new Map([...libraries, ...data, ...files, probe].map((file) => [file.fileName, file]));

  const options: TypeScript.CompilerOptions = {
    strict: true,
    isolatedModules: true,
    allowArbitraryExtensions: true,
    resolveJsonModule: true,
    noEmit: true,
    noLib: true,
    types: [],
    target: ts.ScriptTarget.ES2025,
    module: ts.ModuleKind.ESNext,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
  };
  const program = ts.createProgram([...all.keys()], options, {
    getSourceFile: (path) => all.get(path),
    fileExists: (path) => all.has(path),
    readFile: () => undefined,
    writeFile: () => {},
    getDefaultLibFileName: () => '/lib.d.ts',
    getCurrentDirectory: () => '/',
    getCanonicalFileName: (path) => path,
    useCaseSensitiveFileNames: () => true,
    getNewLine: () => '\n',
  });
  return { program, files, probe, paths: new Set(harness.map(({ path }) => path)) };
}

export const messageOf = (ts: Compiler, { messageText }: TypeScript.Diagnostic): string =>
  ts.flattenDiagnosticMessageText(messageText, '\n');

export function describe(ts: Compiler, diagnostic: TypeScript.Diagnostic): string {
  const { file, start = 0, code } = diagnostic;
  return `${file ? `${place(ts, file, start)}: ` : ''}error TS${code}: ${messageOf(ts, diagnostic)}`;
}
