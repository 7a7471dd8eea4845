import { expect, test } from 'vitest';
import { percentage, pValue } from './command.ts';

test('an option takes percent or points, and a bare whole number means what the JSON does', () => {
  const given = ['80%', '62.5%', '2pt', '-0.5 points', '8000', '500bp', '0'];
  expect(given.map(percentage(-10_000))).toEqual([8000, 6250, 200, -50, 8000, 500, 0]);
  expect(['0.05', '1.0', '500'].map(pValue)).toEqual([500, 10_000, 500]);
  for (const text of ['0.8', '101%', '-1%', '%', '']) expect(() => percentage(0)(text), text).toThrow('such as 80%');
  for (const text of ['0.0', '1.5', 'x.y']) expect(() => pValue(text), text).toThrow('from 0.0001 to 1.0');
});
