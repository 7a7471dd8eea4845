import type { HarnessContext } from '../../../../harness/contract.ts';
import { send } from '../host.ts';
import { describeError } from '../world/errors.ts';
import { installGlobals } from '../world/globals.ts';
import { inspect } from '../world/inspect.ts';
import { lockIntrinsics } from '../world/lockdown.ts';
import { random } from '../world/random.ts';
import { ask, sendJson } from './ask.ts';
import { openChat } from './chat.ts';
import { readDraft, readRequest, readSolution } from './shapes.ts';
import type { ModelAnswer } from './wire.ts';
import { workspace } from './workspace.ts';

export { importError } from '../world/errors.ts';
export { nextTimer } from '../world/timers.ts';
export { answer } from './ask.ts';

interface Harness {
  solve?: unknown;
}

let traceFull = false;
let harness: Promise<Harness>;

/** Logging never throws: what JSON cannot hold is logged as the text that describes it. */
function toJson(data: unknown): string {
  try {
    return JSON.stringify(data instanceof Error ? describeError(data) : data) ?? JSON.stringify(inspect(data));
  } catch {
    return JSON.stringify(inspect(data));
  }
}

const context: HarnessContext = {
  model: {
    async complete(request) {
      const { text, stopReason, inputTokens, outputTokens } = await ask<ModelAnswer>('complete', () =>
        readRequest(request),
      );
      return { text, stopReason, inputTokens, outputTokens };
    },
    chat: openChat,
  },
  workspace,
  sandbox: { run: (request) => ask('draft', () => readDraft(request)) },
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
