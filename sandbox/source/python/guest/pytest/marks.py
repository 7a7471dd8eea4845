import os
import sys
from collections import namedtuple
from types import FunctionType
from unittest import SkipTest

from petri import host

# One row of `parametrize`. `values` is a tuple as the test gives it, and then a dict by parameter.
Case = namedtuple('Case', 'values marks id')


class Mark:
    def __init__(self, name, args=(), keywords=None):
        self.name = name
        self.args = args
        self.keywords = keywords or {}

    def __call__(self, *args, **keywords):
        if len(args) != 1 or keywords or not issubclass(type(args[0]), (FunctionType, type, staticmethod, classmethod)):
            return Mark(self.name, self.args + args, self.keywords | keywords)
        marked = getattr(args[0], '__func__', args[0])
        marked.pytestmark = [*of(marked), self]
        if self.skips():
            # A `unittest.TestCase` is run by unittest, which reads these.
            marked.__unittest_skip__, marked.__unittest_skip_why__ = True, ''
        return args[0]

    def holds(self):
        conditions = self.args or [self.keywords.get('condition', True)]
        return any(eval(it, {'os': os, 'sys': sys}) if type(it) is str else it for it in conditions)

    def skips(self):
        return not host.run_skipped if self.name == 'skip' else self.name == 'skipif' and self.holds()


class _Marks:
    def __getattr__(self, name):
        if name.startswith('_'):
            raise AttributeError(name)
        return Mark(name)


mark = _Marks()


def _listed(marks):
    return [it for it in (marks if type(marks) in (list, tuple) else [marks]) if type(it) is Mark]


def param(*values, marks=(), id=None):
    return Case(values, _listed(marks), id)


def of(marked):
    return _listed(getattr(marked, 'pytestmark', ()))


def skip_if_marked(marks):
    if any(it.skips() for it in marks):
        raise SkipTest()


def expected_failure(marks):
    """The keywords of the `xfail` that applies, if one does."""
    return next((it.keywords for it in marks if it.name == 'xfail' and it.holds()), None)


def cases(argnames, argvalues, indirect=False, ids=None, scope=None):
    """A case with no id of its own is named by its position, since its values often include the expected one."""
    if indirect:
        host.signal('unsupported', 'parametrize(indirect=…)')
    names = [name.strip() for name in argnames.split(',') if name.strip()] if isinstance(argnames, str) else argnames
    alone = isinstance(argnames, str) and len(names) == 1
    labels = [] if ids is None or callable(ids) else list(ids)
    found = []
    for index, row in enumerate(argvalues):
        case = row if type(row) is Case else Case((row,) if alone else tuple(row), [], None)
        label = case.id or (labels[index] if index < len(labels) else None) or index
        found.append(Case(dict(zip(names, case.values, strict=True)), case.marks, str(label)))
    return found or [Case(dict.fromkeys(names), [Mark('skipif')], 'empty')]


def parameter_sets(marks):
    return [cases(*it.args, **it.keywords) for it in marks if it.name == 'parametrize']
