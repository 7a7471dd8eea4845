import { expect, it } from 'vitest';
import { PetriError } from '../../schema/errors.ts';
import { refusal, taskFolder } from '../testing/task-files.ts';
import { loadTasks } from './tasks.ts';

const load = (...folders) => loadTasks(folders.flat(), 'b');
const taskOf = (manifest, files) => load(taskFolder('a', manifest, files))[0].task;
const pathsOf = (files) => files?.map(({ path }) => path);
const CHECKS = 'assert(true);';

it('gives a task that uses nothing new the fields of the first release, whatever else is in its folder', () => {
  const beside = {
    'notes.md': 'x',
    'wrong.mjs': 'x',
    'test-data.mjs': 'export default [];',
    'test.js': CHECKS,
    'test_it.py': 'assert 1',
  };
  const unreadable = { path: 'a/figure.png', error: new PetriError('bad-input', 'It is binary.') };
  const [{ task }] = load(taskFolder('a', { feedback: 0, runSkipped: false, support: [] }, beside), [unreadable]);
  expect(task).toEqual(taskOf());
  expect(Object.keys(task).sort().join(' ')).toBe(
    'constraints entry exports format fuel id prompt protocol starter test title',
  );
});

it('takes no helper from a copy of a starter file, or from an import that is commented out', () => {
  const test = "import './lib.mjs';\n// import './old.mjs';\n";
  expect(taskOf({}, { 'test.mjs': test, 'starter/lib.mjs': 'x', 'lib.mjs': 'x', 'old.mjs': 'x' })).not.toHaveProperty(
    'support',
  );
});

it('refuses a file that is not text when the task needs it', async () => {
  const unreadable = { path: 'a/cases.json', error: new PetriError('bad-input', 'cases.json is binary.') };
  const folder = taskFolder('a', {}, { 'test.mjs': "import './cases.json';" });
  expect(await refusal(() => load(folder, [unreadable]))).toContain('cases.json is binary');
});

it('reads a Starter folder as a starter folder', () => {
  expect(taskOf({}, { 'Starter/a.mjs': 'x' }).starter).toEqual([{ path: 'a.mjs', contents: 'x' }]);
});

it('finds every test file and what they import, and shows the harness none of them', () => {
  const task = taskOf(
    {},
    {
      'test.mjs': "import './solution.mjs';\nimport {\n  a\n} from './test-utils.mjs';",
      'edge.test.mjs': "const cases = require('./data/cases');",
      'test/slow.mjs': `await import('../lib');\n${CHECKS}`,
      'test-utils.mjs': CHECKS,
      'data/cases.json': '[]',
      'lib/index.js': "export * from './deep.js';",
      'lib/deep.ts': "import './index.js';",
    },
  );
  expect(pathsOf(task.moreTests)).toEqual(['edge.test.mjs', 'test/slow.mjs']);
  expect(pathsOf(task.support)).toEqual(['data/cases.json', 'lib/deep.ts', 'lib/index.js', 'test-utils.mjs']);
  expect(task.starter).toEqual([]);
});

it('runs only the further tests that task.json lists, if it lists any', () => {
  const files = { 'edge.test.mjs': 'x', 'more.mjs': 'x' };
  expect(pathsOf(taskOf({ moreTests: 'more.mjs' }, files).moreTests)).toEqual(['more.mjs']);
  expect(taskOf({ moreTests: [] }, files)).toEqual(taskOf());
});

it("finds a Python task's tests, helpers, data and reference", () => {
  const manifest = {
    format: 'python',
    exports: undefined,
    signatures: undefined,
    solutionFiles: ['cart.py', 'tax.py'],
  };
  const [{ task, reference }] = load(
    taskFolder('a', manifest, {
      'tests/test_cart.py': "import cart, os\nfrom .test_utils import make\ndef test_a(): open('cases.csv')",
      'tests/test_tax.py': 'from fixtures import (\n  rates,\n)\ndef test_b(): pass',
      'tests/test_utils.py': 'def make(): pass',
      'tests/conftest.py': 'x',
      'fixtures/__init__.py': '',
      'fixtures/rates.py': 'x',
      'cases.csv': 'x',
      'cart.py': 'import money',
      'tax.py': 'x',
      'money.py': 'x',
      '__pycache__/test_old.py': 'def test_c(): pass',
    }),
  );
  expect(task).toMatchObject({
    entry: 'cart.py',
    solutionFiles: ['cart.py', 'tax.py'],
    testFile: 'tests/test_cart.py',
    exports: [],
  });
  expect(pathsOf(task.moreTests)).toEqual(['tests/test_tax.py']);
  expect(pathsOf(task.support)).toEqual([
    'cases.csv',
    'fixtures/__init__.py',
    'fixtures/rates.py',
    'tests/conftest.py',
    'tests/test_utils.py',
  ]);
  expect(pathsOf(reference)).toEqual(['cart.py', 'tax.py', 'money.py']);
});

it('writes the solution of a TypeScript test in TypeScript', () => {
  const files = { 'test.mjs': undefined, 'solution.mjs': undefined, 'solution.test.ts': 'x' };
  expect(taskOf({ format: 'jest' }, files)).toMatchObject({ entry: 'solution.ts', testFile: 'solution.test.ts' });
});
