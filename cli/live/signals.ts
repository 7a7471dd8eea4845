import { constants } from 'node:os';
import type { LiveModel } from '../../model/model.ts';
import { PetriError } from '../../schema/errors.ts';
import { plural } from '../../schema/words.ts';
import { hasListener, note } from '../print/output.ts';

/** One Ctrl-C arrives twice under `npm run`: from the terminal, and again from the parent. */
const ECHO_MS = 500;

/** Work that is kept by the trial, and not by the reply. */
export interface Trials {
  underWay: number;
  /** Starts no more, and waits for those under way. */
  close(reason: Error): Promise<void>;
}

function hold(signal: 'SIGINT' | 'SIGTERM', live: LiveModel, trials?: () => Trials | undefined): () => void {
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
    const reason = new PetriError('interrupted', 'Interrupted.');
    const gate = trials?.();
    const [count, one, many] = gate ? [gate.underWay, 'trial', 'trials'] : [live.callsUnderWay, 'reply', 'replies'];
    if (count > 0)
      note(`Waiting to save ${plural(count, one, many)} under way. Ctrl-C again gives up on that.`, 'yellow');
    (gate?.close(reason).then(() => live.halt(reason)) ?? live.halt(reason)).then(() => {
      note(`Every ${one} so far is saved. Run this again to go on.`);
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
 * A call under way is billed whether or not anyone reads it, so during `work` a signal waits for those calls. If
 * `trials` gives any, it waits for those.
 */
export async function finishingCalls<T>(
  live: LiveModel,
  work: () => Promise<T>,
  trials?: () => Trials | undefined,
): Promise<T> {
  // A program's signals are its own.
  if (hasListener()) return work();
  const releases = [hold('SIGINT', live, trials), hold('SIGTERM', live, trials)];
  try {
    return await work();
  } finally {
    for (const release of releases) release();
  }
}
