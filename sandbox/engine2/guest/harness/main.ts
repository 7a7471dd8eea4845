import type { HarnessContext } from '../../../../harness/contract.ts';
import { ENGINE_LIMITS } from '../../limits.ts';
import { type Refusal, type Signal, send } from '../host.ts';
import { describeError } from '../world/errors.ts';
import { installGlobals } from '../world/globals.ts';
import { inspect } from '../world/inspect.ts';
import { lockIntrinsics } from '../world/lockdown.ts';
import { random } from '../world/random.ts';
import { readDraft, readRequest, readSolution } from './shapes.ts';

export { importError } from '../world/errors.ts';
export { nextTimer } from '../world/timers.ts';

interface Harness {
  solve?: unknown;
}

/** The host answers requests in the order that it admitted them. */
const waiting: ((json: string) => void)[] = [];
let traceFull = false;
let harness: Promise<Harness>;

function sendJson(signal: Signal, what: string, value: object): string | undefined {
  const json = JSON.stringify(value);
  const { requestBytes } = ENGINE_LIMITS;
  if (json.length > requestBytes)
    throw new TypeError(`The ${what} is too large: over ${requestBytes} characters as JSON.`);
  return send(signal, json);
}

function ask<T>(signal: Signal, read: () => object): Promise<T> {
  return new Promise((resolve) => {
    const refused = sendJson(signal, 'request', read());
    if (refused !== undefined) {
      const { name, message }: Refusal = JSON.parse(refused);
      throw name === 'TypeError' ? new TypeError(message) : Object.assign(new Error(message), { name });
    }
    waiting.push((json) => resolve(JSON.parse(json)));
  });
}

/** Logging never throws: what JSON cannot hold is logged as the text that describes it. */
function toJson(data: unknown): string {
  try {
    return JSON.stringify(data instanceof Error ? describeError(data) : data) ?? JSON.stringify(inspect(data));
  } catch {
    return JSON.stringify(inspect(data));
  }
}

const context: HarnessContext = {
  model: { complete: (request) => ask('complete', () => readRequest(request)) },
  sandbox: { run: (request) => ask('check', () => readDraft(request)) },
  budget: { state: () => JSON.parse(send('budget') ?? '') },
  log: {
    event(kind, data) {
      if (traceFull) return;
      const name = String(kind).slice(0, 200).toWellFormed();
      traceFull =
        send('event', JSON.stringify(data === undefined ? [name] : [name, toJson(data).slice(0, 4096)])) === 'full';
    },
  },
  rng: random,
};

export function offerBuiltins(): void {}

export function lockDown(): void {
  installGlobals();
  lockIntrinsics([]);
}

export function uncaught(error: unknown): void {
  send('uncaught', describeError(error));
}

export function load(importing: Promise<Harness>): void {
  harness = importing;
}

export async function solve(task: string): Promise<void> {
  try {
    const { solve } = await harness;
    if (typeof solve !== 'function') throw new TypeError('harness/index.ts does not export a function called solve.');
    sendJson('solved', 'solution', readSolution(await solve(JSON.parse(task), context)));
  } catch (error) {
    uncaught(error);
  }
}

export function answer(json: string): void {
  waiting.shift()?.(json);
}
