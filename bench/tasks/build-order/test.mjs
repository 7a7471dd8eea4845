import assert from 'node:assert/strict';
import { test } from 'node:test';
import { buildOrder } from './solution.mjs';

test('follows a chain', () => assert.deepEqual(buildOrder({ app: ['lib'], lib: ['zip'] }), ['zip', 'lib', 'app']));
test('takes the first ready name at each step', () =>
  assert.deepEqual(buildOrder({ c: [], b: ['a'], a: [] }), ['a', 'b', 'c']));
test('finds a cycle', () => assert.equal(buildOrder({ a: ['b'], b: ['a'], c: [] }), null));
test('builds a shared dependency once', () =>
  assert.deepEqual(buildOrder({ a: ['b', 'c'], b: ['d'], c: ['d'] }), ['d', 'b', 'c', 'a']));
test('does not go depth first', () => assert.deepEqual(buildOrder({ a: ['z'], b: [] }), ['b', 'z', 'a']));
test('puts capitals first', () => assert.deepEqual(buildOrder({ a: [], B: [] }), ['B', 'a']));
test('takes a repeated dependency', () => assert.deepEqual(buildOrder({ a: ['b', 'b'] }), ['b', 'a']));
test('takes an inherited name', () => assert.deepEqual(buildOrder({ a: ['constructor'] }), ['constructor', 'a']));
test('finds a target that needs itself', () => assert.equal(buildOrder({ a: ['a'] }), null));
test('gives nothing for nothing', () => assert.deepEqual(buildOrder({}), []));
