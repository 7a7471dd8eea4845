import { type Command, InvalidArgumentError } from 'commander';
import { percent } from '../../schema/words.ts';
import { warn } from '../print/output.ts';
import { type GlobalOptions, Session } from './session.ts';

/** Wraps a command's action, giving it a session before commander's own arguments and closing that afterwards. */
export function withSession<Args extends unknown[]>(
  action: (session: Session, ...args: Args) => Promise<void>,
): (this: Command, ...args: Args) => Promise<void> {
  return async function (...args) {
    const session = new Session(this.optsWithGlobals<GlobalOptions>());
    try {
      await action(session, ...args);
    } finally {
      await session.close();
    }
  };
}

/** Parses an option that is a whole number. */
export function integer(min: number, max = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    const value = /^[+-]?\d[\d_]*(bp)?$/.test(text) ? Number(text.replace(/_|bp$/g, '')) : Number.NaN;
    if (value >= min && value <= max) return value;
    throw new InvalidArgumentError(
      `It must be a whole number ${max === Number.MAX_SAFE_INTEGER ? `of ${min} or more` : `from ${min} to ${max}`}.`,
    );
  };
}

/** Parses an option that is a score or a distance between scores, such as 80% or 2.5pt, to basis points. */
export function percentage(minBp: number): (text: string) => number {
  return (text) => {
    const [, figure] = /^([+-]?\d*\.?\d+) ?(?:%|pts?|points?)$/.exec(text) ?? [];
    const isWhole = /^[+-]?\d[\d_]*(bp)?$/.test(text);
    const bp = isWhole ? Number(text.replace(/_|bp$/g, '')) : Math.round(100 * Number(figure));
    if (!(bp >= minBp && bp <= 10_000))
      throw new InvalidArgumentError(`It must be from ${percent(minBp)} to 100%, with its unit, such as 80% or 2.5pt.`);
    if (/\d$/.test(text) && bp !== 0 && Math.abs(bp) <= 100)
      warn(`${text} with no unit counts hundredths, so it is ${percent(bp)}. Write ${text}% if you meant that.`);
    return bp;
  };
}

/** Parses an option that is a p-value, such as 0.05, to basis points. A whole number is in them already. */
export function pValue(text: string): number {
  if (!text.includes('.')) return integer(1, 10_000)(text);
  const bp = Math.round(10_000 * Number(text));
  if (bp >= 1 && bp <= 10_000) return bp;
  throw new InvalidArgumentError('It must be from 0.0001 to 1.0.');
}

export const ID_HELP = 'a version: any unique start of its id, its number such as n003, root or head';

export const examples = (...commands: string[]): string =>
  `\nExamples:\n${commands.map((command) => `  ${command}`).join('\n')}`;
