import assert from 'node:assert/strict';
import { test } from 'node:test';
import { decode, encode } from './solution.mjs';

test('encodes runs', () => assert.equal(encode('aaabcc'), '3ab2c'));
test('leaves single characters alone', () => assert.equal(encode('abc'), 'abc'));
test('tells cases apart', () => assert.equal(encode('aaAA'), '2a2A'));
test('encodes spaces and line ends', () => assert.equal(encode('  \n\n\n'), '2 3\n'));
test('encodes code points', () => assert.equal(encode('😀😀😀'), '3😀'));
test('encodes nothing', () => assert.equal(encode(''), ''));
test('decodes runs', () => assert.equal(decode('3ab2c'), 'aaabcc'));
test('decodes a long run', () => assert.equal(decode('12x'), 'xxxxxxxxxxxx'));
test('decodes code points', () => assert.equal(decode('2😀!'), '😀😀!'));
test('decodes nothing', () => assert.equal(decode(''), ''));
