import type { SourceFile } from '../../../schema/fields.ts';
import type { SolveJob, SolveResult } from '../../api.ts';
import { ENGINE_LIMITS } from '../limits.ts';
import { stripTypes } from '../metered/strip.ts';
import { harnessModules } from '../test/imports.ts';
import type { Image } from '../vm/layout.ts';
import type { Modules, Vm } from '../vm/vm.ts';
import { Attempt, type Setting } from './harness-run.ts';

/** A version and its parent, for each of two evaluations at once. */
const HARNESSES_KEPT = 4;
const LARGEST_IMAGE_KEPT = 4 * 1024 * 1024;

/** `loaded` is the VM after the harness's top level has run, kept when nothing in that depended on the attempt. */
export type Prepared = { error: string } | { modules: Modules; loaded?: Image };

/** Only the contract's fields, in one order, however the caller built the object. */
function taskText({ task }: SolveJob): string {
  const { taskId, prompt, entryFile, constraints, format } = task;
  const exportedSymbols = task.exportedSymbols.map(({ name, signature }) => ({ name, signature }));
  const starterFiles = task.starterFiles.map(({ path, contents }) => ({ path, contents }));
  return JSON.stringify({ taskId, prompt, entryFile, exportedSymbols, starterFiles, constraints, format });
}

/** Runs harnesses. What it keeps between calls saves time and no fuel, so no result depends on it. */
export class Solver {
  private readonly vm: Vm;
  private readonly image: Image;
  /** Least recently used first. */
  private readonly prepared = new Map<string, Prepared>();

  constructor(vm: Vm, image: Image) {
    this.vm = vm;
    this.image = image;
  }

  prepare(harness: SourceFile[]): Prepared {
    const key = JSON.stringify(harness);
    let prepared = this.prepared.get(key);
    if (!prepared) {
      const stripped = stripTypes(harness);
      prepared = 'error' in stripped ? stripped : { modules: harnessModules(stripped.files) };
    }
    this.prepared.delete(key);
    this.prepared.set(key, prepared);
    const [oldest = key] = this.prepared.keys();
    if (this.prepared.size > HARNESSES_KEPT) this.prepared.delete(oldest);
    return prepared;
  }

  solve(harness: Prepared, setting: Setting, which: SolveJob['attempts'][number]): SolveResult {
    const { vm } = this;
    const attempt = new Attempt(setting, which);
    if ('error' in harness) {
      attempt.fail(harness.error);
      return attempt.result(undefined, 0);
    }

    let silent = true;
    const over = (): boolean => attempt.ending !== undefined;
    vm.start(harness.loaded ?? this.image, {
      ...harness.modules,
      fuel: ENGINE_LIMITS.harnessFuel,
      seed: which.seed,
      hear(signal, text) {
        silent = false;
        return attempt.hear(signal, text);
      },
    });
    const halt = vm.machine.meter(() => {
      if (!harness.loaded) {
        const importing = vm.evaluate('script', 'petri', "import('./index.js')");
        if (importing !== undefined) vm.call('load', importing);
        vm.drain(over);
        if (silent && !vm.drewRandom && vm.machine.memoryUsed <= LARGEST_IMAGE_KEPT) harness.loaded = vm.capture();
      }
      vm.call('solve', taskText(setting.job));
      // A reply takes no virtual time, so every request is answered before any timer fires.
      do vm.drain(over);
      while (!over() && (attempt.answerNext(vm) || vm.call('nextTimer')));
    });
    return attempt.result(halt, vm.machine.fuelUsed);
  }
}
