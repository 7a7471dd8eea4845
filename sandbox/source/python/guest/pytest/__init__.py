"""The part of pytest that a task's tests can use. petri/tests/functions.py runs them."""

from importlib import import_module
from unittest import SkipTest

from petri import host
from pytest.approximate import approx
from pytest.builtin_fixtures import CaptureFixture, MonkeyPatch
from pytest.errors import ExceptionInfo, raises
from pytest.fixtures import FixtureRequest, fixture
from pytest.marks import mark, param

__all__ = [
    'CaptureFixture', 'ExceptionInfo', 'FixtureRequest', 'MonkeyPatch', 'approx', 'fail', 'fixture', 'importorskip',
    'main', 'mark', 'param', 'raises', 'skip', 'xfail',
]


class Failed(BaseException):
    """Not an `Exception`, so that `raises(Exception)` does not take it."""


def fail(reason='', pytrace=True):
    raise Failed(reason)


def skip(reason='', allow_module_level=False):
    raise SkipTest(reason)


xfail = skip


def importorskip(name, minversion=None, reason=None):
    """A module that is missing here fails the test, since skipping would hide that the task cannot run."""
    return import_module(name)


def main(args=None, plugins=None):
    """The runner finds the tests by itself once the file has run."""
    return 0


def __getattr__(name):
    if host.in_test and not name.startswith('_'):
        host.signal('unsupported', f'pytest.{name}')
    raise AttributeError(f"module 'pytest' has no attribute {name!r}")
