import type TypeScript from 'engine1-typescript';
import { type Compiler, objections } from './compiler.ts';

/** TypeScript that would typecheck and then not mean the same when it runs. */
export function unsupportedSyntax(ts: Compiler, file: TypeScript.SourceFile): string[] {
  const { SyntaxKind } = ts;
  if (file.isDeclarationFile) return [`${file.fileName.slice(1)}: error: A harness cannot have a declaration file.`];
  return objections(ts, file, (node) => {
    switch (node.kind) {
      case SyntaxKind.DeclareKeyword:
        return node.parent.kind === SyntaxKind.PropertyDeclaration
          ? undefined
          : '`declare` names something that will not exist when the harness runs. Define it instead.';
      case SyntaxKind.ModuleDeclaration:
        return ts.isInstantiatedModule(node, true) ? 'A namespace may hold only types. Use a file instead.' : undefined;
      case SyntaxKind.Decorator:
        return 'The engine does not support decorators.';
      case SyntaxKind.AccessorKeyword:
        return 'The engine does not support `accessor` fields.';
      default:
        return undefined;
    }
  });
}
