import assert from 'node:assert/strict';
import { test } from 'node:test';
import { mergePatch } from './solution.mjs';

test('sets and removes keys', () => assert.deepEqual(mergePatch({ a: 1, b: 2 }, { b: null, c: 3 }), { a: 1, c: 3 }));
test('merges nested objects', () =>
  assert.deepEqual(mergePatch({ a: { x: 1 } }, { a: { y: 2 } }), { a: { x: 1, y: 2 } }));
test('replaces an array', () => assert.deepEqual(mergePatch({ a: [1, 2] }, { a: [null] }), { a: [null] }));
test('replaces the whole target', () => assert.equal(mergePatch({ a: 1 }, 'text'), 'text'));
test('gives null for a null patch', () => assert.equal(mergePatch({ a: 1 }, null), null));
test('starts afresh on an array', () => assert.deepEqual(mergePatch([1, 2], { a: 1 }), { a: 1 }));
test('drops nulls from a new object', () => assert.deepEqual(mergePatch({}, { a: { b: null } }), { a: {} }));
test('keeps a null in the target', () => assert.deepEqual(mergePatch({ a: null }, { b: 1 }), { a: null, b: 1 }));
test('keeps falsy values', () =>
  assert.deepEqual(mergePatch({ a: 1 }, { a: 0, b: false, c: '' }), { a: 0, b: false, c: '' }));
test('leaves its arguments alone', () =>
  assert.deepEqual(mergePatch(Object.freeze({ a: 1 }), Object.freeze({ a: 2 })), { a: 2 }));
