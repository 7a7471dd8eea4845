"""Tells the host about each test. A failure shows values and line numbers, and never a line of source."""

from petri import host, modules
from petri.link import calls, guards, objects
from petri.tests.assertions import show

FRAMES_SHOWN = 6
LONGEST_MESSAGE = 1200

# Errors that CPython on a 64-bit machine would not raise: the class, words of the message, and the cause.
TOO_WIDE = "This Python's sizes, indexes and C longs have 32 bits"
LIMITS = (
    (OverflowError, ('C ssize_t', 'C long', 'C unsigned long', 'index-sized', 'too many items', 'too long'), TOO_WIDE),
    (ValueError, ('sys.maxsize',), TOO_WIDE),
    (RecursionError, ('Stack overflow',), 'This Python allows only a few hundred nested calls through C'),
    (EOFError, ('reading a line',), 'Standard input is empty unless the test sets sys.stdin'),
    (FileNotFoundError, (".py'",), "A test cannot read the solution's code, but can run it with runpy.run_path"),
)
LACKING = ((OSError, ('support processes',), 'processes'), (RuntimeError, ('start new thread',), 'threads'))

_running = None


def _place(frame):
    path, line, function = frame
    inside = '' if function == '<module>' else f' in {function}'
    return f"  at {str(path).removeprefix(modules.full_path(''))}:{line}{inside}"[:200]


def _message(error):
    if isinstance(error, SyntaxError):
        return show(error.msg, str)
    try:
        return str(error).rstrip()[:LONGEST_MESSAGE]
    except Exception:
        return show(error.args)


def _listed(table, error, message):
    for kind, words, cause in table:
        if isinstance(error, kind) and any(word in message for word in words):
            return cause
    return None


def _advice(error, message):
    lacking = _listed(LACKING, error, message)
    cause = f'This Python has no {lacking}' if lacking else _listed(LIMITS, error, message)
    return [f"{cause}. A command task runs the machine's own Python."] if cause else []


def describe(error):
    message = _message(error)
    try:
        inner = list(map(_place, calls.solution_frames.get(id(error)) or ()))
    except Exception:
        inner = []
    if isinstance(error, SyntaxError) and error.filename:
        inner.append(_place((error.filename, error.lineno, '<module>')))
    outer = list(map(_place, objects.frames_of(error)))
    # The innermost first, and always the test's own line.
    places = list(dict.fromkeys(reversed(inner)))[: FRAMES_SHOWN // 2] + outer[::-1][: FRAMES_SHOWN // 2]
    head = f'{type(error).__name__}: {message}' if message else type(error).__name__
    return '\n'.join([head, *_advice(error, message), *places])


def fail(text, name=None):
    name = name or _running
    host.signal('failure', f'FAIL {name}\n{text}' if name else text)


def raised(error, name=None):
    guards.exposed_failures.clear()
    if isinstance(error, (RecursionError, MemoryError)):
        host.signal('exhausted', 'stack' if isinstance(error, RecursionError) else 'memory')
    if isinstance(error, ModuleNotFoundError) and not objects.is_handle(error) and error.name:
        host.signal('unsupported', error.name)
    if isinstance(error, RecursionError) and 'Stack overflow' in _message(error):
        host.signal('overflow')
    if isinstance(error, (OSError, RuntimeError)) and not calls.came_from_solution(error):
        if lacking := _listed(LACKING, error, _message(error)):
            host.signal('unsupported', lacking)
    fail(describe(error), name)


def check_exposed_failures():
    """The solution may have caught an assertion that failed in a callback."""
    if guards.exposed_failures:
        raised(guards.exposed_failures[0])


def start(name):
    global _running
    check_exposed_failures()
    _running = name
    host.signal('started', name)


def skip():
    host.signal('skipped')


def finish():
    global _running
    check_exposed_failures()
    _running = None
    host.signal('finished')
