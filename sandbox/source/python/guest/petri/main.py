"""What the host calls."""

import marshal

from petri import host, solution, world
from petri.link import calls, common
from petri.tests import runner, unittests

TASKS = {'compile': runner.compile_files, 'test': runner.run, 'solution': solution.start}


def start(message):
    task, *args = marshal.loads(message)
    host.in_test = task != 'solution'
    return TASKS[task](*args)


serve = calls.serve


def prepare():
    """Runs once, before the image is taken."""
    calls.OPERATIONS['await'] = world.wait_for
    common.adopt()
    unittests.prepare()
    world.prepare()
