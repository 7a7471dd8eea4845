import { LRUCache } from 'lru-cache';
import type { SourceFile } from '../../../schema/fields.ts';
import { slotKey } from '../../../schema/slots.ts';
import type { Reply } from '../../../schema/tape.ts';
import type { Attempt, SolveJob, SolveResult } from '../../api.ts';
import { ENGINE_LIMITS } from '../limits.ts';
import { stripTypes } from '../metered/strip.ts';
import type { Image } from '../vm/layout.ts';
import type { Modules, Vm } from '../vm/vm.ts';
import { slotOf } from './calls.ts';
import { type Answers, HarnessRun } from './harness-run.ts';
import { harnessModules } from './imports.ts';

/** A version and its baseline, for each of two evaluations at once. */
const HARNESSES_KEPT = 4;
const LARGEST_IMAGE_KEPT = 4 * 1024 * 1024;
/** A stopped run takes about 1 MB, and more if its harness holds much. */
const STOPPED_BYTES = 32 * 1024 * 1024;
const HOST_SIDE_BYTES = 256 * 1024;

/** `loaded` is the VM after the harness's top level has run, kept when nothing in that depended on the attempt. */
export type LoadedHarness = { error: string } | { modules: Modules; loaded?: Image };

interface Stopped {
  image: Image;
  run: HarnessRun;
}

/** Only the contract's fields, in one order, however the caller built the object. */
function taskText({ task }: SolveJob): string {
  const { taskId, prompt, entryFile, constraints, format } = task;
  const { language = 'javascript', solutionFiles = [entryFile], feedback = 0 } = task;
  const exportedSymbols = task.exportedSymbols.map(({ name, signature }) => ({ name, signature }));
  const starterFiles = task.starterFiles.map(({ path, contents }) => ({ path, contents }));
  const posed = { taskId, prompt, entryFile, exportedSymbols, starterFiles, constraints, format };
  return JSON.stringify({ ...posed, language, solutionFiles, feedback });
}

function fuelFor({ calls, tokens }: SolveJob['budget']): number {
  const { harnessFuel, callFuel, tokenFuel, mostHarnessFuel } = ENGINE_LIMITS;
  const more = callFuel * Math.max(0, calls - 8) + tokenFuel * Math.max(0, tokens - 120_000);
  return Math.min(harnessFuel + more, mostHarnessFuel);
}

function answersFor({ empty, tested = [] }: Attempt, replies: Map<string, Reply>): Answers {
  const results = tested.values();
  const nothing = { text: '', stopReason: 'end_turn', inputTokens: 0, outputTokens: 0 };
  return {
    reply: (slot) => (empty ? { ...slotOf(slot), ...nothing } : replies.get(slotKey(slot))),
    tested: () => results.next().value,
  };
}

/** Runs harnesses. What it keeps between calls saves time and no fuel, so no outcome depends on it. */
export class Solver {
  readonly #vm: Vm;
  readonly #image: Image;
  readonly #harnesses = new LRUCache<string, LoadedHarness>({ max: HARNESSES_KEPT });
  readonly #stopped = new LRUCache<string, Stopped>({
    maxSize: STOPPED_BYTES,
    sizeCalculation: ({ image, run }) => image.memory.length + run.held + HOST_SIDE_BYTES,
  });

  constructor(vm: Vm, image: Image) {
    this.#vm = vm;
    this.#image = image;
  }

  load(files: SourceFile[]): LoadedHarness {
    const key = JSON.stringify(files);
    const known = this.#harnesses.get(key);
    if (known) return known;
    const stripped = stripTypes(files);
    const harness = 'error' in stripped ? stripped : { modules: harnessModules(stripped.files) };
    this.#harnesses.set(key, harness);
    return harness;
  }

  solve(harness: LoadedHarness, job: SolveJob, replies: Map<string, Reply>, attempt: Attempt): SolveResult {
    const vm = this.#vm;
    // Going on changes a stopped run, so each can be taken only once.
    const stopped = attempt.resume === undefined ? undefined : this.#stopped.get(attempt.resume);
    if (attempt.resume !== undefined && !this.#stopped.delete(attempt.resume)) {
      return { end: 'evicted', fuel: 0, tokens: 0, used: [], events: [] };
    }
    const run = stopped?.run ?? new HarnessRun(job, attempt, (fuel) => vm.machine.charge(fuel));
    if ('error' in harness) return run.result({ end: 'failed', outcome: 'harness-error', error: harness.error }, 0);

    const answers = answersFor(attempt, replies);
    let silent = true;
    vm.start(stopped?.image ?? harness.loaded ?? this.#image, {
      ...harness.modules,
      fuel: fuelFor(job.budget),
      seed: attempt.seed,
      hear(signal, text) {
        silent = false;
        return run.hear(signal, text);
      },
    });
    const halt = vm.machine.meter(() => {
      if (!stopped && !harness.loaded) {
        const importing = vm.evaluate('script', 'harness/petri', "import('./index.js')");
        if (importing !== undefined) vm.call('load', importing);
        vm.drain(run.isOver);
        if (silent && !vm.drewRandom && vm.machine.memoryUsed <= LARGEST_IMAGE_KEPT) harness.loaded = vm.capture();
      }
      if (!stopped) {
        vm.call('solve', taskText(job));
        vm.drain(run.isOver);
      }
      this.#advance(run, answers);
    });
    if (halt) run.fail(`The harness ${halt.reason}.`, halt.outcome);
    run.settle(answers);
    const result = run.result(run.ending ?? run.needs(answers), vm.machine.fuelUsed);
    if (stopped) result.fuelBefore = stopped.image.fuel;
    // Until a run has had an answer, starting it again costs less than a snapshot does.
    const isAnswered = stopped !== undefined || result.used.length > 0 || attempt.tested !== undefined;
    return run.ending || !isAnswered ? result : { ...result, resume: this.#keep(run, stopped?.image.memory) };
  }

  /**
   * Goes on until the run ends or lacks an answer. The VM is at rest at the top of the loop, and is not entered before
   * the next answer, so a run that is stopped there and resumed uses the same fuel as one that never stops.
   */
  #advance(run: HarnessRun, answers: Answers): void {
    const vm = this.#vm;
    while (!run.isOver()) {
      // An answer takes no virtual time, so every request is answered before any timer fires.
      if (run.isWaiting) {
        const answer = run.answerNext(answers);
        if (!answer) return;
        vm.call('answer', JSON.stringify(answer));
      } else if (!vm.call('nextTimer')) run.fail('solve() waits for a promise that never settles.');
      vm.drain(run.isOver);
    }
  }

  #keep(run: HarnessRun, spare: Uint8Array | undefined): string {
    const name = crypto.randomUUID();
    this.#stopped.set(name, { image: this.#vm.capture(spare), run });
    return name;
  }
}
