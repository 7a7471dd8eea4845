"""Fits the standard library to a machine with a virtual clock, a seed, and no threads or sockets."""

import os
import random
import statistics
import sys
import time
from importlib import import_module
from types import SimpleNamespace

from petri import host, modules

# Code should get at least CPython's usual 1,000 levels, and here `functools.cache` takes a frame of its own for each.
RECURSION_LIMIT = 2100


def sleep(seconds):
    if seconds < 0:
        raise ValueError('sleep length must be non-negative')
    host.signal('sleep', str(float(seconds) * 1000))


class _NoSockets:
    """Stands for an event loop's selector. Waiting only moves the clock."""

    def select(self, timeout):
        if timeout is None:
            raise RuntimeError('The event loop waits for something that can never happen.')
        sleep(timeout)
        return []


def _give_event_loop(asyncio):
    class EventLoop(asyncio.BaseEventLoop):
        _selector = _NoSockets()

        def _process_events(self, _events):
            pass

        def _write_to_self(self):
            pass

    asyncio.EventLoop = asyncio.unix_events._DefaultEventLoopPolicy._loop_factory = EventLoop


def wait_for(awaitable):
    """Runs an awaitable of this interpreter's for the other one."""
    asyncio = import_module('asyncio')

    async def wait():
        return await awaitable

    waiting = asyncio._get_running_loop()
    task = waiting and asyncio.current_task()
    if task:
        asyncio._leave_task(waiting, task)
    asyncio._set_running_loop(None)
    try:
        return (asyncio.new_event_loop() if waiting else _usual_loop(asyncio)).run_until_complete(wait())
    finally:
        asyncio._set_running_loop(waiting)
        if task:
            asyncio._enter_task(waiting, task)


_loop = None


def _usual_loop(asyncio):
    """Objects such as queues belong to the loop that first used them."""
    global _loop
    _loop = _loop or asyncio.new_event_loop()
    return _loop


def _widen_maxsize():
    """Programs take `sys.maxsize` for infinity. Only the library's modules that mean a size by it keep the true one."""
    true = SimpleNamespace(maxsize=sys.maxsize, _getframe=sys._getframe)
    sys.modules['_collections_abc'].sys = true
    modules.Library.on_import['compression._common._streams'] = lambda streams: setattr(streams, 'sys', true)
    sys.maxsize = 2**63 - 1


def prepare():
    _widen_maxsize()
    sys.setrecursionlimit(RECURSION_LIMIT)
    time.sleep = sleep
    # A descriptor cannot be duplicated, so `shutil` has to work with paths.
    os.supports_fd.clear()
    modules.Library.on_import['asyncio'] = _give_event_loop
    # A run that never imports these draws no seed, so the host knows that its result holds for every seed.
    modules.hold_back(random.__name__, lambda _: random._inst.seed())
    modules.hold_back(statistics.__name__, lambda _: import_module('random'))
    sys.meta_path.insert(0, modules.Library)
