import assert from 'node:assert/strict';
import { test } from 'node:test';
import { wrap } from './solution.mjs';

test('fills lines greedily', () => assert.deepEqual(wrap('the quick brown fox', 10), ['the quick', 'brown fox']));
test('fills a line exactly', () => assert.deepEqual(wrap('ab cd ef', 5), ['ab cd', 'ef']));
test('counts the space', () => assert.deepEqual(wrap('ab cde', 5), ['ab', 'cde']));
test('collapses white space', () => assert.deepEqual(wrap('  a\n\tb   c ', 20), ['a b c']));
test('cuts a long word', () => assert.deepEqual(wrap('a bcdefgh', 3), ['a', 'bcd', 'efg', 'h']));
test('continues after a cut word', () => assert.deepEqual(wrap('abcde f', 4), ['abcd', 'e f']));
test('works at a width of one', () => assert.deepEqual(wrap('ab c', 1), ['a', 'b', 'c']));
test('gives no lines for blank text', () => assert.deepEqual(wrap(' \n ', 5), []));
test('gives no lines for no text', () => assert.deepEqual(wrap('', 5), []));
