import { type Command, InvalidArgumentError } from 'commander';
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

export const ID_HELP = 'a version: any unique start of its id, its number such as n003, root or head';

export const examples = (...commands: string[]): string =>
  `\nExamples:\n${commands.map((command) => `  ${command}`).join('\n')}`;
