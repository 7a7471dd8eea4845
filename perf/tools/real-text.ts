// Text that compresses as a model's replies do. Each piece is new until its source runs out, which is further on than
// any one object reaches. A real agent repeats itself more, so this errs toward larger objects.
import { globSync, readFileSync } from 'node:fs';
import { packagePath } from '../../cli/files/package.ts';

export type Pieces = (chars: number) => string;

function piecesOf(text: string): Pieces {
  let taken = 0;
  return (chars) => {
    if (taken + chars > text.length) taken = 0;
    taken += chars;
    return text.slice(taken - chars, taken).toWellFormed();
  };
}

/** Petri's manual, without the padding of its tables. */
export function prose(): Pieces {
  const pages = globSync(packagePath('docs/**/*.md')).sort();
  return piecesOf(pages.map((path) => readFileSync(path, 'utf8').replace(/([ -])\1+/g, '$1')).join('\n'));
}

/** The TypeScript compiler, past its tables of names and messages. */
export const code = (): Pieces =>
  piecesOf(readFileSync(new URL(import.meta.resolve('engine1-typescript')), 'utf8').slice(1_000_000));
