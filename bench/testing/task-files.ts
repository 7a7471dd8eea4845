import { expect } from 'vitest';
import { PetriError } from '../../schema/errors.ts';
import { slotKey } from '../../schema/slots.ts';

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

/** An exercise in Exercism's layout, with the usual file names of the track for `extension`. */
export function exerciseFolder(folder, extension, files = {}, listed = {}) {
  const name = folder.split('/').at(-1);
  const python = extension === 'py';
  const solution = `${name}.${extension}`;
  const test = python ? `${name}_test.py` : `${name}.spec.${extension}`;
  const example = python ? '.meta/example.py' : `.meta/proof.ci.${extension}`;
  const contents = {
    '.meta/config.json': JSON.stringify({
      files: { solution: [solution], test: [test], example: [example], ...listed },
    }),
    '.docs/instructions.md': '# Instructions\n\nDouble a number.\n',
    [solution]: python
      ? 'def double(n):\n    pass\n'
      : "export const double = () => { throw new Error('Write it'); };\n",
    [example]: python ? 'def double(n):\n    return n * 2\n' : 'export const double = (n) => n * 2;\n',
    [test]: python
      ? `import unittest\nfrom ${name} import double\nclass Test(unittest.TestCase):\n    def test_two(self): self.assertEqual(double(2), 4)\n`
      : `import { double } from './${name}';\ntest('zero', () => expect(double(0)).toBe(0));\nxtest('two', () => expect(double(2)).toBe(4));\n`,
    ...files,
  };
  return toFiles(contents).map((file) => ({ ...file, path: `${folder}/${file.path}` }));
}

export const textTask = (fields = {}) => ({
  ...{ protocol: 'petri/text-task/1', format: 'text', id: '1' },
  ...{ prompt: 'What is the capital of France?', scorer: 'exact', expected: 'Paris' },
  ...fields,
});

export const trialOf = (output, run = 0) => ({
  ...{ run, output, files: [], transcript: [] },
  usage: { inputTokens: 0, outputTokens: 0 },
});

/** A source that keeps its replies, as a recording does. `say` gives a new reply's text or fields, and `bought` lists them. */
export function keptReplies(say) {
  const kept = new Map();
  const bought = [];
  const buy = (missing) => {
    const { request, run, repeat } = missing;
    const said = say(missing);
    const fields = typeof said === 'string' ? { text: said } : said;
    bought.push(missing);
    return { request, run, repeat, text: '', stopReason: 'end_turn', inputTokens: 10, outputTokens: 5, ...fields };
  };
  const replies = async (slots) => {
    for (const slot of slots) if (!kept.has(slotKey(slot))) kept.set(slotKey(slot), buy(slot));
    // A tape may give more than was asked for.
    return [...kept.values()];
  };
  return { replies, bought, isKept: (slot) => kept.has(slotKey(slot)) };
}
