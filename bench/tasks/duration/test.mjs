import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseDuration } from './solution.mjs';

test('adds parts', () => assert.equal(parseDuration('1h30m'), 5400000));
test('tells ms from m', () => assert.equal(parseDuration('2s 250ms'), 2250));
test('takes a fraction', () => assert.equal(parseDuration('1.5d'), 129600000));
test('rounds the total', () => assert.equal(parseDuration('1.6ms'), 2));
test('takes zero, with spaces around', () => assert.equal(parseDuration(' 0s '), 0));
test('refuses units out of order', () => assert.equal(parseDuration('30m1h'), null));
test('refuses a repeated unit', () => assert.equal(parseDuration('1m 1m'), null));
test('refuses a bare number', () => assert.equal(parseDuration('1m30'), null));
test('refuses a sign', () => assert.equal(parseDuration('-5s'), null));
test('refuses a space inside a part', () => assert.equal(parseDuration('5 s'), null));
test('refuses the empty string', () => assert.equal(parseDuration(''), null));
