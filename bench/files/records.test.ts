import { gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { PetriError } from '../../schema/errors.ts';
import { jsonLines, refusal } from '../testing/task-files.ts';
import { decodeText } from './decode.ts';
import { readRecords } from './records.ts';

describe('decodeText', () => {
  const TEXT = 'naïve\n日本語 😀\n';
  const utf16 = () => Buffer.from(`\ufeff${TEXT}`, 'utf16le');

  it.each([
    ['UTF-8', Buffer.from(TEXT)],
    ['a BOM and CRLF', Buffer.from(`\ufeff${TEXT.replaceAll('\n', '\r\n')}`)],
    ['UTF-16LE', utf16()],
    ['UTF-16BE', utf16().swap16()],
    ['gzip', gzipSync(TEXT)],
    ['gzipped UTF-16', gzipSync(utf16())],
  ])('gives the same text for %s', async (_, bytes) => {
    expect(await decodeText(bytes, 'f')).toBe(TEXT);
  });

  it.each([
    ['Latin-1', Buffer.from('ok\ncafé\n', 'latin1'), 'f line 2 is not valid UTF-8'],
    ['UTF-16 with no BOM', Buffer.from('{}', 'utf16le'), 'UTF-16 with no BOM'],
    ['a gzip file that was cut', gzipSync(TEXT).subarray(0, 20), 'damaged or incomplete gzip'],
    ['Parquet', Buffer.from('PAR1\xff', 'latin1'), 'Parquet'],
  ])('names the cause for %s', async (_, bytes, cause) => {
    expect(await refusal(() => decodeText(bytes, 'f'))).toContain(cause);
  });
});

describe('readRecords', () => {
  it('gives the same values in every layout', async () => {
    const record = fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 3, stringUnit: 'binary' }), { minKeys: 1 });
    await fc.assert(
      fc.property(fc.array(record, { maxLength: 4 }), (records) => {
        const layouts = [
          jsonLines(records),
          `\n${jsonLines(records).replaceAll('\n', '\r\n \r\n')}`,
          jsonLines(records).replaceAll('\n', '\r').slice(0, -1),
          JSON.stringify(records),
          JSON.stringify(records, null, '\t'),
          records.map((value) => JSON.stringify(value, null, 2)).join('\n'),
        ];
        for (const text of layouts) {
          expect(JSON.stringify(readRecords(text, 'f').map(({ value }) => value))).toBe(JSON.stringify(records));
        }
      }),
    );
  });

  it('gives the line on which each record starts', () => {
    const lines = (text) => readRecords(text, 'f').map(({ line }) => line);
    expect(lines('\n{"a":1}\n\n{"a":2}')).toEqual([2, 4]);
    expect(lines('[\n  {\n    "a": "]\\n"\n  },\n  {}\n]')).toEqual([2, 5]);
  });

  it.each([
    ['{"a":1}\n{"a":\n{"a":3}', 'f line 2 is not valid JSON'],
    ['[\n{"a":1},\n{a:2}\n]', 'f line 3 is not valid JSON'],
    ['[\n{"a":1}\n{"a":2}\n]', 'f line 3 is not valid JSON: a comma is missing'],
    ['[\n{"a":1},\n{"a":', 'f line 3 is not valid JSON: the record that starts here is never closed'],
    ['[\n{},\n{\n"a":1,\n}\n]', /f line 3 is not valid JSON: .*\(line 5\)$/],
    ['[{"a":1}', 'ends before the array is closed'],
    ['[{"a":1}]\n[{"a":2}]', 'f line 2 is not valid JSON: there is more text'],
    [`{"a":${'['.repeat(40)}`, 'too-deep: f line 1'],
  ])('names the line and the cause for %j', async (text, cause) => {
    expect(await refusal(() => readRecords(text, 'f'))).toMatch(cause);
  });

  it('throws nothing but its own errors', async () => {
    await fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom(...'[]{}",:\\\n1a ') }), (text) => {
        try {
          readRecords(text, 'f');
        } catch (error) {
          expect(error).toBeInstanceOf(PetriError);
        }
      }),
      { numRuns: 1000 },
    );
  });
});
