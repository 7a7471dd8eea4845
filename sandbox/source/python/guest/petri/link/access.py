"""What the solution may do with an object that the test has handed it.

It may use the object as a caller would. It may not look inside, which would lead to the test's variables, nor touch
what `unittest` uses to judge it.
"""

import sys
from types import FunctionType, GeneratorType, ModuleType

from petri import host
from petri.link import mirrors, objects

OPEN_DUNDERS = frozenset({'__name__', '__qualname__', '__doc__'})
FRAME_PREFIXES = ('gi_', 'cr_', 'ag_')


def _from_test_files(cls):
    return getattr(sys.modules.get(cls.__module__), '__file__', None) in host.own_files


def _judges(cls):
    return cls.__module__.partition('.')[0] in ('unittest', 'pytest', 'petri')


def _may_use(target, name):
    cls = target if isinstance(target, type) else type(target)
    if type(name) is not str or name.startswith(FRAME_PREFIXES):
        return False
    if name.startswith('__'):
        return name in OPEN_DUNDERS
    judging = [base for base in cls.__mro__ if _judges(base)]
    if judging:
        return not (name.startswith('_') or name == 'method_calls' or any(name in vars(base) for base in judging))
    return not name.startswith('_') or _from_test_files(cls) or isinstance(target, tuple)


def _allows(operation, target, name=None, *_):
    if id(target) not in objects.export_numbers:
        return False
    # A library class is known to the solution only as the type of something. Calling it could open a file.
    if isinstance(target, type) and not _from_test_files(target):
        return False
    if operation == 'special':
        return name in mirrors.SPECIALS or name == 'send' and type(target) is GeneratorType
    if operation == 'get':
        return _may_use(target, name)
    if operation in ('set', 'delete'):
        shared = isinstance(target, (type, ModuleType, FunctionType))
        return not shared and _may_use(target, name) and name not in OPEN_DUNDERS
    return operation in ('call', 'await', 'names', 'plain', 'copy', 'deepcopy')


def check(operation, target, *rest):
    if _allows(operation, target, *rest):
        return
    if operation in ('get', 'set', 'delete'):
        raise AttributeError(f"The solution cannot use the attribute {rest[0]!r} of the test's object.")
    raise TypeError("The solution cannot do that with the test's object.")
