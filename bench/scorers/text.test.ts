import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { timeLimit } from '../../cli/local/time-limit.ts';
import { refusal, textTask, trialOf } from '../testing/task-files.ts';
import { textScorer, validateTextTasks } from './text.ts';

const score = (scorer, expected, answer, prompt) =>
  textScorer(timeLimit).score(textTask({ scorer, expected, ...(prompt && { prompt }) }), trialOf(answer));
const bp = async (...args) => (await score(...args)).scoreBp;
const SEEDED = { seed: 20, numRuns: 200 };

it.each([
  ['exact', 'Paris', '  pARIS\n', 10000],
  ['exact', 'Café', 'CAFE\u0301', 10000],
  ['exact', 'Straße', 'STRASSE', 10000],
  ['exact', 'New\u00a0York\u200b', 'New York', 10000],
  ['exact', 'Paris', 'Paris, France', 0],
  ['json', '{"born": "1815", "zip": "0150"}', '{"born": 1815, "zip": 150}', 5000],
  ['contains', 'Paris', 'It is PARIS, I think.', 10000],
  ['contains', 'a.c', 'abc', 0],
  ['regex', '^\\d{4}$', '1999\n', 10000],
  ['regex', '^yes', 'Yes', 0],
  ['regex', '/^yes/gi', 'Yes', 10000],
  ['regex', '(?i)^yes', 'Yes', 10000],
  ['regex', '^(?=.*a)\\p{L}+$', 'éa', 10000],
  ['regex', 'a\\-b', 'a-b', 10000],
])('%s scores %j against %j as %i', async (scorer, expected, answer, scoreBp) => {
  expect(await bp(scorer, expected, answer)).toBe(scoreBp);
});

it('scores a trial with a fault 0, and asks no judge', async () => {
  const trial = { ...trialOf('Paris'), fault: { outcome: 'timeout', why: 'Out of fuel.' } };
  for (const scorer of ['exact', 'judge'])
    expect(await textScorer(timeLimit).score(textTask({ scorer }), trial)).toEqual({ scoreBp: 0, why: 'Out of fuel.' });
});

describe('a pattern that is at fault', () => {
  const briefly = (work) => timeLimit(work, 100);

  it('is named when it is not valid', async () => {
    expect(await refusal(() => score('regex', '(yes', 'yes'))).toMatch(/Task 1 expects "\(yes".*not a valid pattern/);
    expect(await refusal(() => score('regex', 'yes\\Z', 'yes'))).toContain('uses \\Z');
  });

  it('is stopped and named when it backtracks without end', async () => {
    const task = textTask({ scorer: 'regex', expected: '^(a+)+$' });
    expect(await refusal(() => textScorer(briefly).score(task, trialOf(`${'a'.repeat(60)}!`)))).toMatch(
      /Task 1 has the pattern.*did not finish/,
    );
  });

  it('is found by a check, as is one that an empty answer passes', () => {
    const tasks = ['^(\\w+\\s?)+$', 'yes|', 'yes'].map((expected) =>
      textTask({ id: expected, scorer: 'regex', expected }),
    );
    expect(validateTextTasks(tasks, briefly).map(({ code }) => code)).toEqual(['slow-pattern', 'empty-passes']);
  });
});

describe('number', () => {
  it.each([
    ['42', '42'],
    ['42', 'It is 42.'],
    ['42', '42.00'],
    ['42', '6 × 7 = 42'],
    ['42', '42 (6 times 7)'],
    ['42', 'The answer is 42, since 6 times 7 is 40 and 2 more.'],
    ['42', 'The answer is 6 * 7 = 42.'],
    ['42', '**Answer:** 42\n\nI checked it 3 times.'],
    ['42', 'So $\\boxed{42}$, in 2 steps.'],
    ['42', 'She has **42** apples in 3 baskets.'],
    ['42', 'She has **42** apples.\n\nI can show all 3 steps.'],
    ['42', '42\n\nThat is 6 times 7.'],
    ['42', '1. Take 6.\n2. Multiply by 7.\n#### 42'],
    ['42', '1. Take 6.\n2. Multiply by 7 to get 42.'],
    ['42', 'Forty-two.'],
    ['42', '42 m² of CO2'],
    ['42', '42km'],
    ['1234567.5', '$1,234,567.50'],
    ['1234567.5', '1.234.567,5 €'],
    ['1234567', '1\u202f234\u202f567'],
    ['1234567', "CHF1'234'567"],
    ['1234567', '12,34,567'],
    ['1234', '\\$1{,}234'],
    ['3.5', '3,5 kg'],
    ['-5', '−5 °C'],
    ['-5', 'a loss: -$5'],
    ['-5', 'negative 5'],
    ['5', '- 5'],
    ['5', 'pages 3-5'],
    ['0.5', '.5'],
    ['0.5', '\\frac{1}{2}'],
    ['2.5', '2½'],
    ['0.5', '50%'],
    ['50', '50 percent'],
    ['50%', '0.5'],
    ['1500000', '1.5 million'],
    ['300000000', '3 × 10^8 m/s'],
    ['0.0012', '1.2e-3'],
    ['3.14', '3.14159'],
    ['0.333333333333333', '0.333'],
    ['$1,200.00', '1200'],
    ['(1,200)', '-1200'],
    ['1.2E+03', '1200'],
    ['1200-', '-1200'],
    ['$1.2M', '1,200,000'],
    ['300', '300K'],
    ['9 * 2 = 18\n#### 18', '18'],
  ])('finds %j in %j', async (expected, answer) => {
    expect(await score('number', expected, answer)).toEqual({ scoreBp: 10000 });
  });

  it.each([
    ['42', '142'],
    ['42', '-42'],
    ['42', '42.4'],
    ['42', '4,2'],
    ['42', 'It is 41, 42 or 43.'],
    ['42', 'Not 42. The answer is 24.'],
    ['42', 'one hundred and forty-two'],
    ['42', ''],
    ['0', 'I do not know.'],
    ['0.5', '0.54'],
    ['1234.54', '1234.5'],
    ['50%', '0.5%'],
    ['1000000001', '1000000002'],
    ['1234567890123456', '1234567890123457'],
    ['12345678901234567890', '12345678901234567891'],
    ['1', '1e999'],
  ])('does not find %j in %j', async (expected, answer) => {
    expect(await bp('number', expected, answer)).toBe(0);
  });

  it('passes over a number that only repeats the question', async () => {
    expect(await bp('number', '42', 'There are 42 legs on 7 ants.', 'How many legs have 7 ants?')).toBe(10000);
  });

  it('reads any sum of money, and tells it from the next cent', async () => {
    const written = (cents, locale) => new Intl.NumberFormat(locale, { minimumFractionDigits: 2 }).format(cents / 100);
    await fc.assert(
      fc.asyncProperty(
        fc.integer({ min: -1e11, max: 1e11 }),
        fc.constantFrom('en-US', 'de-DE', 'fr-FR', 'de-CH', 'en-IN', 'sv-SE'),
        async (cents, locale) => {
          const answer = `It comes to ${written(cents, locale)} in all.`;
          expect(await bp('number', String(cents / 100), answer)).toBe(10000);
          expect(await bp('number', String((cents + 1) / 100), answer)).toBe(0);
        },
      ),
      SEEDED,
    );
  });
});

describe('json', () => {
  const PERSON = { name: 'Ada', born: 1815, alive: false, spouse: null, city: 'London' };
  const json = (expected, answer) => score('json', JSON.stringify(expected), answer);

  it('gives the share of fields that match, and names the others', async () => {
    expect((await json(PERSON, '{"name": " ada"}')).scoreBp).toBe(2000);
    expect(await json(PERSON, JSON.stringify({ ...PERSON, born: '1815', extra: 1 }))).toEqual({
      scoreBp: 8000,
      why: 'born is "1815", not 1815.',
    });
  });

  it("shares a field's weight among what it holds, and counts extra items against a list", async () => {
    const expected = { id: 1, to: { city: 'Oslo', tags: ['a'] } };
    expect(await json(expected, '{"id": 1, "to": {"tags": ["a", "b"]}}')).toEqual({
      scoreBp: 6250,
      why: 'to.city is missing; to.tags has 2 items, not 1.',
    });
  });

  it.each([
    'Here it is:\n```json\n{"a": "}"}\n```\nThe {braces} are "JSON", as in {"other": 1}.',
    'First {"a": "x"}, but I mean {"a": "}"}',
    'An open { is no matter: {"a": "}"}',
    'A 5" nail {of steel}: [{"a": "}"}]',
  ])('finds the object in %j', async (answer) => {
    expect(await json({ a: '}' }, answer)).toEqual({ scoreBp: 10000 });
  });

  it('gives nothing for no JSON, or for a field that every object inherits', async () => {
    expect(await json(PERSON, '{"name": "Ada", ')).toMatchObject({
      scoreBp: 0,
      why: expect.stringContaining('no JSON'),
    });
    expect(await bp('json', '{"__proto__": {}}', '{}')).toBe(0);
  });

  it('scores any object in full against itself, and less for each field that is taken away', async () => {
    const objects = fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 3 }), { minKeys: 1, maxKeys: 6 });
    await fc.assert(
      fc.asyncProperty(objects, async (expected) => {
        const fields = Object.entries(expected);
        for (let kept = 0; kept <= fields.length; kept++) {
          const answer = `So:\n\`\`\`json\n${JSON.stringify(Object.fromEntries(fields.slice(0, kept)), null, 2)}\n\`\`\``;
          expect((await json(expected, answer)).scoreBp).toBe(Math.round((10000 * kept) / fields.length));
        }
      }),
      SEEDED,
    );
  });
});

it('gives any answer a whole score in range, with one short line of why unless it is full', async () => {
  const tasks = fc.constantFrom(
    ['exact', 'a'],
    ['contains', 'a'],
    ['regex', 'a'],
    ['number', '1'],
    ['json', '{"a":[1]}'],
  );
  const pieces = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.json(),
    fc.constantFrom('{"a":', '}', '1', ',', '\ud800', '\n'),
  );
  await fc.assert(
    fc.asyncProperty(tasks, fc.array(pieces), async ([scorer, expected], parts) => {
      const { scoreBp, why } = await score(scorer, expected, parts.join(''));
      expect(Number.isInteger(scoreBp) && scoreBp >= 0 && scoreBp <= 10000).toBe(true);
      if (scoreBp < 10000) expect(why.isWellFormed() && /^[^\p{Cc}]{1,400}$/u.test(why)).toBe(true);
    }),
    SEEDED,
  );
});
