import assert from 'node:assert/strict';
import { test } from 'node:test';
import { expandBraces } from './solution.mjs';

test('expands groups from the left', () => assert.deepEqual(expandBraces('{a,b}{1,2}'), ['a1', 'a2', 'b1', 'b2']));
test('expands nested groups', () => assert.deepEqual(expandBraces('x{a,{b,c}d}'), ['xa', 'xbd', 'xcd']));
test('counts up', () => assert.deepEqual(expandBraces('v{9..11}'), ['v9', 'v10', 'v11']));
test('counts down past zero', () => assert.deepEqual(expandBraces('{1..-1}'), ['1', '0', '-1']));
test('takes an empty alternative', () => assert.deepEqual(expandBraces('file{,.bak}'), ['file', 'file.bak']));
test('keeps duplicates', () => assert.deepEqual(expandBraces('{a,a}'), ['a', 'a']));
test('keeps braces that hold no choice', () => assert.deepEqual(expandBraces('{a}{}{x..z}'), ['{a}{}{x..z}']));
test('expands inside braces that stay', () => assert.deepEqual(expandBraces('{a{1,2}}'), ['{a1}', '{a2}']));
test('keeps a comma outside braces', () => assert.deepEqual(expandBraces('a,b'), ['a,b']));
test('gives one string for the empty pattern', () => assert.deepEqual(expandBraces(''), ['']));
