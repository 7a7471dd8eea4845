import assert from 'node:assert/strict';
import { test } from 'node:test';
import { firstUnbalanced } from './solution.mjs';

test('accepts nested brackets', () => assert.equal(firstUnbalanced('f(a[0], {b})'), -1));
test('accepts an empty text', () => assert.equal(firstUnbalanced(''), -1));
test('ignores angle brackets', () => assert.equal(firstUnbalanced('a < b'), -1));
test('finds crossed brackets', () => assert.equal(firstUnbalanced('([)]'), 2));
test('finds a closer with no opener', () => assert.equal(firstUnbalanced('())'), 2));
test('finds a closer at the start', () => assert.equal(firstUnbalanced(']['), 0));
test('finds the earliest bracket left open', () => assert.equal(firstUnbalanced('a(b[c'), 1));
test('finds an open bracket at the start', () => assert.equal(firstUnbalanced('{()'), 0));
test('prefers a wrong closer to an open bracket', () => assert.equal(firstUnbalanced('((]'), 2));
