"""Asks the other side to do something, and does what it asks."""

import copy

from petri import host
from petri.link import access, containers, objects, values, wire

FRAMES_SENT = 8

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


def request(*items):
    if before_request:
        before_request()
    message, carried = wire.write(items, not wire.reading)
    answer = host.send(message)
    if carried:
        containers.put_back(carried)
    result, raised, frames = wire.read(answer)[0]
    if not raised:
        return result
    solution_frames[id(result)] = frames
    if host.in_test and isinstance(result, SystemExit):
        access.solution_exited = True
    raise result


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
