"""The solution's modules, as the test imports them. Their code runs in the other interpreter."""

import builtins
import os
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from zipimport import zipimporter

from petri import host, modules
from petri.link import calls, guards, mirrors

# Python's import system sets and reads these on the test's side.
LOCAL_ATTRIBUTES = frozenset('__name__ __loader__ __package__ __spec__ __path__ __file__ __cached__'.split())

# By the id of a SolutionModule: the handle of the real one.
_real = {}

# The names that the task itself gives to the solution.
declared_names = frozenset()
_test_modules = {}


def _star_names(module, importer):
    """`from solution import *` must not bring the solution's own `len`, `sorted` or `math` into the test."""
    names = calls.request('public', _real[id(module)])
    taken = (vars(builtins).keys() | importer.keys() | sys.stdlib_module_names) - declared_names
    return [name for name in names if type(name) is str and name not in taken and not name.startswith('__')]


class SolutionModule(ModuleType):
    def __getattr__(self, name):
        local = name in LOCAL_ATTRIBUTES or f'{self.__name__}.{name}' in _test_modules
        if local or id(self) not in _real:
            raise AttributeError(name)
        if name == '__all__':
            # A package's `__all__` is read by the import system first, and then by the importing file.
            return _star_names(self, sys._getframe(1).f_globals)
        return guards.note_name(name, calls.request('get', _real[id(self)], name))

    def __setattr__(self, name, value):
        if name in LOCAL_ATTRIBUTES or isinstance(value, ModuleType) and f'{self.__name__}.{name}' in sys.modules:
            super().__setattr__(name, value)
        else:
            mirrors.set_attribute(_real[id(self)], name, value)

    def __delattr__(self, name):
        mirrors.delete_attribute(_real[id(self)], name)

    def __dir__(self):
        return calls.request('names', _real[id(self)])


class SolutionFinder:
    def __init__(self, found):
        self.modules = found
        self.imported = set()

    def find_spec(self, name, _path=None, _target=None):
        if name not in self.modules:
            return None
        return ModuleSpec(name, self, is_package=modules.is_package(self.modules[name]))

    def create_module(self, spec):
        return SolutionModule(spec.name)

    def exec_module(self, module):
        # A test runs a program again by reloading it, or by taking it out of `sys.modules`.
        if '__doc__' not in vars(module):
            mirrors.change('reload', _real[id(module)])
            return
        operation = 'import afresh' if module.__name__ in self.imported else 'import'
        self.imported.add(module.__name__)
        _real[id(module)] = calls.request(operation, module.__name__)
        if path := self.modules[module.__name__]:
            module.__file__ = modules.full_path(path)
        del vars(module)['__doc__']


def _import_over_library(finder, names):
    """A task may call its file `queue.py`. The test's files then mean that one, and the library still means its own."""
    usual = builtins.__import__
    loaded = {}

    def import_for_test(name, importer=None, local_names=None, from_list=(), level=0):
        if name not in names or level or (importer or {}).get('__file__') not in host.own_files:
            return usual(name, importer, local_names, from_list, level)
        if name not in loaded:
            module = SolutionModule(name)
            finder.exec_module(module)
            loaded[name] = module
        return loaded[name]

    builtins.__import__ = import_for_test


def _run_in_solution(runpy, found):
    """`runpy` runs a file of the solution's in the solution's interpreter."""
    run_path, run_module = runpy.run_path, runpy.run_module
    paths = {modules.full_path(path): path for path in found.values() if path}

    def by_path(path_name, init_globals=None, run_name=None):
        if not init_globals and (path := paths.get(os.path.abspath(path_name))):
            return mirrors.change('run', path, run_name or '<run_path>')
        return run_path(path_name, init_globals, run_name)

    def by_name(mod_name, init_globals=None, run_name=None, alter_sys=False):
        if not init_globals and (path := found.get(f'{mod_name}.__main__') or found.get(mod_name)):
            return mirrors.change('run', path, run_name or mod_name)
        return run_module(mod_name, init_globals, run_name, alter_sys)

    runpy.run_path, runpy.run_module = by_path, by_name


def _library_archive(path):
    """Whatever a test adds to `sys.path`, it must not load a file that the solution could have written."""
    if not f'{path}/'.startswith(f'{modules.LIBRARY}/'):
        raise ImportError(path)
    return zipimporter(path)


def install(test_files, solution_paths, declared_paths, roots):
    """The test's own files come first, then the library, and only then the solution."""
    global _test_modules
    found = modules.index(solution_paths, roots)
    declared = modules.index(declared_paths, roots)
    # A folder that has both the task's solution files and tests is the solution's package.
    for name, path in list(test_files.modules.items()):
        if path is None and declared.get(name):
            del test_files.modules[name]
    _test_modules = test_files.modules
    # The library looks for some optional modules, and must never be given the solution's.
    public = [name for name in found if name in declared or not name.startswith('_')]
    own = {name: found[name] for name in public if not host.is_library(name)}
    runnable = {name: path for name, path in own.items() if name not in _test_modules}
    modules.Library.on_import['runpy'] = lambda runpy: _run_in_solution(runpy, runnable)
    sys.path_hooks[:] = [_library_archive]
    sys.meta_path.insert(0, test_files)
    sys.meta_path.append(SolutionFinder(own))
    if shadowing := {name for name, path in declared.items() if path and name in sys.stdlib_module_names}:
        _import_over_library(SolutionFinder(found), shadowing)
