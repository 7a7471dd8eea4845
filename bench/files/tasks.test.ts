import { expect, it } from 'vitest';
import { refusal, taskFolder, toFiles } from '../testing/task-files.ts';
import { loadMixedTasks, loadTasks } from './tasks.ts';

const load = (...folders) => loadTasks(folders.flat(), 'b');

it('fills in the defaults, and keeps the reference out of the task', () => {
  const [{ task, reference }] = load(taskFolder('a', { author: 'x', fuel: null }, { 'starter/lib/util.mjs': 'u' }));
  expect(task).toMatchObject({
    format: 'module',
    entry: 'solution.mjs',
    exports: [{ name: 'double', signature: 'double(n)' }],
    starter: [{ path: 'lib/util.mjs', contents: 'u' }],
    constraints: [],
    fuel: 1e8,
  });
  expect(reference).toEqual([{ path: 'solution.mjs', contents: 'export const double = (n) => n * 2;\n' }]);
  expect(JSON.stringify(task)).not.toContain('n * 2');
});

it('takes signatures by name, and an entry of its own', () => {
  const manifest = { exports: ['f', 'g'], signatures: { g: 'g()', f: 'f()' }, entry: './src/main.mjs' };
  const [{ task, reference }] = load(taskFolder('a', manifest, { 'src/main.mjs': 'main' }));
  expect(task.exports.map(({ signature }) => signature)).toEqual(['f()', 'g()']);
  expect(reference).toEqual([{ path: 'src/main.mjs', contents: 'main' }]);
});

it('orders tasks by the numbers in their ids, wherever their folders are', () => {
  const tasks = load(
    taskFolder('a', { id: 't10' }),
    taskFolder('難しい/my task', { id: 't2' }),
    taskFolder('c', { id: 3 }),
  );
  expect(tasks.map(({ task }) => task.id)).toEqual(['3', 't2', 't10']);
});

it('gives the same task for files saved on Windows among strays', () => {
  const saved = taskFolder('a').map((file) => ({
    ...file,
    contents: `\ufeff${file.contents.replaceAll('\n', '\r\n')}`,
  }));
  const strays = [
    'README.md',
    'test.mjs',
    'docs/notes.md',
    'a/task.json~',
    '__MACOSX/a/task.json',
    '.git/task.json',
  ].concat(['.DS_Store', 'Thumbs.db', '.x.mjs.swp', 'x.mjs~', '#x.mjs#'].map((name) => `a/starter/${name}`));
  expect(load(saved, toFiles(Object.fromEntries(strays.map((path) => [path, 'x']))))).toEqual(load(taskFolder('a')));
});

it.each([
  [{}, { 'task.json': undefined }, 'b/a/task.json is missing'],
  [{}, { 'task.json': '{\n"id": "a"\n"title": "A"}' }, 'b/a/task.json line 3 is not valid JSON: a comma is missing'],
  [
    {},
    { 'task.json': '{\n"id": “a”}' },
    'line 2 is not valid JSON: a name or a text needs straight double quotes, and a number digits, at “a”',
  ],
  [{}, { 'task.json': `// a\n${'['.repeat(50_000)}` }, 'too-deep'],
  ...['command', 'Setup', 'image', 'test', 'test_command'].map((field) => [
    { [field]: 'x y' },
    {},
    `has "${field}", which a code task does not use. To install`,
  ]),
  [{ dependencies: ['numpy'] }, {}, 'set "format": "command"'],
  [{ expected: 0 }, {}, 'set "format": "text"'],
  [
    { language: 'Rust', exports: undefined, signatures: undefined },
    {},
    'language: must be JavaScript, TypeScript or Python',
  ],
  [{}, { 'PROMPT.md': undefined, 'prompt.md': 'x' }, 'b/a/PROMPT.md is missing. Rename prompt.md.'],
  [{}, { 'PROMPT.md': '\n' }, 'b/a/PROMPT.md is empty'],
  [{}, { 'test.mjs': undefined, 'test.js': 'x' }, 'set "format": "script"'],
  [{}, { 'starter/big.txt': 'x'.repeat(2 ** 20) }, 'too-large: b/a/ is over the limit of 1 MB'],
  [{ signatures: [] }, {}, 'signatures: has none for double'],
  [{ signatures: ['a', 'b'] }, {}, 'signatures: has more entries'],
  [{ exports: ['a-b'] }, {}, 'must be a JavaScript name'],
  [{ exports: ['f', 'f'], signatures: ['f', 'f'] }, {}, 'names a symbol twice'],
  [{ entry: '../x.mjs' }, {}, 'entry: must be'],
  [{ entry: 'test.mjs' }, {}, 'entry: must be'],
  [{ fuel: 1e10 }, {}, 'fuel'],
  [{ fuel: 2e9 }, {}, 'fuel: must be at most 1000000000 in this format'],
  [{ fuel: '1,5' }, {}, 'fuel'],
  [{ Fuel: 1e10 }, {}, 'fuel'],
  [{ feedback: -1 }, {}, 'feedback'],
  [{ feedback: 1.5 }, {}, 'feedback'],
  [{ feedback: '201' }, {}, 'feedback'],
  [{ format: 'python', feedback: 'often' }, {}, 'feedback'],
  [{ format: 'rust' }, {}, 'format'],
  [{ exports: undefined, signatures: undefined }, {}, 'exports: must name at least one symbol'],
  [{ entry: 'solution.py' }, {}, 'since "format" is "module"'],
  [{}, { 'test.mjs': undefined, 'test.py': 'x' }, 'set "format": "python"'],
  [{ format: 'python' }, { 'test.mjs': undefined }, 'b/a/test.py is missing'],
  [{ moreTests: ['gone.mjs'] }, {}, 'b/a/gone.mjs is missing'],
  [{ support: ['../secret.mjs'] }, {}, 'must be a path inside the task folder'],
  [{ support: ['solution.mjs'] }, {}, 'gives solution.mjs to both the solution and the tests'],
  [{ id: 'ok' }, {}, 'b/a/task.json and b/ok/task.json both have the id "ok"'],
])('refuses a broken task (%#) and names its file', async (manifest, files, cause) => {
  expect(await refusal(() => load(taskFolder('ok'), taskFolder('a', manifest, files)))).toMatch(cause);
});

it('refuses a bench with no tasks, or with too many', async () => {
  expect(await refusal(() => load(toFiles({ 'README.md': 'x' })))).toContain('b holds no tasks');
  const many = Array.from({ length: 1001 }, (_, i) => taskFolder(`t${i}`));
  expect(await refusal(() => load(...many))).toContain('holds 1001 tasks, and the limit is 1000');
});

const taskOf = (manifest) => load(taskFolder('a', manifest))[0].task;

it.each([
  [{ constraints: undefined, Constraints: ['Be pure.'] }],
  [{ constraints: 'Be pure.' }],
  [{ fuel: undefined, Fuel: 2e8 }],
  [{ fuel: '2e8' }],
  [{ fuel: ' 200,000,000 ' }],
  [{ Fuel: 5 }],
  [{ format: ' Module ' }],
  [{ id: ' a\t' }],
  [{ setup: '', image: null, test: 'test.mjs', language: 'en' }],
  [{ feedback: undefined, FEEDBACK: '1' }],
  [{ exports: 'double', signatures: 'double(n)' }],
])('reads %j as the clean form', (change) => {
  const clean = { constraints: ['Be pure.'], fuel: 2e8, feedback: 1 };
  expect(taskOf({ ...clean, ...change })).toEqual({ ...taskOf(), ...clean });
});

it('still loads a task that keeps a note under the name of a newer field', () => {
  const [{ task, ignored }] = load(taskFolder('a', { feedback: 'Too easy.', support: { team: 'x' } }));
  expect(task).toEqual(taskOf());
  expect(ignored).toEqual([expect.stringContaining('"feedback"'), expect.stringContaining('"support"')]);
});

it('reads a task.json with comments and trailing commas', () => {
  const text = `// A note.
    { "id": "a", /* "setup": "x", */ "title": "Double", "exports": ["double",], "signatures": ["double(n)"], // More.
      "constraints": ["See http://a/*b*/,]"],
    }`;
  const [{ task }] = load(taskFolder('a', {}, { 'task.json': text }));
  expect(task).toEqual(taskOf({ constraints: ['See http://a/*b*/,]'] }));
});

it.each([undefined, null, ' '])('takes the id for a title that is %j', (title) => {
  expect(taskOf({ title }).title).toBe('a');
});

it('reads a task.json in a code fence, with its title wrapped', () => {
  const text = `\`\`\`json\n${taskFolder('a', { title: 'Twice\n  over' })[0].contents}\n\`\`\`\n`;
  expect(load(taskFolder('a', {}, { 'task.json': text }))[0].task).toEqual(taskOf({ title: 'Twice over' }));
});

it('takes the format from the language, unless it is stated', () => {
  const files = { 'test.py': 'assert 1' };
  const formatOf = (manifest) => load(taskFolder('a', { language: 'Python', ...manifest }, files))[0].task.format;
  expect([formatOf({ exports: undefined, signatures: undefined }), formatOf({ format: 'module' })]).toEqual([
    'python',
    'module',
  ]);
});

it('says that a limit of time or memory is not applied', () => {
  expect(load(taskFolder('a', { timeoutSeconds: 5 }))[0].ignored).toEqual([expect.stringContaining('"fuel" limits')]);
});

it('reads a text task as leniently, and ignores none of its fields that would change a score', async () => {
  const loadText = (fields) =>
    loadMixedTasks(
      toFiles({ 'a/PROMPT.md': 'Why?', 'a/task.json': `{"id": " a ", "format": "text", ${fields},} // A note.` }),
      'b',
    ).text;
  expect(loadText('"rubric": "Be kind."')).toMatchObject([{ id: 'a', scorer: 'judge', rubric: 'Be kind.' }]);
  expect(await refusal(() => loadText('"expected": "a", "test": "sh check.sh"'))).toContain('a text task does not use');
});
