import { sha256Hex } from '../../../../schema/bytes.ts';
import type { SourceFile } from '../../../../schema/fields.ts';
import type { TestJob, TestResult } from '../../../api.ts';
import { ENGINE_LIMITS } from '../../limits.ts';
import { overlay, quoted } from '../../test/paths.ts';
import { LIBRARY_PATH, TASK_FOLDER } from '../vm/disk.ts';
import type { Plain } from '../vm/marshal.ts';
import { rewriteAsserts } from './asserts.ts';
import { type DiskFiles, type Interpreters, PythonRun } from './run.ts';

type Task = TestJob['task'];
type Files = Map<string, string>;

/** Each run pays for the compiling, so that its fuel is the same wherever it stands in a job. */
interface Compiled {
  /** The first arguments of `run` in guest/petri/tests/runner.py. */
  plan: Plain[];
  fuel: number;
  raises: boolean;
}

const TOP_LEVEL_NAME = /^(?:(?:async +)?def +|class +)?(\w+)/gm;
const encoder = new TextEncoder();

const isPython = (path: string): boolean => path.endsWith('.py');
const folderOf = (path: string): string => path.slice(0, path.lastIndexOf('/') + 1);
const sizeOf = (files: Files): number => [...files.values()].reduce((sum, { length }) => sum + length, 0);
const cleanSource = (text: string): string => text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');

const sourcesOf = (files: Files): [path: string, source: string][] =>
  [...files].filter(([path]) => isPython(path)).map(([path, text]) => [path, cleanSource(text)]);

const onDisk = (files: Iterable<[string, string]>): DiskFiles =>
  [...files].map(([path, text]) => [`${TASK_FOLDER}/${path}`, encoder.encode(text)]);

/** Runs solutions against one task's tests. It lives for one call, and so does what it remembers. */
export class PythonTester {
  readonly #interpreters: Interpreters;
  readonly #library: DiskFiles;
  readonly #task: Task;
  readonly #entry: string;
  readonly #tests: Files;
  readonly #support: Files;
  /** The folders that imports start from, each with whether its files come before the standard library's. */
  readonly #roots: [folder: string, shadows: boolean][];
  readonly #shared = new Map<string, TestResult>();
  #compiled: Compiled | TestResult | undefined;

  constructor(interpreters: Interpreters, library: Uint8Array, task: Task) {
    this.#interpreters = interpreters;
    this.#library = [[LIBRARY_PATH, library]];
    this.#task = task;
    this.#entry = task.entry.replace(/^(\.\/)+/, '');
    const main = task.testFile ?? (this.#entry === 'test.py' ? '_test.py' : 'test.py');
    this.#tests = overlay([{ path: main, contents: task.test }], task.moreTests ?? []);
    this.#support = overlay(task.support ?? []);
    // As CPython and pytest do, a test's folder is on the path unless it is a package. The entry's is only a fallback.
    const files = overlay(task.starter, task.support ?? []);
    const onPath = [...this.#tests.keys()].map(folderOf).filter((folder) => !files.has(`${folder}__init__.py`));
    const folders = new Set([...[...this.#tests.keys(), this.#entry].map(folderOf), '']);
    this.#roots = [...folders].map((folder) => [folder, folder === '' || onPath.includes(folder)]);
  }

  /** `ran` is false when an identical run gave the result. */
  test(files: SourceFile[], seed: string): { result: TestResult; ran: boolean } {
    this.#compiled ??= this.#compile();
    if ('outcome' in this.#compiled) return { result: { ...this.#compiled }, ran: false };
    const key = sha256Hex(JSON.stringify(files));
    const known = this.#shared.get(key);
    if (known) return { result: { ...known }, ran: false };
    const laid = overlay(this.#task.starter, files);
    const first = this.#run(this.#compiled, laid, seed);
    // guest/petri/deep.py says why. The second run pays for the first.
    const run = first.overflowed ? this.#run({ ...this.#compiled, fuel: first.fuelUsed }, laid, seed, true) : first;
    const result = run.result();
    if (!first.drewRandom && !run.drewRandom) this.#shared.set(key, result);
    return { result: { ...result }, ran: true };
  }

  #compile(): Compiled | TestResult {
    const run = new PythonRun(this.#interpreters, this.#library, this.#task.fuel, '');
    run.charge(ENGINE_LIMITS.startFuel + 4 * (sizeOf(this.#tests) + sizeOf(this.#support)));
    const tests = [...this.#tests].map(([path, text]) => {
      const original = cleanSource(text);
      return { path, original, ...rewriteAsserts(original) };
    });
    const support = sourcesOf(this.#support).map(([path, text]) => ({ path, ...rewriteAsserts(text) }));
    const bytecode = run.startTest(['compile', tests.map(({ path, source, original }) => [path, source, original])]);
    if (bytecode.length === 0) return run.result();

    // One test file may import another.
    const importable = [...support, ...(tests.length > 1 ? tests : [])];
    const declared = overlay(this.#task.starter);
    const exports = this.#task.exports.map(({ name }) => name);
    const starterNames = sourcesOf(declared).flatMap(([, text]) =>
      [...text.matchAll(TOP_LEVEL_NAME)].map(([, name = '']) => name),
    );
    const plan = [
      bytecode,
      tests.map(({ path, called }) => [path, called]),
      importable.map(({ path, source }) => [path, source]),
      this.#roots,
      this.#entry,
      exports,
      [this.#entry, ...declared.keys()],
      [...new Set([...exports, ...starterNames])],
      this.#task.runSkipped === true,
    ];
    return { plan, fuel: run.fuelUsed, raises: [...tests, ...support].some(({ raises }) => raises) };
  }

  #run({ plan, fuel, raises }: Compiled, files: Files, seed: string, isDeep = false): PythonRun {
    // The test cannot open the solution's code, since a test that ran it would give it the test's own interpreter.
    const data = onDisk([...files, ...this.#support].filter(([path]) => !isPython(path)));
    const run = new PythonRun(this.#interpreters, [...this.#library, ...data], this.#task.fuel, seed);
    run.charge(fuel + sizeOf(files));
    if (raises) run.tally.hear('asserted');
    if (!files.has(this.#entry)) {
      run.tally.hear('failure', `The solution has no file ${quoted(this.#entry)}.`);
      run.tally.hear('ended');
      return run;
    }
    const sources = sourcesOf(files);
    run.startSolution([...this.#library, ...onDisk(files)], ['solution', sources, this.#roots, isDeep]);
    run.startTest(['test', ...plan, sources.map(([path]) => path)]);
    return run;
  }
}
