import { expect, it } from 'vitest';
import { viewOf } from '../../evaluate/solve.ts';
import { exerciseFolder, refusal, toFiles } from '../../testing/task-files.ts';
import { loadDraft } from './draft.ts';
import { draftExercises } from './exercism.ts';

const drafted = (...folders) => draftExercises(folders.flat(), 'clone');
const load = (...folders) => drafted(...folders).drafts.map(loadDraft);
const pathsOf = (files) => files?.map(({ path }) => path);

it('finds exercises at any depth, and names each by its language and its folder', () => {
  const tasks = load(
    exerciseFolder('js/exercises/practice/twice', 'js'),
    exerciseFolder('more/twice', 'js'),
    exerciseFolder('py/exercises/concept/twice', 'py'),
    exerciseFolder('twice', 'ts'),
  );
  expect(tasks.map(({ task }) => [task.id, task.format, task.entry, task.runSkipped])).toEqual([
    ['javascript/twice', 'jest', 'twice.js', true],
    ['javascript-2/twice', 'jest', 'twice.js', true],
    ['python/twice', 'python', 'twice.py', undefined],
    ['typescript/twice', 'jest', 'twice.ts', true],
  ]);
});

it('takes a folder that is itself an exercise', () => {
  const files = exerciseFolder('twice', 'py').map((file) => ({ ...file, path: file.path.replace('twice/', '') }));
  expect(draftExercises(files, '.', 'twice').drafts[0].manifest.id).toBe('python/twice');
});

it('shows a harness the instructions and the stub, and neither the tests, the hints nor the example', () => {
  const docs = {
    '.docs/introduction.md': 'First.\r\n',
    '.docs/instructions.append.md': 'Last.',
    '.docs/hints.md': 'Hint.',
  };
  const [{ task, reference }] = load(exerciseFolder('twice', 'js', docs));
  const view = viewOf(task);
  expect(view.prompt).toBe('First.\n\n# Instructions\n\nDouble a number.\n\nLast.\n');
  expect(view.starterFiles).toEqual([{ path: 'twice.js', contents: expect.stringContaining('Write it') }]);
  expect(JSON.stringify(view)).not.toMatch(/toBe|Hint/);
  expect(JSON.stringify(task)).not.toContain('n * 2');
  expect(reference).toEqual([{ path: 'twice.js', contents: 'export const double = (n) => n * 2;\n' }]);
});

it('shows the files that a solution needs, and hides those that only the tests need', () => {
  const files = {
    'twice.py': 'import shapes',
    'twice_test.py': 'import data, shapes, test_utils',
    'more_test.py': 'def test_more(): pass',
    'test_utils.py': 'x = 1',
    'data.py': 'x = 2',
    'shapes.py': 'x = 3',
    'guide.txt': 'x',
  };
  const listed = { test: ['twice_test.py', 'test_utils.py', 'more_test.py'], editor: ['data.py', 'guide.txt'] };
  const [{ task }] = load(exerciseFolder('twice', 'py', files, listed));
  expect(pathsOf(task.starter)).toEqual(['guide.txt', 'shapes.py', 'twice.py']);
  expect(pathsOf(task.support)).toEqual(['data.py', 'test_utils.py']);
  expect(pathsOf(task.moreTests)).toEqual(['more_test.py']);
});

it('matches the examples of a solution in several files by name', () => {
  const files = { 'util.js': 'stub', '.meta/util.js': 'util', '.meta/exemplar.js': 'main' };
  const listed = {
    solution: ['twice.js', 'util.js'],
    example: undefined,
    exemplar: ['.meta/util.js', '.meta/exemplar.js'],
  };
  const [{ task, reference }] = load(exerciseFolder('twice', 'js', files, listed));
  expect(task.solutionFiles).toEqual(['twice.js', 'util.js']);
  expect(reference.map(({ contents }) => contents)).toEqual(['main', 'util']);
});

it.each([
  ['go', {}, {}, 'Its solution is a .go file'],
  ['js', { '.meta/config.json': '{' }, {}, 'config.json is not valid JSON'],
  ['js', { '.docs/instructions.md': undefined }, {}, 'instructions.md is missing'],
  ['js', { 'bad.spec.js': undefined }, {}, 'bad.spec.js is missing'],
  ['js', {}, { test: [] }, 'names no test'],
  ['js', {}, { solution: ['../good/good.js'] }, 'must be a path inside'],
  ['js', { 'bad.js': 'x'.repeat(2 ** 20) }, {}, 'over the limit of 1 MB'],
])('names an exercise that it cannot read (%#), and takes the rest', (extension, files, listed, why) => {
  const { drafts, leftOut } = drafted(exerciseFolder('bad', extension, files, listed), exerciseFolder('good', 'js'));
  expect(drafts.map(({ manifest }) => manifest.id)).toEqual(['javascript/good']);
  expect(leftOut).toEqual([{ taskId: expect.stringMatching(/bad$/), why: expect.stringContaining(why) }]);
});

it('refuses a folder with no exercise', async () => {
  expect(await refusal(() => drafted(toFiles({ 'README.md': 'x' })))).toContain('clone holds no Exercism exercise');
});
