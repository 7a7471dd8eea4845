import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { freeNames, pythonImports, topLevelStatements } from './python.ts';

const STATEMENTS = [
  'import a',
  'x = [\n1,\n]',
  '(a, b) = (\n1, 2)',
  'y = 1 + \\\n2',
  's = """\ndef inside(): (\n"""',
  "t = '# \\' (' + r'\\\\'",
  '@cache\n@other(1)\ndef f(a,\nb):\n\n    # (\n    return 1',
  'try:\n\tpass\nexcept E:\n\tpass\nelse:\n\tpass',
  'class C:\n# at the margin\n    x = 1',
];

it('finds the statements that a program was made of, whatever is between them', async () => {
  const parts = fc.array(
    fc.tuple(fc.constantFrom(...STATEMENTS), fc.constantFrom('\n', '\n\n', "\n# it's (\n", '  \n')),
  );
  await fc.assert(
    fc.property(parts, (pairs) => {
      expect(topLevelStatements(pairs.flat().join('')).map(({ text }) => text)).toEqual(pairs.map(([text]) => text));
    }),
  );
});

it('tells the names that code reads from those that it binds, attributes and keywords of calls', () => {
  const names = freeNames('kept = f(a.b, key=c)\nassert g([i for i in d], lambda v: v, "h") == kept # e');
  expect(names.filter((name) => name.length === 1)).toEqual(['f', 'a', 'c', 'g', 'd']);
});

it('lists imports at any depth, and none from a string', () => {
  const source = 'import a.b as c, d\ndef f():\n  from . import e\n  from g import (h,\n i as j)\n"""\nimport k\n"""';
  expect(pythonImports(source)).toEqual(['a.b', 'd', '.', '.e', 'g', 'g.h', 'g.i']);
});
