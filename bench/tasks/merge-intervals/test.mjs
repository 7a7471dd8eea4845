import assert from 'node:assert/strict';
import { test } from 'node:test';
import { mergeIntervals } from './solution.mjs';

test('merges an overlap', () => assert.deepEqual(mergeIntervals([[1, 3], [2, 6], [8, 9]]), [[1, 6], [8, 9]]));
test('merges a shared end point', () => assert.deepEqual(mergeIntervals([[1, 2], [2, 3]]), [[1, 3]]));
test('keeps neighbours apart', () => assert.deepEqual(mergeIntervals([[1, 2], [3, 4]]), [[1, 2], [3, 4]]));
test('swallows an inner interval', () => assert.deepEqual(mergeIntervals([[1, 9], [2, 3]]), [[1, 9]]));
test('sorts by number', () => assert.deepEqual(mergeIntervals([[10, 11], [2, 3]]), [[2, 3], [10, 11]]));
test('takes negatives and fractions', () => assert.deepEqual(mergeIntervals([[-1.5, 0], [-3, -1]]), [[-3, 0]]));
test('keeps a single point', () => assert.deepEqual(mergeIntervals([[5, 5]]), [[5, 5]]));
test('gives nothing for nothing', () => assert.deepEqual(mergeIntervals([]), []));
test('leaves the input alone', () =>
  assert.deepEqual(mergeIntervals(Object.freeze([[2, 5], [1, 3]].map(Object.freeze))), [[1, 5]]));
