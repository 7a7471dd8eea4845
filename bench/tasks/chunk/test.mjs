import assert from 'node:assert/strict';
import { test } from 'node:test';
import { chunk } from './solution.mjs';

test('splits evenly', () => assert.deepEqual(chunk([1, 2, 3, 4], 2), [[1, 2], [3, 4]]));
test('keeps a short last chunk', () => assert.deepEqual(chunk([1, 2, 3, 4, 5], 3), [[1, 2, 3], [4, 5]]));
test('gives no chunks for an empty list', () => assert.deepEqual(chunk([], 3), []));
test('gives one chunk when the size is large', () => assert.deepEqual(chunk(['a', 'b'], 9), [['a', 'b']]));
test('keeps nested arrays whole', () => assert.deepEqual(chunk([[1], [2, 3]], 1), [[[1]], [[2, 3]]]));
test('leaves the input alone', () => assert.deepEqual(chunk(Object.freeze([1, 2, 3]), 2), [[1, 2], [3]]));
test('refuses zero', () => assert.throws(() => chunk([], 0), RangeError));
test('refuses a negative size', () => assert.throws(() => chunk([1], -1), RangeError));
test('refuses a fraction', () => assert.throws(() => chunk([1, 2, 3], 1.5), RangeError));
