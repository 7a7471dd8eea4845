import type { TestJob } from '../../api.ts';
import type { Vm } from '../vm/vm.ts';
import { isTypeScript, overlay, resolveRelative } from './paths.ts';
import { type ScriptFormat, type Source, testSource } from './sources.ts';
import { matchReaders } from './wrappers.ts';

type Task = TestJob['task'];

/** A solution that is handed one of a Jest test's functions cannot read the expected values from its text. */
const STRIP_SOURCE = 1 << 4;

/** A task's side of every run, made once for all the solutions of a job. */
export interface Suite {
  tests: { name: string; bytecode: Uint8Array }[];
  support: Map<string, Source>;
  matchReaders: string[];
}

export const formatOf = ({ format }: Task): ScriptFormat => (format === 'python' ? 'script' : format);

export const entryOf = ({ entry }: Task): string => resolveRelative('', `./${entry}`) ?? entry;

/** A test with no path of its own is in the entry's language, at the top of the task's folder. */
function usualTestName(task: Task): string {
  const entry = entryOf(task);
  const usual = `test.${task.format === 'module' ? 'm' : ''}${isTypeScript(entry) ? 'ts' : 'js'}`;
  return entry === usual ? `_${usual}` : usual;
}

/** Call it under the meter. It gives nothing if a test does not compile, which it or the prelude has then reported. */
export function compileSuite(vm: Vm, task: Task, report: (error: string) => void): Suite | undefined {
  const format = formatOf(task);
  const testTexts = overlay(
    [{ path: task.testFile ?? usualTestName(task), contents: task.test }],
    task.moreTests ?? [],
  );
  const supportTexts = overlay(task.support ?? []);
  const suite: Suite = { tests: [], support: new Map(), matchReaders: matchReaders([...supportTexts, ...testTexts]) };

  function prepare(role: 'test' | 'support', path: string, text: string): Source {
    const source = testSource(format, role, path, text, task.fuel);
    vm.machine.charge(source.fuel);
    return source;
  }

  for (const [path, text] of supportTexts) suite.support.set(path, prepare('support', path, text));
  for (const [name, text] of testTexts) {
    const source = prepare('test', name, text);
    if (source.kind === 'broken') return void report(source.error);
    const kind = format === 'module' ? 'module' : 'script';
    const bytecode = vm.compile(kind, name, source.code, format === 'jest' ? STRIP_SOURCE : 0);
    if (!bytecode) return undefined;
    suite.tests.push({ name, bytecode });
  }
  return suite;
}
