import type { TestJob } from '../../api.ts';
import type { Signal } from '../guest/host.ts';
import type { Run, Vm } from '../vm/vm.ts';
import { hash } from './hashes.ts';
import { Imports } from './imports.ts';
import { overlay, quoted } from './paths.ts';
import type { Source } from './sources.ts';
import { entryOf, formatOf, type Suite } from './suite.ts';
import type { TestTally } from './tally.ts';
import { addedMembers, exportableNames, matchReaders, wrapSolution } from './wrappers.ts';

interface Plan {
  task: TestJob['task'];
  suite: Suite;
  test: Suite['tests'][number];
  /** The solution's files over the starter files, as they were written and as they run. */
  texts: Map<string, string>;
  solution: Map<string, Source>;
}

/** One test file's run against one solution. */
export class FileRun {
  readonly #vm: Vm;
  readonly #tally: TestTally;
  readonly #plan: Plan;
  readonly #entry: string;
  readonly #imports: Imports;

  constructor(vm: Vm, tally: TestTally, plan: Plan) {
    const { task, suite, test, solution } = plan;
    const entry = entryOf(task);
    const declared = new Set([entry, ...overlay(task.starter).keys()]);
    this.#vm = vm;
    this.#tally = tally;
    this.#plan = plan;
    this.#entry = entry;
    this.#imports = new Imports(
      { format: formatOf(task), entry, declared, support: suite.support, testName: test.name, solution },
      (name) => tally.hear('unsupported', name),
    );
  }

  hosted(fuel: number, seed: string): Run {
    return {
      fuel,
      seed,
      resolve: (importer, specifier) => this.#imports.resolve(importer, specifier),
      load: (name) => this.#imports.load(name),
      hear: (signal, text) => this.#hear(signal, text),
    };
  }

  /** Call it under the meter. */
  run(): void {
    const vm = this.#vm;
    const tally = this.#tally;
    const { task, suite, test, texts, solution } = this.#plan;
    const entry = solution.get(this.#entry);
    if (!entry || entry.kind === 'broken') {
      tally.hear('uncaught', entry?.error ?? `The solution has no file ${quoted(this.#entry)}.`);
      return;
    }
    const testFiles = [test.name, ...suite.support.keys()].join('\n');
    const own = [...texts].map(([path, text]) => [this.#imports.nameOf(path), text] as const);
    const readers = [...suite.matchReaders, ...matchReaders(own)].join('\n');
    vm.call('open', testFiles, addedMembers(texts.values()).join(','), readers, task.runSkipped ? 'runSkipped' : '');
    const evaluated = vm.execute(test.bytecode);
    if (evaluated === undefined) return;
    if (task.format === 'module') vm.call('runModule', evaluated);
    else if (task.format === 'jest') vm.call('runJest', evaluated, test.name);
    else this.#startScript(evaluated, entry.code);
    do vm.drain(() => tally.over);
    while (!tally.over && vm.call('nextTimer'));
  }

  #startScript(test: number, source: string): void {
    const vm = this.#vm;
    const name = this.#imports.nameOf(this.#entry);
    const names = exportableNames(this.#plan.task.exports.map((it) => it.name));
    const { outer, inner } = wrapSolution(source, names);
    // The test takes its variables before any code of the solution's has run.
    vm.call('prepareScript', test, this.#plan.test.name, name);
    const solution = vm.evaluate('script', name, outer);
    if (solution !== undefined) vm.call('runScript', solution, inner, names.join(','));
  }

  /** Answers the prelude's `require` and hashes, and passes every other signal to the tally. */
  #hear(signal: Signal, text: string): string | undefined {
    if (signal === 'resolve') {
      const [importer, specifier]: [string, string] = JSON.parse(text);
      return JSON.stringify(this.#imports.resolve(importer, specifier, 'require'));
    }
    if (signal === 'hash') return hash(this.#vm.machine, text);
    if (signal !== 'load') return this.#tally.hear(signal, text);
    const source = this.#imports.sourceOf(text);
    if (source?.kind === 'json') return source.code;
    const wrapper = source?.kind === 'commonjs' ? this.#vm.evaluate('script', text, source.code) : undefined;
    if (wrapper !== undefined) this.#vm.call('define', wrapper, this.#imports.isTests(text) ? 'test' : 'solution');
    return undefined;
  }
}
