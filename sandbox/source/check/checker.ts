import typescript from 'metered:typescript';
import type { SourceFile } from '../../../schema/fields.ts';
import { cutText, oneLine } from '../../../schema/text.ts';
import type { TypecheckJob, TypecheckResult } from '../../api.ts';
import { ENGINE_LIMITS } from '../limits.ts';
import { stripTypes } from '../metered/strip.ts';
import { counted } from '../metered/work.ts';
import { isJson } from '../solve/imports.ts';
import type { Compiler } from './compiler.ts';
import { violations } from './guards.ts';
import { createHarnessProgram, describe, type HarnessProgram, messageOf } from './program.ts';
import { unsupportedSyntax } from './syntax.ts';

type Fault = NonNullable<TypecheckResult['fault']>;

const SIGNATURE = 'solve(task: TaskView, ctx: HarnessContext): Promise<Solution>';
const PATH_RULE = 'Each file needs a path of its own, under harness/, that ends in .ts, .md, .txt or .json.';
const TOO_COSTLY = {
  work: 'The harness takes too much work to typecheck. Simplify its types and its longest functions.',
  depth: 'The harness nests too deeply to typecheck. Flatten its deepest expression or type.',
};

function fault(blocked: Fault['blocked'], lines: string[]): Fault | undefined {
  if (lines.length === 0) return undefined;
  return { blocked, evidence: cutText(lines.slice(0, 100).join('\n'), ENGINE_LIMITS.outputBytes) };
}

function contractBreaches(ts: Compiler, { program, probe }: HarnessProgram): string[] {
  const absent = ['harness/index.ts', 'harness/contract.ts'].filter((path) => !program.getSourceFile(`/${path}`));
  if (absent.length > 0) return absent.map((path) => `${path}: error: The harness has no such file, and needs one.`);
  const reasons = program.getSemanticDiagnostics(probe).map((diagnostic) => messageOf(ts, diagnostic));
  return reasons.length > 0 ? [`harness/index.ts: error: It must export ${SIGNATURE}.`, ...reasons] : [];
}

/** The parser's own message is left out, because it differs from one runtime to another. */
function jsonErrors({ path, contents }: SourceFile): string[] {
  try {
    if (isJson(path)) JSON.parse(contents);
    return [];
  } catch {
    return [`${path}: error: It is not valid JSON. Look for a comment, a trailing comma or a missing quote.`];
  }
}

function firstFault(ts: Compiler, harness: SourceFile[]): Fault | undefined {
  const checked = createHarnessProgram(ts, harness);
  const { program, files } = checked;
  const errors = (kind: 'getSyntacticDiagnostics' | 'getSemanticDiagnostics'): string[] =>
    files.flatMap((file) => program[kind](file).map((diagnostic) => describe(ts, diagnostic)));
  // A file that does not parse has no exports to speak of, so syntax comes before the contract.
  return (
    fault('sandbox-violation', violations(ts, checked)) ??
    fault('typecheck-failed', errors('getSyntacticDiagnostics')) ??
    fault('contract-violation', contractBreaches(ts, checked)) ??
    fault('typecheck-failed', [
      ...files.flatMap((file) => unsupportedSyntax(ts, file)),
      ...errors('getSemanticDiagnostics'),
    ])
  );
}

export async function check(job: TypecheckJob): Promise<TypecheckResult> {
  // The order of the files decides the order of the work, and so where a limit is met.
  const harness = job.harness.toSorted((a, b) => (a.path < b.path ? -1 : 1));
  const strays = harness.filter(
    ({ path }, i) => !/^harness(\/[^./\\][^/\\]*)+\.(ts|md|txt|json)$/.test(path) || path === harness[i + 1]?.path,
  );
  const stray = fault(
    'sandbox-violation',
    strays.map(({ path }) => `${oneLine(path, 200)}: error: ${PATH_RULE}`),
  );
  const unread = stray ?? fault('typecheck-failed', harness.flatMap(jsonErrors));
  if (unread) return { fault: unread };

  const result = counted(typescript, ENGINE_LIMITS.typecheckWork, (ts) => {
    try {
      return firstFault(ts, harness);
    } catch (error) {
      // The compiler's own failed assertions follow from the harness alone. The host's limits do not.
      if (error instanceof RangeError) throw error;
      return fault('typecheck-failed', ['error: The typechecker broke down on this harness. Simplify its types.']);
    }
  });
  const found = 'value' in result ? result.value : fault('typecheck-failed', [`error: ${TOO_COSTLY[result.exceeded]}`]);
  if (found) return { fault: found };
  const stripped = stripTypes(harness);
  return 'error' in stripped ? { fault: fault('typecheck-failed', [stripped.error]) } : {};
}
