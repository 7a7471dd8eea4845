"""What the test's operators do with a handle of the solution's.

The solution must not decide a comparison with the test's data, nor see that data in one. So a handle is compared by the
plain value that it stands for, if it has one, and the solution is asked for that value without being told why.
"""

import operator

from petri.link import calls
from petri.link.objects import is_handle
from petri.link.values import IMMUTABLE_BASES, immutable_base

COMPARISONS = 'eq ne lt le gt ge'.split()
ARITHMETIC = 'add sub mul matmul truediv floordiv mod divmod pow lshift rshift and xor or'.split()
CONVERSIONS = 'abs bool int float complex index round trunc floor ceil neg pos invert'.split()
READS = 'len iter reversed getitem'.split()

# Methods by which a test compares a result that it takes for a text or a set.
QUESTIONS = frozenset('startswith endswith issubset issuperset isdisjoint difference symmetric_difference'.split())

# By the id of a class: whether the test has only ever asked for it by a capitalised name, and so knows it is a class.
_known_classes = {}

# The ids of the objects that the test made by calling such a class. Their operators are what it means to test.
built = set()

# The ids of the results of arithmetic that may not become numbers, as in `abs(result - expected) < 1e-6`.
_derived = set()

# Those of them that may not show attributes either, as in `(result - expected).total_seconds()`.
_opaque = set()

# What handles have said of their values since the test last called the solution. They may not change their story.
answers = {}

# The assertions that failed in the test's code while the solution was there to catch them.
exposed_failures = []


def note_export(value):
    if isinstance(value, AssertionError):
        exposed_failures.append(value)


def note_name(name, value):
    if isinstance(value, type):
        _known_classes[id(value)] = _known_classes.get(id(value), True) and name[:1].isupper()
    return value


def note_built(cls, instance):
    if _known_classes.get(id(cls)) and is_handle(instance):
        built.add(id(instance))
    return instance


def _ask(handle, name, *args):
    return calls.request('special', handle, name, *args)


def _refusal(handle):
    return TypeError(f"Arithmetic on the solution's {type(handle).__name__} object cannot give the test plain data.")


def _refuse_if_derived(handle):
    if id(handle) in _derived:
        raise _refusal(handle)


def plain(handle):
    """The plain value that a handle stands for, or None."""
    _refuse_if_derived(handle)
    if base := immutable_base(type(handle)):
        return IMMUTABLE_BASES[base](handle)
    key = id(handle), 'plain'
    if key not in answers or id(handle) in built:
        value = calls.request('plain', handle)
        answers[key] = None if is_handle(value) else value
    return answers[key]


def _equals_anything(handle):
    try:
        answer = _ask(handle, '__eq__', object())
    except Exception:
        return False
    return answer is not NotImplemented and bool(answer)


def _compare(handle, name, other):
    if is_handle(other):
        answer = _ask(handle, name, other)
        if name == '__eq__' and answer is not NotImplemented and answer:
            return handle is other or not _equals_anything(handle)
        return answer
    value = plain(handle)
    return NotImplemented if value is None else getattr(operator, name)(value, other)


def _calculate(handle, name, other, *rest):
    verb = name.strip('_')
    reflected = verb not in ARITHMETIC and verb[0] == 'r'
    verb = verb if verb in ARITHMETIC else verb[1:]
    is_built = id(handle) in built
    if not (is_built or is_handle(other) or id(handle) in _derived) and (value := plain(handle)) is not None:
        calculate = divmod if verb == 'divmod' else getattr(operator, f'__{verb}__')
        return calculate(other, value) if reflected else calculate(value, other)
    answers.clear()
    result = _ask(handle, name, other, *rest)
    if result is NotImplemented:
        return result
    # A difference from the test's own number is how a tolerance is checked.
    if is_built and (verb != 'sub' or is_handle(other)):
        return note_built(type(handle), result)
    if not is_handle(result) or isinstance(result, (int, float, complex)):
        return _number_instead(handle, name, other)
    if not (is_handle(other) and isinstance(result, (tuple, list, dict, set, frozenset, str))):
        _derived.add(id(result))
    if id(handle) in _opaque or id(other) in _opaque or not (is_built or is_handle(other)):
        _derived.add(id(result))
        _opaque.add(id(result))
    return result


def _number_instead(handle, name, other):
    """A subclass of a number, such as an `IntFlag`, gets the arithmetic of its base."""
    if not isinstance(handle, (int, float, complex)):
        raise _refusal(handle)
    return getattr(plain(handle), name)(other)


def _convert(handle, name, *args):
    _refuse_if_derived(handle)
    if id(handle) in built:
        return _ask(handle, name, *args)
    key = id(handle), name, args
    if key not in answers:
        answers[key] = _ask(handle, name, *args)
    return answers[key]


def _read(handle, name, *args):
    _refuse_if_derived(handle)
    if id(handle) not in built and isinstance(handle, (list, dict, set, tuple, str)):
        try:
            return getattr(plain(handle), name)(*args)
        except (AttributeError, LookupError):
            pass  # The class may have more to say, as a dict does through `__missing__`.
    return _ask(handle, name, *args)


def _contains(handle, name, item):
    if id(handle) in built or is_handle(item):
        return _ask(handle, name, item)
    value = plain(handle)
    return item in (iter(handle) if value is None else value)


def get_attribute(handle, name):
    if id(handle) in _opaque:
        raise AttributeError(*_refusal(handle).args)
    if name not in QUESTIONS or id(handle) in built:
        return note_name(name, calls.request('get', handle, name))

    def answer(*args):
        if args and all(map(is_handle, args)):
            return calls.request('get', handle, name)(*args)
        return getattr(plain(handle), name)(*args)

    return answer


GUARDS = {
    **{f'__{name}__': _compare for name in COMPARISONS},
    **{f'__{form}{name}__': _calculate for name in ARITHMETIC for form in ('', 'r', 'i')},
    **{f'__{name}__': _convert for name in CONVERSIONS},
    **{f'__{name}__': _read for name in READS},
    '__contains__': _contains,
}
