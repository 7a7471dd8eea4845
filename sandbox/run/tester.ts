import type { SourceFile } from '../../schema/fields.ts';
import type { TestJob, TestResult } from '../api.ts';
import { BUILTIN_MODULES } from '../guest/host.ts';
import type { Image } from '../vm/layout.ts';
import type { Run, Vm } from '../vm/vm.ts';
import { watchAwaits } from './awaits.ts';
import { overlay, quoted, resolveRelative } from './paths.ts';
import { Report } from './report.ts';
import { addedMembers, exportableNames, wrapSolution, wrapTest } from './scripts.ts';

type Task = TestJob['task'];

/** Runs solutions against one test. It lives for one call, and so does what it remembers. */
export class Tester {
  private readonly vm: Vm;
  private readonly task: Task;
  private readonly entry: string;
  /** Only code of this name may import built-in modules, so no file of a solution is ever run under it. */
  private readonly testName: string;
  private readonly shared = new Map<string, TestResult>();
  private readonly base: Image;
  private compiled: Image | TestResult | undefined;

  constructor(vm: Vm, base: Image, task: Task) {
    this.vm = vm;
    this.base = base;
    this.task = task;
    this.entry = resolveRelative('', `./${task.entry}`) ?? task.entry;
    const usual = task.format === 'module' ? 'test.mjs' : 'test.js';
    this.testName = this.entry === usual ? `_${usual}` : usual;
  }

  /** `ran` is false when an identical run gave the result. */
  test(files: SourceFile[], seed: string): { result: TestResult; ran: boolean } {
    const key = JSON.stringify(files);
    const known = this.shared.get(key);
    if (known) return { result: { ...known }, ran: false };
    const result = this.run(overlay(this.task.starter, files), seed);
    if (!this.vm.drewRandom) this.shared.set(key, result);
    return { result: { ...result }, ran: true };
  }

  private run(files: Map<string, string>, seed: string): TestResult {
    const { vm, task } = this;
    this.compiled ??= task.format === 'script' ? this.compile() : this.base;
    if ('outcome' in this.compiled) return this.compiled;

    const report = new Report();
    vm.start(this.compiled, this.host(report, files, seed));
    const halt = vm.machine.meter(() => {
      const source = files.get(this.entry);
      if (source === undefined) {
        report.hear('uncaught', `The solution has no file ${quoted(this.entry)}.`);
        return;
      }
      vm.machine.charge([...files.values()].reduce((sum, { length }) => sum + length, 0));
      vm.call('open', addedMembers(files.values()).join(','));
      if (task.format === 'script') this.startScript(source);
      else this.startModule();
      do vm.drain(() => report.over);
      while (!report.over && vm.call('nextTimer'));
    });
    return report.result(halt, vm.machine.fuelUsed);
  }

  /** Every run of a script starts from the image in which its test is compiled, and pays for the compiling. */
  private compile(): Image | TestResult {
    const { vm, task } = this;
    const report = new Report();
    vm.start(this.base, this.host(report, new Map(), ''));
    const halt = vm.machine.meter(() => {
      vm.machine.charge(task.test.length);
      const watched = watchAwaits(task.test, task.fuel);
      vm.machine.charge(watched.fuel);
      const wrapper = vm.evaluate('script', this.testName, wrapTest(watched.source));
      if (wrapper !== undefined) vm.call('prepareScript', wrapper, this.testName, this.entry);
    });
    return halt || report.over ? report.result(halt, vm.machine.fuelUsed) : vm.capture();
  }

  private startScript(source: string): void {
    const names = exportableNames(this.task.exports.map(({ name }) => name));
    const { outer, inner } = wrapSolution(source, names);
    const wrapper = this.vm.evaluate('script', this.entry, outer);
    if (wrapper !== undefined) this.vm.call('runScript', wrapper, inner, names.join(','));
  }

  private startModule(): void {
    this.vm.call('nameTest', this.testName);
    const evaluation = this.vm.evaluate('module', this.testName, this.task.test);
    if (evaluation !== undefined) this.vm.call('runModule', evaluation);
  }

  private host(report: Report, files: Map<string, string>, seed: string): Run {
    return {
      fuel: this.task.fuel,
      seed,
      hear: (signal, text) => report.hear(signal, text),
      load: (name) => files.get(name) ?? '',
      resolve: (importer, specifier) => {
        const fromTest = importer === this.testName;
        const builtin = `node:${specifier.replace(/^node:/, '')}`;
        if (fromTest && BUILTIN_MODULES.some((name) => name === builtin)) return { name: builtin };
        const path = resolveRelative(importer, specifier);
        if (path !== undefined && path !== this.testName && !path.startsWith('node:') && files.has(path))
          return { name: path };
        if (!fromTest)
          return { refusal: `Cannot import ${quoted(specifier)}: a solution may import only its own files.` };
        if (path === undefined) report.unsupported ??= specifier.slice(0, 100).toWellFormed();
        return { refusal: `Cannot find the module ${quoted(specifier)}.` };
      },
    };
  }
}
