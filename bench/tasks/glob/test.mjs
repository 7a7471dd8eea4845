import assert from 'node:assert/strict';
import { test } from 'node:test';
import { matchGlob } from './solution.mjs';

test('matches within a segment', () => assert.equal(matchGlob('src/*.js', 'src/app.js'), true));
test('keeps a star out of folders', () => assert.equal(matchGlob('*.js', 'src/app.js'), false));
test('lets a double star match no segment', () => assert.equal(matchGlob('a/**/b', 'a/b'), true));
test('lets a double star match many segments', () => assert.equal(matchGlob('**/*.md', 'x/y/.z.md'), true));
test('lets a last double star match nothing', () => assert.equal(matchGlob('a/**', 'a'), true));
test('treats an inner double star as one', () => assert.equal(matchGlob('a**b', 'a/b'), false));
test('needs a character for a question mark', () => assert.equal(matchGlob('a?', 'a'), false));
test('matches a range', () => assert.equal(matchGlob('v[0-9]', 'v7'), true));
test('matches outside a negated range', () => assert.equal(matchGlob('[!a-c]x', 'dx'), true));
test('takes a dot literally', () => assert.equal(matchGlob('a.b', 'axb'), false));
test('takes other signs literally', () => assert.equal(matchGlob('(a+b)', '(a+b)'), true));
test('matches the whole path', () => assert.equal(matchGlob('a', 'a/b'), false));
