import assert from 'node:assert/strict';
import { test } from 'node:test';
import { allocate } from './solution.mjs';

test('shares exactly', () => assert.deepEqual(allocate(100, [1, 3]), [25, 75]));
test('gives a tie to the earlier share', () => assert.deepEqual(allocate(100, [1, 1, 1]), [34, 33, 33]));
test('favours the largest remainder', () => assert.deepEqual(allocate(10, [4, 2, 1]), [6, 3, 1]));
test('favours a small share that lost more', () => assert.deepEqual(allocate(7, [5, 3, 1]), [4, 2, 1]));
test('gives a zero weight nothing', () => assert.deepEqual(allocate(5, [0, 1, 1]), [0, 3, 2]));
test('shares nothing', () => assert.deepEqual(allocate(0, [2, 3]), [0, 0]));
test('mirrors a negative total', () => assert.deepEqual(allocate(-100, [1, 1, 1]), [-34, -33, -33]));
test('never gives negative zero', () => assert.deepEqual(allocate(-1, [1, 1]), [-1, 0]));
test('leaves the input alone', () => assert.deepEqual(allocate(3, Object.freeze([1, 2])), [1, 2]));
test('refuses no weights', () => assert.throws(() => allocate(1, []), RangeError));
test('refuses weights that are all zero', () => assert.throws(() => allocate(1, [0, 0]), RangeError));
