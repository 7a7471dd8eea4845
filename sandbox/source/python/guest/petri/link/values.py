"""What both interpreters have of their own: immutable values cross as their parts, and library objects by name."""

import dataclasses
import sys
from collections import UserList, UserString, deque
from collections.abc import Mapping, Set
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from importlib import import_module
from types import BuiltinFunctionType, FunctionType, MethodDescriptorType, ModuleType, WrapperDescriptorType

from petri import host

ATOMS = frozenset({type(None), bool, int, float, complex, str, bytes, type(...)})


def _clock(value):
    return value.hour, value.minute, value.second, value.microsecond, value.tzinfo


def _text(value):
    return (str(value),)


# By a type's module and name: the arguments that make an equal value.
PARTS = {
    ('builtins', 'frozenset'): lambda value: (tuple(value),),
    ('builtins', 'range'): lambda value: (value.start, value.stop, value.step),
    ('builtins', 'slice'): lambda value: (value.start, value.stop, value.step),
    ('datetime', 'date'): lambda value: (value.year, value.month, value.day),
    ('datetime', 'datetime'): lambda value: (value.year, value.month, value.day, *_clock(value)),
    ('datetime', 'time'): _clock,
    ('datetime', 'timedelta'): lambda value: (value.days, value.seconds, value.microseconds),
    ('datetime', 'timezone'): timezone.__getinitargs__,
    ('decimal', 'Decimal'): _text,
    ('fractions', 'Fraction'): lambda value: (value.numerator, value.denominator),
    ('pathlib', 'PosixPath'): _text,
    ('pathlib', 'PurePosixPath'): _text,
    ('uuid', 'UUID'): _text,
}

# A mirror of a subclass of one of these holds a copy of the value. This gives the copy.
IMMUTABLE_BASES = {
    int: int.__int__,
    float: float.__float__,
    complex: complex.__complex__,
    str: str.__str__,
    bytes: bytes.__bytes__,
    tuple: lambda value: tuple(tuple.__iter__(value)),
    frozenset: lambda value: frozenset(frozenset.__iter__(value)),
}

# The solution may name these modules' exceptions. None of them means "skip" or "stop" to a test runner.
ERROR_MODULES = frozenset({
    '_csv', '_pickle', '_queue', 'argparse', 'binascii', 'builtins', 'calendar', 'configparser',
    'copy', 'dataclasses', 'decimal', 'graphlib', 'io', 'ipaddress', 'json.decoder', 'queue', 're', 'statistics',
    'struct', 'zlib',
})
DATA_CLASSES = frozenset({
    *PARTS,
    *(('builtins', cls.__name__) for cls in (*IMMUTABLE_BASES, bool, bytearray, dict, list, set, object)),
    *(('collections', name) for name in ('Counter', 'OrderedDict', 'defaultdict', 'deque')),
})

# Markers that are compared by identity. Without its own, `dataclasses.asdict` would find no fields in a handle.
MARKERS = {
    ('builtins', 'NotImplemented'): NotImplemented,
    **{('dataclasses', name): getattr(dataclasses, name) for name in ('MISSING', '_FIELD', '_FIELD_CLASSVAR')},
}
MARKER_NAMES = {id(marker): name for name, marker in MARKERS.items()}

NAMED_TYPES = (type, FunctionType, BuiltinFunctionType, MethodDescriptorType, WrapperDescriptorType)


def immutable_base(cls):
    return next((base for base in cls.__mro__ if base in IMMUTABLE_BASES), None)


def _find(module, path):
    for name in path.split('.') if path else ():
        module = getattr(module, name, None)
    return module


def name_of(value):
    """The module and path by which the other side finds its own `value`, if it may."""
    if id(value) in MARKER_NAMES:
        return MARKER_NAMES[id(value)]
    if type(value) is ModuleType:
        return (value.__name__, '') if host.in_test and host.is_library(value.__name__) else None
    if not issubclass(type(value), NAMED_TYPES if host.in_test else type):
        return None
    name = getattr(getattr(value, '__objclass__', value), '__module__', None), value.__qualname__
    if not host.is_library(name[0]) or _find(sys.modules.get(name[0]), name[1]) is not value:
        return None
    return name if host.in_test or is_shared_class(value, name) else None


def is_shared_class(cls, name):
    return name in DATA_CLASSES or name[0] in ERROR_MODULES and isinstance(cls, type) and issubclass(cls, BaseException)


def named(module, path):
    """A function such as `eval` would run with the test's rights, so the solution can name only harmless classes."""
    name = module, path
    if name in MARKERS:
        return MARKERS[name]
    if not host.in_test:
        return _find(import_module(module), path)
    if name in DATA_CLASSES or module in ERROR_MODULES:
        value = getattr(import_module(module), path)
        if is_shared_class(value, name) and value.__module__ == module:
            return value
    raise TypeError(f'The solution cannot hand {module}.{path} to the test.')


def plain_value(value):
    """The plain data that an object stands for, such as the list that a subclass of `list` is, or else None."""
    for base in (list, dict, set, bytearray, deque):
        if isinstance(value, base):
            return dict(dict.items(value)) if base is dict else base(base.__iter__(value))
    for base in (datetime, date, time, timedelta, Decimal, Fraction):
        if isinstance(value, base):
            return base(*PARTS[base.__module__, base.__name__](value))
    for kind, base in ((Mapping, dict), (Set, set), (UserList, list), (UserString, str), (memoryview, bytes)):
        if isinstance(value, kind):
            return base(value)
    return None
