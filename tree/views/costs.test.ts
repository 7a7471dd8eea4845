import { expect, it } from 'vitest';
import { dollars, modelLines } from './costs.ts';

it('shows a cost of any size in dollars, and never a small one as nothing', () => {
  expect([0, 1, 4_216_000, 250_000_000, 1_234_500_000_000].map(dollars)).toEqual([
    '$0',
    '$0.000000001',
    '$0.00422',
    '$0.25',
    '$1,234.50',
  ]);
});

it('lists each model once, with its roles and its price', () => {
  const models = [
    { role: 'cheap', model: 'small' },
    { role: 'judge', model: 'big' },
  ];
  const prices = [
    { model: 'small', input: 75, output: 300 },
    { model: 'big', input: 3000, output: 15_000 },
  ];
  expect(modelLines({ model: 'big', models, prices })).toEqual([
    'default, role judge: big, $3 in and $15 out for a million tokens',
    'role cheap: small, $0.075 in and $0.3 out for a million tokens',
  ]);
  expect(modelLines({ model: 'big' })).toEqual([]);
});
