import type { SourceFile } from '../../../schema/fields.ts';
import type { TestJob, TestResult } from '../../api.ts';
import type { Image } from '../vm/layout.ts';
import type { Halt } from '../vm/machine.ts';
import type { Vm } from '../vm/vm.ts';
import { FileRun } from './file-run.ts';
import { STAND_INS } from './imports.ts';
import { overlay } from './paths.ts';
import { type Source, solutionSource } from './sources.ts';
import { compileSuite, formatOf, type Suite } from './suite.ts';
import { TestTally } from './tally.ts';

type Task = TestJob['task'];

/** Each run pays for the compiling, so that its fuel is the same wherever it stands in a job. */
type Compiled = Suite & { fuel: number };

/** Runs solutions against one task's tests. It lives for one call, and so does what it remembers. */
export class Tester {
  readonly #vm: Vm;
  readonly #image: Image;
  readonly #task: Task;
  readonly #starter: Map<string, string>;
  readonly #starterSources = new Map<string, Source>();
  readonly #shared = new Map<string, TestResult>();
  #compiled: Compiled | TestResult | undefined;

  constructor(vm: Vm, image: Image, task: Task) {
    this.#vm = vm;
    this.#image = image;
    this.#task = task;
    this.#starter = overlay(task.starter);
  }

  /** `ran` is false when an identical run gave the result. */
  test(files: SourceFile[], seed: string): { result: TestResult; ran: boolean } {
    this.#compiled ??= this.#compile();
    if ('outcome' in this.#compiled) return { result: { ...this.#compiled }, ran: false };
    const key = JSON.stringify(files);
    const known = this.#shared.get(key);
    if (known) return { result: { ...known }, ran: false };
    const { result, drewRandom } = this.#run(this.#compiled, overlay(this.#task.starter, files), seed);
    if (!drewRandom) this.#shared.set(key, result);
    return { result: { ...result }, ran: true };
  }

  #compile(): Compiled | TestResult {
    const vm = this.#vm;
    const tally = new TestTally();
    let suite: Suite | undefined;
    vm.start(this.#image, { ...STAND_INS, fuel: this.#task.fuel, seed: '', hear: (...said) => tally.hear(...said) });
    const halt = vm.machine.meter(() => {
      suite = compileSuite(vm, this.#task, (error) => tally.hear('uncaught', error));
    });
    const fuel = vm.machine.fuelUsed;
    return halt || !suite ? tally.result(halt, fuel) : { ...suite, fuel };
  }

  /** Every file is transpiled before the run starts, because deep in a run the host has little stack left. */
  #prepare(texts: Map<string, string>, sources: Map<string, Source>): void {
    for (const [path, text] of texts) {
      const isStarter = this.#starter.get(path) === text;
      const source = (isStarter && this.#starterSources.get(path)) || solutionSource(formatOf(this.#task), path, text);
      if (isStarter) this.#starterSources.set(path, source);
      sources.set(path, source);
      this.#vm.machine.charge(source.fuel);
    }
  }

  /** Each test file gets a fresh VM, as under Node and Jest, and they share the task's fuel. */
  #run(suite: Compiled, texts: Map<string, string>, seed: string): { result: TestResult; drewRandom: boolean } {
    const vm = this.#vm;
    const task = this.#task;
    const tally = new TestTally();
    const solution = new Map<string, Source>();
    let halt: Halt | undefined;
    let fuel = 0;
    let drewRandom = false;
    for (const [i, test] of suite.tests.entries()) {
      if (i > 0 && (halt || !tally.nextFile())) break;
      const run = new FileRun(vm, tally, { task, suite, test, texts, solution });
      vm.start(this.#image, run.hosted(task.fuel - fuel, seed));
      halt = vm.machine.meter(() => {
        if (i === 0) {
          vm.machine.charge(suite.fuel);
          this.#prepare(texts, solution);
        }
        run.run();
      });
      fuel += vm.machine.fuelUsed;
      drewRandom ||= vm.drewRandom;
    }
    return { result: tally.result(halt, fuel), drewRandom };
  }
}
