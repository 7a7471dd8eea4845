"""When the test replaces a part of the library, such as `sys.stdout`, it means that for the solution too."""

import builtins
import os
import random
import sys
from types import ModuleType

from petri import host, modules
from petri.link import calls

# Tests replace these by plain assignment, so they are looked at before each request.
WATCHED = ((sys, 'stdout'), (sys, 'stderr'), (sys, 'stdin'), (sys, 'argv'), (builtins, 'open'), (builtins, 'input'))

_originals = {}
_last_seen = None


def share(target, name, original):
    """Call this after `target.name` has been replaced or put back."""
    if type(target) is not ModuleType or not host.is_library(target.__name__):
        return
    value = getattr(target, name, None)
    is_back = value is _originals.setdefault((target.__name__, name), original)
    calls.request('replace', target.__name__, name, *(() if is_back else (value,)))


def _watched_values():
    return id(sys.stdout), id(sys.stderr), id(sys.stdin), id(sys.argv), id(builtins.open), id(builtins.input)


def _share_watched():
    global _last_seen
    now = _watched_values()
    if now == _last_seen:
        return
    before, _last_seen = _last_seen, now
    for (module, name), old, new in zip(WATCHED, before, now):
        if old != new:
            share(module, name, None)


def _follow_patches(mock):
    enter, leave = mock._patch.__enter__, mock._patch.__exit__

    def enter_and_share(patch):
        replacement = enter(patch)
        share(patch.target, patch.attribute, patch.temp_original)
        return replacement

    def leave_and_share(patch, *error):
        target = getattr(patch, 'target', None)
        suppress = leave(patch, *error)
        share(target, patch.attribute, None)
        return suppress

    mock._patch.__enter__, mock._patch.__exit__ = enter_and_share, leave_and_share


def _seed_both(*args, **keywords):
    random._inst.seed(*args, **keywords)
    calls.request('seed', *args, *keywords.values())


def install(on_mock):
    global _last_seen
    _last_seen = _watched_values()
    for module, name in WATCHED:
        _originals[module.__name__, name] = getattr(module, name)
    calls.before_request = _share_watched
    random.seed = _seed_both
    os.putenv = os.unsetenv = lambda *args: calls.request('environment', *args)
    modules.Library.on_import['unittest.mock'] = lambda mock: (_follow_patches(mock), on_mock(mock))
