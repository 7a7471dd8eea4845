import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type Plugin, transform } from 'esbuild';
import { bundle, ROOT } from './bundle.ts';
import { meterScript, type Surcharges } from './meter-script.ts';

export const TYPESCRIPT_LIB: string = dirname(fileURLToPath(import.meta.resolve('engine1-typescript')));

/** The part of TypeScript that the checker may use. The type `Compiler` names the same members. */
const COMPILER_API =
  'createProgram, createSourceFile, flattenDiagnosticMessageText, forEachChild, getLineAndCharacterOfPosition, isExpressionNode, getTokenPosOfNode, SyntaxKind, SymbolFlags, NodeFlags, ScriptTarget, ModuleKind, ModuleResolutionKind, ModuleDetectionKind, isInstantiatedModule';

const textLength = 'typeof arguments[0]==="string"?arguments[0].length:0';

/** Work that holds memory, or that native code does, costs more than one unit. */
const COMPILER_SURCHARGES: Surcharges = {
  createType: '160',
  createSymbol: '40',
  recursiveTypeRelatedTo: '60',
  createSignature: '40',
  getStringLiteralType: textLength,
  evaluatorResult: textLength,
  getTemplateLiteralType: '40*arguments[0].length',
  insertType: 'arguments[0].length>>6',
};

/** Nothing is emitted, and with these emptied the bundler drops the transformers that only they reach. */
const EMITTERS = /^function (emitFiles|getTransformers|getDeclarationDiagnostics)\(/gm;

/** TypeScript's compiler without its language service or its emitter. */
function compilerSource(): string {
  const text = readFileSync(join(TYPESCRIPT_LIB, 'typescript.js'), 'utf8');
  const compiler = text.slice(text.indexOf('// src/compiler/corePublic.ts'), text.indexOf('// src/jsTyping/'));
  const namespaces =
    'function __export(to, all) { for (const name in all) Object.defineProperty(to, name, { get: all[name] }); }';
  return `${namespaces}\n${compiler.replace(EMITTERS, 'function $1() {}\nfunction $1Unused(')}\nexport { ${COMPILER_API} };`;
}

const SOURCES: Record<string, () => { contents: string; surcharges?: Surcharges }> = {
  typescript: () => ({ contents: compilerSource(), surcharges: COMPILER_SURCHARGES }),
  sucrase: () => ({ contents: "export { transform } from 'sucrase';" }),
  acorn: () => ({ contents: "export { parse } from 'acorn'; export { simple } from 'acorn-walk';" }),
};

async function meterLibrary(name: string): Promise<string> {
  const { contents, surcharges } = SOURCES[name]?.() ?? {};
  if (contents === undefined) throw new Error(`There is no metered library called ${name}.`);
  // A library must not behave differently for finding itself under Node.
  const define = { process: 'undefined', performance: 'undefined', Buffer: 'undefined' };
  const body = await bundle({
    stdin: { contents, resolveDir: ROOT },
    define,
    external: name === 'typescript' ? ['*'] : [],
  });
  return (await transform(meterScript(body, surcharges), { minify: true })).code;
}

/** Lets a bundle import `metered:NAME`, as sandbox/source/metered/modules.d.ts declares it. */
export function meteredLibraries(): Plugin {
  return {
    name: 'metered',
    setup(build) {
      build.onResolve({ filter: /^metered:/ }, ({ path }) => ({ path: path.slice(8), namespace: 'metered' }));
      build.onLoad({ filter: /./, namespace: 'metered' }, async ({ path }) => ({ contents: await meterLibrary(path) }));
    },
  };
}
