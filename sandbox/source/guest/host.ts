// The code under guest/ runs inside QuickJS. This file is all that it and the host agree on.

/** What a prelude tells the host. Each signal carries one string, and some get one back. */
export type Signal =
  | ('builtin' | 'clock' | 'seed' | 'log' | 'uncaught')
  | ('registered' | 'started' | 'finished' | 'failure' | 'asserted' | 'waiting' | 'ended' | 'unsupported')
  | ('skipped' | 'resolve' | 'load' | 'hash')
  | ('complete' | 'turn' | 'draft' | 'test' | 'budget' | 'event' | 'solved')
  | ('list' | 'read' | 'write' | 'remove');

/** What the host calls on a prelude. */
export type GuestEntry =
  | ('offerBuiltins' | 'lockDown' | 'nextTimer' | 'uncaught' | 'importError')
  | ('open' | 'prepareScript' | 'runScript' | 'runModule' | 'runJest' | 'define')
  | ('load' | 'solve' | 'answer');

/** The host's answer to a request that it does not admit, or that the provider refused. */
export interface Refusal {
  name: 'BudgetExceededError' | 'RequestTooLongError' | 'TypeError';
  message: string;
}

/** What the host's wrapper of a module test imports. */
export const HELPERS_MODULE = 'petri:helpers';

/** Modules that a solution may import too. */
export const SHARED_MODULES = ['node:buffer', 'node:crypto', 'node:timers/promises', 'node:url', 'node:util'] as const;

export const BUILTIN_MODULES = [
  HELPERS_MODULE,
  'node:assert',
  'node:assert/strict',
  'node:test',
  ...SHARED_MODULES,
] as const;

export const JEST_MODULES = ['@jest/globals', 'vitest'] as const;

/** They are parameters of a test file's wrapper and not true globals, so a solution cannot reach them. */
export const JEST_GLOBALS = [
  ...(['describe', 'fdescribe', 'xdescribe', 'suite', 'test', 'xtest', 'it', 'fit', 'xit'] as const),
  ...(['beforeAll', 'afterAll', 'beforeEach', 'afterEach', 'expect', 'jest', 'vi'] as const),
];

export const HASHES = ['md5', 'sha1', 'sha224', 'sha256', 'sha384', 'sha512'] as const;

/** The host's answer to an import. */
export type Resolved = { name: string } | { refusal: string };

/** The parameter of the function that the build wraps a prelude in. No other code can name it. */
declare const host: {
  (signal: Signal, text: string): string | undefined;
  (value: object): number;
};

export const send = (signal: Signal, text = ''): string | undefined => host(signal, text.toWellFormed());

/** QuickJS's own number for an object's class, which no prototype or tag can fake. */
export const classIdOf = (value: object): number => host(value);
