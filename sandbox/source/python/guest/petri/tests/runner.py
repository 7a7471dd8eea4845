"""Compiles a task's test files, and runs them against the solution in the other interpreter."""

import marshal
import sys
import unittest
import warnings
from importlib import import_module
from types import ModuleType

from petri import host, modules
from petri.link import calls, guards
from petri.tests import assertions, functions, imports, patches, report, unittests


def compile_files(files):
    """Returns the bytecode, which the host gives back for each run. It is empty if a file is not valid Python."""
    warnings.simplefilter('ignore')
    try:
        return marshal.dumps([_compile(*file) for file in files])
    except Exception as error:
        report.raised(error)
        host.signal('ended')
        return b''


def _compile(path, rewritten, original):
    try:
        return compile(rewritten, modules.full_path(path), 'exec')
    except SyntaxError:
        # The mistake is better described as the author wrote it.
        compile(original, modules.full_path(path), 'exec')
        raise


def _load_exports(entry, names):
    found = dict(calls.request('exports', entry, tuple(names))) if names else {}
    return {name: guards.note_name(name, found[name]) if name in found else _missing(name) for name in names}


def _missing(name):
    def call(*_args, **_keywords):
        raise NameError(f'The solution does not define {name}.')

    return call


def _execute(code, module):
    try:
        exec(code, vars(module))
    except SystemExit as error:
        # A test file may end with `sys.exit(main())`.
        if error.code or calls.came_from_solution(error):
            raise


def _run_file(path, code, already_called, exports, conftests):
    module = sys.modules['__main__'] = ModuleType('__main__')
    module.__file__ = modules.full_path(path)
    module.__package__ = modules.module_name(path).rpartition('.')[0]
    vars(module).update(exports)
    assertions.give_to(module)
    _execute(code, module)
    report.check_exposed_failures()
    members = list(vars(module).items())
    if classes := [value for _, value in members if unittests.is_case(value)]:
        unittests.run(dict.fromkeys(classes))
    functions.run(module, [member for member in members if member[0] not in already_called], conftests)


def _count_mock_assertions(mock):
    assertions.count_methods(mock.NonCallableMock)
    assertions.count_methods(mock.AsyncMockMixin)


def run(bytecode, tests, sources, roots, entry, exports, declared_paths, declared_names, run_skipped, solution_paths):
    files = modules.TaskFiles(dict(sources), roots, assertions.give_to)
    host.own_files = frozenset(map(modules.full_path, [*files.sources, *(path for path, _ in tests)]))
    host.run_skipped = run_skipped
    imports.declared_names = frozenset(declared_names)
    imports.install(files, solution_paths, declared_paths, roots)
    patches.install(_count_mock_assertions)
    try:
        exported = _load_exports(modules.module_name(entry), exports)
        conftests = [import_module(modules.module_name(path)) for path in files.sources if _is_conftest(path)]
    except BaseException as error:
        report.raised(error)
        tests = ()
    for (path, already_called), code in zip(tests, marshal.loads(bytecode)):
        try:
            _run_file(path, code, already_called, exported, conftests)
        except unittest.SkipTest:
            report.skip()
        except BaseException as error:
            report.raised(error)
    report.check_exposed_failures()
    host.signal('ended')
    return b''


def _is_conftest(path):
    return path.rpartition('/')[2] == 'conftest.py'
