"""The classes of handles. Each mirrors a class of the other side: its name, its bases and its special methods."""

from collections import abc

from petri import host
from petri.link import calls, guards, objects
from petri.link.values import IMMUTABLE_BASES

SPECIALS = frozenset({
    *guards.GUARDS,
    *(f'__{name}__' for name in 'repr str format bytes hash fspath next setitem delitem enter exit'.split()),
    *(f'__{name}__' for name in 'aiter anext aenter aexit'.split()),
})

ABSTRACT_CONTAINERS = frozenset(prefix + name for prefix in ('', 'Mutable') for name in ('Sequence', 'Mapping', 'Set'))


def is_dunder(name):
    return name.startswith('__') and name.endswith('__')


def change(*items):
    """A request after which the other side's objects may rightly have other values."""
    guards.answers.clear()
    try:
        return calls.request(*items)
    finally:
        guards.answers.clear()


def call(target, /, *args, **keywords):
    return change('call', target, tuple(keywords.items()), *args)


def forwarder(name):
    guard = guards.GUARDS.get(name)
    changes = name in ('__setitem__', '__delitem__', '__enter__', '__exit__', 'send')

    def forward(self, *args):
        if guard and host.in_test:
            return guard(self, name, *args)
        return (change if changes else calls.request)('special', self, name, *args)

    return forward


def _await(self):
    """Each interpreter has its own event loop, so the other side runs the awaitable to its end."""
    return change('await', self)
    yield


FORWARDERS = {name: forwarder(name) for name in SPECIALS} | {'__call__': call, '__await__': _await}


def get_attribute(self, name):
    if not objects.is_handle(self):
        raise AttributeError(name)
    return guards.get_attribute(self, name) if host.in_test else calls.request('get', self, name)


def set_attribute(self, name, value):
    change('set', self, name, value)


def delete_attribute(self, name):
    change('delete', self, name)


def _forwarded(name):
    return property(lambda self: calls.request('get', self, name))


class Mirror(type):
    def __new__(cls, name, bases, namespace):
        """Runs when code derives a class from a mirror, as `make_class` goes around it."""
        if host.in_test:
            host.signal('unsupported', "a subclass of the solution's class")
        raise TypeError(f'{name} cannot derive from a class of the other interpreter.')

    def __call__(cls, /, *args, **keywords):
        return guards.note_built(cls, call(cls, *args, **keywords))

    def __bool__(cls):
        return True

    def __contains__(cls, item):
        return item in list(cls)

    def __iter__(cls):
        return calls.request('special', cls, '__iter__')

    def __len__(cls):
        return calls.request('special', cls, '__len__')

    def __getitem__(cls, key):
        return calls.request('special', cls, '__getitem__', key)

    def __dir__(cls):
        return calls.request('names', cls)

    __getattr__ = get_attribute
    __setattr__ = set_attribute
    __delattr__ = delete_attribute
    __doc__ = _forwarded('__doc__')


class Handle:
    __slots__ = ()
    __getattr__ = get_attribute
    __delattr__ = delete_attribute

    def __setattr__(self, name, value):
        if isinstance(self, BaseException) and is_dunder(name):
            object.__setattr__(self, name, value)
        else:
            set_attribute(self, name, value)

    def __dir__(self):
        return calls.request('names', self)

    def __copy__(self):
        return calls.request('copy', self)

    def __deepcopy__(self, _memo):
        return calls.request('deepcopy', self)


FORWARDED_ATTRIBUTES = {name: _forwarded(name) for name in ('__doc__', '__dict__')}


def describe(cls):
    return cls.__name__, cls.__qualname__, str(cls.__module__), sorted(FORWARDERS.keys() & cls.__dict__.keys())


def make_class(bases, name, qualified_name, module, specials, **members):
    for base in bases:
        if not (type(base) is Mirror or base in IMMUTABLE_BASES or issubclass(base, BaseException)):
            raise TypeError('The message is malformed.')
    namespace = {special: FORWARDERS[special] for special in specials} | FORWARDED_ATTRIBUTES | members
    namespace |= {'__qualname__': qualified_name, '__module__': str(module)}
    if not any(type(base) is Mirror for base in bases):
        bases = [*bases, Handle]
    mirror = type.__new__(Mirror, name, tuple(bases), namespace)
    if module == abc.__name__ and name in ABSTRACT_CONTAINERS:
        getattr(abc, name).register(mirror)
    return mirror
