import { sha256Hex } from '../../../schema/bytes.ts';
import type { SourceFile } from '../../../schema/fields.ts';
import type { TestJob, TestResult } from '../../api.ts';
import type { Image } from '../vm/layout.ts';
import type { Modules, Run, Vm } from '../vm/vm.ts';
import { watchAwaits } from './awaits.ts';
import { STAND_INS, testModules } from './imports.ts';
import { overlay, quoted, resolveRelative } from './paths.ts';
import { Report } from './tally.ts';
import { addedMembers, exportableNames, wrapModuleTest, wrapScriptTest, wrapSolution } from './wrappers.ts';

type Task = TestJob['task'];

/** Each run pays for the compiling, so that its fuel is the same wherever it stands in a job. */
interface Compiled {
  bytecode: Uint8Array;
  fuel: number;
}

/** Runs solutions against one test. It lives for one call, and so does what it remembers. */
export class Tester {
  private readonly vm: Vm;
  private readonly image: Image;
  private readonly task: Task;
  private readonly entry: string;
  /** It carries the right to import built-in modules, so no file of a solution is ever run under it. */
  private readonly testName: string;
  private readonly shared = new Map<string, TestResult>();
  private compiled: Compiled | TestResult | undefined;

  constructor(vm: Vm, image: Image, task: Task) {
    this.vm = vm;
    this.image = image;
    this.task = task;
    this.entry = resolveRelative('', `./${task.entry}`) ?? task.entry;
    const usual = task.format === 'module' ? 'test.mjs' : 'test.js';
    this.testName = this.entry === usual ? `_${usual}` : usual;
  }

  /** `ran` is false when an identical run gave the result. */
  test(files: SourceFile[], seed: string): { result: TestResult; ran: boolean } {
    this.compiled ??= this.compile();
    if ('outcome' in this.compiled) return { result: { ...this.compiled }, ran: false };
    const key = sha256Hex(JSON.stringify(files));
    const known = this.shared.get(key);
    if (known) return { result: { ...known }, ran: false };
    const result = this.run(this.compiled, overlay(this.task.starter, files), seed);
    if (!this.vm.drewRandom) this.shared.set(key, result);
    return { result: { ...result }, ran: true };
  }

  private start(report: Report, modules: Modules, seed: string): void {
    const run: Run = { ...modules, fuel: this.task.fuel, seed, hear: (signal, text) => report.hear(signal, text) };
    this.vm.start(this.image, run);
  }

  private compile(): Compiled | TestResult {
    const { vm, task } = this;
    const report = new Report();
    let bytecode: Uint8Array | undefined;
    this.start(report, STAND_INS, '');
    const halt = vm.machine.meter(() => {
      vm.machine.charge(task.test.length);
      const watched = watchAwaits(task.test, task.format, task.fuel);
      vm.machine.charge(watched.fuel);
      const wrap = task.format === 'module' ? wrapModuleTest : wrapScriptTest;
      bytecode = vm.compile(task.format, this.testName, wrap(watched.source));
    });
    const fuel = vm.machine.fuelUsed;
    return halt || !bytecode ? report.result(halt, fuel) : { bytecode, fuel };
  }

  private run(compiled: Compiled, files: Map<string, string>, seed: string): TestResult {
    const { vm, task, testName } = this;
    const report = new Report();
    this.start(
      report,
      testModules(files, testName, (name) => report.hear('unsupported', name)),
      seed,
    );
    const halt = vm.machine.meter(() => {
      const source = files.get(this.entry);
      if (source === undefined) {
        report.hear('uncaught', `The solution has no file ${quoted(this.entry)}.`);
        return;
      }
      vm.machine.charge([...files.values()].reduce((sum, { length }) => sum + length, compiled.fuel));
      vm.call('open', testName, addedMembers(files.values()).join(','));
      const test = vm.execute(compiled.bytecode);
      if (test === undefined) return;
      if (task.format === 'module') vm.call('runModule', test);
      else this.startScript(test, source);
      do vm.drain(() => report.over);
      while (!report.over && vm.call('nextTimer'));
    });
    return report.result(halt, vm.machine.fuelUsed);
  }

  private startScript(test: number, source: string): void {
    const { vm } = this;
    const names = exportableNames(this.task.exports.map(({ name }) => name));
    const { outer, inner } = wrapSolution(source, names);
    // The test takes its variables before any code of the solution's has run.
    vm.call('prepareScript', test, this.entry);
    const solution = vm.evaluate('script', this.entry, outer);
    if (solution !== undefined) vm.call('runScript', solution, inner, names.join(','));
  }
}
