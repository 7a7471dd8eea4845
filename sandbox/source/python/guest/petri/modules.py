"""Imports a task's files, which are held in memory, and does what a library module needs when it is first imported."""

import sys
from importlib.machinery import FrozenImporter, ModuleSpec, PathFinder

TASK_FOLDER = '/task'
LIBRARY = '/lib.zip'


def module_name(path):
    return path.removesuffix('.py').removesuffix('/__init__').replace('/', '.')


def _in_library(name):
    return name in sys.stdlib_module_names and (
        name in sys.modules or name in sys.builtin_module_names or PathFinder.find_spec(name, [LIBRARY]) is not None
    )


def index(paths, roots):
    """By module name: its path, or None for a folder with no `__init__.py`. Earlier roots win."""
    found = {}
    for root, shadows in reversed(roots):
        for path in paths:
            if path.endswith('.py') and path.startswith(root):
                name = module_name(path[len(root):])
                top = name.partition('.')[0]
                # A folder with no `__init__.py` gives way to a module of its name, wherever that is on the path.
                is_whole = top == name or f'{root}{top}/__init__.py' in paths
                if _in_library(top) and not (shadows and is_whole):
                    continue
                if path.endswith('/__init__.py') or not (found.get(name) or '').endswith('/__init__.py'):
                    found[name] = path
                while name := name.rpartition('.')[0]:
                    found.setdefault(name, None)
    return found


def is_package(path):
    return path is None or path.endswith('/__init__.py')


def full_path(path):
    return f'{TASK_FOLDER}/{path}'


class TaskFiles:
    """Finds and loads the modules whose code runs in this interpreter."""

    def __init__(self, sources, roots, prepare=None, rewrite=None):
        self.sources = sources
        self.modules = index(sources, roots)
        self.prepare = prepare
        self.rewrite = rewrite

    def find_spec(self, name, _path=None, _target=None):
        if name not in self.modules:
            return None
        path = self.modules[name]
        spec = ModuleSpec(name, self, origin=path and full_path(path), is_package=is_package(path))
        spec.has_location = path is not None
        return spec

    def create_module(self, _spec):
        return None

    def exec_module(self, module):
        if path := self.modules[module.__name__]:
            if self.prepare:
                self.prepare(module)
            self.execute(path, module)

    def execute(self, path, module):
        source = self.rewrite(self.sources[path], full_path(path)) if self.rewrite else self.sources[path]
        exec(compile(source, full_path(path), 'exec'), vars(module))

    def get_source(self, name):
        return self.sources.get(self.modules.get(name))


class Library:
    """Stands before the finder of the standard library."""

    # By name: modules that are loaded in the image but not yet in `sys.modules`.
    held_back = {}
    # By name: what to do with a module once it has been imported.
    on_import = {}

    def __init__(self, loader):
        self.loader = loader

    @classmethod
    def find_spec(cls, name, path=None, _target=None):
        if name in cls.held_back:
            return ModuleSpec(name, cls(None))
        spec = (FrozenImporter.find_spec(name) or PathFinder.find_spec(name, path)) if name in cls.on_import else None
        if spec:
            spec.loader = cls(spec.loader)
        return spec

    def create_module(self, spec):
        return self.held_back.pop(spec.name, None)

    def exec_module(self, module):
        if self.loader:
            self.loader.exec_module(module)
        self.on_import[module.__name__](module)


def hold_back(name, on_import):
    Library.held_back[name] = sys.modules.pop(name)
    Library.on_import[name] = on_import
