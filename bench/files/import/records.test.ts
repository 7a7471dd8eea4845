import { expect, it } from 'vitest';
import { jsonLines, refusal } from '../../testing/task-files.ts';
import { loadTasks } from '../tasks.ts';
import { benchFiles } from './draft.ts';
import { draftRecords } from './records.ts';

const RECORD = {
  name: 'one',
  language: 'js',
  prompt: '// Gives 1.\r\nfunction one(){\n',
  tests: 'console.assert(one())',
};
const convert = (...records) => benchFiles(draftRecords(jsonLines(records), 't.jsonl'));
const load = (...records) => loadTasks(convert(...records), 'b');

it('keeps a prompt byte for byte, and makes no reference where the source has none', () => {
  expect(convert(RECORD)).toContainEqual({ path: 'one/PROMPT.md', contents: RECORD.prompt });
  expect(load(RECORD)).toEqual([
    { task: expect.objectContaining({ id: 'one', format: 'script', test: RECORD.tests }) },
  ]);
});

it('exports the open function first, then the other top-level names', () => {
  const prompt = [
    '/*\nfunction inComment() {}\n*/',
    'const LIMIT = 3;',
    'const helper = function named(x) {\nconst inner = "}";\n}',
    'async function main({ a }, b = [1]) {\n',
  ].join('\n');
  const [{ task, reference }] = load({ task_id: 'JavaScript/0', prompt, test: 't', canonical_solution: '}' });
  expect(task.exports.map(({ name }) => name)).toEqual(['main', 'LIMIT', 'helper']);
  expect(task.exports[0].signature).toBe('async function main({ a }, b = [1])');
  expect(reference).toEqual([{ path: 'solution.js', contents: `${prompt}}` }]);
});

it('calls a test function that the source only defines', () => {
  const defined = 'const testOne = () => {\n  console.assert(one())\n}\n';
  const called = `${defined}testOne()\n`;
  for (const tests of [defined, called]) expect(load({ ...RECORD, tests })[0].task.test).toBe(called);
});

it('keeps each id, in a folder that is safe and differs in more than case', () => {
  const ids = ['a/0', 'A/0', 'a-0-2', '../..', 'CON', 'node_modules', '問題 1'];
  const records = ids.map((name) => ({ ...RECORD, name }));
  const folders = new Set(convert(...records).map(({ path }) => path.split('/')[0]));
  expect([...folders]).toEqual(['a-0', 'A-0-2', 'a-0-2-2', 'task', 'task-CON', 'task-node_modules', '問題-1']);
  expect(new Set(load(...records).map(({ task }) => task.id))).toEqual(new Set(ids));
});

it.each([
  [{ language: 'rs' }, 'is not a JavaScript task or a Python task: its language is rs'],
  [{ name: 'Go/0', language: undefined }, 'is not a JavaScript task or a Python task: its language is Go'],
  [{ language: 'py' }, 'has a prompt whose line 1 is not Python: "// Gives 1."'],
  [
    { prompt: '// Gives 1.\nThis function should give 1\nfunction one(){\n' },
    'has a prompt whose line 2 is not JavaScript: "This function should give 1"',
  ],
  [{ language: 'py', prompt: '# Gives 1.\nIt should give 1\ndef one():\n' }, 'has a prompt whose line 2 is not Python'],
  [{ prompt: 'function one(){\\' }, 'has a prompt whose line 1 is not JavaScript'],
  [{ prompt: '// Gives 1.\n' }, 'has a prompt that declares no function'],
  [{ tests: undefined }, 'has no "tests" or "test"'],
  [{ name: undefined }, 'has no "name" or "task_id"'],
  [{ prompt: undefined }, 'has no "prompt"'],
  [{}, 'repeats the task "one" of line 1'],
])('names the line of a record with %j', async (change, cause) => {
  expect(await refusal(() => convert(RECORD, { ...RECORD, ...change }))).toContain(`t.jsonl line 2 ${cause}`);
});

it('refuses an empty file', async () => {
  expect(await refusal(convert)).toContain('t.jsonl holds no records');
});

it('reads a language and keys as people type them', () => {
  const { name, language: _, ...rest } = RECORD;
  expect(convert({ Name: name, Language: ' JavaScript ', ...rest })).toEqual(convert(RECORD));
});

const HUMANEVAL = {
  task_id: 'HumanEval/1',
  prompt: [
    'import math\nfrom typing import List\n\nBASE = 2\n\n',
    'def encode(n):\n    """\ndef fake(): (\n"""\n    return math.pow(BASE, n)\n\n',
    "def decode(\n    n: int, names={'a': 1}\n) -> List[int]:\n    '''Undoes encode.'''\n",
  ].join(''),
  entry_point: 'decode',
  canonical_solution: '    return math.log2(n)\n',
  test: 'def check(candidate):\n    assert candidate(encode(3)) == 3\n',
};

it("gives a Python test its own copy of the prompt's helpers, and calls its check", () => {
  const [{ task, reference }] = load(HUMANEVAL);
  expect(task).toMatchObject({ format: 'python', entry: 'solution.py', prompt: HUMANEVAL.prompt });
  expect(task.exports).toEqual([
    { name: 'decode', signature: "def decode(\n    n: int, names={'a': 1}\n) -> List[int]" },
  ]);
  expect(task.test).toMatch(
    /^import math\n\nBASE = 2\n\ndef encode\(n\):.*pow\(BASE, n\)\n\ndef check.*\ncheck\(decode\)\n$/s,
  );
  expect(task.test).not.toMatch(/def decode|log2|typing/);
  expect(reference[0].contents).toBe(HUMANEVAL.prompt + HUMANEVAL.canonical_solution);
});

it.each(['check(decode)\n', 'def test_check():\n    check(decode)\n\ntest_check()\n'])(
  'adds no call after %j',
  (call) => {
    const [{ task }] = load({ ...HUMANEVAL, entry_point: undefined, test: HUMANEVAL.test + call });
    expect(task.test.match(/check\(decode\)/g)).toHaveLength(1);
  },
);

const MBPP = {
  task_id: 11,
  text: 'Write a function to find the size\nof a tree.',
  code: 'import sys\r\nimport re\r\nx = 3\r\nclass Node:\r\n\tdef __init__(self, data): pass\r\ndef helper(): pass\r\ndef size(root): return 1',
  test_setup_code: 'root = Node(1) \r\nroot.helper = [x for x in "helper"]',
  test_list: ['assert size(root) < sys.maxsize', 'assert size(None) == 0'],
};

it('shows the first test of a prose task, and exports what its tests need of the solution', () => {
  const [{ task }] = load(MBPP);
  expect(task.id).toBe('11');
  expect(task.exports.map(({ signature }) => signature)).toEqual([
    'def size(root)',
    'class Node: def __init__(self, data)',
  ]);
  expect(task.prompt).toMatch(/^(# .*\n)+$/);
  expect(task.prompt).toContain(MBPP.test_list[0]);
  expect(task.prompt).not.toContain(MBPP.test_list[1]);
  expect(task.test).toMatch(/^import sys\n\nroot = Node.*== 0\n$/s);
});

it("reads MBPP's sanitized form", () => {
  const [{ task }] = load({
    task_id: 2,
    prompt: 'Halve.',
    code: 'def half(n): return n / 2',
    test_imports: ['import math'],
    test_list: ['assert math.isclose(half(1), 0.5)'],
  });
  expect(task.test).toMatch(/^import math\n+assert math.isclose\(half\(1\), 0.5\)\n$/);
});

it.each([
  [{ code: undefined }, 'has no "code"'],
  [{ text: ' ' }, 'has no "text" or "prompt"'],
  [{ test_list: [] }, 'is not valid: test_list'],
])('names the line of a prose task with %j', async (change, cause) => {
  expect(await refusal(() => convert({ ...MBPP, ...change }))).toContain(`t.jsonl line 1 ${cause}`);
});

const HALF = { task_id: 2, prompt: 'Halve.', code: 'def half(n): return n / 2', test_list: ['assert half(2) == 1'] };

it.each([
  [{ test: 'for n, want in [(4, 2)]:\n    assert half(n) == want' }, 'assert half(n) == want\n'],
  [{ tests: 'def check(candidate):\n    assert candidate(4) == 2' }, 'candidate(4) == 2\ncheck(half)\n'],
  [{ challenge_test_list: ['assert half(8) == 4'] }, 'assert half(8) == 4\n'],
])("adds %j to a prose task's tests, and not to its prompt", (more, end) => {
  const [[{ task }], [{ task: plain }]] = [load({ ...HALF, ...more }), load(HALF)];
  expect([task.test.startsWith(plain.test), task.test.slice(-end.length)]).toEqual([true, end]);
  expect(task).toEqual({ ...plain, test: task.test });
});

const COMPLETION = { task_id: 'a', prompt: 'function f() {\n', test: 'console.assert(f())' };

it.each([
  [HALF, 'plus_input', [[1]]],
  [HALF, 'privateTestCases', '[]!'],
  [HALF, 'assertion', 'assert half(4) == 2'],
  [COMPLETION, 'hidden_tests', 'console.assert(f())'],
  [{ ...COMPLETION, language: 'js' }, 'test_list', ['console.assert(f())']],
  [{ ...COMPLETION, tests: 'console.assert(f(1))' }, 'test', COMPLETION.test],
])(
  'refuses a record with tests that it would not run (%#), by the name of their field',
  async (record, field, held) => {
    expect(await refusal(() => convert({ ...record, [field]: held }))).toContain(`line 1 has tests in "${field}"`);
    expect(() => convert({ ...record, [field]: null, doctests: 'keep', test_setup: 'x' })).not.toThrow();
  },
);
