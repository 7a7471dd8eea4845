"""Lets a solution recurse through built-in functions, as in `max(f(child) for child in children)`.

A call from C back into Python takes native stack, of which there is room for a few hundred. So a run that has used it
up is made again with such calls rewritten: Python then runs the generator or the key, and C gets what they gave.
"""

import ast
import functools
import sys
from types import BuiltinFunctionType, FunctionType, GeneratorType, MethodType

# These take all that a generator gives before they return.
DRAINING = frozenset(
    'max min sum sorted list tuple set frozenset dict deque Counter prod fsum join extend update union sort'.split()
)

# The rewritten code has up to this many frames for each one of the solution's.
FRAMES = 3


def _map(function, *iterables):
    if len(iterables) == 1:
        return (function(item) for item in iterables[0])
    return (function(*items) for items in zip(*iterables))


def _filter(function, items):
    return (item for item in items if (item if function is None else function(item)))


def _reduce(function, items, *initial):
    items = [*initial, *items]
    if not items:
        return functools.reduce(function, items)
    value = items[0]
    for item in items[1:]:
        value = function(value, item)
    return value


def _any(items):
    for item in items:
        if item:
            return True
    return False


def _all(items):
    for item in items:
        if not item:
            return False
    return True


def _next(items, *default):
    if type(items) is GeneratorType:
        for item in items:
            return item
    return next(items, *default)


IN_PYTHON = {map: _map, filter: _filter, functools.reduce: _reduce, any: _any, all: _all, next: _next}


def _drain(function, /, *args, **keywords):
    if args and type(args[0]) is GeneratorType:
        args = [item for item in args[0]], *args[1:]
    key = keywords.get('key')
    if key and function.__name__ in ('max', 'min', 'sorted', 'sort'):
        if len(args) == 1:
            args = (list(args[0]),)
        items = args[0] if len(args) == 1 else args or function.__self__
        # Each asks for the keys once, in order.
        keys = iter([key(item) for item in items])
        keywords['key'] = lambda _: next(keys)
    return function(*args, **keywords)


def _call_partial(partial, /, *args, **keywords):
    return stand_in(partial.func)(*partial.args, *args, **partial.keywords | keywords)


def stand_in(function):
    """What to call in place of a function, so that any Python code behind it is called from Python."""
    kind = type(function)
    if kind is type or kind is BuiltinFunctionType:
        if function.__name__ in DRAINING and function.__module__ in (None, 'builtins', 'collections', 'math'):
            return MethodType(_drain, function)
        return IN_PYTHON.get(function, function)
    if kind is functools.partial and functools.Placeholder not in function.args:
        return MethodType(_call_partial, function)
    call = vars(kind).get('__call__')
    return MethodType(call, function) if type(call) is FunctionType else function


class _Rewriter(ast.NodeTransformer):
    def visit_Call(self, call):
        self.generic_visit(call)
        if not any(keyword.arg == 'strict' for keyword in call.keywords):
            call.func = ast.Call(ast.Name('__stand_in__', ast.Load()), [call.func], [])
        return call

    def visit_Starred(self, starred):
        self.generic_visit(starred)
        if type(starred.value) is ast.GeneratorExp:
            starred.value = ast.ListComp(starred.value.elt, starred.value.generators)
        return starred


def rewrite(source, path):
    return ast.fix_missing_locations(_Rewriter().visit(ast.parse(source, path)))


def prepare():
    """Call this before any rewritten code runs."""
    sys.modules['builtins'].__stand_in__ = stand_in
    usual = sys.setrecursionlimit
    sys.setrecursionlimit = lambda limit: usual(min(FRAMES * limit, 2**31 - 1))
    sys.setrecursionlimit(sys.getrecursionlimit())
