import type TypeScript from 'engine1-typescript';
import { oneLine } from '../../../schema/text.ts';
import { importedPath, isJson } from '../solve/imports.ts';
import { type Compiler, objections, place } from './compiler.ts';
import type { HarnessProgram } from './program.ts';

const FORBIDDEN = new Set(['process', 'require', 'eval', 'Function', 'globalThis']);
const OWN_FILES_ONLY = 'A harness may import only its own files, such as ./name.js or ./prompts/system.md.';

/** The kinds of node that the guards look into. The compiler's own type guards are not in the bundle. */
interface Kinds {
  CallExpression: TypeScript.CallExpression;
  ExportDeclaration: TypeScript.ExportDeclaration;
  Identifier: TypeScript.Identifier;
  ImportDeclaration: TypeScript.ImportDeclaration;
  ImportType: TypeScript.ImportTypeNode;
  LiteralType: TypeScript.LiteralTypeNode;
  ModuleDeclaration: TypeScript.ModuleDeclaration;
  PropertyAccessExpression: TypeScript.PropertyAccessExpression;
  ShorthandPropertyAssignment: TypeScript.ShorthandPropertyAssignment;
  StringLiteral: TypeScript.StringLiteral;
}

/** Everything in a harness that reaches outside it. Only the syntax tree counts: never strings or comments. */
export function violations(ts: Compiler, { program, files, paths }: HarnessProgram): string[] {
  const is = <K extends keyof Kinds>(node: TypeScript.Node, kind: K): node is Kinds[K] =>
    node.kind === ts.SyntaxKind[kind];

  function badImport(file: TypeScript.SourceFile, specifier: TypeScript.Node): string | undefined {
    const text = is(specifier, 'StringLiteral') ? specifier.text : '';
    const path = importedPath(file.fileName.slice(1), text);
    const imports = `It imports ${JSON.stringify(oneLine(text, 80))}.`;
    if (path === undefined) return `${imports} ${OWN_FILES_ONLY}`;
    if (!paths.has(path)) return `${imports} There is no ${oneLine(path, 200)}.`;
    const { parent } = specifier;
    const named = is(parent, 'ImportDeclaration')
      ? parent.importClause?.namedBindings
      : is(parent, 'ExportDeclaration');
    return named && isJson(path) ? `${imports} A JSON file has only a default export.` : undefined;
  }

  /** A name that the harness declares for itself is its own, unless the declaration is only a claim. */
  function isGlobalValue(name: TypeScript.Identifier): boolean {
    const { parent } = name;
    if (is(parent, 'PropertyAccessExpression') && parent.name === name) return false;
    const passedOn = is(parent, 'ShorthandPropertyAssignment') || parent.kind === ts.SyntaxKind.ExportAssignment;
    if (!ts.isExpressionNode(name) && !passedOn) return false;
    const { Value, Alias } = ts.SymbolFlags;
    const symbol = program.getTypeChecker().resolveName(String(name.escapedText), name, Value | Alias, true);
    return !symbol?.declarations?.some((declaration) => !isAmbient(declaration));
  }

  function object(file: TypeScript.SourceFile, node: TypeScript.Node): string | undefined {
    if (is(node, 'ImportDeclaration') || is(node, 'ExportDeclaration')) {
      return node.moduleSpecifier && badImport(file, node.moduleSpecifier);
    }
    if (is(node, 'ImportType'))
      return badImport(file, is(node.argument, 'LiteralType') ? node.argument.literal : node.argument);
    if (is(node, 'ModuleDeclaration') && is(node.name, 'StringLiteral')) return badImport(file, node.name);
    if (node.kind === ts.SyntaxKind.ExternalModuleReference) return `It uses import = require(). ${OWN_FILES_ONLY}`;
    if (is(node, 'CallExpression') && isImport(node.expression)) return `It uses a dynamic import. ${OWN_FILES_ONLY}`;
    if (is(node, 'Identifier') && FORBIDDEN.has(String(node.escapedText)) && isGlobalValue(node)) {
      return `It uses ${node.escapedText}, which a harness may not. All that it can reach is on ctx.`;
    }
    return undefined;
  }

  function isImport(callee: TypeScript.Node): boolean {
    const { ImportKeyword, MetaProperty } = ts.SyntaxKind;
    return (
      callee.kind === ImportKeyword ||
      (callee.kind === MetaProperty && Reflect.get(callee, 'keywordToken') === ImportKeyword)
    );
  }

  const isAmbient = (node: TypeScript.Node): boolean => (node.flags & Reflect.get(ts.NodeFlags, 'Ambient')) !== 0;

  return files.flatMap((file) => [
    ...[...file.referencedFiles, ...file.typeReferenceDirectives, ...file.libReferenceDirectives].map(
      ({ pos }) => `${place(ts, file, pos)}: error: It has a triple-slash reference. ${OWN_FILES_ONLY}`,
    ),
    ...objections(ts, file, (node) => object(file, node)),
  ]);
}
