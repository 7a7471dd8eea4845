import { expect } from 'vitest';
import { PetriError } from '../../schema/errors.ts';

export const toFiles = (byPath) =>
  Object.entries(byPath).flatMap(([path, contents]) => (contents === undefined ? [] : [{ path, contents }]));

/** A small task's folder. `files` adds to it, and takes a file out with `undefined`. */
export function taskFolder(folder, manifest = {}, files = {}) {
  const contents = {
    'task.json': JSON.stringify({
      id: folder,
      title: 'Double',
      exports: ['double'],
      signatures: ['double(n)'],
      ...manifest,
    }),
    'PROMPT.md': 'Double a number.\n',
    'test.mjs': [
      "import assert from 'node:assert';",
      "import { test } from 'node:test';",
      "import { double } from './solution.mjs';",
      "test('doubles', () => assert.equal(double(2), 4));\n",
    ].join('\n'),
    'solution.mjs': 'export const double = (n) => n * 2;\n',
    ...files,
  };
  return toFiles(contents).map((file) => ({ ...file, path: `${folder}/${file.path}` }));
}

export const jsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

/** The code and message of the PetriError that `act` must throw. */
export async function refusal(act) {
  const error = await (async () => act())().then(
    () => undefined,
    (thrown) => thrown,
  );
  expect(error).toBeInstanceOf(PetriError);
  return `${error.code}: ${error.message}`;
}
