"""The classes whose mirrors are in the image. Both sides know them by the same numbers."""

import types
from types import CoroutineType, FunctionType, GeneratorType, MethodType

from petri.link import calls, mirrors, objects

# `isinstance` takes a handle of one of these for the real thing.
CLASSES = (
    FunctionType, MethodType, types.BuiltinFunctionType, GeneratorType, CoroutineType, types.AsyncGeneratorType,
    types.ModuleType, list, dict, set,
)


def _bind(self, instance, _owner=None):
    return self if instance is None else MethodType(self, instance)


def _finish(coroutine, _value):
    raise StopIteration(calls.request('await', coroutine))


def adopt():
    own_members = {
        FunctionType: {'__get__': _bind},
        GeneratorType: {'send': mirrors.forwarder('send')},
        CoroutineType: {'send': _finish},
    }
    for cls in CLASSES:
        members = {'__class__': property(lambda _, cls=cls: cls), **own_members.get(cls, {})}
        objects.adopt(objects.export(cls), mirrors.make_class([], *mirrors.describe(cls), **members))
