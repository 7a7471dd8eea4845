import { cutText } from '../../../schema/text.ts';
import type { TestResult } from '../../api.ts';
import type { Signal } from '../guest/host.ts';
import { ENGINE_LIMITS } from '../limits.ts';
import type { Halt } from '../vm/machine.ts';

const { outputBytes } = ENGINE_LIMITS;

/** The host's count of one test run. A pass has to be earned here: silence, or an early end, is a failure. */
export class TestTally {
  /** Set by an uncaught error, after which nothing else runs. */
  over = false;
  #unsupported: string | undefined;
  #registered = 0;
  #finished = 0;
  #skipped = 0;
  #failed = 0;
  #waiting = 0;
  #asserted = false;
  #reachedEnd = false;
  readonly #running: string[] = [];
  #failures = '';
  #log = '';

  hear(signal: Signal, text: string): string | undefined {
    switch (signal) {
      case 'log':
        if (this.#log.length <= outputBytes) this.#log += `${text}\n`;
        return this.#log.length > outputBytes ? 'full' : undefined;
      case 'uncaught':
        this.over = true;
        this.#fail(this.#running.length > 0 ? `FAIL ${this.#running.at(-1)}\n${text}` : text);
        break;
      case 'failure':
        this.#fail(text);
        break;
      case 'registered':
        this.#registered++;
        break;
      case 'skipped':
        this.#registered++;
        this.#finished++;
        this.#skipped++;
        break;
      case 'started':
        this.#running.push(text);
        break;
      case 'finished':
        this.#running.pop();
        this.#finished++;
        break;
      case 'waiting':
        this.#waiting += Number(text);
        break;
      case 'asserted':
        this.#asserted = true;
        break;
      case 'ended':
        this.#reachedEnd = true;
        break;
      case 'unsupported':
        this.#unsupported ??= text;
        break;
    }
    return undefined;
  }

  /** Says whether the last test file ran to its end. If it did, the count is ready for the next. */
  nextFile(): boolean {
    if (this.over || this.#stuck) return false;
    this.#reachedEnd = false;
    return true;
  }

  get #stuck(): boolean {
    return !this.#reachedEnd || this.#finished !== this.#registered || this.#waiting > 0;
  }

  #fail(text: string): void {
    this.#failed++;
    if (this.#failures.length <= outputBytes) this.#failures += `${text}\n`;
  }

  result(halt: Halt | undefined, fuel: number): TestResult {
    const unsupported = this.#unsupported;
    const where = this.#running.length > 0 ? ` in the test: ${this.#running.at(-1)}` : '.';
    const lacking = unsupported === undefined ? '' : `The test uses ${unsupported}, which the engine does not have.\n`;
    const problems = lacking + (halt ? `The code ${halt.reason}${where}\n` : this.#unfinished(where)) + this.#failures;
    const output = problems + (problems && this.#log ? 'Logged:\n' : '') + this.#log;
    return {
      outcome: lacking ? 'fail' : (halt?.outcome ?? (problems ? 'fail' : 'pass')),
      output: cutText(output.trimEnd(), outputBytes),
      fuel,
      tests: this.#registered,
      ...(this.#skipped > 0 && { skipped: this.#skipped }),
      ...(lacking && { unsupported }),
    };
  }

  #unfinished(where: string): string {
    if (this.over) return '';
    if (this.#stuck) return `The run ended while waiting for a promise that never settles${where}\n`;
    return this.#asserted || this.#failed > 0 ? '' : 'The test made no assertion.\n';
  }
}
