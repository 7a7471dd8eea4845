import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseQuery } from './solution.mjs';

test('reads pairs', () => assert.deepEqual(parseQuery('?a=1&b=two'), { a: '1', b: 'two' }));
test('collects a repeated key', () => assert.deepEqual(parseQuery('t=x&t=y&t=z'), { t: ['x', 'y', 'z'] }));
test('decodes plus signs and escapes', () => assert.deepEqual(parseQuery('q=a+b+c%2B'), { q: 'a b c+' }));
test('decodes keys as UTF-8', () => assert.deepEqual(parseQuery('caf%C3%A9=1'), { café: '1' }));
test('splits at the first equals sign', () => assert.deepEqual(parseQuery('x=1=2'), { x: '1=2' }));
test('gives a bare key an empty value', () => assert.deepEqual(parseQuery('flag&flag=1'), { flag: ['', '1'] }));
test('keeps a broken escape', () => assert.deepEqual(parseQuery('p=100%+sure'), { p: '100% sure' }));
test('skips empty pairs', () => assert.deepEqual(parseQuery('&&a=1&'), { a: '1' }));
test('takes an inherited name as a key', () => assert.deepEqual(parseQuery('constructor=x'), { constructor: 'x' }));
test('gives an empty object for no pairs', () => assert.deepEqual(parseQuery('?'), {}));
