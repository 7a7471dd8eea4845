import type { SourceFile } from '../../schema/fields.ts';
import type { SolveJob, SolveResult } from '../api.ts';
import { ENGINE_LIMITS } from '../limits.ts';
import { type Stripped, stripTypes } from '../metered/strip.ts';
import type { Image } from '../vm/layout.ts';
import type { Run, Vm } from '../vm/vm.ts';
import { Attempt, type Setting } from './attempt.ts';
import { quoted } from './paths.ts';

/** A version and its parent, for each of two evaluations at once. */
const HARNESSES_KEPT = 4;

/** Runs harnesses. Between calls it keeps only their stripped source, which no run can tell from a new copy. */
export class Solver {
  private readonly vm: Vm;
  private readonly base: Image;
  private readonly stripped = new Map<string, Stripped>();

  constructor(vm: Vm, base: Image) {
    this.vm = vm;
    this.base = base;
  }

  prepare(harness: SourceFile[]): Stripped {
    const key = JSON.stringify(harness);
    const stripped = this.stripped.get(key) ?? stripTypes(harness.toSorted((a, b) => (a.path < b.path ? -1 : 1)));
    this.stripped.delete(key);
    this.stripped.set(key, stripped);
    const [oldest = key] = this.stripped.keys();
    if (this.stripped.size > HARNESSES_KEPT) this.stripped.delete(oldest);
    return stripped;
  }

  solve(harness: Stripped, setting: Setting, which: SolveJob['attempts'][number]): SolveResult {
    const { vm } = this;
    const attempt = new Attempt(setting, which);
    if ('error' in harness) {
      attempt.fail(harness.error);
      return attempt.result(undefined, 0);
    }
    const over = (): boolean => attempt.ending !== undefined;
    vm.start(this.base, {
      ...modulesOf(harness.files),
      fuel: ENGINE_LIMITS.harnessFuel,
      seed: which.seed,
      hear: (signal, text) => attempt.hear(signal, text),
    });
    const halt = vm.machine.meter(() => {
      const load = vm.evaluate('script', 'petri', "() => import('./index.js')");
      if (load !== undefined) vm.call('solve', load, taskText(setting.job));
      // A reply takes no virtual time, so every request is answered before any timer fires.
      do vm.drain(over);
      while (!over() && (attempt.answerNext(vm) || vm.call('nextTimer')));
    });
    return attempt.result(halt, vm.machine.fuelUsed);
  }
}

/** Only the contract's fields, in one order, however the caller built the object. */
function taskText({ task }: SolveJob): string {
  const { taskId, prompt, entryFile, constraints, format } = task;
  const exportedSymbols = task.exportedSymbols.map(({ name, signature }) => ({ name, signature }));
  const starterFiles = task.starterFiles.map(({ path, contents }) => ({ path, contents }));
  return JSON.stringify({ taskId, prompt, entryFile, exportedSymbols, starterFiles, constraints, format });
}

function modulesOf(files: SourceFile[]): Pick<Run, 'resolve' | 'load'> {
  const find = (name: string): SourceFile | undefined => files.find(({ path }) => path === name);
  return {
    load: (name) => find(name)?.contents ?? '',
    resolve(_importer, specifier) {
      const name = `harness/${/^\.\/([^/]+)\.js$/.exec(specifier)?.[1] ?? ''}.ts`;
      return find(name)
        ? { name }
        : { refusal: `Cannot import ${quoted(specifier)}: a harness may import only its own files.` };
    },
  };
}
