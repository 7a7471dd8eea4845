import { inspect } from './inspect.ts';
import { isObject } from './kinds.ts';

const MAX_MESSAGE = 2500;
const MAX_FRAMES = 3;

/** Where an error was made, innermost first, as `file:line`. The preludes' own frames have no line, and are left out. */
export function framesOf(error: Error): string[] {
  const frames: string[] = [];
  for (const line of String(error.stack).slice(0, 2000).split('\n')) {
    const frame = /([^\s(]+:[1-9]\d*):\d+\)?$/.exec(line)?.[1];
    if (frame && !/^(native|petri|<null>):/.test(frame) && !frames.includes(frame)) frames.push(frame);
  }
  return frames;
}

/** Anything that was thrown, for a person or a model to read. It never throws. */
export function describeError(error: unknown, details: (error: Error) => string[] = () => []): string {
  try {
    if (!isObject(error) || !(error instanceof Error)) return `Thrown: ${inspect(error)}`;
    const places = framesOf(error)
      .slice(0, MAX_FRAMES)
      .map((frame) => `at ${frame}`);
    return [`${error.name}: ${error.message}`.slice(0, MAX_MESSAGE), ...details(error), ...places].join('\n  ');
  } catch {
    return 'Thrown: an error that cannot be shown';
  }
}

export const importError = (message: string): Error => new Error(message);
