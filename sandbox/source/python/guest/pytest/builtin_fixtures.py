import io
import os
import sys
from collections import namedtuple
from contextlib import ExitStack, contextmanager
from importlib import import_module

from petri.tests import patches
from pytest.fixtures import BUILT_IN, Fixture

Captured = namedtuple('Captured', 'out err')
MISSING = object()


def _resolve(path):
    owner, _, name = path.rpartition('.')
    return import_module('pkgutil').resolve_name(owner), name


class MonkeyPatch:
    def __init__(self):
        self._undo = ExitStack()

    @classmethod
    @contextmanager
    def context(cls):
        patch = cls()
        with patch._undo:
            yield patch

    def undo(self):
        self._undo.close()

    def _change(self, target, name, value, raising):
        def put(value, before):
            delattr(target, name) if value is MISSING else setattr(target, name, value)
            patches.share(target, name, before)

        original = getattr(target, name) if raising else getattr(target, name, MISSING)
        if isinstance(target, type):
            original = vars(target).get(name, original)
        if original is not value:
            put(value, original)
            self._undo.callback(put, original, value)

    def setattr(self, target, name, value=MISSING, raising=True):
        self._change(*((*_resolve(target), name) if value is MISSING else (target, name, value)), raising)

    def delattr(self, target, name=None, raising=True):
        self._change(*(_resolve(target) if name is None else (target, name)), MISSING, raising)

    def _restore_later(self, mapping, key):
        if key in mapping:
            self._undo.callback(mapping.__setitem__, key, mapping[key])
        else:
            self._undo.callback(mapping.pop, key, None)

    def setitem(self, mapping, key, value):
        self._restore_later(mapping, key)
        mapping[key] = value

    def delitem(self, mapping, key, raising=True):
        if raising or key in mapping:
            self._restore_later(mapping, key)
            del mapping[key]

    def setenv(self, name, value):
        self.setitem(os.environ, name, str(value))

    def delenv(self, name, raising=True):
        self.delitem(os.environ, name, raising)

    def chdir(self, path):
        self._undo.callback(os.chdir, os.getcwd())
        os.chdir(path)


class CaptureFixture:
    def __init__(self):
        self._streams = io.StringIO(), io.StringIO()

    def __class_getitem__(cls, _item):
        return cls

    def readouterr(self):
        captured = Captured(*(stream.getvalue() for stream in self._streams))
        for stream in self._streams:
            stream.seek(0)
            stream.truncate()
        return captured


def monkeypatch():
    with MonkeyPatch.context() as patch:
        yield patch


def capsys():
    capture = CaptureFixture()
    before = sys.stdout, sys.stderr
    sys.stdout, sys.stderr = capture._streams
    yield capture
    sys.stdout, sys.stderr = before


def tmp_path():
    with import_module('tempfile').TemporaryDirectory() as folder:
        yield import_module('pathlib').Path(folder)


BUILT_IN.update({function.__name__: Fixture(function) for function in (monkeypatch, capsys, tmp_path)})
BUILT_IN['capfd'] = BUILT_IN['capsys']
