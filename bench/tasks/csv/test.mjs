import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseCsv } from './solution.mjs';

test('reads rows', () => assert.deepEqual(parseCsv('a,b\r\nc,d\n'), [['a', 'b'], ['c', 'd']]));
test('reads quoted commas and quotes', () => assert.deepEqual(parseCsv('"a,b","say ""hi"""'), [['a,b', 'say "hi"']]));
test('keeps empty fields', () => assert.deepEqual(parseCsv(',a,'), [['', 'a', '']]));
test('keeps a quoted line end', () => assert.deepEqual(parseCsv('"a\r\nb",c'), [['a\r\nb', 'c']]));
test('keeps an empty line', () => assert.deepEqual(parseCsv('a\n\nb'), [['a'], [''], ['b']]));
test('keeps spaces and inner quotes', () => assert.deepEqual(parseCsv(' a ,5" nail'), [[' a ', '5" nail']]));
test('reads an empty quoted field', () => assert.deepEqual(parseCsv('""'), [['']]));
test('gives no rows for no text', () => assert.deepEqual(parseCsv(''), []));
test('refuses an open quote', () => assert.throws(() => parseCsv('a,"b'), SyntaxError));
test('refuses text after a closing quote', () => assert.throws(() => parseCsv('"a"b'), SyntaxError));
