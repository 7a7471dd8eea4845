import { expect, test } from 'vitest';
import { z } from 'zod';
import { sha256Hex } from './bytes.ts';
import { SealedBench, SealedTape } from './format2/objects.ts';
import { FORMATS, formatOf } from './formats.ts';
import { Checkpoint } from './messages.ts';
import * as sealed from './sealed.ts';

/** Each field's path, with its type and its limits. */
function fieldsOf(schema, path = '') {
  const { properties, items, oneOf, anyOf, required: _, description: __, $schema: ___, ...limits } = schema;
  const nameOf = ({ properties: fields }) =>
    ['protocol', 'type', 'outcome'].map((name) => fields?.[name]?.const ?? '').join('');
  return [
    `${path} ${JSON.stringify(limits)}`,
    ...Object.entries(properties ?? {}).flatMap(([name, field]) =>
      fieldsOf(field, `${path}.${name}${schema.required?.includes(name) ? '' : '?'}`),
    ),
    ...(items ? fieldsOf(items, `${path}[]`) : []),
    ...(oneOf ?? anyOf ?? []).flatMap((option) => fieldsOf(option, path + nameOf(option))),
  ];
}

const shapeOf = ({ Message, Object: Stored }) =>
  [Message, Stored].flatMap((schema) => fieldsOf(z.toJSONSchema(schema)));
const pathsOf = (format) => shapeOf(format).map((line) => line.split(' ')[0]);

test("format 1's schemas are those of its release", () => {
  expect(sha256Hex(shapeOf(FORMATS[0]).sort().join('\n'))).toBe(
    '62ce501dd589062df1bd2ea893abaa25a3d8ac6f896235a1a0afda2bd902bcd3',
  );
});

test("format 2's schemas, with its checkpoints and its sealed plaintexts, are those of its release", () => {
  const unstored = [Checkpoint, SealedBench, SealedTape, sealed.GrantedKey].flatMap((schema) =>
    fieldsOf(z.toJSONSchema(schema)),
  );
  expect(sha256Hex([...shapeOf(FORMATS[1]), ...unstored].sort().join('\n'))).toBe(
    'b853b89edf0a6e3278751732f4792ca50223730f2515bee42539d3074c45bb41',
  );
});

test("format 3's schemas, with its sealed plaintexts, are those of its release", () => {
  const unstored = [sealed.SealedBench, sealed.SealedTape].flatMap((schema) => fieldsOf(z.toJSONSchema(schema)));
  expect(sha256Hex([...shapeOf(FORMATS[2]), ...unstored].sort().join('\n'))).toBe(
    '18ac1e42e56c0d6399388b4e3f1b7cf11f9211843ed7f2f385fe94ba82b3a198',
  );
});

test('each format has every field of the one before it, and requires no new one', () => {
  for (const [i, format] of FORMATS.slice(1).entries()) {
    const before = pathsOf(FORMATS[i]);
    const paths = pathsOf(format);
    expect(before.filter((path) => !paths.includes(path))).toEqual([]);
    const added = paths.filter((path) => !before.includes(path) && before.includes(path.replace(/\.\w+\??$/, '')));
    expect(added.length).toBeGreaterThan(0);
    expect(added.filter((path) => !path.endsWith('?'))).toEqual([]);
  }
});

test('a tree that names no format has format 1, and one that names a later format is not guessed at', () => {
  expect(formatOf({ tree: 't' }).number).toBe(1);
  expect(() => formatOf({ tree: 't', format: 99 })).toThrow(
    expect.objectContaining({ code: 'unknown-format', exitCode: 5 }),
  );
});
