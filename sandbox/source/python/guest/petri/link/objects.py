"""Any other object stays where it is, and the other side gets a handle: a stand-in that forwards what is done to it."""

from petri import host

# This side's objects that the other side knows, by number, and their numbers by id. Nothing is ever removed.
exported = {}
export_numbers = {}

# The handles of the other side's objects, likewise.
handles = {}
handle_numbers = {}


def export(value):
    number = len(exported)
    exported[number] = value
    export_numbers[id(value)] = number
    return number


def adopt(number, handle):
    # A handle that was replaced would be freed, and some object of the test's might then take its id.
    if number in handles:
        raise TypeError('The message is malformed.')
    handles[number] = handle
    handle_numbers[id(handle)] = number


def is_handle(value):
    return id(value) in handle_numbers


def frames_of(error):
    """The places in the task's files that an exception has passed through, outermost first."""
    frames = []
    trace = error.__traceback__
    while trace is not None:
        code = trace.tb_frame.f_code
        if code.co_filename in host.own_files:
            frames.append((code.co_filename, trace.tb_lineno, code.co_name))
        trace = trace.tb_next
    return frames
