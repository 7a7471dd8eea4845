import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseRoman } from './solution.mjs';

test('adds letters', () => assert.equal(parseRoman('XXVII'), 27));
test('subtracts in pairs', () => assert.equal(parseRoman('MCMXCIV'), 1994));
test('reads the smallest', () => assert.equal(parseRoman('I'), 1));
test('reads the largest', () => assert.equal(parseRoman('MMMCMXCIX'), 3999));
test('refuses four in a row', () => assert.equal(parseRoman('IIII'), null));
test('refuses an odd pair', () => assert.equal(parseRoman('IC'), null));
test('refuses a repeated five', () => assert.equal(parseRoman('VV'), null));
test('refuses a unit after nine', () => assert.equal(parseRoman('IXI'), null));
test('refuses lower case', () => assert.equal(parseRoman('xiv'), null));
test('refuses the empty string', () => assert.equal(parseRoman(''), null));
