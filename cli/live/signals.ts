import { constants } from 'node:os';
import type { LiveModel } from '../../model/model.ts';
import { PetriError } from '../../schema/errors.ts';
import { plural } from '../../schema/words.ts';
import { note } from '../print/output.ts';

/** One Ctrl-C arrives twice under `npm run`: from the terminal, and again from the parent. */
const ECHO_MS = 500;

function hold(signal: 'SIGINT' | 'SIGTERM', live: LiveModel, parting: string | undefined): () => void {
  const others = process.listeners(signal);
  let first: number | undefined;
  const exit = (): never => {
    for (const listener of others) listener(signal);
    process.exit(128 + constants.signals[signal]);
  };
  const onSignal = (): void => {
    if (first !== undefined) {
      if (Date.now() - first > ECHO_MS) exit();
      return;
    }
    first = Date.now();
    const calls = live.callsUnderWay;
    if (calls > 0)
      note(
        `Waiting ${parting ? 'for' : 'to save'} ${plural(calls, 'reply', 'replies')} under way. Ctrl-C again gives up on that.`,
        'yellow',
      );
    live.halt(new PetriError('interrupted', 'Interrupted.')).then(() => {
      note(parting ?? 'Every reply so far is saved. Run this again to go on.');
      exit();
    });
  };
  process.on(signal, onSignal);
  for (const listener of others) process.off(signal, listener);
  return () => {
    for (const listener of others) process.on(signal, listener);
    process.off(signal, onSignal);
  };
}

/**
 * A call under way is billed whether or not anyone reads it, so during `work` a signal waits for those calls. `parting`
 * says what is kept, where that is not every reply.
 */
export async function finishingCalls<T>(live: LiveModel, work: () => Promise<T>, parting?: string): Promise<T> {
  const releases = [hold('SIGINT', live, parting), hold('SIGTERM', live, parting)];
  try {
    return await work();
  } finally {
    for (const release of releases) release();
  }
}
