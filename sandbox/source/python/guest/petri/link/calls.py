"""Asks the other side to do something, and does what it asks."""

import copy
from traceback import walk_tb
from unittest import SkipTest

from petri import host
from petri.link import access, containers, objects, values, wire

FRAMES_SENT = 8

# CPython calls these in the middle of comparing two containers.
JUDGING = frozenset({'__eq__', '__ne__', '__lt__', '__le__', '__gt__', '__ge__', '__hash__', '__bool__'})

# By the id of an exception: where it passed through the solution.
solution_frames = {}

# Called before each request, to send what the test has replaced in its own interpreter.
before_request = None


def _special(target, name, *args):
    if isinstance(target, type):
        return getattr(type(target), name)(target, *args)
    return getattr(target, name)(*args)


def _call(target, keywords, *args):
    return target(*args, **dict(keywords)) if keywords else target(*args)


OPERATIONS = {
    'call': _call,
    'special': _special,
    'get': getattr,
    'set': setattr,
    'delete': delattr,
    'names': dir,
    'plain': values.plain_value,
    'copy': copy.copy,
    'deepcopy': copy.deepcopy,
}


def _error_for_test(error, special):
    """The solution may raise anything but what would end a test, or a loop in it, with no failure."""
    if not issubclass(type(error), BaseException):
        return TypeError('The message is malformed.')
    ends_loop = issubclass(type(error), StopIteration) and special not in ('__next__', 'send')
    if ends_loop or issubclass(type(error), SkipTest):
        return RuntimeError(f'The solution raised {type(error).__name__}.')
    return error


def request(*items):
    if before_request:
        before_request()
    special = items[2] if items[0] == 'special' else None
    judging = host.in_test and (items[0] == 'plain' or special in JUDGING)
    wire.judging += judging
    try:
        message, carried = wire.write(items, not wire.reading)
        answer = host.send(message)
        if carried:
            containers.put_back(carried)
        result, raised, frames = wire.read(answer)[0]
    finally:
        wire.judging -= judging
    if raised is False:
        return result
    if host.in_test:
        result = _error_for_test(result, special)
        solution_frames[id(result)] = frames
    raise result


def came_from_solution(error):
    return any(frame.f_code is request.__code__ for frame, _ in walk_tb(error.__traceback__))


def serve(message):
    items, carried, watch = wire.read(message)
    try:
        if host.in_test:
            access.check(*items)
        answer = OPERATIONS[items[0]](*items[1:]), False, None
    except BaseException as error:
        answer = error, True, None if host.in_test else tuple(objects.frames_of(error)[-FRAMES_SENT:])
    items = None
    if carried:
        containers.put_back(carried)
    return wire.write(answer, watch)[0]
