"""Makes the handle of an object. That of an exception or an immutable value also holds a copy of its data."""

from petri import host
from petri.link import mirrors
from petri.link.values import IMMUTABLE_BASES, immutable_base


def state_of(value):
    """What a handle holds a copy of, besides forwarding."""
    if issubclass(type(value), BaseException):
        attributes = tuple(item for item in vars(value).items() if not mirrors.is_dunder(item[0]))
        args = value.__reduce__()[1] if type(value).__module__ == 'builtins' else value.args
        if isinstance(value, BaseExceptionGroup):
            args = value.message, value.exceptions
        return args, attributes if host.is_library(type(value).__module__) else (), value.__cause__
    base = immutable_base(type(value))
    return (IMMUTABLE_BASES[base](value),) if base else ()


def _make_error(cls, args, attributes, cause):
    builtin = next(base for base in cls.__mro__ if type(base) is type and base.__module__ == 'builtins')
    error = builtin.__new__(cls, *args)
    try:
        builtin.__init__(error, *args)
    except TypeError:
        BaseException.__init__(error, *args)
    if type(cls) is not mirrors.Mirror:
        vars(error).update((name, value) for name, value in attributes if not hasattr(cls, name))
    if cause is not None:
        BaseException.__cause__.__set__(error, cause)
    return error


def make(items):
    cls, *state = items
    if issubclass(cls, BaseException):
        return _make_error(cls, *state)
    if type(cls) is not mirrors.Mirror:
        raise TypeError('The message is malformed.')
    return (immutable_base(cls) or object).__new__(cls, *state)
