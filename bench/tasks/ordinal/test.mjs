import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ordinal } from './solution.mjs';

test('one takes st', () => assert.equal(ordinal(1), '1st'));
test('twenty-two takes nd', () => assert.equal(ordinal(22), '22nd'));
test('three takes rd', () => assert.equal(ordinal(103), '103rd'));
test('zero takes th', () => assert.equal(ordinal(0), '0th'));
test('nine takes th', () => assert.equal(ordinal(49), '49th'));
test('eleven takes th', () => assert.equal(ordinal(11), '11th'));
test('the teens of every hundred take th', () => assert.equal(ordinal(113), '113th'));
test('a negative number keeps its sign', () => assert.equal(ordinal(-21), '-21st'));
test('refuses a fraction', () => assert.throws(() => ordinal(1.5), TypeError));
test('refuses a string', () => assert.throws(() => ordinal('1'), TypeError));
