import type TypeScript from 'engine1-typescript';

/**
 * What the build keeps of TypeScript. It has no language service, so nodes lack methods such as `getStart`. The three
 * functions at the end are internal to the pinned release.
 */
export type Compiler = Pick<
  typeof TypeScript,
  | 'createProgram'
  | 'createSourceFile'
  | 'flattenDiagnosticMessageText'
  | 'forEachChild'
  | 'getLineAndCharacterOfPosition'
  | 'ModuleDetectionKind'
  | 'ModuleKind'
  | 'ModuleResolutionKind'
  | 'NodeFlags'
  | 'ScriptTarget'
  | 'SymbolFlags'
  | 'SyntaxKind'
> & {
  getTokenPosOfNode(node: TypeScript.Node): number;
  isExpressionNode(node: TypeScript.Node): boolean;
  isInstantiatedModule(node: TypeScript.Node, preserveConstEnums: boolean): boolean;
};

/** Such as `harness/loop.ts(34,48)`. */
export function place(ts: Compiler, file: TypeScript.SourceFile, position: number): string {
  const { line, character } = ts.getLineAndCharacterOfPosition(file, position);
  return `${file.fileName.slice(1)}(${line + 1},${character + 1})`;
}

/** What `object` says against each node of a file, in order, each after its place. */
export function objections(
  ts: Compiler,
  file: TypeScript.SourceFile,
  object: (node: TypeScript.Node) => string | undefined,
): string[] {
  const found: string[] = [];
  const visit = (node: TypeScript.Node): void => {
    const why = object(node);
    if (why) found.push(`${place(ts, file, ts.getTokenPosOfNode(node))}: error: ${why}`);
    ts.forEachChild(node, visit);
  };
  visit(file);
  return found;
}
