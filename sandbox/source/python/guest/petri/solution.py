"""The solution's interpreter: it loads the solution's files when the test asks for them."""

import os
import sys
from importlib import import_module
from types import ModuleType

from petri import host, modules
from petri.link import calls

_replaced = {}


def _public_names(module):
    public = getattr(module, '__all__', None) or [name for name in vars(module) if not name.startswith('_')]
    return tuple(name for name in public if not isinstance(getattr(module, name, None), ModuleType))


def _exports(name, wanted):
    found = vars(import_module(name))
    return tuple((export, found[export]) for export in wanted if export in found)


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
    'public': _public_names,
    'exports': _exports,
    'replace': _replace,
    'seed': _seed,
    'environment': _set_environment,
}


def start(sources, roots):
    files = modules.TaskFiles(dict(sources), roots)
    host.own_files = frozenset(map(modules.full_path, files.sources))
    for name in files.modules:
        sys.modules.pop(name, None)
    sys.meta_path.insert(0, files)
    calls.OPERATIONS.update(OPERATIONS)
    return b''
