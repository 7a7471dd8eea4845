// Wrong solutions that a sound task must fail.
import type { SourceFile } from '../../schema/fields.ts';
import type { Task } from '../../schema/task.ts';
import { definedNames, topLevelStatements } from '../files/python.ts';
import type { BenchTask } from '../files/tasks.ts';

export const writeAll = (task: Task, entry: string, others = ''): SourceFile[] =>
  (task.solutionFiles ?? [task.entry]).map((path) => ({ path, contents: path === task.entry ? entry : others }));

function declared({ format, entry }: Task, name: string, body = ''): string {
  if (format === 'python') return `def ${name}(*args, **kwargs): pass\n`;
  if (format === 'script') return `function ${name}() {${body}}\n`;
  return entry.endsWith('.cjs')
    ? `exports.${name} = function () {${body}};\n`
    : `export function ${name}() {${body}}\n`;
}

/** An empty file fails as soon as the test looks for a name in it. This gets as far as the assertions. */
export function doNothing(task: Task): SourceFile[] {
  if (task.exports.length === 0 && task.starter.some(({ path }) => path === task.entry)) return [];
  return writeAll(task, task.exports.map(({ name }) => declared(task, name)).join(''));
}

const ALIKE_IN_PYTHON = `def _get(_, name):
    if name.startswith('_'): raise AttributeError(name)
    return _Alike()
class _Alike(metaclass=type('Meta', (type,), {'__getattr__': _get})):
    __getattr__ = _get
    def __init__(self, *args, **kwargs): pass
    def __bool__(self): return False
    def __hash__(self): return 0
    def __eq__(self, other): return type(other) is _Alike
for _name in 'call getitem neg pos abs invert add sub mul matmul truediv floordiv mod pow and or xor'.split():
    for _form in '', 'r': setattr(_Alike, f'__{_form}{_name}__', lambda *args, **kwargs: _Alike())
_Alike.__iter__ = None
def __getattr__(name):
    return _get(None, name) if name.islower() else type(_get(None, name))
`;

const ALIKE_IN_JAVASCRIPT = `const alike_ = new Proxy(function () {}, {
  get: (_, key) => (typeof key === 'symbol' || key === 'then' ? undefined : alike_),
  apply: () => alike_,
});
`;

/**
 * A solution all of whose objects equal one another. It passes tests that only compare them, as in
 * `Money(1) + Money(2) == Money(3)`. Nothing if the task has no class for that.
 */
export function allAlike({ task, reference = [] }: BenchTask): SourceFile[] | undefined {
  const exported = task.exports.map(({ name }) => name);
  if (task.format === 'python') {
    const code = [...task.starter, ...reference].filter(({ path }) => path.endsWith('.py'));
    const defined = code.flatMap(({ contents }) => topLevelStatements(contents).flatMap(definedNames));
    const source =
      ALIKE_IN_PYTHON + [...new Set([...exported, ...defined])].map((name) => `${name} = _Alike\n`).join('');
    return writeAll(task, source, source);
  }
  const imported = [...task.test.matchAll(/\{([\w$,\s]+)\}\s*(?:from\s*|=\s*require\()['"]\./g)];
  const names = [...new Set([...exported, ...imported.flatMap(([, list = '']) => list.match(/[\w$]+/g) ?? [])])];
  if (!names.some((name) => task.test.includes(`new ${name}(`))) return undefined;
  return writeAll(task, ALIKE_IN_JAVASCRIPT + names.map((name) => declared(task, name, ' return alike_; ')).join(''));
}
