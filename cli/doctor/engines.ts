// Runs the engines on the server, and then tries the limits that a platform may put on them.
import type { CallResult, SandboxCalls } from '../../client/doctor.ts';
import { type Finding, fail, ok, skipped } from '../../schema/doctor.ts';
import type { ErrorCode } from '../../schema/errors.ts';
import { oneLine } from '../../schema/text.ts';
import { PINS, type Pin } from './pins.ts';
import { PROBES } from './probes.ts';

/** `code` gives a failure its exit code, where that is not the one for `environment`. */
export type CodedFinding = Finding & { code?: ErrorCode };

export type MakeCalls = (request: SandboxCalls) => Promise<CallResult[]>;

const nameOf = ({ engine, probe }: Pin): string => `engine${engine}-${probe}`;

const ON_DENO = 'Or host on Deno, which has no such limit.';

function remedyFor({ probe }: Pin): string {
  if (probe.endsWith('-memory'))
    return `A task that uses this much memory would stall its check. Keep such tasks off this host. ${ON_DENO}`;
  if (probe === 'python') return 'Check [assets] in wrangler.toml, which holds CPython. Build and deploy again.';
  return 'Check [[worker_loaders]] in wrangler.toml, and that your plan has Worker Loaders. Build and deploy again.';
}

/** Makes the calls of these probes in one request, and compares each result with its pin. */
async function run(
  makeCalls: MakeCalls,
  check: string,
  pins: readonly Pin[],
  { together = false, passed, remedy }: { together?: boolean; passed: string; remedy: string },
): Promise<CodedFinding> {
  const calls = pins.flatMap(({ engine, probe }) => PROBES[probe](engine));
  const started = performance.now();
  const answers = await makeCalls({ calls, together });
  for (const [i, pinned] of pins.flatMap(({ results }) => results).entries()) {
    const answer = answers[i] ?? { error: 'It got no answer.' };
    const call = calls.length > 1 ? `Call ${i + 1} of ${calls.length}` : 'It';
    if ('error' in answer) return fail(check, `${call} failed: ${oneLine(answer.error, 300)}`, remedy);
    if (answer.result === pinned) continue;
    const detail = `${call} gave "${oneLine(answer.result, 200)}", and not "${oneLine(pinned, 200)}".`;
    const rebuild = 'No verifier would agree with this host. Build from a clean checkout, and deploy again.';
    return { ...fail(check, detail, rebuild), code: 'integrity' };
  }
  return ok(check, `${passed}, in ${Math.round(performance.now() - started)} ms.`);
}

export class EngineChecks {
  readonly #makeCalls: MakeCalls;
  readonly #engines: readonly number[];
  readonly #passed = new Set<Pin>();

  /** `engines` are those that the server has. */
  constructor(makeCalls: MakeCalls, engines: readonly number[]) {
    this.#makeCalls = makeCalls;
    this.#engines = engines;
  }

  #passing(probe: string, engine?: number): Pin | undefined {
    return [...this.#passed].findLast((pin) => pin.probe === probe && pin.engine === (engine ?? pin.engine));
  }

  async probe(pin: Pin): Promise<CodedFinding> {
    const check = nameOf(pin);
    if (!this.#engines.includes(pin.engine))
      return skipped(check, `The server has no engine ${pin.engine}.`, 'Upgrade the server.');
    const plain = pin.probe.replace(/-memory$/, '');
    const fills = plain !== pin.probe;
    if (fills && !this.#passing(plain, pin.engine))
      return skipped(check, `It needs engine${pin.engine}-${plain}.`, 'Mend that first.');
    const passed = fills ? 'Its isolate held VMs that were full' : 'The pinned result';
    const finding = await run(this.#makeCalls, check, [pin], { passed, remedy: remedyFor(pin) });
    if (finding.status === 'ok') this.#passed.add(pin);
    return finding;
  }

  /** The typechecker has no WebAssembly, and the runner gets its own as a compiled module. */
  compiledModule(): Finding {
    const check = 'compiled-module';
    if (this.#passing('javascript') ?? this.#passing('harness'))
      return ok(check, 'The loader takes a compiled WebAssembly.Module.');
    if (!this.#passing('typecheck')) return skipped(check, 'No loaded worker ran.', 'Mend the engines first.');
    const remedy = `Pass the .wasm files as bytes in worker/runtime/cloudflare/sandbox.ts, as Python's are. ${ON_DENO}`;
    return fail(check, 'The loader runs the typechecker, and no worker with a compiled WebAssembly.Module.', remedy);
  }

  /** Cloudflare allows a request 32 worker invocations, and does not say whether loaded workers count. */
  async manyCalls(): Promise<CodedFinding> {
    const check = 'many-calls';
    const pin = this.#passing('javascript');
    if (!pin) return skipped(check, 'It needs JavaScript to run.', 'Mend the engines first.');
    return run(this.#makeCalls, check, Array(100).fill(pin), {
      passed: 'One request made 100 calls of a loaded worker',
      remedy: `A check makes more calls than this platform allows a request. Ask for a higher limit. ${ON_DENO}`,
    });
  }

  async fourAtOnce(): Promise<CodedFinding> {
    const check = 'four-at-once';
    const pins = ['typecheck', 'javascript-memory', 'jest-memory', 'python-memory'].flatMap(
      (probe) => this.#passing(probe) ?? [],
    );
    if (pins.length < 4) return skipped(check, 'It needs each of the four to run alone.', 'Mend the engines first.');
    return run(this.#makeCalls, check, pins, {
      together: true,
      passed: 'One request ran the typechecker and three full sandboxes at once',
      remedy: `A tree that mixes JavaScript, Jest and Python may stall. Give each its own tree. ${ON_DENO}`,
    });
  }
}

export function unpinnedEngines(engines: readonly number[]): Finding[] {
  return engines
    .filter((engine) => !PINS.some((pin) => pin.engine === engine))
    .map((engine) => skipped(`engine${engine}`, 'This build has no results pinned for it.', 'Upgrade your petri.'));
}
