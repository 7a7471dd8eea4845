"""The host rewrites each `assert` to call these, so that it is counted and its failure shows the values."""

import operator

from petri import host

LONGEST_VALUE = 400

COMPARE = {
    '==': operator.eq,
    '!=': operator.ne,
    '<': operator.lt,
    '<=': operator.le,
    '>': operator.gt,
    '>=': operator.ge,
    'is': operator.is_,
    'is not': operator.is_not,
    'in': lambda item, container: item in container,
    'not in': lambda item, container: item not in container,
}

_counted = False
_last_failed = None


def count():
    global _counted
    if not _counted:
        _counted = True
        host.signal('asserted')


def show(value, as_text=repr):
    try:
        text = str.__str__(as_text(value))
    except Exception:
        text = f'<{type(value).__name__} object>'
    return text if len(text) <= LONGEST_VALUE else f'{text[:LONGEST_VALUE]}...'


def holds(actual, comparison=None, expected=None):
    global _last_failed
    count()
    if COMPARE[comparison](actual, expected) if comparison else actual:
        return True
    _last_failed = actual, comparison, expected
    return False


def why(*message):
    actual, comparison, expected = _last_failed
    if comparison is None:
        wanted = 'a true value'
    else:
        wanted = show(expected) if comparison == '==' else f'{comparison} {show(expected)}'
    heading = show(message[0], str) if message else 'The assertion does not hold.'
    return f'{heading}\n  expected: {wanted}\n  actual:   {show(actual)}'


def give_to(module):
    vars(module).update(__holds__=holds, __why__=why)


def counting(function):
    def counted(*args, **keywords):
        count()
        return function(*args, **keywords)

    return counted


def count_methods(cls):
    for name, member in list(vars(cls).items()):
        if name.startswith('assert'):
            setattr(cls, name, counting(member))
