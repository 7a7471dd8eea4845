// The lines of a task's tests that a failure's output points at.
import type { SourceFile } from '../../schema/fields.ts';
import { languageOf, type Task } from '../../schema/task.ts';

export interface Excerpt {
  path: string;
  /** The line that the output names, and the first of `lines`. Both count from 1. */
  line: number;
  first: number;
  lines: string[];
}

/** Every engine and language writes a frame as `at PATH:LINE`, and Python adds the function. */
const FRAME = /^ *at (.+?):(\d+)(?: in .+)?$/gm;
const LINES_BEFORE = 3;
const LINES_AFTER = 2;
const MOST_EXCERPTS = 3;

/** The name that an engine gives a test which has none of its own. Engine 1 has no TypeScript. */
function usualTestName(task: Task, engine: number): string {
  const language = languageOf(task);
  const script = `${task.format === 'module' ? 'm' : ''}${language === 'typescript' && engine > 1 ? 'ts' : 'js'}`;
  const name = `test.${language === 'python' ? 'py' : script}`;
  return task.entry === name ? `_${name}` : name;
}

export function testFilesOf(task: Task, engine: number): SourceFile[] {
  const main = { path: task.testFile ?? usualTestName(task, engine), contents: task.test };
  return [main, ...(task.moreTests ?? []), ...(task.support ?? [])];
}

/** A JavaScript frame keeps only what follows the last space or bracket of a path. */
const isNamed = ({ path }: SourceFile, name: string): boolean => path === name || path.split(/[\s(]/).at(-1) === name;

export function excerptsOf(tests: readonly SourceFile[], output: string): Excerpt[] {
  const excerpts = new Map<string, Excerpt>();
  for (const [, name = '', digits] of output.matchAll(FRAME)) {
    if (excerpts.size === MOST_EXCERPTS) break;
    const file = tests.find((test) => isNamed(test, name));
    const all = file?.contents.trimEnd().split(/\r?\n/) ?? [];
    const line = Number(digits);
    if (!file || line < 1 || line > all.length) continue;
    const first = Math.max(1, line - LINES_BEFORE);
    excerpts.set(`${name}:${line}`, { path: file.path, line, first, lines: all.slice(first - 1, line + LINES_AFTER) });
  }
  return [...excerpts.values()];
}
