import assert from 'node:assert/strict';
import { test } from 'node:test';
import { addMonths } from './solution.mjs';

test('crosses into the next year', () => assert.equal(addMonths('2021-11-05', 3), '2022-02-05'));
test('goes back', () => assert.equal(addMonths('2021-01-15', -13), '2019-12-15'));
test('adds nothing', () => assert.equal(addMonths('2021-12-31', 0), '2021-12-31'));
test('stops at the end of a short month', () => assert.equal(addMonths('2021-03-31', 1), '2021-04-30'));
test('finds a leap day', () => assert.equal(addMonths('2023-12-31', 2), '2024-02-29'));
test('knows that 2100 is no leap year', () => assert.equal(addMonths('2100-01-30', 1), '2100-02-28'));
test('knows that 2000 is a leap year', () => assert.equal(addMonths('2000-03-31', -1), '2000-02-29'));
test('refuses a day that does not exist', () => assert.throws(() => addMonths('2021-02-29', 1), RangeError));
test('refuses a month that does not exist', () => assert.throws(() => addMonths('2021-13-01', 1), RangeError));
test('refuses another layout', () => assert.throws(() => addMonths('2021-1-5', 1), RangeError));
