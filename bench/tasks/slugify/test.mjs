import assert from 'node:assert/strict';
import { test } from 'node:test';
import { slugify } from './solution.mjs';

test('joins words with hyphens', () => assert.equal(slugify('Hello World'), 'hello-world'));
test('removes accents', () => assert.equal(slugify('Crème Brûlée'), 'creme-brulee'));
test('trims both ends', () => assert.equal(slugify('  (Top 10!) '), 'top-10'));
test('drops a straight apostrophe', () => assert.equal(slugify("Don't stop"), 'dont-stop'));
test('drops a curly apostrophe', () => assert.equal(slugify('It’s here'), 'its-here'));
test('collapses a run of separators', () => assert.equal(slugify('a -- b'), 'a-b'));
test('treats an underscore as a separator', () => assert.equal(slugify('snake_case'), 'snake-case'));
test('gives nothing for other scripts', () => assert.equal(slugify('日本語'), ''));
test('gives nothing for nothing', () => assert.equal(slugify(''), ''));
