import { sha256Hex } from '../../../schema/bytes.ts';
import type { SourceFile } from '../../../schema/fields.ts';
import type { TestJob, TestResult } from '../../api.ts';
import type { Image } from '../vm/layout.ts';
import type { Modules, Run, Vm } from '../vm/vm.ts';
import { watchAwaits } from './awaits.ts';
import { STAND_INS, testModules } from './imports.ts';
import { overlay, quoted, resolveRelative } from './paths.ts';
import { TestTally } from './tally.ts';
import { addedMembers, exportableNames, wrapModuleTest, wrapScriptTest, wrapSolution } from './wrappers.ts';

type Task = TestJob['task'];

/** Each run pays for the compiling, so that its fuel is the same wherever it stands in a job. */
interface Compiled {
  bytecode: Uint8Array;
  fuel: number;
}

/** Runs solutions against one test. It lives for one call, and so does what it remembers. */
export class Tester {
  readonly #vm: Vm;
  readonly #image: Image;
  readonly #task: Task;
  readonly #entry: string;
  /** It carries the right to import built-in modules, so no file of a solution is ever run under it. */
  readonly #testName: string;
  readonly #shared = new Map<string, TestResult>();
  #compiled: Compiled | TestResult | undefined;

  constructor(vm: Vm, image: Image, task: Task) {
    this.#vm = vm;
    this.#image = image;
    this.#task = task;
    this.#entry = resolveRelative('', `./${task.entry}`) ?? task.entry;
    const usual = task.format === 'module' ? 'test.mjs' : 'test.js';
    this.#testName = this.#entry === usual ? `_${usual}` : usual;
  }

  /** `ran` is false when an identical run gave the result. */
  test(files: SourceFile[], seed: string): { result: TestResult; ran: boolean } {
    this.#compiled ??= this.#compile();
    if ('outcome' in this.#compiled) return { result: { ...this.#compiled }, ran: false };
    const key = sha256Hex(JSON.stringify(files));
    const known = this.#shared.get(key);
    if (known) return { result: { ...known }, ran: false };
    const result = this.#run(this.#compiled, overlay(this.#task.starter, files), seed);
    if (!this.#vm.drewRandom) this.#shared.set(key, result);
    return { result: { ...result }, ran: true };
  }

  #start(tally: TestTally, modules: Modules, seed: string): void {
    const run: Run = { ...modules, fuel: this.#task.fuel, seed, hear: (signal, text) => tally.hear(signal, text) };
    this.#vm.start(this.#image, run);
  }

  #compile(): Compiled | TestResult {
    const vm = this.#vm;
    const task = this.#task;
    const tally = new TestTally();
    const kind = task.format === 'module' ? 'module' : 'script';
    let bytecode: Uint8Array | undefined;
    this.#start(tally, STAND_INS, '');
    const halt = vm.machine.meter(() => {
      vm.machine.charge(task.test.length);
      const watched = watchAwaits(task.test, kind, task.fuel);
      vm.machine.charge(watched.fuel);
      const wrap = task.format === 'module' ? wrapModuleTest : wrapScriptTest;
      bytecode = vm.compile(kind, this.#testName, wrap(watched.source));
    });
    const fuel = vm.machine.fuelUsed;
    return halt || !bytecode ? tally.result(halt, fuel) : { bytecode, fuel };
  }

  #run(compiled: Compiled, files: Map<string, string>, seed: string): TestResult {
    const vm = this.#vm;
    const task = this.#task;
    const testName = this.#testName;
    const tally = new TestTally();
    this.#start(
      tally,
      testModules(files, testName, (name) => tally.hear('unsupported', name)),
      seed,
    );
    const halt = vm.machine.meter(() => {
      const source = files.get(this.#entry);
      if (source === undefined) {
        tally.hear('uncaught', `The solution has no file ${quoted(this.#entry)}.`);
        return;
      }
      vm.machine.charge([...files.values()].reduce((sum, { length }) => sum + length, compiled.fuel));
      vm.call('open', testName, addedMembers(files.values()).join(','));
      const test = vm.execute(compiled.bytecode);
      if (test === undefined) return;
      if (task.format === 'module') vm.call('runModule', test);
      else this.#startScript(test, source);
      do vm.drain(() => tally.over);
      while (!tally.over && vm.call('nextTimer'));
    });
    return tally.result(halt, vm.machine.fuelUsed);
  }

  #startScript(test: number, source: string): void {
    const vm = this.#vm;
    const names = exportableNames(this.#task.exports.map(({ name }) => name));
    const { outer, inner } = wrapSolution(source, names);
    // The test takes its variables before any code of the solution's has run.
    vm.call('prepareScript', test, this.#entry);
    const solution = vm.evaluate('script', this.#entry, outer);
    if (solution !== undefined) vm.call('runScript', solution, inner, names.join(','));
  }
}
