import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { run } from '../testing/run.ts';
import { rewriteAsserts } from './asserts.ts';

test.each([
  '# assert a == b',
  "text = 'assert a == b'",
  'text = """\nassert a == b\n"""',
  `text = f"{names["a"]}; assert a == b"`,
  "text = r'\\'; assert a == b'",
  'asserted = a == b',
])('%j has no assert', (source) => {
  expect(rewriteAsserts(source).source).toBe(source);
});

test('only a call at the margin counts as a test that has run', () => {
  expect(rewriteAsserts('def test_a(): pass\ntest_a()\nif x:\n    test_b()\n"""\ntest_c()\n"""').called).toEqual([
    'test_a',
  ]);
});

const { expression } = fc.letrec((tie) => ({
  atom: fc.oneof(
    { depthSize: 'small' },
    fc.constantFrom('0', '1', '1.e0', "'a, == b'", '()', '[1, 0]', `f"{1:#x}{{'{"=="!r}"`, `f"{1:'>3}"`, "'''\n#'''"),
    tie('expression').map((inner) => `(${inner} # == \n)`),
    tie('expression').map((inner) => `(${inner},)`),
    tie('expression').map((inner) => `(x := ${inner})`),
    tie('expression').map((inner) => `(${inner} for _ in [0]).__next__()`),
  ),
  expression: fc
    .tuple(
      fc.constantFrom('', '', 'not '),
      tie('atom'),
      fc.array(
        fc.tuple(
          fc.constantFrom('==', '!=', '<=', '>', 'in', 'not in', 'not \\\n in', 'and', 'or', '<<', '*', 'if 0 else'),
          tie('atom'),
        ),
        { maxLength: 2 },
      ),
    )
    .map((parts) => parts.flat(2).join(' ')),
}));

test('a rewritten assert holds, fails or raises just as its expression does, and keeps its lines', async () => {
  const conditions = await fc.sample(
    expression.filter(({ length }) => length < 80),
    { seed: 1, numRuns: 200 },
  );
  const cases = conditions.map(
    (condition, i) => `def asserts(): assert ${condition}, 1; return True
def decides(): return bool(${condition})
assert outcome(asserts) == outcome(decides), ${i}\n`,
  );
  const source = `def outcome(action):
    try: return action()
    except AssertionError: return False
    except Exception as error: return type(error)
${cases.join('')}`;
  expect(rewriteAsserts(source).source.split('\n')).toHaveLength(source.split('\n').length);
  expect(await run('f = 1', source, { fuel: 2e8 })).toMatchObject({ outcome: 'pass', output: '' });
});

test('any text is rewritten without an error', async () => {
  const piece = fc.constantFrom('assert ', 'f"', '"', "'", '{', '}', '(', ')', '\\', '\n', '#', ',', '==', '\ud800');
  await fc.assert(
    fc.property(fc.string({ unit: piece, maxLength: 40 }), (source) => {
      expect(rewriteAsserts(source).source.length).toBeGreaterThanOrEqual(source.length);
    }),
    { seed: 1, numRuns: 500 },
  );
  expect(rewriteAsserts('f"{'.repeat(50_000)).called).toEqual([]);
});
