import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'engine1-typescript';
import { ROOT } from './bundle.ts';
import { TYPESCRIPT_LIB } from './libraries.ts';

const parse = (path: string): ts.SourceFile =>
  ts.createSourceFile(path, readFileSync(path, 'utf8'), ts.ScriptTarget.Latest);

function withReferences(name: string, found: Map<string, ts.SourceFile>): Map<string, ts.SourceFile> {
  if (found.has(name)) return found;
  const file = parse(join(TYPESCRIPT_LIB, `lib.${name}.d.ts`));
  for (const { fileName } of file.libReferenceDirectives) withReferences(fileName, found);
  return found.set(name, file);
}

/** Drops what the engine lacks. `Intl` keeps its types, which other signatures mention, and loses its values. */
function present(statement: ts.Statement): ts.Statement[] {
  if (ts.isVariableStatement(statement)) {
    const names = statement.declarationList.declarations.map(({ name }) => (ts.isIdentifier(name) ? name.text : ''));
    return names.includes('Atomics') ? [] : [statement];
  }
  if (!ts.isModuleDeclaration(statement) || !statement.body || !ts.isModuleBlock(statement.body)) return [statement];
  if (statement.name.text !== 'Intl') return [statement];
  const types = statement.body.statements.filter((s) => ts.isInterfaceDeclaration(s) || ts.isTypeAliasDeclaration(s));
  return [
    ts.factory.updateModuleDeclaration(
      statement,
      statement.modifiers,
      statement.name,
      ts.factory.createModuleBlock(types),
    ),
  ];
}

/** The declarations that a harness is checked against, by file name, with no comments. */
export function libraryDeclarations(): Record<string, string> {
  const files = withReferences('es2025', new Map()).set('petri', parse(join(ROOT, 'sandbox/source/check/globals.txt')));
  const printer = ts.createPrinter({ removeComments: true, newLine: ts.NewLineKind.LineFeed });
  const print = (file: ts.SourceFile, statements: readonly ts.Statement[]): string =>
    statements
      .map((node) => `${printer.printNode(ts.EmitHint.Unspecified, node, file).replace(/^ +/gm, '')}\n`)
      .join('');

  const declarations = { 'lib.d.ts': '' };
  for (const [name, file] of files) {
    // A library file that is a module needs a scope of its own.
    if (ts.isExternalModule(file)) Object.assign(declarations, { [`lib.${name}.d.ts`]: print(file, file.statements) });
    else declarations['lib.d.ts'] += print(file, file.statements.flatMap(present));
  }
  return declarations;
}
