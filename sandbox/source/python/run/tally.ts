import type { TestResult } from '../../../api.ts';
import { ENGINE_LIMITS } from '../../limits.ts';
import { TestTally } from '../../test/tally.ts';
import type { Halt } from '../../vm/machine.ts';
import { OUT_OF_STACK } from '../vm/machine.ts';

const { outputBytes } = ENGINE_LIMITS;

const COUNTED = ['failure', 'started', 'finished', 'asserted', 'ended', 'unsupported'] as const;

/** The host's count of one run, from what the test's interpreter signals. */
export class PythonTally {
  readonly #tally = new TestTally();
  readonly #decoder = new TextDecoder();
  #printed = '';
  #skipped = 0;
  /** Python raises an error where QuickJS traps. The outcome is the same if nothing catches it. */
  #exhausted = false;
  #firstFault: 'overflow' | 'failure' | undefined;

  print(bytes: Uint8Array): void {
    if (this.#printed.length > outputBytes) return;
    this.#printed += this.#decoder.decode(bytes.subarray(0, 4 * outputBytes), { stream: true });
  }

  hear(signal: string, text = ''): void {
    if (signal === 'started') this.#tally.hear('registered', '');
    if (signal === 'skipped') this.#skipped++;
    if (signal === 'exhausted') this.#exhausted = true;
    if (signal === 'overflow' || signal === 'failure') this.#firstFault ??= signal;
    const counted = COUNTED.find((it) => it === signal);
    if (counted) this.#tally.hear(counted, text);
  }

  overflowed(halt: Halt | undefined): boolean {
    return this.#firstFault === undefined ? halt === OUT_OF_STACK : this.#firstFault === 'overflow';
  }

  /** Ends the count. */
  result(halt: Halt | undefined, fuel: number): TestResult {
    if (this.#printed) this.#tally.hear('log', this.#printed);
    const result = this.#tally.result(halt, fuel);
    const crashed = this.#exhausted && result.outcome === 'fail' && result.unsupported === undefined;
    return { ...result, ...(crashed && { outcome: 'crash' }), ...(this.#skipped > 0 && { skipped: this.#skipped }) };
  }
}
