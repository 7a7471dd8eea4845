import assert from 'node:assert/strict';
import { test } from 'node:test';
import { evaluate } from './solution.mjs';

test('multiplies before it adds', () => assert.equal(evaluate('1 + 2 * (3 - 0.5)'), 6));
test('subtracts from the left', () => assert.equal(evaluate('10 - 4 - 3'), 3));
test('divides from the left', () => assert.equal(evaluate('24 / 4 / 2'), 3));
test('raises from the right', () => assert.equal(evaluate('2 ^ 3 ^ 2'), 512));
test('raises before it negates', () => assert.equal(evaluate('-2 ^ 2'), -4));
test('takes a negative exponent', () => assert.equal(evaluate('2 ^ -1'), 0.5));
test('repeats a unary minus', () => assert.equal(evaluate('1 - --2'), -1));
test('refuses to divide by zero', () => assert.throws(() => evaluate('1 / (2 - 2)'), RangeError));
test('refuses an open parenthesis', () => assert.throws(() => evaluate('(1 + 2'), SyntaxError));
test('refuses two numbers in a row', () => assert.throws(() => evaluate('1 2'), SyntaxError));
test('refuses a unary plus', () => assert.throws(() => evaluate('+1'), SyntaxError));
test('refuses the empty string', () => assert.throws(() => evaluate(''), SyntaxError));
