"""The solution's interpreter: it loads the solution's files when the test asks for them."""

import os
import sys
from importlib import import_module, reload
from types import ModuleType

from petri import deep, host, modules
from petri.link import calls

_replaced = {}
_files = None


def _public_names(module):
    public = getattr(module, '__all__', None) or [name for name in vars(module) if not name.startswith('_')]
    return tuple(name for name in public if not isinstance(getattr(module, name, None), ModuleType))


def _exports(name, wanted):
    found = vars(import_module(name))
    return tuple((export, found[export]) for export in wanted if export in found)


def _import_afresh(name):
    sys.modules.pop(name, None)
    return import_module(name)


def _run(path, run_name):
    """Runs a file as a program, and gives its names."""
    module = ModuleType(run_name)
    module.__file__ = modules.full_path(path)
    module.__package__ = modules.module_name(path).rpartition('.')[0]
    # A dataclass, for one, looks its module up by name.
    before, sys.modules[run_name] = sys.modules.get(run_name), module
    try:
        _files.execute(path, module)
    finally:
        sys.modules[run_name] = before
        if before is None:
            del sys.modules[run_name]
    return {name: vars(module)[name] for name in _public_names(module)}


def _replace(module_name, name, *value):
    """Follows the test in replacing a library module's attribute. With no value, puts the original back."""
    module = import_module(module_name)
    original = _replaced.setdefault((module_name, name), getattr(module, name, None))
    setattr(module, name, value[0] if value else original)


def _seed(*args):
    import_module('random').seed(*args)


def _set_environment(name, value=None):
    if value is None:
        os.environb.pop(name, None)
    else:
        os.environb[name] = value


OPERATIONS = {
    'import': import_module,
    'import afresh': _import_afresh,
    'reload': reload,
    'run': _run,
    'public': _public_names,
    'exports': _exports,
    'replace': _replace,
    'seed': _seed,
    'environment': _set_environment,
}


def start(sources, roots, is_deep):
    global _files
    files = _files = modules.TaskFiles(dict(sources), roots, rewrite=deep.rewrite if is_deep else None)
    if is_deep:
        deep.prepare()
    host.own_files = frozenset(map(modules.full_path, files.sources))
    for name in files.modules:
        sys.modules.pop(name, None)
    sys.meta_path.insert(0, files)
    calls.OPERATIONS.update(OPERATIONS)
    return b''
