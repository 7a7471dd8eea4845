import type { Sandbox } from '../../sandbox/api.ts';
import { NEWEST_ENGINE } from '../../sandbox/engines.ts';
import type { SourceFile } from '../../schema/fields.ts';
import type { Task } from '../../schema/task.ts';
import { oneLine } from '../../schema/text.ts';
import type { BenchTask } from '../files/tasks.ts';
import { testedPart } from './evaluator.ts';

export interface TaskProblem {
  taskId: string;
  code: 'unsupported-api' | 'reference-fails' | 'empty-passes' | 'starter-passes';
  why: string;
}

/** An empty file fails as soon as the test looks for a name in it. This one gets as far as the assertions. */
function doNothing({ format, entry, exports }: Task): SourceFile[] {
  const keyword = format === 'module' ? 'export function' : 'function';
  return [{ path: entry, contents: exports.map(({ name }) => `${keyword} ${name}() {}\n`).join('') }];
}

/** What keeps a task from telling a right solution from a wrong one. */
export async function validateTask(sandbox: Sandbox, { task, reference }: BenchTask): Promise<TaskProblem | undefined> {
  const emptyFile = [{ path: task.entry, contents: '' }];
  const solutions = [emptyFile, doNothing(task), [], ...(reference ? [reference] : [])];
  const [results = []] = await sandbox.test([
    { engine: NEWEST_ENGINE, task: testedPart(task), solutions: solutions.map((files) => ({ files, seed: task.id })) },
  ]);
  if (results.length !== solutions.length) throw new Error('The sandbox left out a result.');
  const [empty, stub, starter, right] = results;
  const problem = (code: TaskProblem['code'], why: string): TaskProblem => ({ taskId: task.id, code, why });

  const unsupported = results.find((result) => result.unsupported)?.unsupported;
  if (unsupported)
    return problem('unsupported-api', `It uses ${oneLine(unsupported, 100)}, which the sandbox does not have.`);
  if (right && right.outcome !== 'pass') {
    return problem('reference-fails', `Its reference ends in ${right.outcome}: ${oneLine(right.output, 300)}`);
  }
  if (empty?.outcome === 'pass' || stub?.outcome === 'pass') {
    return problem('empty-passes', 'A solution that does nothing passes. Test what it returns.');
  }
  if (starter?.outcome === 'pass') return problem('starter-passes', 'Its starter files pass as they are.');
  return undefined;
}
